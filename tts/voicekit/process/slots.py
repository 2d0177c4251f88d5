"""Whose turn it is to use a core."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from voicekit.process import host
from voicekit.process.machine import cores

URGENT_S = 0.3  # with less audio in hand, a stream cannot wait for a crowd
MAX_HELD_S = 2.0  # how long an overloaded machine may put off a first sound


class Deadline(NamedTuple):
    """When a stream needs its next audio. The cores and the GPU both serve work by its `rank`."""

    due_s: float
    opening: bool = False  # whether the stream has made no sound yet

    def rank(self, now_s: float) -> tuple[float, float]:
        """The lowest goes first.

        A late start is better than a gap. So an opening stream goes behind one that is about to
        run dry, unless it has waited for MAX_HELD_S, but ahead of all others.
        """
        if self.opening:
            return min(now_s + URGENT_S, self.due_s + MAX_HELD_S), self.due_s
        return self.due_s, self.due_s


@dataclass(eq=False)
class Slot:
    """One thread's turn on a core."""

    deadline: Deadline
    queued_s: float = 0.0  # how long it has waited behind other streams, for a core or for a GPU
    granted: threading.Event = field(default_factory=threading.Event)


class CoreSlots:
    """Lets a few threads work at once, the most urgent first."""

    def __init__(self, slots: int) -> None:
        self.queue_s = 0.0  # how long urgent work has lately been queued
        self.count = slots  # how many threads may work at once
        self.reset()

    def resize(self, slots: int) -> None:
        """Change the number of slots. None may have been taken yet."""
        self.count = self._free = slots

    def reset(self) -> None:
        """Free every slot, as in a forked child, where the threads that held them are gone."""
        self._free = self.count
        self._lock = threading.Lock()
        self._waiting: list[Slot] = []
        self._held: dict[int, Slot] = {}  # by thread

    @property
    def waiting(self) -> int:
        """How many threads are waiting for a turn."""
        return len(self._waiting)

    def learn(self, queued_s: float) -> None:
        """Urgent work was queued for this long. Bad news is believed faster than good."""
        self.queue_s += (queued_s - self.queue_s) * (0.5 if queued_s > self.queue_s else 0.1)

    def work_clock(self) -> float:
        """A clock for timing this thread's work in a slot. It stands still while that is queued."""
        slot = self._held.get(threading.get_ident())
        return time.perf_counter() - (slot.queued_s if slot else 0)

    @contextmanager
    def take(self, deadline: Deadline) -> Iterator[Slot]:
        """Hold a slot for the length of the block."""
        slot = Slot(deadline)
        is_urgent = deadline.due_s - time.perf_counter() < URGENT_S
        try:
            self._acquire(slot)
            yield slot
        finally:
            self._release(slot)
        if is_urgent:
            self.learn(slot.queued_s)

    @contextmanager
    def released(self) -> Iterator[Slot]:
        """Let another thread have this one's core while it waits for a GPU.

        A thread that holds no slot, such as one that warms a model up, is given one in no hurry.
        """
        if not (slot := self._held.get(threading.get_ident())):
            yield Slot(Deadline(time.perf_counter() + MAX_HELD_S))
            return
        self._release(slot)
        yield slot
        self._acquire(slot)

    def _acquire(self, slot: Slot) -> None:
        asked_s = time.perf_counter()
        with self._lock:
            if self._free:
                self._free -= 1
                slot.granted.set()
            else:
                self._waiting.append(slot)
        slot.granted.wait()
        slot.queued_s += time.perf_counter() - asked_s
        self._held[threading.get_ident()] = slot

    def _release(self, slot: Slot) -> None:
        """After an error or a Ctrl-C, the slot may still be waiting, or be released already."""
        self._held.pop(threading.get_ident(), None)
        with self._lock:
            if slot in self._waiting:
                self._waiting.remove(slot)
            if not slot.granted.is_set():
                return
            slot.granted.clear()
            if self._waiting:
                now_s = time.perf_counter()
                first = min(self._waiting, key=lambda each: each.deadline.rank(now_s))
                self._waiting.remove(first)
                first.granted.set()
            else:
                self._free += 1


CORE_SLOTS = CoreSlots(cores())  # all local voices share the cores
host.after_fork(CORE_SLOTS.reset)
