"""The thread on which the lines of an event loop's calls exchange their frames.

A line runs models, so it stays off the loop, and off the default executor, which the program's own
work may fill. One thread takes all the frames that are waiting at once. With a thread for each
call, passing Python's lock around cost as much as the lines did.
"""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class LineThread:
    """Made by `shared`."""

    def __init__(self) -> None:
        self.users = 0
        self._executor = ThreadPoolExecutor(1, "voicekit-lines")
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self._draining: asyncio.Task[None] | None = None

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """The work must be short, since the frames of every other call wait for it."""
        self._waiting.append((work, result := asyncio.get_running_loop().create_future()))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return result

    def close(self) -> None:
        """Let the thread end."""
        self._executor.shutdown(wait=False)

    async def _drain(self) -> None:
        run = asyncio.get_running_loop().run_in_executor
        try:
            while batch := [each for each in self._waiting if not each[1].cancelled()]:
                self._waiting = []
                outcomes = await run(self._executor, _outcomes, [work for work, _ in batch])
                for (_, result), (value, error) in zip(batch, outcomes, strict=True):
                    if not result.cancelled():
                        result.set_exception(error) if error else result.set_result(value)
        finally:
            self._draining = None


_threads: dict[asyncio.AbstractEventLoop, LineThread] = {}


@contextmanager
def shared() -> Iterator[LineThread]:
    """The running event loop's thread. It ends when the last call has left it."""
    thread = _threads.setdefault(loop := asyncio.get_running_loop(), LineThread())
    thread.users += 1
    try:
        yield thread
    finally:
        thread.users -= 1
        if not thread.users:
            _threads.pop(loop).close()


def _outcomes(works: list[Callable[[], Any]]) -> list[tuple[Any, Exception | None]]:
    outcomes: list[tuple[Any, Exception | None]] = []
    for work in works:
        try:
            outcomes.append((work(), None))
        except Exception as error:
            outcomes.append((None, error))
    return outcomes
