"""Where requests that have their whole text wait for a slot, in the order in which they came."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from voicekit.server import limits
from voicekit.server.call_slots import CallSlots

POLL_S = 0.01  # a slot may come free in another process, which cannot wake this one


class WaitingRoom:
    """A queue must not shut live calls out, since those cannot wait.

    So a request that had to wait leaves one slot free, unless no other whole text is being said.
    `check_open` refuses once there is nothing more to wait for.
    """

    def __init__(self, slots: CallSlots, check_open: Callable[[], None]) -> None:
        self.waiting = self._running = 0
        self._slots, self._check_open = slots, check_open
        self._first = asyncio.Lock()  # which is fair

    @asynccontextmanager
    async def turn(
        self, weight: int, admit: Callable[[int], None], wait_s: float
    ) -> AsyncIterator[None]:
        """Enter once `admit` has taken this many slots, or raise TimeoutError.

        A request that is cancelled gives up its place.
        """
        if self.waiting or not self._took(weight, admit, spare=0):
            await self._wait(weight, admit, wait_s)
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1

    async def _wait(self, weight: int, admit: Callable[[int], None], wait_s: float) -> None:
        if not wait_s or self.waiting >= limits.QUEUED_REQUESTS:
            raise TimeoutError
        self.waiting += 1
        try:
            async with asyncio.timeout(wait_s), self._first:
                self._check_open()
                while not self._took(weight, admit, spare=1 if self._running else 0):
                    await asyncio.sleep(POLL_S)
                    self._check_open()
        finally:
            self.waiting -= 1

    def _took(self, weight: int, admit: Callable[[int], None], spare: int) -> bool:
        if self._slots.taken + weight + spare <= self._slots.most:
            with suppress(limits.Full):  # another worker was quicker
                admit(weight)
                return True
        return False
