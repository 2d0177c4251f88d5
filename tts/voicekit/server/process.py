"""What each serving process does, whether it is alone or one of several workers."""

import asyncio
import importlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Self, TypeVar

from aiohttp import web

from voicekit.errors import VoicekitError
from voicekit.models import tts
from voicekit.server import capacity, limits
from voicekit.server.app import application
from voicekit.server.places import Places
from voicekit.server.protocols import wyoming
from voicekit.server.service import Service
from voicekit.server.settings import Settings
from voicekit.server.voices import Served, VoiceFlag

T = TypeVar("T")


class Process:
    """Give it connections through `http` and `wyoming`. It answers probes from the start."""

    def __init__(self, settings: Settings, places: Places) -> None:
        self._settings = settings
        self.service = Service(
            key=settings.key, lexicon=settings.lexicon, stun=settings.stun, places=places
        )
        app = application(self.service, settings.names)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=1
        )

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    def http(self) -> asyncio.Protocol:
        """For a new connection."""
        assert self._runner.server
        return self._runner.server()

    def wyoming(self) -> asyncio.Protocol:
        """For a new connection."""
        reader = asyncio.StreamReader(limits.MESSAGE_BYTES)
        return asyncio.StreamReaderProtocol(reader, partial(wyoming.serve, self.service))

    async def load(self) -> list[Served]:
        """The voices, warmed up."""
        return await on_the_side(self._load)

    async def drain(self, at_once: Callable[[], bool] = lambda: False) -> None:
        """Let open turns finish. HTTP goes on answering, with refusals that a proxy can act on."""
        self.service.drain()
        deadline_s = time.monotonic() + limits.DRAIN_S
        while self.service.connections and not at_once() and time.monotonic() < deadline_s:
            await asyncio.sleep(0.05)

    def _load(self) -> list[Served]:
        given = self._settings
        options = partial(tts, threads=1, variation=given.variation, precision=given.precision)
        flags = map(VoiceFlag.parse, given.voices)
        voices = [Served.of(options(name), alias, speaker) for alias, name, speaker in flags]
        for each in voices:
            each.voice.check(self.service.lexicon)
        for module in ("av", "voicekit.server.page.peer", "voicekit.vad"):
            with suppress(VoicekitError):  # now, since an import in the loop would stall every call
                importlib.import_module(module)
        capacity.warm(voices)
        return voices


async def on_the_side(work: Callable[[], T]) -> T:
    """As `asyncio.to_thread`, but an exit does not wait for it, as for a voice's download."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
