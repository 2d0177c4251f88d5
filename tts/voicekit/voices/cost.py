"""How long a voice's work takes on this machine, learned as it runs, and whose turn it is."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

# Each call's fixed cost, in units of its variable cost. Fitted on en_US-ljspeech-medium.
ENCODE_OVERHEAD_CHARS = 20
WINDOW_OVERHEAD_S = 0.08
FIRST_WINDOW_OVERHEAD_S = 0.2  # no stage has anything kept yet

URGENT_S = 0.3  # with less audio in hand, a stream cannot wait for a crowd
MAX_HELD_S = 2.0  # how long an overloaded machine may put off a first sound


@dataclass
class CostModel:
    """Running estimates. They start slow, so that a first guess errs towards no gap."""

    rtf: float = 0.1
    encode_s_per_char: float = 0.0004
    queue_s: float = 0.0  # the wait for a free core

    def encode_s(self, chars: int) -> float:
        """The time to encode this much text."""
        return self.encode_s_per_char * (chars + ENCODE_OVERHEAD_CHARS)

    def render_s(self, audio_s: float, first: bool = False) -> float:
        """The time to render a window."""
        return self.rtf * (audio_s + (FIRST_WINDOW_OVERHEAD_S if first else WINDOW_OVERHEAD_S))

    def encoded(self, chars: int, took_s: float) -> None:
        """Learn from an encoding."""
        self.encode_s_per_char *= _step(took_s / self.encode_s(chars))

    def rendered(self, audio_s: float, first: bool, took_s: float) -> None:
        """Learn from a window."""
        self.rtf *= _step(took_s / self.render_s(audio_s, first))

    def queued(self, took_s: float) -> None:
        """Learn from a wait that urgent work had."""
        self.queue_s += (took_s - self.queue_s) * (0.5 if took_s > self.queue_s else 0.1)


def _step(ratio: float) -> float:
    """Believe bad news faster than good, but let no single hiccup more than triple an estimate."""
    return 1 + (min(ratio, 5) - 1) * (0.5 if ratio > 1 else 0.25)


class _Waiter(NamedTuple):
    deadline_s: float
    opening: bool
    granted: threading.Event

    def rank(self, now_s: float) -> tuple[float, float]:
        held_s = min(now_s + URGENT_S, self.deadline_s + MAX_HELD_S)
        return held_s if self.opening else self.deadline_s, self.deadline_s


class CoreSlots:
    """Lets a few threads work at once, earliest deadline first."""

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._lock = threading.Lock()
        self._waiting: list[_Waiter] = []

    @property
    def waiting(self) -> int:
        """How many threads are waiting for a turn."""
        return len(self._waiting)

    @contextmanager
    def take(self, deadline_s: float, opening: bool = False) -> Iterator[None]:
        """Hold a slot for the length of the block.

        A late start is better than a gap, so a stream that is `opening` goes ahead of far-future
        audio, but behind a stream that is about to run dry.
        """
        granted = threading.Event()
        with self._lock:
            if self._free:
                self._free -= 1
                granted.set()
            else:
                self._waiting.append(_Waiter(deadline_s, opening, granted))
        granted.wait()
        try:
            yield
        finally:
            with self._lock:
                if self._waiting:
                    now_s = time.perf_counter()
                    first = min(self._waiting, key=lambda waiter: waiter.rank(now_s))
                    self._waiting.remove(first)
                    first.granted.set()
                else:
                    self._free += 1
