"""Step 6. Does normalizing change what a listener hears?

Say each sentence raw and normalized, let a recognizer listen, and count its word error rate
(WER) against what was meant.

Reads nothing. Writes rt{1,2,3}_{raw,norm}.wav and roundtrip.json.
"""

import re

from lab import step

import jiwer
import numpy as np

from normalize import speakable
from voicekit import resample_linear
from voicekit.audio.clip import Samples
from voicekit.models import asr, tts

TEXTS = ("Your visit is at 14:30 [kb-hours].", "Call 911 right away.", "A visit costs $80.")
RATE = 16000
SILENCE_SAMPLES = RATE * 300 // 1000
BLOCK_SAMPLES = RATE * 100 // 1000


def listen(samples: Samples) -> str:
    stream = asr().stream()
    for at in range(0, len(samples), BLOCK_SAMPLES):  # as a microphone would deliver it
        stream.feed(samples[at : at + BLOCK_SAMPLES])
    return stream.finish()


def plain(text: str) -> str:
    """Case and punctuation cannot be heard."""
    return " ".join(re.findall(r"[a-z0-9']+", text.lower()))


def main() -> None:
    voice = tts(variation=0)  # no noise, so that the text is the only thing that differs
    rows, clips = [], {}
    for number, text in enumerate(TEXTS, 1):
        meant = speakable(text)
        for kind, tts_input in (("raw", text), ("norm", meant)):
            audio = voice.generate(tts_input)
            samples = resample_linear(audio.array, audio.sample_rate, RATE)
            samples = clips[f"rt{number}_{kind}.wav"] = np.pad(samples, (SILENCE_SAMPLES, 0))
            heard = listen(samples)
            wer = jiwer.wer(plain(meant), plain(heard))
            print(f"{kind:5}{tts_input:38}WER {wer:4.0%}  heard: {heard}")
            said = {"id": number, "kind": kind, "tts_input": tts_input}
            rows.append({**said, "heard": heard, "meant": meant, "wer": wer})

    for name, samples in clips.items():
        step.write_wav(name, samples, RATE)
    step.write_json("roundtrip.json", rows)


if __name__ == "__main__":
    step.run(main)
