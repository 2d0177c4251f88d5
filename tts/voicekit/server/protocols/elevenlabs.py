"""ElevenLabs: stream-input, multi-stream-input, HTTP speech and the lists of voices and models."""

import json
from collections.abc import AsyncIterator, Sequence
from functools import partial

from aiohttp import web

from voicekit.audio.formats import Format
from voicekit.language import locales
from voicekit.server import wire
from voicekit.server.fields import Fields, Json
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.protocols.alignment import Characters, Timed
from voicekit.server.service import SERVICE
from voicekit.server.websocket import Socket

PREFIX = "/v1/text-to-speech/{voice}"
KEY_HEADERS = ("xi-api-key", "Authorization")
_RATES = (8000, 16000, 22050, 24000, 32000, 44100, 48000)
_KBPS = (32, 64, 96, 128, 192)
_MP3 = [(22050, 32), (24000, 48), *((44100, kbps) for kbps in _KBPS)]
FORMATS = {
    **{f"pcm_{rate}": Format("s16le", rate) for rate in _RATES},
    **{f"wav_{rate}": Format("s16le", rate, wav=True) for rate in _RATES},
    "ulaw_8000": Format("mulaw", 8000),
    "alaw_8000": Format("alaw", 8000),
    **{f"mp3_{rate}_{kbps}": Format("mp3", rate, bits_per_s=1000 * kbps) for rate, kbps in _MP3},
    **{f"opus_48000_{kbps}": Format("opus", 48000, bits_per_s=1000 * kbps) for kbps in _KBPS},
}

routes = web.RouteTableDef()
_answering = wire.answering(lambda error: {"detail": {"status": error.code, "message": str(error)}})


def _format(request: web.Request) -> Format:
    return Fields(request.query).choice("output_format", FORMATS, "mp3_44100_128")


def _check_fields(request: web.Request, message: Fields) -> None:
    message.refuse("pronunciation_dictionary_locators", "start the server with --lexicon")
    for fields in (message, Fields(request.query)):
        fields.refuse("apply_text_normalization", "the text rules always apply", "auto", "on")


def _job(request: web.Request, message: Fields) -> Job:
    service, speed = request.app[SERVICE], message.inner("voice_settings").get("speed", 1.0)
    language = message.identifier("language_code") or request.query.get("language_code", "")
    voice = service.voices.choose(request.match_info["voice"], language)
    return Job(service, voice.options(speed), _format(request))


@routes.get("/v1/voices")
@routes.get("/v2/voices")
@_answering
async def voices(request: web.Request) -> web.Response:
    """The voices that are loaded."""
    served = wire.authorized(request, *KEY_HEADERS).voices.named.values()
    found = [
        {"voice_id": each.url_name, "name": each.name, "category": "premade"} for each in served
    ]
    return web.json_response({"voices": found, "has_more": False, "total_count": len(found)})


@_answering
async def models(request: web.Request) -> web.Response:
    """List one model. A request may name any."""
    served = wire.authorized(request, *KEY_HEADERS).voices.named.values()
    codes = dict.fromkeys(locales.base(each.voice.locale) for each in served)
    languages = [{"language_id": code, "name": code} for code in codes]
    model = {"model_id": "voicekit", "name": "voicekit", "can_do_text_to_speech": True}
    return web.json_response([{**model, "languages": languages}])


@routes.post(PREFIX)
@routes.post(PREFIX + "/with-timestamps")
@routes.post(PREFIX + "/stream")
@routes.post(PREFIX + "/stream/with-timestamps")
@_answering
async def speech(request: web.Request) -> web.StreamResponse:
    """Audio, or lines of JSON that have it."""
    body = await wire.body(request, wire.header_key(request, *KEY_HEADERS))
    _check_fields(request, body)
    job, text = _job(request, body), body.need("text", str)
    route = request.path.removeprefix(PREFIX.format_map(request.match_info))
    if route == "/stream/with-timestamps":
        return await wire.respond(request, job, text, _lines, "application/x-ndjson")
    if route == "/with-timestamps":
        return await wire.respond(request, job, text, partial(_object, job), "application/json")
    if job.audio_format.wav and not route:
        return await wire.respond(request, job, text, partial(wire.as_file, job))
    return await wire.respond(request, job, text)


