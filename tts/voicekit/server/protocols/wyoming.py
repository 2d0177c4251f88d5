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
from voicekit.server.call import Call
from voicekit.server.fields import Fields
from voicekit.server.limits import CLOSE_S, Refusal
from voicekit.server.service import Service
from voicekit.server.turn import Chunk, Turn
from voicekit.voices.voice import Voice


def _info(service: Service) -> Info:
    voices = [
        TtsVoice(
            name,
            Attribution(*voice.publisher),
            installed=True,
            description=name,
            version=None,
            languages=[voice.locale],
            speakers=[TtsVoiceSpeaker(str(sid)) for sid in range(voice.speakers)]
            if voice.speakers > 1
            else None,
        )
        for name, voice in service.voices.items()
    ]
    credit = voices[0].attribution
    program = TtsProgram("voicekit", credit, True, "voicekit", version("voicekit"), voices, True)
    return Info(tts=[program])


def _voice(service: Service, wanted: Fields) -> tuple[Voice, int]:
    """By name, else by locale, else by language; and its speaker."""
    locale = wanted.get("language", "").replace("-", "_").lower()
    names = [wanted.get("name", "")]
    for prefix in filter(None, (locale, locale.split("_")[0])):
        names += [n for n, v in service.voices.items() if v.locale.lower().startswith(prefix)]
    voice = service.voice(next((name for name in names if name in service.voices), ""))
    speakers = {str(sid): sid for sid in range(voice.speakers)}
    return voice, speakers.get(wanted.get("speaker", ""), 0)


async def serve(
    service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """One connection. It takes a place with its first text, so a full server still describes."""
    await service.let_in()
    with Call(service) as call:
        connection = _Connection(call, reader, writer)
        try:
            await call.run(connection.read())
        except (ConnectionError, asyncio.IncompleteReadError):
            pass
        except Exception as error:
            await connection.fail(limits.refusal(error))
        finally:
            writer.close()
            asyncio.get_running_loop().call_later(CLOSE_S, writer.transport.abort)


class _Connection:
    def __init__(
        self, call: Call, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._call, self._reader, self._writer = call, reader, writer
        self._streaming: Turn | None = None

    async def read(self) -> None:
        while True:
            kind, data = await self._event()
            self._call.touch()
            if kind == "describe":
                await self._send(_info(self._call.service))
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

    async def _start(self, data: Fields, text: str, streamed: bool) -> Turn:
        call = self._call
        await call.finish("")
        call.admit()
        voice, sid = _voice(call.service, data.inner("voice"))
        turn = Turn(call.service, voice, Format("s16le", voice.sample_rate), sid=sid)
        turn.write(text)
        call.start("", turn, partial(self._speak, voice.sample_rate, streamed), self.fail)
        return turn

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
