"""The cost of a call: the processor time that one second of speech takes, on one thread."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from unittest import mock

from bench import chart, kokoro, systems
from bench.replies import REPLIES, replayed
from voicekit.audio.clip import Samples
from voicekit.nn.cpu import instruction_sets
from voicekit.text import spoken
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE as KOKORO_RATE
from voicekit.voices.names import DEFAULT_VOICE

TOKENS_PER_S = 30


def _live(system: systems.System, reply: str) -> Iterator[Samples]:
    """The audio is taken at once, but the voice works as a listener in real time needs it."""
    return system(replayed(TOKENS_PER_S, reply))


def _costs_s(voice: str, precision: str, peer: systems.Say, rate: int) -> dict[str, float]:
    racing: dict[str, Callable[[str], Iterator[Samples]]] = {"": lambda text: peer(spoken(text))}
    for instruction_set in instruction_sets.available()[:-1] or instruction_sets.available():
        with mock.patch.dict(os.environ, VOICEKIT_BACKEND=instruction_set.name):
            racing[instruction_set.name] = partial(
                _live, systems.ours(threads=1, precision=precision, voice=voice)
            )
    work_s, samples = dict.fromkeys(racing, 0.0), dict.fromkeys(racing, 0)
    for say in racing.values():
        list(say(REPLIES[6]))
    for reply in REPLIES:
        for name, say in racing.items():
            start_s = time.process_time()
            samples[name] += sum(map(len, say(reply)))
            work_s[name] += time.process_time() - start_s
    return {name: work_s[name] * rate / samples[name] for name in racing}


def main(voice: str) -> None:
    """Print a row for each family and int8 back end. `voice` is Kokoro's name or path."""
    by_kokoro = kokoro.engine(kokoro.PEER, voice, 1)
    families = {
        "Piper": (DEFAULT_VOICE, "fast", systems.piper(1), systems.SAMPLE_RATE),
        "Kokoro": (f"kokoro:{voice}", "fast", by_kokoro, KOKORO_RATE),
        "Kokoro, light": (f"kokoro:{voice}", "light", by_kokoro, KOKORO_RATE),
    }
    rows = {}
    for family, arguments in families.items():
        costs_s = _costs_s(*arguments)
        peer_s = costs_s.pop("")
        for backend, ours_s in costs_s.items():
            rows[f"{family}, {backend}"] = [
                f"{ours_s:.3f}",
                f"{peer_s:.3f}",
                f"{peer_s / ours_s:.1f}×",
            ]
    chart.table(["", "voicekit, s", "Piper or kokoro-onnx, s", "Ratio"], rows)
