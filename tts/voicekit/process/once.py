"""Models that are loaded once in a process."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from voicekit.process import host

T = TypeVar("T")


class LoadedOnce(Generic[T]):
    """Threads that want the same thing wait for one load. Those that want another do not wait."""

    def __init__(self) -> None:
        self._loaded: dict[Hashable, T] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        host.after_fork(self._locks.clear)

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        """What `load` gave for this key."""
        if key not in self._loaded:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._loaded:
                    self._loaded[key] = load()
        return self._loaded[key]
