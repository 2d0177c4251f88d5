"""Waking a thread without taking a lock."""

import math
import queue
import time
from collections.abc import Callable


class Doorbell:
    """One thread waits, and any may ring.

    Unlike a Condition or an Event, it can be rung from a signal handler or a finalizer, which may
    run on a thread that is in the middle of waiting or ringing. SimpleQueue promises that.
    """

    def __init__(self) -> None:
        self._rings: queue.SimpleQueue[None] = queue.SimpleQueue()

    def ring(self) -> None:
        """Call this after a change that the waiter may be waiting for."""
        if self._rings.empty():
            self._rings.put(None)

    def wait_for(self, ready: Callable[[], object], timeout_s: float = math.inf) -> None:
        """Return once `ready()` is true, or the time is up."""
        deadline_s = time.perf_counter() + timeout_s
        while not ready() and (left_s := deadline_s - time.perf_counter()) > 0:
            try:
                self._rings.get(timeout=None if left_s == math.inf else left_s)
            except queue.Empty:
                return
