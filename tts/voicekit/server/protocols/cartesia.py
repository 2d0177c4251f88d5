"""Cartesia: /tts/websocket and /tts/bytes."""

import time
from collections.abc import AsyncIterator
from functools import partial
from http import HTTPStatus

from aiohttp import web

from voicekit.audio.formats import Format
from voicekit.errors import InputError
from voicekit.server import wire
from voicekit.server.fields import Fields, Json
from voicekit.server.limits import Refusal
from voicekit.server.protocols.alignment import parts
from voicekit.server.service import SERVICE, Service
from voicekit.server.turn import Chunk, Turn
from voicekit.server.websocket import Socket

KEY_HEADERS = ("X-API-Key", "Authorization")
CODECS = {f"pcm_{codec}": codec for codec in ("s16le", "f32le", "mulaw", "alaw")}

routes = web.RouteTableDef()


def _error(refusal: Refusal) -> Json:
    title = HTTPStatus(refusal.status).phrase
    return {"title": title, "message": str(refusal), "error_code": refusal.code}


def _turn(service: Service, message: Fields, containers: tuple[str, ...]) -> Turn:
    wanted = message.inner("output_format")
    container = wanted.choice("container", {name: name for name in containers}, "raw")
    codec = "mp3" if container == "mp3" else wanted.choice("encoding", CODECS, "pcm_s16le")
    rate, bits_per_s = wanted.need("sample_rate", int), wanted.get("bit_rate", 128000)
    form = Format(codec, rate, container == "wav", bits_per_s)
    speed = message.inner("generation_config").get("speed", 1.0)
    return Turn(service, service.voice(message.identifier("voice")), form, speed=speed)


@routes.post("/tts/bytes")
@wire.answering(_error)
async def speech(request: web.Request) -> web.StreamResponse:
    """The audio of one transcript."""
    body = await wire.body(request, wire.header_key(request, *KEY_HEADERS))
    turn = _turn(request.app[SERVICE], body, ("raw", "wav", "mp3"))
    return await wire.respond(request, turn, body.need("transcript", str))


@routes.get("/tts/websocket")
@wire.answering(_error)
async def socket(request: web.Request) -> web.StreamResponse:
    """Any number of contexts."""
    key = wire.header_key(request, *KEY_HEADERS) or request.query.get("api_key", "")
    return await _Socket(request).serve(key)


class _Socket(Socket):
    def error(self, refusal: Refusal, context: str | None) -> Json:
        # LiveKit takes `done: true` for success.
        head = {"type": "error", "context_id": context, "done": False}
        return {**head, "status_code": refusal.status, **_error(refusal)}

    def text_in(self, message: Fields | None) -> object:
        return message and message.values.get("transcript")

    def ends_context(self, message: Fields) -> bool:
        values = message.values
        goes_on = values.get("flush") if values.get("continue") is None else values["continue"]
        return values.get("cancel") is True or goes_on is None or goes_on is False

    async def refused(self, context: str, message: Fields | None, refusal: Refusal) -> None:
        if message and context and message.values.get("cancel") is True:
            return await self.call.cancel(context)
        await super().refused(context, message, refusal)

    async def handle(self, message: Fields) -> None:
        if not (context := message.need("context_id", str)):
            raise InputError("context_id must not be empty")
        if message.get("cancel", False):
            return await self.call.cancel(context)
        flush = message.get("flush", False)
        goes_on = message.get("continue", flush)
        text = message.get("transcript", "") if flush else message.need("transcript", str)
        timed = message.get("add_timestamps", False)
        turn = self.call.turns.get(context) or _turn(self.service, message, ("raw",))
        if message.maybe("max_buffer_delay_ms", float) == 0:
            turn.write_sentence(text)
        else:
            turn.write(text)
        if flush:
            turn.split()
        if not goes_on:
            turn.end()
        if context not in self.call.turns:
            self.start(context, turn, partial(self._send, context, turn, timed))

    async def _send(
        self, context: str, turn: Turn, timed: bool, chunks: AsyncIterator[Chunk]
    ) -> None:
        flush_id, last_s = 1, time.perf_counter()

        async def send(kind: str, **fields: object) -> None:
            head = {"type": kind, "context_id": context, "done": kind == "done"}
            await self.send({**head, "status_code": 200 if kind == "done" else 206, **fields})

        async for chunk in chunks:
            if timed and (words := [part for word in chunk.words for part in parts(word)]):
                times = {
                    "words": [word.text for word in words],
                    "start": [word.start_ms / 1000 for word in words],
                    "end": [word.end_ms / 1000 for word in words],
                }
                await send("timestamps", word_timestamps=times, flush_id=flush_id)
            if chunk.data:
                step_ms = round(1000 * (time.perf_counter() - last_s), 2)
                await send("chunk", data=wire.b64(chunk.data), step_time=step_ms, flush_id=flush_id)
            if chunk.ends_part:
                await send("flush_done", flush_done=True, flush_id=flush_id)
                flush_id += 1
            last_s = time.perf_counter()
        if not turn.cancelled:  # the SDK would take it for the end of the next context
            await send("done")
