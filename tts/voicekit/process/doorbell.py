"""Waking a thread or a task from anywhere, without taking a lock."""

import math
import queue
import time
from collections.abc import Callable
from contextlib import suppress

from voicekit.process import system


class Doorbell:
    """Wakes the one thread or task that waits on it. A ring is kept until the next wait.

    Unlike a Condition or an Event, it can be rung from a signal handler or a finalizer, which may
    run on a thread that is in the middle of waiting or ringing. SimpleQueue promises that.
    """

    def __init__(self) -> None:
        self._rings: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._wake_task: Callable[[], object] | None = None

    def ring(self) -> None:
        """Call this after a change that the waiter may be waiting for."""
        if self._rings.empty():
            self._rings.put(None)
        if wake := self._wake_task:
            with suppress(RuntimeError):  # its loop has closed
                wake()

    def clear(self) -> None:
        """Forget the rings so far, before looking at what they were for."""
        while not self._rings.empty():
            self._rings.get()

    def wait(self, timeout_s: float = math.inf) -> None:
        """Wait for a ring, or until the time is up."""
        while timeout_s > system.LONGEST_WAIT_S:
            with suppress(queue.Empty):
                return self._rings.get(timeout=system.LONGEST_WAIT_S)
            timeout_s -= system.LONGEST_WAIT_S
        with suppress(queue.Empty):
            self._rings.get(timeout=None if timeout_s == math.inf else max(0, timeout_s))

    def wait_for(self, ready: Callable[[], object], timeout_s: float = math.inf) -> None:
        """Wait until `ready()` is true, or the time is up."""
        deadline_s = time.perf_counter() + timeout_s
        while not ready() and (left_s := deadline_s - time.perf_counter()) > 0:
            self.wait(left_s)

    async def async_wait(self, timeout_s: float | None = None) -> None:
        """Like `wait`, for a task."""
        import asyncio  # slow to import, and the command's start does not need it

        loop, rung = asyncio.get_running_loop(), asyncio.Event()
        self._wake_task = lambda: loop.call_soon_threadsafe(rung.set)
        timer = None if timeout_s is None else loop.call_later(timeout_s, rung.set)
        try:
            if self._rings.empty():
                await rung.wait()
            self.clear()
        finally:
            self._wake_task = None
            if timer:
                timer.cancel()

    async def async_wait_for(self, ready: Callable[[], object]) -> None:
        """Like `wait_for`, for a task."""
        while not ready():
            await self.async_wait()
