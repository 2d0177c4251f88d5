"""How many streams can talk at once, without end, with no underrun.

Each stream reads tokens at 30 a second and is listened to in real time. They join at even
intervals, and then all run together. Every system has one thread for each call, and as many calls
at once as there are cores.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from lab.listening import GAP_S

from bench import chart, systems
from bench.replies import REPLIES, replayed
from voicekit.audio.clip import Samples
from voicekit.process.machine import cores
from voicekit.speech.audio_queue import MAX_QUEUED_S
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE as KOKORO_RATE

TOKENS_PER_S = 30
JOINING_S = 8
TOGETHER_S = 12
MAX_FIRST_S = 2  # or a system could hold any number of streams by not starting them


def holds(system: systems.System, read_ahead_s: float, rate: int, streams: int) -> bool:
    """Whether this many streams start in time and have no gap."""
    failed, begin_s = threading.Event(), time.perf_counter()
    end_s = begin_s + JOINING_S + TOGETHER_S

    def call(index: int) -> None:
        if failed.wait(index * JOINING_S / streams):
            return
        turn = index % len(REPLIES)
        text = " ".join(REPLIES[turn:] + REPLIES[:turn])
        dry_at_s = time.perf_counter() + MAX_FIRST_S
        audio = system(replayed(TOKENS_PER_S, text))
        for count, samples in enumerate(audio):
            now_s = time.perf_counter()
            if min(now_s, end_s) > dry_at_s + GAP_S:
                failed.set()
            dry_at_s = max(dry_at_s, now_s) if count else now_s
            dry_at_s += len(samples) / rate
            rest_s = min(end_s, dry_at_s - read_ahead_s) - now_s
            if failed.wait(rest_s) or time.perf_counter() >= end_s:
                return

    with ThreadPoolExecutor(streams) as pool:
        list(pool.map(call, range(streams)))
    return not failed.is_set()


def most(holds: Callable[[int], bool], guess: int) -> int:
    """The largest count that holds, to within a sixteenth."""
    held, failed = 0, guess
    while holds(failed):
        held, failed = failed, 2 * failed
    while failed - held > max(1, held // 16):
        middle = (held + failed) // 2
        held, failed = (middle, failed) if holds(middle) else (held, middle)
    return held


def main(kokoro: str) -> None:
    """Print a table. `kokoro` is that voice's name or path."""
    say, slots = systems.piper(1), threading.Semaphore(cores())

    def in_turn(text: str) -> Iterator[Samples]:
        with slots:
            return iter(list(say(text)))

    # All may work as far ahead of the listener. voicekit does so by itself, into its own queue.
    ours, rate = partial(systems.ours, threads=1), systems.SAMPLE_RATE
    racing = {
        "voicekit, Kokoro, fast": (ours(voice=f"kokoro:{kokoro}"), 0.5, KOKORO_RATE),
        "voicekit, Kokoro, light": (
            ours(voice=f"kokoro:{kokoro}", precision="light"),
            0.5,
            KOKORO_RATE,
        ),
        "voicekit, Piper, fast": (ours(), 0.5, rate),
        "voicekit, Piper, exact": (ours(precision="exact"), 0.5, rate),
        "Piper + sentence-stream": (systems.by_sentence(in_turn), 0.5 + MAX_QUEUED_S, rate),
    }
    systems.warmed({name: system for name, (system, *_) in racing.items()})
    rows = {name: [str(most(partial(holds, *each), 8 * cores()))] for name, each in racing.items()}
    chart.table(["", f"Streams on {cores()} cores"], rows)
