"""Continuous batching: whatever waits when a device comes free goes to it together.

Nothing ever waits for a batch to fill. There is no thread of its own either: one of the threads
that wait runs the batch for all of them.
"""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from voicekit.process.slots import Slot
from voicekit.types import BatchObserver

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(eq=False)
class _Request(Generic[Item, Result]):
    item: Item
    size: float
    slot: Slot
    since_s: float
    result: Future[Result] = field(default_factory=Future)


class Batcher(Generic[Item, Result]):
    """Gathers many threads' items into batches.

    `run` gives a result for each item. The sizes in one batch add up to at most `capacity`.
    """

    def __init__(self, run: Callable[[list[Item]], Sequence[Result]], capacity: float) -> None:
        self.on_batch: BatchObserver = lambda waits_s: None
        self._run, self._capacity = run, capacity
        self._changed = threading.Condition()
        self._waiting: list[_Request[Item, Result]] = []
        self._busy = False

    @property
    def waiting(self) -> int:
        """How many items are in no batch yet."""
        return len(self._waiting)

    def submit(self, item: Item, size: float, slot: Slot) -> Result:
        """Wait for the item's result. If not all fit in one batch, the most urgent go first.

        The slot has the item's deadline, and is told how long the item was queued.
        """
        request = _Request[Item, Result](item, size, slot, time.perf_counter())
        with self._changed:
            self._waiting.append(request)
        while batch := self._batch_to_run(request):
            try:
                self._run_batch(batch)
            finally:
                with self._changed:  # after a Ctrl-C here, another thread runs the rest
                    self._waiting += [each for each in batch if not each.result.done()]
                    self._busy = False
                    self._changed.notify_all()
        return request.result.result()

    def _batch_to_run(self, own: _Request[Item, Result]) -> list[_Request[Item, Result]]:
        """Wait until the device is free, or until another thread has run our request."""
        with self._changed:
            self._changed.wait_for(lambda: own.result.done() or not self._busy)
            if own.result.done():
                return []
            now_s = time.perf_counter()
            self._waiting.sort(key=lambda request: request.slot.deadline.rank(now_s))
            batch = [self._waiting.pop(0)]
            room = self._capacity - batch[0].size
            while self._waiting and (room := room - self._waiting[0].size) >= 0:
                batch.append(self._waiting.pop(0))
            self._busy = True
            return batch

    def _run_batch(self, batch: list[_Request[Item, Result]]) -> None:
        now_s = time.perf_counter()
        waits_s = [now_s - request.since_s for request in batch]
        for request, wait_s in zip(batch, waits_s, strict=True):
            request.slot.queued_s += wait_s
        try:
            self.on_batch(waits_s)
            results = self._run([request.item for request in batch])
        except Exception as error:
            for request in batch:
                request.result.set_exception(error)
        else:
            for request, result in zip(batch, results, strict=True):
                request.result.set_result(result)
