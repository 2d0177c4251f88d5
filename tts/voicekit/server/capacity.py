"""Warming the voices up, and measuring how many calls this machine can hold."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from voicekit.speech.speech import speak
from voicekit.text.rules import ENGLISH
from voicekit.voices.voice import Voice

WARM_UP = (
    "Hi. Dr. Lee is in at 9:30 a.m. on March 5, 2031. **Call** 555-0147; it costs $18.40, or 5% "
    "less for 2 kg. See www.example.com."
)
SAMPLE = "Your parcel left our depot this morning. It should reach you before the end of the day."
MEASURING_S = 3.0
# Of the audio that all cores can make in a second. The rest is for re-encoding open sentences,
# codecs, sockets, and a machine whose speed drifts. `make bench BENCH=server` checks it.
SHARE = 0.55


def warm(voices: Sequence[Voice]) -> None:
    """Each core has its own copy of a compiled graph, so all are used at once."""
    while ENGLISH.compile_one():
        pass
    for voice in voices:
        with ThreadPoolExecutor(voice.slots.count) as pool:
            list(pool.map(partial(_audio_s, voice), [WARM_UP] * voice.slots.count))


def measure(voices: Sequence[Voice]) -> float:
    """The audio that this process makes in a second. Any call may choose the slowest voice."""
    return min(map(_audio_s_per_s, voices))


def calls(audio_s_per_s: float) -> int:
    """How many to admit, given what all workers made while they measured at once."""
    return max(1, int(SHARE * audio_s_per_s))


def _audio_s_per_s(voice: Voice) -> float:
    """All cores stay busy throughout, and the median passes over a neighbour's bursts."""
    end_s, threads = time.perf_counter() + MEASURING_S, voice.slots.count

    def rates(_: int) -> list[float]:
        found: list[float] = []
        while (start_s := time.perf_counter()) < end_s or not found:
            found.append(_audio_s(voice, SAMPLE) / (time.perf_counter() - start_s))
        return found[:-1] or found  # the other cores may have been idle during the last

    with ThreadPoolExecutor(threads) as pool:
        rate = median(each for found in pool.map(rates, range(threads)) for each in found)
    return rate * threads


def _audio_s(voice: Voice, text: str) -> float:
    audios = speak(re.findall(r"\s*\S+", text), voice=voice)
    return sum(len(audio.array) for audio in audios) / voice.sample_rate
