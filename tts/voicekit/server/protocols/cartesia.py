"""Cartesia: /tts/websocket, /tts/bytes, /tts/sse and the voice list."""

import time
from collections.abc import AsyncIterator
from functools import partial
from http import HTTPStatus

from aiohttp import web

from voicekit.audio.formats import Format
from voicekit.errors import InputError
from voicekit.language import locales
from voicekit.server import wire
from voicekit.server.fields import Fields, Json
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.protocols.alignment import parts
from voicekit.server.service import SERVICE, Service
from voicekit.server.voices import Served
from voicekit.server.websocket import Socket

KEY_HEADERS = ("X-API-Key", "Authorization")
CODECS = {f"pcm_{codec}": codec for codec in ("s16le", "f32le", "mulaw", "alaw")}
VOLUMES = 0.5, 2.0
SPEED_STEP = 1.25  # from one of these words to the next
SPEED_STEPS = {"slowest": -2, "slow": -1, "normal": 0, "fast": 1, "fastest": 2}
# After a cancel, this SDK hands whatever it has not yet read to the next context. So it gets its
# audio in real time. Other clients drop such chunks, and are better off with audio in hand.
PACED_CLIENT, PACED_AHEAD_S = "cartesia-python/", 0.1

routes = web.RouteTableDef()


def _error(refusal: Refusal) -> Json:
    title = HTTPStatus(refusal.status).phrase
    return {"title": title, "message": str(refusal), "error_code": refusal.code}


def _job(service: Service, message: Fields, containers: tuple[str, ...]) -> Job:
    wanted = message.inner("output_format")
    container = wanted.choice("container", {name: name for name in containers}, "raw")
    codec = "mp3" if container == "mp3" else wanted.choice("encoding", CODECS, "pcm_s16le")
    rate, bits_per_s = wanted.need("sample_rate", int), wanted.get("bit_rate", 128000)
    audio_format = Format(codec, rate, container == "wav", bits_per_s)
    config = message.inner("generation_config")
    if not VOLUMES[0] <= (volume := config.get("volume", 1.0)) <= VOLUMES[1]:
        raise InputError(f"volume must be from {VOLUMES[0]:g} to {VOLUMES[1]:g}, not {volume}")
    _check_fields(message)
    speed = config.get("speed", _older_speed(message))
    language = message.identifier("locale") or message.identifier("language")
    voice = service.voices.choose(message.identifier("voice"), language)
    return Job(service, voice.options(speed), audio_format, volume)


def _older_speed(message: Fields) -> float:
    """The top-level `speed` is a word, or a number from -1 to 1 in which 0 is normal."""
    if isinstance(message.values.get("speed"), str):
        return SPEED_STEP ** message.choice("speed", SPEED_STEPS, "normal")
    if not -1 <= (amount := message.get("speed", 0.0)) <= 1:
        raise InputError(f"speed must be from -1 to 1, not {amount}: see generation_config.speed")
    return float(SPEED_STEP ** (2 * amount))


def _check_fields(message: Fields) -> None:
    message.refuse("pronunciation_dict_id", "start the server with --lexicon")
    message.refuse("normalization", "the voice's own text rules always apply", "auto")


@routes.post("/tts/bytes")
@wire.answering(_error)
async def speech(request: web.Request) -> web.StreamResponse:
    """The audio of one transcript."""
    body = await wire.body(request, wire.header_key(request, *KEY_HEADERS))
    job = _job(request.app[SERVICE], body, ("raw", "wav", "mp3"))
    if job.audio_format.wav:
        whole = partial(wire.as_file, job)
        return await wire.respond(request, job, body.need("transcript", str), whole)
    return await wire.respond(request, job, body.need("transcript", str))


