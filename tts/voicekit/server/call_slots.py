"""How many slots are taken, out of how many, in all the workers of one server."""

from collections.abc import MutableSequence
from enum import IntEnum

TAKEN, ARRIVING, STATUS = COLUMNS = range(3)


class Status(IntEnum):
    """A worker's state. A new connection goes to a worker with the highest."""

    GONE, FAILED, DRAINING, STARTING, READY = range(5)


class CallSlots:
    """A table with a row for each worker, in memory that they share. `worker` says which is ours.

    Each writes only its own row, so there is no lock that a worker could die with.
    """

    def __init__(self, table: MutableSequence[int] | None = None, worker: int = 0) -> None:
        self.most = 0
        self._table = [0] * len(COLUMNS) if table is None else table
        self._row = worker * len(COLUMNS)

    @property
    def are_shared(self) -> bool:
        """Whether there are other workers."""
        return len(self._table) > len(COLUMNS)

    @property
    def taken(self) -> int:
        """The slots that are taken in all the workers."""
        return sum(self._column(TAKEN))

    @property
    def own(self) -> int:
        """The slots that are taken in this worker."""
        return self._table[self._row + TAKEN]

    @property
    def over_share(self) -> bool:
        """Whether this worker has its part of the slots already, while another has room."""
        ready = max(1, self._column(STATUS).count(Status.READY))
        return self.most / ready <= self.own and self.taken < self.most

    @property
    def any_failed(self) -> bool:
        """Whether a worker can no longer speak, so that the server must be restarted."""
        return Status.FAILED in self._column(STATUS)

    @property
    def least_busy(self) -> bool:
        """Whether no other worker would be a better one for a new connection."""
        rows = zip(*map(self._column, COLUMNS), strict=True)
        ranks = [(-status, taken + arriving) for taken, arriving, status in rows]
        return ranks[self._row // len(COLUMNS)] == min(ranks)

    def add(self, column: int, count: int) -> None:
        """Add to this worker's TAKEN slots, or to its connections that are still ARRIVING."""
        self._table[self._row + column] += count

    def set_status(self, status: Status) -> None:
        """Set this worker's status. A worker that is gone holds no slots."""
        self._table[self._row + STATUS] = status
        if status is Status.GONE:
            self._table[self._row + TAKEN] = self._table[self._row + ARRIVING] = 0

    def _column(self, column: int) -> list[int]:
        return list(self._table[column :: len(COLUMNS)])
