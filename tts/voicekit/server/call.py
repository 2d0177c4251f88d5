"""One connection: its place on the server, its open turns, and when it is ended."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, Self

from voicekit.errors import InputError
from voicekit.server import limits
from voicekit.server.limits import Refusal
from voicekit.server.service import Service
from voicekit.server.turn import Chunk, Turn

OWN_CONTEXTS = 2  # never refused, since a new turn may overlap the end of the last
WATCH_S = 0.2
YOUNG_S = 1.0  # a connection this new is about to send a turn, so a shutdown waits for it

Sender = Callable[[AsyncIterator[Chunk]], Awaitable[None]]


class Call:
    """Once admitted it holds the places of its costliest voice, or of all its turns with work."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self._admitted = False
        self.owes_key = False
        self.turns: dict[str, Turn] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._places = 0
        self._weight = 1
        self._opened_s = self._active_s = time.monotonic()

    def __enter__(self) -> Self:
        self.service.connections += 1
        return self

    def __exit__(self, *_: object) -> None:
        for name, turn in self.turns.items():
            turn.cancel()
            self._tasks[name].cancel()
        self._admitted = False
        self._count()
        self.service.connections -= 1

    def admit(self) -> None:
        """Take a place, or refuse."""
        if not self._admitted:
            with self.service.places.locked():
                self.service.check_room()
                self._admitted = True
                self._count()

    def touch(self) -> None:
        """The client has sent or taken something."""
        self._active_s = time.monotonic()

    def start(
        self, name: str, turn: Turn, send: Sender, fail: Callable[[Refusal], Awaitable[None]]
    ) -> None:
        """Have `send` take the turn's audio, on a task of its own."""
        if len(name) > limits.ID_CHARS:
            raise InputError(f"a context id may have {limits.ID_CHARS} characters")
        if len(self.turns) >= limits.CONTEXTS:
            message = f"a socket may have {limits.CONTEXTS} open contexts: close one"
            raise Refusal(429, "too_many_contexts", message)
        self._make_room(turn)
        turn.on_more_work = partial(self._make_room, turn)

        async def sending() -> None:
            try:
                async with aclosing(self._watched(turn)) as chunks:
                    await send(chunks)
            except ConnectionError:
                pass  # the reader sees that too
            except Exception as error:
                with suppress(ConnectionError):
                    await fail(limits.refusal(error))
            finally:
                del self.turns[name], self._tasks[name]
                self._count()

        self.turns[name], self._tasks[name] = turn, asyncio.create_task(sending())
        self._count()

    async def finish(self, name: str) -> None:
        """Wait until a turn's last message has been sent."""
        if task := self._tasks.get(name):
            await asyncio.wait([task])

    async def cancel(self, name: str) -> None:
        """Stop a turn, if it is open. Nothing of it is sent after this returns."""
        if turn := self.turns.get(name):
            turn.cancel()
            await self.finish(name)

    async def run(self, reading: Coroutine[Any, Any, None]) -> None:
        """Run the connection's main work. A Refusal says why the server ended it instead."""
        task = asyncio.create_task(reading)
        try:
            while not (await asyncio.wait([task], timeout=WATCH_S))[0]:
                self._check_time(time.monotonic())
                self._count()
            task.result()
        finally:
            task.cancel()

    def _check_time(self, now_s: float) -> None:
        if self.service.draining and not self.turns and now_s - self._opened_s > YOUNG_S:
            raise Refusal(503, "shutting_down", "the server is shutting down: connect again")
        allowed_s = limits.HELLO_S if self.owes_key else limits.IDLE_S
        if now_s - self._active_s > allowed_s:
            raise Refusal(408, "timeout", f"nothing was sent or read for {allowed_s:g} s")

    async def _watched(self, turn: Turn) -> AsyncGenerator[Chunk, None]:
        async with aclosing(turn.chunks()) as chunks:
            async for chunk in chunks:
                self.touch()
                yield chunk

    def _make_room(self, turn: Turn) -> None:
        """For a turn that is about to have work, or refuse it."""
        with self.service.places.locked():
            self._count()
            if sum(each.working for each in self.turns.values()) >= OWN_CONTEXTS:
                self.service.check_room(turn.weight)
            elif turn.weight > self._weight:
                self.service.check_room(turn.weight - self._weight)
            self._weight = max(self._weight, turn.weight)
            self._count(turn.weight)

    def _count(self, coming: int = 0) -> None:
        in_use = coming + sum(turn.weight for turn in self.turns.values() if turn.working)
        places = max(self._weight, in_use) if self._admitted else 0
        self.service.take(places - self._places)
        self._places = places
