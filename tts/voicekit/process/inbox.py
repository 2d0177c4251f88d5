"""A bounded queue from any thread to the tasks that read it."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Generic, Self, TypeVar

from voicekit.process.doorbell import Doorbell

T = TypeVar("T")


class Inbox(Generic[T]):
    """An async iterator that ends after the `last` put. Any thread may fill it.

    Each item is given once. A read that is cancelled, as by a timeout, loses nothing. The oldest
    items are dropped once the sizes of those that are unread add up to more than `limit`.
    """

    def __init__(self, limit: float, size: Callable[[T], float] = lambda _: 1) -> None:
        self._room, self._size = limit, size
        self._items: deque[T] = deque()
        self._readers: set[Doorbell] = set()
        self._lock = threading.Lock()
        self._ended = False

    def put(self, *items: T, last: bool = False) -> None:
        """Add to it."""
        with self._lock:
            self._items += items
            self._room -= sum(map(self._size, items))
            while self._room < 0:
                self._pop()
            self._ended |= last
            for reader in self._readers:
                reader.ring()

    def clear(self) -> None:
        """Drop what is unread."""
        with self._lock:
            while self._items:
                self._pop()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        doorbell = Doorbell()
        try:
            while True:
                with self._lock:
                    if self._items:
                        return self._pop()
                    if self._ended:
                        raise StopAsyncIteration
                    self._readers.add(doorbell)
                await doorbell.async_wait()
        finally:
            with self._lock:
                self._readers.discard(doorbell)

    def _pop(self) -> T:
        self._room += self._size(item := self._items.popleft())
        return item
