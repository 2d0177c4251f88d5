"""Warming the voices up, and measuring how many calls this machine can hold."""

import re
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from statistics import median

from voicekit.errors import VoicekitError
from voicekit.process.machine import CPU
from voicekit.process.slots import CORE_SLOTS
from voicekit.server.voices import Served
from voicekit.speech.speech import speak
from voicekit.voices.voice import Voice

WARM_UP = (
    "Hi. Dr. Lee is in at 9:30 a.m. on March 5, 2031. **Call** 555-0147; it costs $18.40, or 5% "
    "less for 2 kg. See www.example.com."
)
SAMPLE = "Your parcel left our depot this morning. It should reach you before the end of the day."
MEASURING_S = 3.0
# These are set against `make bench BENCH=server`, on a fast and a slow machine.
CALL_OVERHEAD = 0.033  # of a core: sockets, codecs, and encoding open sentences again
MAX_SHARE = 0.78  # of the audio that can be made, since a machine's speed drifts
ONE_CORE_SHARE = 0.7  # with no second core, urgent work waits behind every long window
# With a GPU, a stream leaves its core while it waits, so it takes more streams to fill the cores.
GPU_STREAMS_PER_CORE = 4
GPU_CALLS_PER_WORKER = 50  # each holds Python's lock for about a hundredth of its time


def warm(served: Sequence[Served]) -> None:
    """Speak on all cores at once, so that the memory for that many streams is ready."""
    for voice in {each.voice.name: each.voice for each in served}.values():
        rules = voice.word_queue(None).rules
        while rules.compile_one():
            pass
        with ThreadPoolExecutor(CORE_SLOTS.count) as pool:
            list(pool.map(partial(_audio_s, voice), [WARM_UP] * CORE_SLOTS.count))


def warm_languages(served: Sequence[Served]) -> None:
    """Load each language's rules and dictionary, which would hold up a voice's first sound."""
    for voice in {each.voice.language: each.voice for each in served}.values():
        with suppress(VoicekitError):  # such as a missing extra, which its first request reports
            voice.load(model=False)
            voice.pronounce("1")


def measure(served: Sequence[Served]) -> dict[str, float]:
    """The seconds of audio that this process makes in one, by voice. Some voices share a model."""
    voices = [each.voice for each in served]
    found = {model: _audio_s_per_s(v) for model, v in {v.model: v for v in voices}.items()}
    return {voice.name: found[voice.model] for voice in voices}


def calls(audio_s_per_s: float, cores: int) -> float:
    """How many these cores hold, if that is the audio that they make together."""
    most = min(cores / (cores / audio_s_per_s + CALL_OVERHEAD), MAX_SHARE * audio_s_per_s)
    return most * (ONE_CORE_SHARE if cores == 1 else 1)


def shared_out(
    measured: Sequence[Mapping[str, float]], cores: int, on_gpu: bool = False
) -> tuple[int, dict[str, int]]:
    """The slots of a server whose workers measured these at one time, and each voice's weight.

    A call with the cheapest voice takes one slot, and any other as many as it costs more.
    """
    totals = {name: calls(sum(each[name] for each in measured), cores) for name in measured[0]}
    if on_gpu:
        most = GPU_CALLS_PER_WORKER * len(measured)
        totals = {name: min(total, most) for name, total in totals.items()}
    weights = {name: round(max(totals.values()) / total) for name, total in totals.items()}
    slots = max(1, int(min(totals[name] * weight for name, weight in weights.items())))
    return slots, {name: min(weight, slots) for name, weight in weights.items()}


def _audio_s_per_s(voice: Voice) -> float:
    """All cores stay busy throughout, and the median passes over a neighbour's bursts."""
    end_s, threads = time.perf_counter() + MEASURING_S, CORE_SLOTS.count
    threads *= 1 if voice.device == CPU else GPU_STREAMS_PER_CORE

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
