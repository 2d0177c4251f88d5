"""What each serving process does, whether it is alone or one of several."""

import asyncio
import importlib
import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Self

from aiohttp import web

from voicekit.errors import VoicekitError
from voicekit.models import tts
from voicekit.server import capacity, limits
from voicekit.server.accepting import accept
from voicekit.server.app import application
from voicekit.server.call_slots import CallSlots, Status
from voicekit.server.origins import Origins
from voicekit.server.ports import Ports
from voicekit.server.protocols import wyoming
from voicekit.server.service import Service
from voicekit.server.settings import Settings
from voicekit.server.voices import Served, VoiceFlag, in_regions


class Worker:
    """Serves the ports in this process.

    It answers probes once it is entered. Then call `load`, `measure` and `start`.
    """

    def __init__(self, settings: Settings, ports: Ports, slots: CallSlots) -> None:
        self._settings, self._ports, self._slots = settings, ports, slots
        self._voices: list[Served] = []
        self._accepting: dict[socket.socket, asyncio.Task[None]] = {}
        self._service = Service(
            key=settings.key, lexicon=settings.lexicon, stun=settings.stun, slots=slots
        )
        app = application(self._service, Origins(settings.names, settings.origins))
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=1
        )

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        assert self._runner.server
        self._slots.set_status(Status.STARTING)
        http, tcp = self._ports.http, self._ports.wyoming
        for ports, protocol in ((http, self._runner.server), (tcp, self._wyoming)):
            for port in ports:
                self._accepting[port] = asyncio.create_task(accept(port, protocol, self._slots))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._close(list(self._accepting))
        await self._runner.cleanup()

    async def load(self) -> tuple[list[str], str]:
        """Load the voices and warm them up. Gives their names, and their device's."""
        self._voices = await asyncio.to_thread(self._load)
        names = list(dict.fromkeys(each.name for each in self._loaded()))
        if others := len(self._voices) - len(self._loaded()):
            names.append(f"{others} more")
        return names, self._voices[0].voice.device

    async def measure(self) -> dict[str, float]:
        """How much audio it makes in a second, by voice."""
        return await asyncio.to_thread(capacity.measure, self._loaded())

    async def start(self, max_calls: int, weights: Mapping[str, int]) -> None:
        """Begin to take calls. The capacity is the whole server's."""
        self._service.start(self._voices, max_calls, weights)
        if len(self._loaded()) < len(self._voices):
            threading.Thread(
                target=capacity.warm_languages, args=[self._voices], daemon=True
            ).start()

    async def drain(self) -> None:
        """Let open turns finish. HTTP goes on answering, with refusals that a proxy can act on."""
        await self._close(self._ports.wyoming)
        self._service.drain()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._service.drained.wait(), limits.DRAIN_S)

    async def _close(self, ports: Sequence[socket.socket]) -> None:
        for port in ports:
            self._accepting[port].cancel()
        for port in ports:
            await asyncio.wait([self._accepting[port]])
            port.close()

    def _wyoming(self) -> asyncio.Protocol:
        reader = asyncio.StreamReader(limits.MESSAGE_BYTES)
        return asyncio.StreamReaderProtocol(reader, partial(wyoming.serve, self._service))

    def _loaded(self) -> list[Served]:
        return [each for each in self._voices if each.voice.is_loaded]

    def _load(self) -> list[Served]:
        given = self._settings
        options = partial(
            tts,
            threads=1,
            variation=given.variation,
            precision=given.precision,
            device=given.device,
        )
        flags = map(VoiceFlag.parse, given.voices)
        voices = [each for flag in flags for each in flag.served(options)]
        self._voices = voices = in_regions(voices, given.languages)
        for each in self._loaded():
            each.voice.check(self._service.lexicon)
        for module in ("av", "voicekit.server.page.peer", "voicekit.listening.detector"):
            with suppress(VoicekitError):  # now, since an import in the loop would stall every call
                importlib.import_module(module)
        capacity.warm(self._loaded())
        return voices
