"""Blocks of a device's memory, one for each stream."""

import queue
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from voicekit.errors import OutOfMemory

Block = TypeVar("Block")

WAIT_S = 1.0  # for a stream that has been interrupted to give its block back


class Pool(Generic[Block]):
    """Lends blocks and never frees one, so memory levels off and what is reserved stays ours.

    `allocate` raises OutOfMemory when the device is full.
    """

    def __init__(self, allocate: Callable[[], Block]) -> None:
        self.count = 0  # of all blocks, in use or not
        self._allocate = allocate
        self._spare: queue.SimpleQueue[Block] = queue.SimpleQueue()
        self._lock = threading.Lock()

    def reserve(self, count: int) -> None:
        """Make sure that this many blocks can be in use at once."""
        with self._lock:
            while self.count < count:
                self._spare.put(self._allocate())
                self.count += 1

    def take(self) -> Block:
        """A spare block if there is one, else a new one."""
        while True:
            try:
                return self._spare.get_nowait()
            except queue.Empty:
                pass
            try:
                self.reserve(self.count + 1)
            except OutOfMemory as error:
                try:
                    return self._spare.get(timeout=WAIT_S)
                except queue.Empty:
                    raise error from None

    def give_back(self, block: Block) -> None:
        """A finalizer may call this, on any thread."""
        self._spare.put(block)
