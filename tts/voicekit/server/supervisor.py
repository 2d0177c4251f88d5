"""The parent of several workers. It accepts each connection, and hands it to the least busy one.

It reads nothing from a connection and loads no voice. With each worker it shares:

    lines of JSON on the worker's standard input and output     settings, measuring, starting
    a socket, which carries connections                         one byte says of which protocol
    a folder                                                    `Places`, and the metrics
"""

import asyncio
import json
import logging
import os
import socket
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from prometheus_client import multiprocess

from voicekit.errors import VoicekitError
from voicekit.runtime.machine import cores
from voicekit.server import capacity, limits, metrics
from voicekit.server.places import DRAINING, READY, STARTING, Places
from voicekit.server.ports import Ports
from voicekit.server.settings import Settings

HTTP, WYOMING = b"h", b"w"
PLACES_FILE = "places"
ARRIVING_S = 0.25  # a connection counts as load for this long, until it has taken its place
RESTART_S = 1.0

_log = logging.getLogger("voicekit.server")


@dataclass
class _Worker:
    process: asyncio.subprocess.Process
    channel: socket.socket
    arrivals_s: deque[float] = field(default_factory=deque)

    def tell(self, **message: object) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(message).encode() + b"\n")

    async def reply(self) -> Any:
        assert self.process.stdout
        if not (line := await self.process.stdout.readline()):
            raise VoicekitError(
                f"a worker ended at its start, with status {await self.process.wait()}"
            )
        if "error" in (message := json.loads(line)):
            raise VoicekitError(message["error"])
        return message["result"]


class Supervisor:
    """Used from the event loop alone."""

    def __init__(self, settings: Settings, ports: Ports) -> None:
        self._settings, self._ports = settings, ports
        self._workers: dict[int, _Worker] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._draining = False

    async def __aenter__(self) -> Self:
        # A container's root may be read-only, but its shared memory is not.
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        self._folder = tempfile.TemporaryDirectory(
            prefix="voicekit-", dir=memory, ignore_cleanup_errors=True
        )
        self._places = Places(self._settings.workers, shared=Path(self._folder.name, PLACES_FILE))
        for index in range(self._settings.workers):
            await self._spawn(index)
        self._wyoming = [asyncio.create_task(self._accept(s, WYOMING)) for s in self._ports.wyoming]
        self._tasks += [asyncio.create_task(self._accept(s, HTTP)) for s in self._ports.http]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in (*self._tasks, *self._wyoming):
            task.cancel()
        workers = list(self._workers.values())
        for worker in workers:
            with suppress(ProcessLookupError):
                worker.process.kill()
        await asyncio.gather(*(worker.process.wait() for worker in workers))
        self._folder.cleanup()

    async def start(self) -> None:
        """Until all workers take calls. They measure at one time, as they will work at one time."""
        workers, most = list(self._workers.values()), self._settings.max_calls
        names, *_ = await asyncio.gather(*(worker.reply() for worker in workers))
        weights: dict[str, int] = {}
        if not most:
            for worker in workers:
                worker.tell(do="measure")
            measured = await asyncio.gather(*(worker.reply() for worker in workers))
            most, weights = capacity.shared_out(measured)
        order = {"do": "start", "max_calls": most, "weights": weights}
        for worker in workers:
            worker.tell(**order)
        await asyncio.gather(*(worker.reply() for worker in workers))
        self._tasks += [asyncio.create_task(self._keep(index, order)) for index in self._workers]
        self._ports.announce(names, most)

    async def drain(self, at_once: Callable[[], bool]) -> None:
        """Each worker ends when its own turns have."""
        self._draining, deadline_s = True, time.monotonic() + limits.DRAIN_S + limits.CLOSE_S
        for task in self._wyoming:
            task.cancel()
        await asyncio.gather(*self._wyoming, return_exceptions=True)
        for listener in self._ports.wyoming:
            listener.close()
        for worker in self._workers.values():
            with suppress(ProcessLookupError):
                worker.process.terminate()
        while self._workers and not at_once() and time.monotonic() < deadline_s:
            await asyncio.sleep(0.05)

    async def _spawn(self, index: int) -> _Worker:
        """In a session of its own, so that a terminal's Ctrl-C comes only to us."""
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "voicekit.server.worker"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=os.environ | {metrics.SHARED: self._folder.name},
                start_new_session=True,
            )
            ours.setblocking(False)
            self._workers[index] = worker = _Worker(process, ours)
            slots = -(-cores() // self._settings.workers)
            worker.tell(
                settings=asdict(self._settings), index=index, slots=slots, channel=theirs.fileno()
            )
        return worker

    async def _keep(self, index: int, start: dict[str, object]) -> None:
        """Replace this worker whenever it ends."""
        while True:
            status = await self._workers[index].process.wait()
            dead = self._workers.pop(index)
            dead.channel.close()
            self._places.forget(index)
            multiprocess.mark_process_dead(dead.process.pid, self._folder.name)  # type: ignore[no-untyped-call]
            if not self._draining:
                _log.error(
                    "worker %d ended with status %d, and is being replaced",
                    dead.process.pid,
                    status,
                )
            while not self._draining and index not in self._workers:
                try:
                    worker = await self._spawn(index)
                except OSError as error:
                    _log.error("cannot start a worker: %s", error)
                    await asyncio.sleep(RESTART_S)
            if index not in self._workers:
                return
            try:
                if self._draining:  # since just now
                    worker.process.terminate()
                await worker.reply()
                worker.tell(**start)
            except VoicekitError as error:
                if not self._draining:
                    _log.error("%s", error)
                    await asyncio.sleep(RESTART_S)

    async def _accept(self, listener: socket.socket, protocol: bytes) -> None:
        while True:
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:  # the client has gone already, or there are too many open files
                await asyncio.sleep(0.01)
                continue
            with connection:
                while not self._hand_over(connection, protocol):
                    await asyncio.sleep(0.01)

    def _hand_over(self, connection: socket.socket, protocol: bytes) -> bool:
        """False if no worker can take it just now."""
        for index in sorted(self._workers, key=self._load):
            with suppress(OSError):
                socket.send_fds(self._workers[index].channel, [protocol], [connection.fileno()])
                self._workers[index].arrivals_s.append(time.monotonic())
                return True
        return False

    def _load(self, index: int) -> tuple[int, int]:
        arrivals_s = self._workers[index].arrivals_s
        while arrivals_s and arrivals_s[0] < time.monotonic() - ARRIVING_S:
            arrivals_s.popleft()
        order = (DRAINING, READY, STARTING) if self._draining else (READY, STARTING, DRAINING)
        return order.index(self._places.state_of(index)), self._places.taken_in(index) + len(
            arrivals_s
        )
