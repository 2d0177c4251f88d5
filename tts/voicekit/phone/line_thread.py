"""The thread on which the lines of an event loop's calls exchange their frames.

A line runs models, so it stays off the loop, and off the default executor, which the program's own
work may fill. One thread takes all the frames that are waiting at once. With a thread for each
call, passing Python's lock around cost as much as the lines did.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


class _LineThread:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "voicekit-lines")
        self._waiting: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []
        self._draining: asyncio.Task[None] | None = None

    def submit(self, work: Callable[[], T]) -> asyncio.Future[T]:
        self._waiting.append((work, result := asyncio.get_running_loop().create_future()))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return result

    async def _drain(self) -> None:
        run = asyncio.get_running_loop().run_in_executor
        try:
            while batch := self._waiting:
                self._waiting = []
                outcomes = await run(self._executor, _outcomes, [work for work, _ in batch])
                for (_, result), (value, error) in zip(batch, outcomes, strict=True):
                    if not result.cancelled():
                        result.set_exception(error) if error else result.set_result(value)
        finally:
            self._draining = None


_threads: WeakKeyDictionary[asyncio.AbstractEventLoop, _LineThread] = WeakKeyDictionary()


def run(work: Callable[[], T]) -> asyncio.Future[T]:
    """The work must be short, since the frames of every other call wait for it."""
    if (loop := asyncio.get_running_loop()) not in _threads:
        _threads[loop] = _LineThread()
    return _threads[loop].submit(work)


def _outcomes(works: list[Callable[[], Any]]) -> list[tuple[Any, Exception | None]]:
    outcomes: list[tuple[Any, Exception | None]] = []
    for work in works:
        try:
            outcomes.append((work(), None))
        except Exception as error:
            outcomes.append((None, error))
    return outcomes
