"""Workers in processes of their own. The parent accepts no connection, and loads no voice."""

import asyncio
import logging
import multiprocessing
import os
import shutil
import signal
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import Any, Self

from prometheus_client.multiprocess import mark_process_dead

from voicekit.errors import VoicekitError
from voicekit.process import system
from voicekit.process.machine import cores
from voicekit.process.slots import CORE_SLOTS
from voicekit.server import metrics
from voicekit.server.accepting import readable
from voicekit.server.call_slots import COLUMNS, CallSlots, Status
from voicekit.server.ports import Ports
from voicekit.server.settings import Settings
from voicekit.server.worker import Worker

RESTART_S = 1.0
FROM_TERMINAL = signal.SIGINT, *system.HANG_UP_SIGNALS
MIN_SLOTS = 2  # with one, urgent work would wait behind every long window

_log = logging.getLogger("voicekit.server")
_spawning = multiprocessing.get_context("spawn")


class WorkerProcess:
    """A `Worker` in a process of its own, which is replaced if it ends."""

    def __init__(self, settings: Settings, ports: Ports, table: Any, index: int) -> None:
        self._arguments, self._slots = (settings, ports, table, index), CallSlots(table, index)
        self._ports = ports
        self._keeping: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        self._spawn()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._keeping:
            self._keeping.cancel()
        self._process.kill()
        self._process.join()

    async def load(self) -> Any:
        return await self._call("load")

    async def measure(self) -> Any:
        return await self._call("measure")

    async def start(self, max_calls: int, weights: Mapping[str, int]) -> None:
        await self._call("start", max_calls, weights)
        self._keeping = asyncio.create_task(self._keep(max_calls, weights))

    async def drain(self) -> None:
        for port in self._ports.wyoming:
            port.close()  # this process's copy, which would keep it open
        assert self._keeping
        self._keeping.cancel()
        await asyncio.wait([self._keeping])
        self._process.terminate()
        await self._ended()

    def _spawn(self) -> None:
        self._pipe, theirs = _spawning.Pipe()
        process = _spawning.Process(target=_serve, args=(theirs, *self._arguments))
        # The worker inherits the block, so that a terminal's signals come only to us.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, FROM_TERMINAL)
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, FROM_TERMINAL)
            theirs.close()
        self._process = process

    async def _call(self, *order: object) -> Any:
        try:
            self._pipe.send(order)
            await readable(self._pipe.fileno())
            result = self._pipe.recv()
        except (EOFError, OSError):
            status = await self._ended()
            raise VoicekitError(f"a worker ended at its start, with status {status}") from None
        if isinstance(result, VoicekitError):
            raise result
        return result

    async def _ended(self) -> int | None:
        await readable(self._process.sentinel)
        self._process.join()
        self._slots.set_status(Status.GONE)
        mark_process_dead(self._process.pid, os.environ[metrics.SHARED])  # type: ignore[no-untyped-call]
        return self._process.exitcode

    async def _keep(self, *capacity: object) -> None:
        while True:
            status, pid = await self._ended(), self._process.pid
            _log.error("worker %d ended with status %d, and is being replaced", pid, status)
            try:
                self._spawn()
                await self._call("load")
                await self._call("start", *capacity)
            except (VoicekitError, OSError) as error:
                _log.error("cannot start a worker: %s", error)
                self._process.kill()
                await asyncio.sleep(RESTART_S)


@asynccontextmanager
async def processes(settings: Settings, ports: Ports) -> AsyncIterator[list[WorkerProcess]]:
    """Start the workers. They share the ports, the slots, and a folder for metrics."""
    # A container's root may be read-only, but its shared memory is not.
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    async with AsyncExitStack() as stack:
        folder = tempfile.TemporaryDirectory(None, "voicekit-", memory, ignore_cleanup_errors=True)
        # The second keeps a file in the current folder from being imported in a module's place.
        os.environ |= {metrics.SHARED: stack.enter_context(folder), "PYTHONSAFEPATH": "1"}
        table = _spawning.RawArray("q", settings.workers * len(COLUMNS))
        workers = (WorkerProcess(settings, ports, table, at) for at in range(settings.workers))
        yield [await stack.enter_async_context(worker) for worker in workers]


def _serve(pipe: Connection, settings: Settings, ports: Ports, table: Any, index: int) -> None:
    """A worker's process. It does as its parent says, until SIGTERM or the parent's death."""

    async def obey(worker: Worker) -> None:
        while True:
            await readable(pipe.fileno())
            with suppress(EOFError, ConnectionError):  # `orphaned` is about to be called
                method, *arguments = pipe.recv()
                try:
                    pipe.send(await getattr(worker, method)(*arguments))
                except (VoicekitError, OSError) as error:
                    pipe.send(VoicekitError(str(error)))

    def orphaned() -> None:
        shutil.rmtree(os.environ[metrics.SHARED], ignore_errors=True)
        os._exit(1)

    async def main() -> None:
        loop, parent = asyncio.get_running_loop(), multiprocessing.parent_process()
        assert parent
        loop.add_reader(parent.sentinel, orphaned)
        async with Worker(settings, ports, CallSlots(table, index)) as worker:
            obeying = asyncio.create_task(obey(worker))
            loop.add_signal_handler(signal.SIGTERM, obeying.cancel)
            with suppress(asyncio.CancelledError):
                await obeying
            await worker.drain()
        os._exit(0)  # a voice may still be loading, on a thread

    CORE_SLOTS.resize(min(cores(), max(MIN_SLOTS, -(-cores() // settings.workers))))
    asyncio.run(main())
