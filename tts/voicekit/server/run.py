"""`voicekit serve`: listening, and shutting down without losing a turn."""

import argparse
import asyncio
import signal
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from voicekit.server import capacity, settings
from voicekit.server.discovery import advertised
from voicekit.server.places import Places
from voicekit.server.ports import BACKLOG, Ports
from voicekit.server.process import Process, on_the_side
from voicekit.server.settings import Settings
from voicekit.server.supervisor import Supervisor

DRAINING = "Letting open turns finish; signal again to stop at once"


def main(args: argparse.Namespace) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    given = settings.checked(args)
    asyncio.run(_serve(given, Ports.open(args.host, args.port, args.wyoming_port)))


async def _serve(given: Settings, ports: Ports) -> None:
    loop, signals = asyncio.get_running_loop(), asyncio.Queue[None]()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, signals.put_nowait, None)
    async with (
        (_Alone if given.workers == 1 else Supervisor)(given, ports) as server,
        advertised(ports.wyoming) if given.zeroconf else nullcontext(),
    ):
        starting, signalled = (
            asyncio.create_task(server.start()),
            asyncio.create_task(signals.get()),
        )
        await asyncio.wait([starting, signalled], return_when=asyncio.FIRST_COMPLETED)
        if not starting.cancel():
            starting.result()
            await signalled
            print(DRAINING, file=sys.stderr)
            await server.drain(at_once=lambda: not signals.empty())


class _Alone:
    """The server as one process."""

    def __init__(self, given: Settings, ports: Ports) -> None:
        self._max_calls, self._ports = given.max_calls, ports
        self._process = Process(given, Places())

    async def __aenter__(self) -> "_Alone":
        process, serve = await self._process.__aenter__(), asyncio.get_running_loop().create_server
        self._http = [await serve(process.http, sock=s, backlog=BACKLOG) for s in self._ports.http]
        self._wyoming = [await serve(process.wyoming, sock=s) for s in self._ports.wyoming]
        return self

    async def __aexit__(self, *_: object) -> None:
        for server in (*self._http, *self._wyoming):
            server.close()
        await self._process.__aexit__()

    async def start(self) -> None:
        voices = await self._process.load()
        most, weights = self._max_calls, None
        if not most:
            measured = await on_the_side(partial(capacity.measure, voices))
            most, weights = capacity.shared_out([measured])
        self._process.service.start(voices, most, weights)
        self._ports.announce(self._process.service.voices.named, most)

    async def drain(self, at_once: Callable[[], bool]) -> None:
        for server in self._wyoming:
            server.close()
        await self._process.drain(at_once)
