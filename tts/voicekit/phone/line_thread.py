"""The thread on which the lines of an event loop's calls exchange their frames.

A line runs models, so it stays off the loop, and off the default executor, which the program's own
work may fill. One thread takes all the frames that are waiting at once. With a thread for each
call, passing Python's lock around cost as much as the lines did.
"""

import asyncio
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


class LineThread:
    """Made by `shared`. The thread ends when the last call has let go of this."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "voicekit-lines")
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self._draining: asyncio.Task[None] | None = None

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """The work must be short, since the frames of every other call wait for it."""
        self._waiting.append((work, result := asyncio.get_running_loop().create_future()))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return result

    async def _drain(self) -> None:
        run = asyncio.get_running_loop().run_in_executor
        try:
            while batch := [(work, done) for work, done in self._waiting if not done.cancelled()]:
                self._waiting = []
                outcomes = await run(self._executor, lambda: [_outcome(work) for work, _ in batch])
                for (_, done), (value, error) in zip(batch, outcomes, strict=True):
                    if not done.cancelled():
                        done.set_exception(error) if error else done.set_result(value)
        finally:
            self._draining = None


_threads = weakref.WeakValueDictionary[asyncio.AbstractEventLoop, LineThread]()


def shared() -> LineThread:
    """The running event loop's thread."""
    return _threads.setdefault(asyncio.get_running_loop(), LineThread())


def _outcome(work: Callable[[], T]) -> tuple[T | None, Exception | None]:
    try:
        return work(), None
    except Exception as error:
        return None, error
