"""How many places are taken, out of how many, in all the workers of one server."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STARTING, READY, DRAINING = range(3)


class Places:
    """A table of numbers: the most calls, then each worker's places taken and its state.

    With several workers it is in a file that all of them map, and `worker` says which row is ours.
    """

    def __init__(self, workers: int = 1, worker: int = 0, shared: Path | None = None) -> None:
        self.workers, self._worker = workers, worker
        size = 8 * (1 + 2 * workers)
        self._file = shared.open("a+b") if shared else None
        if self._file:
            self._file.truncate(size)
        self._table = memoryview(mmap.mmap(self._file.fileno() if self._file else -1, size)).cast(
            "q"
        )

    @property
    def most(self) -> int:
        """How many there are."""
        return self._table[0]

    @most.setter
    def most(self, count: int) -> None:
        self._table[0] = count

    @property
    def taken(self) -> int:
        """In all the workers."""
        return sum(self._table[1::2])

    @property
    def over_share(self) -> bool:
        """Whether this worker has its part of the places already, while another has room."""
        return self.most / self.workers <= self.taken_in(self._worker) and self.taken < self.most

    def taken_in(self, worker: int) -> int:
        """In one worker."""
        return self._table[1 + 2 * worker]

    def state_of(self, worker: int) -> int:
        """STARTING, READY or DRAINING."""
        return self._table[2 + 2 * worker]

    def set_state(self, state: int) -> None:
        """Of this worker."""
        self._table[2 + 2 * self._worker] = state

    def add(self, count: int) -> None:
        """This worker takes more, or with a negative count gives some up."""
        self._table[1 + 2 * self._worker] += count

    def forget(self, worker: int) -> None:
        """That worker has died."""
        self._table[1 + 2 * worker], self._table[2 + 2 * worker] = 0, STARTING

    @contextmanager
    def locked(self) -> Iterator[None]:
        """So that two workers cannot both take the last place. One that dies lets go."""
        if not self._file:
            yield
            return
        import fcntl

        fcntl.flock(self._file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(self._file, fcntl.LOCK_UN)