async def _lines(chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    async for chunk, chars in _aligned(chunks):
        yield json.dumps({"audio_base64": wire.b64(chunk.data), **_times(chars)}).encode() + b"\n"


async def _object(job: Job, chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    """One JSON object, written in parts, since its audio may be too long to hold in memory."""
    timed: list[Timed] = []

    async def noted() -> AsyncIterator[Chunk]:
        async for chunk, chars in _aligned(chunks):
            timed.extend(chars)
            yield chunk

    yield b'{"audio_base64": "'
    async for block in wire.as_file(job, noted()):
        yield wire.b64(block).encode()
    yield b'", ' + json.dumps(_times(timed)).removeprefix("{").encode()


def _times(chars: Sequence[Timed]) -> Json:
    alignment = {
        "characters": [char.text for char in chars],
        "character_start_times_seconds": [char.start_ms / 1000 for char in chars],
        "character_end_times_seconds": [char.end_ms / 1000 for char in chars],
    }
    return dict.fromkeys(("alignment", "normalized_alignment"), alignment if chars else None)


async def _aligned(chunks: AsyncIterator[Chunk]) -> AsyncIterator[tuple[Chunk, list[Timed]]]:
    characters = Characters()
    async for chunk in chunks:
        if (chars := characters.of(chunk)) or chunk.data:
            yield chunk, chars


def _alignment(chars: Sequence[Timed], origin_ms: int) -> Json | None:
    alignment = {
        "chars": [char.text for char in chars],
        "charStartTimesMs": [char.start_ms - origin_ms for char in chars],
        "charDurationsMs": [char.end_ms - char.start_ms for char in chars],
    }
    return alignment if chars else None


@routes.get(PREFIX + "/{kind:stream-input|multi-stream-input}")
@_answering
async def socket(request: web.Request) -> web.StreamResponse:
    """Text in and audio out, for one turn or for many."""
    _format(request)
    kind = _Single if request.match_info["kind"] == "stream-input" else _Multi
    return await kind(request).serve(wire.header_key(request, *KEY_HEADERS) or None)


class _Socket(Socket):
    def key_in(self, message: Fields) -> str:
        keys = (message.get(name, "") for name in ("xi-api-key", "xi_api_key", "authorization"))
        return wire.bearer(next(filter(None, keys), ""))

    def error(self, refusal: Refusal, context: str | None) -> Json:
        return {"error": refusal.code, "message": str(refusal), "contextId": context or None}

    def text_in(self, message: Fields | None) -> object:
        return message and message.values.get("text")

    def _write(self, context: str, message: Fields) -> Job:
        text, flush = message.get("text", ""), message.get("flush", False)
        _check_fields(self.request, message)
        job = self.client.jobs.get(context) or _job(self.request, message)
        if (speed := message.inner("voice_settings").maybe("speed", float)) is not None:
            job.set_speed(speed)  # a blank may have opened the context
        if self.request.query.get("auto_mode", "").lower() == "true":
            job.write_sentence(text)
        else:
            job.write(text)
        if flush:
            job.speech.flush()
        if context not in self.client.jobs:
            self.start(context, job, partial(self._send, context))
        return job

    async def _send(self, context: str, chunks: AsyncIterator[Chunk]) -> None:
        # Pipecat reads `alignment` from the chunk's start, LiveKit the other from the context's.
        async for chunk, chars in _aligned(chunks):
            await self.send(
                {
                    "audio": wire.b64(chunk.data),
                    "alignment": _alignment(chars, round(1000 * chunk.start_s)),
                    "normalizedAlignment": _alignment(chars, 0),
                    "contextId": context or None,
                }
            )
        await self.send({"isFinal": True, "audio": None, "contextId": context or None})


class _Single(_Socket):
    """It has one context, so every message is that one's, even one that cannot be read."""

    def context_of(self, message: Fields) -> str:
        return ""

    def text_in(self, message: Fields | None) -> object:
        return super().text_in(message) if message else "…"

    def ends_context(self, message: Fields) -> bool:
        return message.values.get("text") == "" and not message.values.get("flush")

    async def refused(self, context: str, message: Fields | None, refusal: Refusal) -> None:
        await super().refused(context, message, refusal)
        self.done = bool(message and self.ends_context(message)) and context not in self.client.jobs

    async def handle(self, message: Fields) -> None:
        flush = message.get("flush", False)
        text = message.get("text", "") if flush else message.need("text", str)
        job = self._write("", message)
        if not text and not flush:
            job.end()
            await self.client.finish("")
            self.done = True


class _Multi(_Socket):
    """There is no cancel: a close drops what was not flushed, and a second close drops all."""

    def __init__(self, request: web.Request) -> None:
        super().__init__(request)
        self._flushed: dict[str, int] = {}  # by context, in characters

    def names_context(self, message: Fields) -> bool:
        return isinstance(message.values.get("context_id"), str | None)  # None is the default one

    def ends_context(self, message: Fields) -> bool:
        return message.values.get("close_context") is True

    async def refused(self, context: str, message: Fields | None, refusal: Refusal) -> None:
        await super().refused(context, message, refusal)
        if message and self.ends_context(message):
            await self.client.interrupt(context)
        if message and message.values.get("close_socket") is True:
            await self._quit()

    async def handle(self, message: Fields) -> None:
        context, jobs = message.get("context_id", ""), self.client.jobs
        text, flush = message.get("text", ""), message.get("flush", False)
        closes, quits = message.get("close_context", False), message.get("close_socket", False)
        # A blank with no context and no settings only keeps the socket alive.
        sets_up = "voice_settings" in message.values
        addressed = context or context in jobs or sets_up
        has_ended = context in jobs and jobs[context].ended
        opens_again = text.strip() or (text and sets_up)
        if has_ended and opens_again:
            self.client.set_aside(context)
        is_for_a_context = text.strip() or (text and addressed)
        if flush or is_for_a_context:
            self._flushed = {name: at for name, at in self._flushed.items() if name in jobs}
            job = self._write(context, message)
            if flush:
                self._flushed[context] = job.chars
        if closes and context in jobs:
            job = jobs[context]
            if not (closed_before := job.ended):
                job.end(at=self._flushed.get(context, 0))
            if closed_before or job.interrupted:
                await self.client.interrupt(context)
        if quits:
            await self._quit()

    async def _quit(self) -> None:
        for name, job in self.client.jobs.items():
            if not job.ended:
                job.end(at=self._flushed.get(name, 0))
        for name in self.client.names():
            await self.client.finish(name)
        self.done = True
