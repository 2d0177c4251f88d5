"""Whose turn it is to use a core."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from voicekit.process import host
from voicekit.process.machine import cores

URGENT_S = 0.3  # with less audio in hand, a stream cannot wait for a crowd
MAX_HELD_S = 2.0  # how long an overloaded machine may put off a first sound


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
        self.wait_s = 0.0  # for a slot, as urgent work has had to lately
        self._slots = slots
        self.reset()

    def resize(self, slots: int) -> None:
        """Change the number of slots. None may have been taken yet."""
        self._slots = self._free = slots

    @property
    def count(self) -> int:
        """How many threads may work at once."""
        return self._slots

    def reset(self) -> None:
        """Free every slot, as in a forked child, where the threads that held them are gone."""
        self._free = self._slots
        self._lock = threading.Lock()
        self._waiting: list[_Waiter] = []
        self._held: dict[int, _Waiter] = {}  # by thread

    @property
    def waiting(self) -> int:
        """How many threads are waiting for a turn."""
        return len(self._waiting)

    def waited(self, took_s: float) -> None:
        """Learn from a wait that urgent work had. Bad news is believed faster than good."""
        self.wait_s += (took_s - self.wait_s) * (0.5 if took_s > self.wait_s else 0.1)

    @contextmanager
    def take(self, deadline_s: float, opening: bool = False) -> Iterator[None]:
        """Hold a slot for the length of the block.

        A late start is better than a gap, so a stream that is `opening` goes ahead of far-future
        audio, but behind a stream that is about to run dry.
        """
        self._acquire(deadline_s, opening)
        try:
            yield
        finally:
            self._release()

    @contextmanager
    def released(self) -> Iterator[float]:
        """Let another thread have this one's slot while it waits for something else.

        It gives the deadline of the work. That of a thread with no slot is not pressing.
        """
        if not (held := self._held.get(threading.get_ident())):
            yield time.perf_counter() + MAX_HELD_S
            return
        self._release()
        try:
            yield held.deadline_s
        finally:
            self._acquire(held.deadline_s, held.opening)

    def _acquire(self, deadline_s: float, opening: bool) -> None:
        waiter = _Waiter(deadline_s, opening, threading.Event())
        with self._lock:
            if self._free:
                self._free -= 1
                waiter.granted.set()
            else:
                self._waiting.append(waiter)
        waiter.granted.wait()
        self._held[threading.get_ident()] = waiter

    def _release(self) -> None:
        self._held.pop(threading.get_ident(), None)
        with self._lock:
            if self._waiting:
                now_s = time.perf_counter()
                first = min(self._waiting, key=lambda waiter: waiter.rank(now_s))
                self._waiting.remove(first)
                first.granted.set()
            else:
                self._free += 1


CORE_SLOTS = CoreSlots(cores())  # all local voices share the cores
host.after_fork(CORE_SLOTS.reset)
