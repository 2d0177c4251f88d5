"""One connection: its slot on the server, its open jobs, and when it is ended."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, Self

from voicekit.errors import InputError
from voicekit.process.doorbell import Doorbell
from voicekit.server import limits
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.service import Service

YOUNG_S = 1.0  # a connection this new is about to send a turn, so a shutdown waits for it
_ASIDE = "\ud800"  # no client's name has it, since half of a surrogate pair is refused

Sender = Callable[[AsyncIterator[Chunk]], Awaitable[None]]


class Client:
    """One connection.

    Once admitted, it holds the slots of its costliest voice, or of all its jobs that have work.
    """

    def __init__(self, service: Service) -> None:
        self.service = service
        self._admitted = False
        self.owes_key = False
        self.jobs: dict[str, Job] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._changed = Doorbell()  # rung when its slots or its time limit may have changed
        self._slots = 0
        self._weight = 1
        self._opened_s = self._active_s = time.monotonic()

    def __enter__(self) -> Self:
        self.service.clients.add(self._changed)
        return self

    def __exit__(self, *_: object) -> None:
        for name, job in self.jobs.items():
            job.interrupt()
            self._tasks[name].cancel()
        self._admitted = False
        self._count()
        self.service.leave(self._changed)

    def admit(self, weight: int = 1) -> None:
        """Take this many slots, or refuse."""
        if not self._admitted:
            self._claim(weight)
            self._admitted, self._weight = True, weight

    def touch(self) -> None:
        """The client has sent or taken something."""
        self._active_s = time.monotonic()

    def start(
        self, name: str, job: Job, send: Sender, fail: Callable[[Refusal], Awaitable[None]]
    ) -> None:
        """Have `send` take the job's audio, on a task of its own."""
        if len(name) > limits.ID_CHARS:
            raise InputError(f"a context id may have {limits.ID_CHARS} characters")
        if len(self.jobs) >= limits.CONTEXTS:
            message = f"a socket may have {limits.CONTEXTS} open contexts: close one"
            raise Refusal(429, "too_many_contexts", message)
        self._make_room(job)
        job.on_more_work, job.on_idle = partial(self._make_room, job), self._changed.ring

        earlier = [self._tasks[key] for key in self._keys(name)]

        async def sending() -> None:
            try:
                if earlier:
                    await asyncio.wait(earlier)
                async with aclosing(self._watched(job)) as chunks:
                    await send(chunks)
            except ConnectionError:
                pass  # the reader sees that too
            except Exception as error:
                with suppress(ConnectionError):
                    await fail(limits.refusal(error))
            finally:
                key = next(key for key, each in self.jobs.items() if each is job)
                del self.jobs[key], self._tasks[key]
                self._count()
                self._changed.ring()

        self.jobs[name], self._tasks[name] = job, asyncio.create_task(sending())
        self._count()

    def set_aside(self, name: str) -> None:
        """Free the name of a job that has ended. The next of that name is sent after it."""
        key = f"{name}{_ASIDE}{id(self.jobs[name])}"
        self.jobs[key], self._tasks[key] = self.jobs.pop(name), self._tasks.pop(name)

    def names(self) -> list[str]:
        """The names of the open jobs, as the client knows them."""
        return list(dict.fromkeys(key.partition(_ASIDE)[0] for key in self.jobs))

    async def finish(self, name: str) -> None:
        """Wait until a job's last message has been sent."""
        if tasks := [self._tasks[key] for key in self._keys(name)]:
            await asyncio.wait(tasks)

    def stop(self, name: str) -> None:
        """Stop the jobs of this name, if any are open. Their last messages are still to be sent."""
        for key in self._keys(name):
            self.jobs[key].interrupt()

    async def interrupt(self, name: str) -> None:
        """Like `stop`, but nothing of these jobs is sent after this returns."""
        self.stop(name)
        await self.finish(name)

    async def run(self, reading: Coroutine[Any, Any, None]) -> None:
        """Run the connection's main work. A Refusal says why the server ended it instead."""
        task = asyncio.create_task(reading)
        task.add_done_callback(lambda _: self._changed.ring())
        try:
            while not task.done():
                self._count()
                await self._changed.async_wait(self._time_left_s(time.monotonic()))
            task.result()
        finally:
            task.cancel()

    def _keys(self, name: str) -> list[str]:
        return [key for key in self.jobs if key.partition(_ASIDE)[0] == name]

    def _time_left_s(self, now_s: float) -> float:
        """Until a limit is reached, unless something happens. It refuses once one has been."""
        allowed_s = limits.HELLO_S if self.owes_key else limits.IDLE_S
        if (left_s := self._active_s + allowed_s - now_s) <= 0:
            raise Refusal(408, "timeout", f"nothing was sent or read for {allowed_s:g} s")
        draining = self.service.draining and not self.jobs
        if draining and (left_s := self._opened_s + YOUNG_S - now_s) <= 0:
            raise Refusal(503, "shutting_down", "the server is shutting down: connect again")
        return left_s

    async def _watched(self, job: Job) -> AsyncGenerator[Chunk, None]:
        async with aclosing(job.chunks()) as chunks:
            async for chunk in chunks:
                self.touch()
                yield chunk

    def _make_room(self, job: Job) -> None:
        """For a job that is about to have work, or refuse it."""
        self._count()
        if sum(each.working for each in self.jobs.values()) >= limits.OWN_CONTEXTS:
            self._claim(job.weight)
        elif job.weight > self._weight:
            self._claim(job.weight - self._weight)
        self._weight = max(self._weight, job.weight)
        self._count(job.weight)

    def _claim(self, slots: int) -> None:
        self.service.claim(slots)
        self._slots += slots

    def _count(self, coming: int = 0) -> None:
        in_use = coming + sum(job.weight for job in self.jobs.values() if job.working)
        slots = max(self._weight, in_use) if self._admitted else 0
        if slots > self._slots:
            self.service.acquire(slots - self._slots)
        else:
            self.service.release(self._slots - slots)
        self._slots = slots
