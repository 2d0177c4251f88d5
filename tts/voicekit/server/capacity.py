"""Warming the voices up, and measuring how many calls this machine can hold."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from voicekit.machine import cores
from voicekit.speech.speech import speak
from voicekit.text.rules import ENGLISH
from voicekit.voices.voice import Voice

WARM_UP = (
    "Hi. Dr. Lee is in at 9:30 a.m. on March 5, 2031. **Call** 555-0147; it costs $18.40, or 5% "
    "less for 2 kg. See www.example.com."
)
SAMPLE = "Your parcel left our depot this morning. It should reach you before the end of the day."
ROUNDS = 7
# Of the audio that all cores can make in a second. The rest is for re-encoding open sentences,
# codecs, sockets, and a machine whose speed drifts. At 0.55 the server's benchmark had gaps.
SHARE = 0.45


def warm(voices: Sequence[Voice]) -> None:
    """Each core has its own copy of a compiled graph, so all are used at once."""
    while ENGLISH.compile_one():
        pass
    for voice in voices:
        _audio_s_per_s(voice, WARM_UP)


def measure(voices: Sequence[Voice]) -> int:
    """Any call may choose the slowest voice."""
    slowest = min(median(_audio_s_per_s(voice, SAMPLE) for _ in range(ROUNDS)) for voice in voices)
    return max(1, int(SHARE * slowest))


def _audio_s_per_s(voice: Voice, text: str) -> float:
    def say(_: int) -> int:
        return sum(len(audio.array) for audio in speak(re.findall(r"\s*\S+", text), voice=voice))

    start_s = time.perf_counter()
    with ThreadPoolExecutor(cores()) as pool:
        samples = sum(pool.map(say, range(cores())))
    return samples / voice.sample_rate / (time.perf_counter() - start_s)
