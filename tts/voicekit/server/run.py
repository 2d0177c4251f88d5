"""Listening, and shutting down without losing a turn."""

import argparse
import asyncio
import importlib
import os
import signal
import socket
import sys
import time
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from aiohttp import web

from voicekit import decoding
from voicekit.errors import InputError, VoicekitError
from voicekit.machine import is_loopback
from voicekit.models import tts
from voicekit.server import capacity, limits
from voicekit.server.app import application
from voicekit.server.protocols import wyoming
from voicekit.server.service import Service
from voicekit.text.lexicon import compiled
from voicekit.voices.families import DEFAULT_VOICE, is_remote
from voicekit.voices.voice import Voice

# A peer that has vanished without a word is found in a minute.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 3}


def main(args: argparse.Namespace) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    key = os.environ.get("VOICEKIT_API_KEY", "").strip()
    _check(args, key)
    lexicon = args.lexicon and compiled(decoding.read_lexicon(args.lexicon))
    voices = [_load(name, args.variation) for name in args.voice or [DEFAULT_VOICE]]
    for module in ("av", "voicekit.server.page.peer", "voicekit.vad"):
        with suppress(VoicekitError):  # now, since an import in the loop would stall every call
            importlib.import_module(module)
    capacity.warm(voices)
    max_calls = args.max_calls or capacity.measure(voices)
    asyncio.run(_serve(Service(voices, max_calls, key, lexicon, args.stun), args))


def _load(name: str, variation: float) -> Voice:
    if is_remote(name):
        raise InputError(f"{name} is a remote voice: the server takes only local ones")
    return tts(name, threads=1, variation=variation)


def _check(args: argparse.Namespace, key: str) -> None:
    if args.max_calls is not None and args.max_calls < 1:
        raise InputError("--max-calls must be 1 or more")
    if not all(0 <= (port or 0) <= 65535 for port in (args.port, args.wyoming_port)):
        raise InputError("a port must be from 0 to 65535")
    if args.stun and not args.stun.startswith("stun:"):
        raise InputError("--stun takes a URL such as stun:stun.example.org:3478")
    if args.allow_keyless or is_loopback(args.host):
        return
    exposed = f"anyone who can reach {args.host!r} could use this server"
    if not key:
        raise InputError(f"{exposed}: set VOICEKIT_API_KEY, or add --allow-keyless")
    if args.wyoming_port is not None:
        raise InputError(f"Wyoming has no key, so {exposed}: add --allow-keyless")


async def _serve(service: Service, args: argparse.Namespace) -> None:
    loop, signals = asyncio.get_running_loop(), asyncio.Queue[None]()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, signals.put_nowait, None)
    app = application(service, [args.host, *args.allow_host])
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=1)
    await runner.setup()
    assert runner.server
    http = await _listening(loop.create_server(runner.server, args.host, args.port), args.port)
    lines, tcp = [f"http://{_address(http.sockets)}"], None
    if args.wyoming_port is not None:
        serve, port = partial(wyoming.serve, service), args.wyoming_port
        starting = asyncio.start_server(serve, args.host, port, limit=limits.MESSAGE_BYTES)
        tcp = await _listening(starting, port)
        lines.append(f"tcp://{_address(tcp.sockets)} (Wyoming)")
    voices = ", ".join(service.voices)
    print(f"Serving {voices} to {service.max_calls} calls at {' and '.join(lines)}", flush=True)

    await signals.get()
    # HTTP goes on answering, with refusals that a proxy takes to another replica.
    service.draining, deadline_s = True, time.monotonic() + limits.DRAIN_S
    if tcp:
        tcp.close()
    print("Letting open turns finish; signal again to stop at once", file=sys.stderr)
    while service.connections and signals.empty() and time.monotonic() < deadline_s:
        await asyncio.sleep(0.05)
    http.close()
    await runner.cleanup()


async def _listening(starting: Awaitable[asyncio.Server], port: int) -> asyncio.Server:
    try:
        server = await starting
    except OSError as error:
        raise VoicekitError(
            f"cannot listen on port {port} ({error.strerror}): choose another port or host"
        ) from error
    for listener in server.sockets:  # connections inherit these
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEP_ALIVE.items():
            if hasattr(socket, name):
                listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return server


def _address(listeners: Iterable[Any]) -> str:
    host, port, *_ = next(iter(listeners)).getsockname()
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
