"""`voicekit serve`: starting the workers, and shutting down without losing a turn."""

import argparse
import asyncio
import os
import signal
import sys
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from voicekit.process import system
from voicekit.process.machine import CPU, cores
from voicekit.server import capacity, settings, supervisor
from voicekit.server.call_slots import CallSlots
from voicekit.server.discovery import advertised
from voicekit.server.ports import Ports
from voicekit.server.settings import Settings
from voicekit.server.worker import Worker

DRAINING = "Letting open turns finish; signal again to stop at once"

Workers = Sequence[Worker | supervisor.WorkerProcess]


def main(args: argparse.Namespace) -> None:
    """Serve until SIGTERM, SIGHUP or Ctrl-C."""
    given = settings.checked(args)
    asyncio.run(_serve(given, Ports.open(args.host, args.port, args.wyoming_port)))


async def _serve(given: Settings, ports: Ports) -> None:
    signals = _stop_signals()
    async with AsyncExitStack() as stack:
        workers: Workers
        if given.workers == 1:
            workers = [await stack.enter_async_context(Worker(given, ports, CallSlots()))]
        else:
            workers = await stack.enter_async_context(supervisor.processes(given, ports))
        if given.zeroconf:
            await stack.enter_async_context(advertised(ports.wyoming))
        if started := await _unless_signalled(_start(workers, given, ports), signals):
            await signals.get()
            with suppress(OSError):  # the terminal may be gone
                print(DRAINING, file=sys.stderr)
            await _unless_signalled(_drain(workers), signals)
    if not started:
        os._exit(0)  # without waiting for a thread that loads or downloads a voice


async def _start(workers: Workers, given: Settings, ports: Ports) -> None:
    """They measure at one time, as they will work at one time."""
    (names, device), *_ = await asyncio.gather(*(worker.load() for worker in workers))
    most, weights = given.max_calls, dict[str, int]()
    if not most:
        measured = await asyncio.gather(*(worker.measure() for worker in workers))
        most, weights = capacity.shared_out(measured, cores(), on_gpu=device != CPU)
    await asyncio.gather(*(worker.start(most, weights) for worker in workers))
    ports.announce(names, device, most)


async def _drain(workers: Workers) -> None:
    await asyncio.gather(*(worker.drain() for worker in workers))


def _stop_signals() -> asyncio.Queue[None]:
    """A queue that gets an item at each request to stop."""
    signals = asyncio.Queue[None]()

    def hung_up(number: signal.Signals) -> None:
        """A terminal that closes may send it twice, which is no request to stop at once."""
        system.on_signal(number, lambda: None)
        signals.put_nowait(None)

    for number in system.STOP_SIGNALS:
        system.on_signal(number, partial(signals.put_nowait, None))
    for number in system.HANG_UP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as it is under nohup
            system.on_signal(number, partial(hung_up, number))
    return signals


async def _unless_signalled(work: Coroutine[Any, Any, None], signals: asyncio.Queue[None]) -> bool:
    """Whether the work was done before a signal came."""
    working, signalled = asyncio.create_task(work), asyncio.create_task(signals.get())
    await asyncio.wait([working, signalled], return_when=asyncio.FIRST_COMPLETED)
    if not signalled.cancel():
        working.cancel()
        return False
    working.result()
    return True
