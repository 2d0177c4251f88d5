"""Step 1. How fast is the voice?

The real-time factor (RTF) is the time spent over the length of the audio. Under 1, the voice
can keep ahead of its listener.

Reads nothing. Writes hello.wav and synth.json.
"""

import time

from lab import machine, step

from voicekit.models import tts

TEXT = "Your appointment is on Tuesday at ten in the morning."


def main() -> None:
    state = machine.check()
    voice = tts()
    voice.generate("Warming up.")  # a first call pays for setting up; keep that out of the figure

    start = time.perf_counter()
    audio = voice.generate(TEXT)
    synth_ms = step.ms_since(start)

    audio_s = len(audio.array) / audio.sample_rate
    rtf = synth_ms / 1000 / audio_s
    print(f"{audio_s:.2f} s of speech in {synth_ms:.0f} ms: RTF {rtf:.3f} on {voice.backend}")

    step.write_wav("hello.wav", audio.array, audio.sample_rate)
    step.write_json(
        "synth.json",
        {
            "sample_rate": audio.sample_rate,
            "synth_ms": synth_ms,
            "audio_s": audio_s,
            "rtf": rtf,
            "text": TEXT,
            "voice": voice.name,
            "backend": voice.backend,
            "machine": state,
        },
    )


if __name__ == "__main__":
    step.run(main)