@routes.post("/tts/sse")
@wire.answering(_error)
async def events(request: web.Request) -> web.StreamResponse:
    """The socket's messages for one transcript, as server-sent events."""
    body = await wire.body(request, wire.header_key(request, *KEY_HEADERS))
    job, text = _job(request.app[SERVICE], body, ("raw",)), body.need("transcript", str)
    context, timed = body.maybe("context_id", str), body.get("add_timestamps", False)

    def wrap(chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
        return (wire.event(reply) async for reply in _replies(context, job, timed, chunks))

    return await wire.respond(request, job, text, wrap, "text/event-stream")


@routes.get("/voices")
@routes.get("/voices/")
@wire.answering(_error)
async def voices(request: web.Request) -> web.Response:
    """The voices that are served, on one page. The SDK asks for more until a page is empty."""
    named = wire.authorized(request, *KEY_HEADERS).voices.named
    names, after = list(named), request.query.get("starting_after")
    found = [
        _listed(named[name]) for name in names[names.index(after) + 1 if after in names else 0 :]
    ]
    return web.json_response({"data": found, "has_more": False, "next_page": None})


def _listed(served: Served) -> Json:
    names = dict.fromkeys(("id", "name", "description", "tagline"), served.name)
    language = locales.base(served.voice.locale)
    about = {"is_owner": True, "access": "private", "visibility": "owner", "locales": []}
    return {**names, **about, "language": language, "created_at": "1970-01-01T00:00:00Z"}


@routes.get("/tts/websocket")
@wire.answering(_error)
async def socket(request: web.Request) -> web.StreamResponse:
    """Serve a WebSocket, which may have several contexts."""
    key = wire.header_key(request, *KEY_HEADERS) or request.query.get("api_key", "")
    return await _Socket(request).serve(key)


class _Socket(Socket):
    def error(self, refusal: Refusal, context: str | None) -> Json:
        # LiveKit takes `done: true` for success.
        head = {"type": "error", "context_id": context, "done": False}
        return {**head, "status_code": refusal.status, **_error(refusal)}

    def names_context(self, message: Fields) -> bool:
        return bool(self.context_of(message))

    def text_in(self, message: Fields | None) -> object:
        return message and message.values.get("transcript")

    def ends_context(self, message: Fields) -> bool:
        values = message.values
        goes_on = values.get("flush") if values.get("continue") is None else values["continue"]
        return values.get("cancel") is True or goes_on is None or goes_on is False

    async def refused(self, context: str, message: Fields | None, refusal: Refusal) -> None:
        if message and context and message.values.get("cancel") is True:
            return await self.client.interrupt(context)
        await super().refused(context, message, refusal)

    async def handle(self, message: Fields) -> None:
        if not (context := message.need("context_id", str)):
            raise InputError("context_id must not be empty")
        if message.get("cancel", False):
            return await self.client.interrupt(context)
        _check_fields(message)
        flush = message.get("flush", False)
        goes_on = message.get("continue", flush)
        text = message.get("transcript", "") if flush else message.need("transcript", str)
        timed = message.get("add_timestamps", False)
        job = self.client.jobs.get(context) or _job(self.service, message, ("raw",))
        if message.maybe("max_buffer_delay_ms", float) == 0:
            job.write_sentence(text)
        else:
            job.write(text)
        if flush:
            job.mark()
        if not goes_on:
            job.end()
        if context not in self.client.jobs:
            if self.request.headers.get("User-Agent", "").startswith(PACED_CLIENT):
                job.max_ahead_s = PACED_AHEAD_S
            self.start(context, job, partial(self._send, context, job, timed))

    async def _send(
        self, context: str, job: Job, timed: bool, chunks: AsyncIterator[Chunk]
    ) -> None:
        async for reply in _replies(context, job, timed, chunks):
            await self.send(reply)


async def _replies(
    context: str | None, job: Job, timed: bool, chunks: AsyncIterator[Chunk]
) -> AsyncIterator[Json]:
    flush_id, last_s = 1, time.perf_counter()

    def reply(kind: str, **fields: object) -> Json:
        head = {"type": kind, "context_id": context, "done": kind == "done"}
        return {**head, "status_code": 200 if kind == "done" else 206, **fields}

    async for chunk in chunks:
        if timed and (words := [part for word in chunk.words for part in parts(word)]):
            times = {
                "words": [word.text for word in words],
                "start": [word.start_ms / 1000 for word in words],
                "end": [word.end_ms / 1000 for word in words],
            }
            yield reply("timestamps", word_timestamps=times, flush_id=flush_id)
        if chunk.data:
            step_ms = round(1000 * (time.perf_counter() - last_s), 2)
            yield reply("chunk", data=wire.b64(chunk.data), step_time=step_ms, flush_id=flush_id)
        if chunk.marked:
            yield reply("flush_done", flush_done=True, flush_id=flush_id)
            flush_id += 1
        last_s = time.perf_counter()
    if not job.interrupted:  # the SDK would take it for the end of the next context
        yield reply("done")
