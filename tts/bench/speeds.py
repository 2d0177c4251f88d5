"""How well each speed is understood, and whether speech is as fast as was asked."""

import re

import jiwer
import numpy as np
import soxr

import voicekit
from bench import chart
from bench.replies import REPLIES
from voicekit.audio.clip import Audio
from voicekit.models import asr, tts
from voicekit.text import spoken

SPEEDS = (1, 0.25, 0.5, 1.5, 2, 3)
PHRASES = (
    "Calls may be recorded.|Pharmacy.|Please hold the line.|Thank you for waiting.|Good morning.|"
    "Which day suits you?|Billing.|That number is not in service.|Sorry about that.|"
    "Press one for sales.|Customer service.|Take two tablets with food.|Certainly.|"
    "Your order has shipped.|Is there anything else?|Tomorrow."
)
TEXTS = (*map(spoken, REPLIES), *PHRASES.split("|"))


def _plain(text: str) -> str:
    return " ".join(re.findall("[a-z']+", text.lower()))


def _heard(audio: Audio) -> str:
    stream = asr().stream()
    stream.feed(np.pad(soxr.resample(audio.array, audio.sample_rate, 16000), 4800))
    return stream.finish()


def main(kokoro: str) -> None:
    """Print the word error rate at each speed, and the speed that came out."""
    rows = {}
    for voice in (tts(), tts(f"kokoro:{kokoro}")):
        cells, lengths_s = [], {}
        for speed in SPEEDS:
            takes = [voicekit.speak(text, voice=voice, speed=speed).audio() for text in TEXTS]
            wer = jiwer.wer([*map(_plain, TEXTS)], [_plain(_heard(take)) for take in takes])
            lengths_s[speed] = sum(w.end_s - w.start_s for take in takes for w in take.words)
            cells.append(f"{wer:.1%} ({lengths_s[1] / lengths_s[speed]:.2f})")
        rows[voice.name] = cells
    chart.table(["WER (true speed)", *(f"{speed:g}" for speed in SPEEDS)], rows)
