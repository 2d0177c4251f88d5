"""One of a `Supervisor`'s processes: `python -m voicekit.server.worker`."""

import asyncio
import json
import os
import shutil
import signal
import socket
import sys
import threading
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from voicekit.errors import VoicekitError
from voicekit.runtime.slots import CORE_SLOTS
from voicekit.server import capacity, metrics
from voicekit.server.places import Places
from voicekit.server.process import Process, on_the_side
from voicekit.server.settings import Settings
from voicekit.server.supervisor import HTTP, PLACES_FILE


def _read_orders(loop: asyncio.AbstractEventLoop, orders: asyncio.Queue[Any]) -> None:
    """The input ends only when the parent has, however it died, and then so do we."""
    with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as lines:
        for line in lines:
            loop.call_soon_threadsafe(orders.put_nowait, json.loads(line))
    shutil.rmtree(os.environ[metrics.SHARED], ignore_errors=True)
    os._exit(1)


async def _serve(replies: TextIO) -> None:
    loop, orders, signalled = asyncio.get_running_loop(), asyncio.Queue[Any](), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, signalled.set)
    threading.Thread(target=_read_orders, args=[loop, orders], daemon=True).start()
    first = await orders.get()
    settings, channel = Settings(**first["settings"]), socket.socket(fileno=first["channel"])
    CORE_SLOTS.resize(first["slots"])
    places = Places(settings.workers, first["index"], Path(os.environ[metrics.SHARED], PLACES_FILE))
    async with Process(settings, places) as process:
        channel.setblocking(False)
        loop.add_reader(channel, _adopt, channel, process, set())
        starting = asyncio.create_task(_start(process, orders, replies))
        starting.add_done_callback(
            lambda _: None if process.service.started.is_set() else signalled.set()
        )
        await signalled.wait()
        if not starting.cancel():
            starting.result()
            await process.drain()
        loop.remove_reader(channel)
        channel.close()


async def _start(process: Process, orders: asyncio.Queue[Any], replies: TextIO) -> None:
    def reply(**message: object) -> None:
        print(json.dumps(message), file=replies, flush=True)

    try:
        voices = await process.load()
        reply(result=list(dict.fromkeys(voice.name for voice in voices)))
        while (order := await orders.get())["do"] == "measure":
            reply(result=await on_the_side(partial(capacity.measure, voices)))
        process.service.start(voices, order["max_calls"], order["weights"])
        reply(result=None)
    except (VoicekitError, OSError) as error:
        reply(error=str(error))


def _adopt(channel: socket.socket, process: Process, tasks: set[asyncio.Task[Any]]) -> None:
    """Serve the connection that the parent has sent."""
    protocol, descriptors, *_ = socket.recv_fds(channel, 1, 1)
    for descriptor in descriptors:
        factory = process.http if protocol == HTTP else process.wyoming
        adopting = asyncio.get_running_loop().connect_accepted_socket(
            factory, socket.socket(fileno=descriptor)
        )
        tasks.add(task := asyncio.create_task(adopting))
        task.add_done_callback(tasks.discard)


def main() -> None:
    """Standard output is for the parent, so whatever a library prints goes to standard error."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    asyncio.run(_serve(replies))


if __name__ == "__main__":
    main()
