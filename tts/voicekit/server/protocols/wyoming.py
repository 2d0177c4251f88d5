"""Wyoming, over TCP, for Home Assistant."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from importlib.metadata import version

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Eventable, async_write_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice, TtsVoiceSpeaker
from wyoming.ping import Pong
from wyoming.tts import SynthesizeStopped

from voicekit.audio.formats import Format
from voicekit.errors import InputError
from voicekit.server import limits
from voicekit.server.client import Client
from voicekit.server.fields import Fields
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import CLOSE_S, Refusal
from voicekit.server.service import Service
from voicekit.server.voices import Served


def _info(service: Service) -> Info:
    voices = [
        TtsVoice(
            name,
            Attribution(*served.voice.publisher),
            installed=True,
            description=name,
            version=None,
            languages=[served.voice.locale],
            speakers=_speakers(served),
        )
        for name, served in service.voices.named.items()
    ]
    credit = voices[0].attribution
    program = TtsProgram("voicekit", credit, True, "voicekit", version("voicekit"), voices, True)
    return Info(tts=[program])


def _speakers(served: Served) -> list[TtsVoiceSpeaker] | None:
    """The one that is used by default comes first."""
    voice = served.voice
    names = list(voice.speaker_names or map(str, range(voice.speakers)))
    names.insert(0, names.pop(served.sid))
    return [TtsVoiceSpeaker(name) for name in names] if len(names) > 1 else None


async def serve(
    service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Serve one connection.

    It takes a slot only with its first text, so a full server can still describe itself.
    """
    await service.let_in()
    with Client(service) as client:
        connection = _Wyoming(client, reader, writer)
        try:
            await client.run(connection.read())
        except ConnectionError:
            pass
        except Exception as error:
            await connection.fail(limits.refusal(error))
        finally:
            writer.close()
            asyncio.get_running_loop().call_later(CLOSE_S, writer.transport.abort)


class _Wyoming:
    def __init__(
        self, client: Client, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._client, self._reader, self._writer = client, reader, writer
        self._streaming: Job | None = None

    async def read(self) -> None:
        while True:
            try:
                kind, data = await self._event()
            except asyncio.IncompleteReadError:
                if not self._streaming:  # it may have closed only its own half, and be listening
                    await self._client.finish("")
                return
            self._client.touch()
            if kind == "describe":
                await self._send(_info(self._client.service))
            elif kind == "ping":
                await self._send(Pong(data.maybe("text", str)))
            elif kind == "synthesize-start" and not self._streaming:
                self._streaming = await self._start(data, "", streamed=True)
            elif kind == "synthesize" and not self._streaming:  # in a stream it repeats the text
                (await self._start(data, data.need("text", str), streamed=False)).end()
            elif kind in ("synthesize-chunk", "synthesize-stop"):
                if not self._streaming:
                    raise InputError(f"{kind} must follow synthesize-start")
                if kind == "synthesize-chunk":
                    self._streaming.write(data.need("text", str))
                else:
                    self._streaming.end()
                    self._streaming = None
            await asyncio.sleep(0)

    async def fail(self, refusal: Refusal) -> None:
        """Home Assistant reads on after an error, so the connection is closed too."""
        with suppress(ConnectionError, TimeoutError):
            async with asyncio.timeout(CLOSE_S):
                await self._send(Error(str(refusal), refusal.code))
        self._writer.close()

    async def _event(self) -> tuple[str, Fields]:
        """The library's reader has no limits, and takes a malformed event for the end."""
        too_large = Refusal(413, "too_large", f"an event may have {limits.MESSAGE_BYTES:,} bytes")
        try:
            head = Fields.parse(await self._reader.readuntil())
        except asyncio.LimitOverrunError:
            raise too_large from None
        sizes = [max(0, head.get(name, 0)) for name in ("data_length", "payload_length")]
        if sum(sizes) > limits.MESSAGE_BYTES:
            raise too_large
        more, _ = [await self._reader.readexactly(size) for size in sizes]
        data = {**head.inner("data").values, **Fields.parse(more or b"{}").values}
        return head.need("type", str), Fields(data)

    async def _start(self, data: Fields, text: str, streamed: bool) -> Job:
        client = self._client
        await client.finish("")
        client.admit()
        wanted = (data.inner("voice").get(key, "") for key in ("name", "language", "speaker"))
        served = client.service.voices.choose(*wanted)
        rate = served.voice.sample_rate
        job = Job(client.service, served.options(), Format("s16le", rate))
        job.write(text)
        client.start("", job, partial(self._speak, rate, streamed), self.fail)
        return job

    async def _speak(self, rate: int, streamed: bool, chunks: AsyncIterator[Chunk]) -> None:
        await self._send(AudioStart(rate, 2, 1))
        async for chunk in chunks:
            if chunk.data:
                await self._send(AudioChunk(rate, 2, 1, chunk.data))
        await self._send(AudioStop())
        if streamed:
            await self._send(SynthesizeStopped())

    async def _send(self, event: Eventable) -> None:
        await async_write_event(event.event(), self._writer)
