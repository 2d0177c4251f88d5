"""Accepting connections on a port, alone or in turn with other workers."""

import asyncio
import socket
from collections.abc import Callable
from multiprocessing import connection
from typing import Any

from voicekit.server.call_slots import ARRIVING, CallSlots

ARRIVING_S = 0.25  # a connection counts as load for this long, until it has taken its slot
# A busier worker leaves a connection to the others for this long, and for longer each time.
HEAD_STARTS_S = (0.001, 0.001, 0.002, 0.004, 0.008, 0.016, 0.03, 0.06, 0.125)
RETRY_S = 0.125


async def accept(
    port: socket.socket, protocol: Callable[[], asyncio.Protocol], slots: CallSlots
) -> None:
    """Give each new connection to a `protocol`, until this is cancelled."""
    loop, adopting = asyncio.get_running_loop(), set[asyncio.Task[Any]]()
    port.setblocking(False)
    while True:
        try:
            if slots.are_shared:
                await _our_turn(port, slots)
                accepted, _ = port.accept()
            else:
                accepted, _ = await loop.sock_accept(port)
        except (BlockingIOError, ConnectionError):
            continue  # another worker has taken it, or the client has gone
        except OSError:  # such as too many open files
            await asyncio.sleep(RETRY_S)
            continue
        slots.add(ARRIVING, 1)
        loop.call_later(ARRIVING_S, slots.add, ARRIVING, -1)
        adopting.add(task := loop.create_task(loop.connect_accepted_socket(protocol, accepted)))
        task.add_done_callback(adopting.discard)


async def _our_turn(port: socket.socket, slots: CallSlots) -> None:
    """Wait for a connection that no less busy worker takes."""
    while True:
        await readable(port.fileno())
        for head_start_s in HEAD_STARTS_S:
            if slots.least_busy:
                return
            await asyncio.sleep(head_start_s)
            if not connection.wait([port], 0):
                break  # it has been taken
        else:
            return


async def readable(descriptor: int) -> None:
    """Wait until there is something to read."""
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(descriptor)
