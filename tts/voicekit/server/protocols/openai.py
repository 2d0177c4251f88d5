"""OpenAI: POST /v1/audio/speech, and the lists that its clients and Open WebUI ask for."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from voicekit.audio.formats import Format
from voicekit.server import wire
from voicekit.server.fields import Fields, Json
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.protocols.kokoro_fields import KokoroRequest
from voicekit.server.service import SERVICE

RATE = 24000
FORMATS = {
    **{codec: Format(codec, RATE) for codec in ("mp3", "aac", "flac")},
    "opus": Format("opus", 48000),
    "wav": Format("s16le", RATE, wav=True),
    "pcm": Format("s16le", RATE),
}

routes = web.RouteTableDef()
MODELS = ("voicekit", "kokoro", "tts-1", "tts-1-hd")  # they are all the same


def error(refusal: Refusal) -> Json:
    """An error in OpenAI's form, which requests of no protocol get too."""
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    return {"error": {"message": str(refusal), "type": kind, "param": None, "code": refusal.code}}


@routes.post("/v1/audio/speech")
@wire.answering(error)
async def speech(request: web.Request) -> web.StreamResponse:
    """Audio, or server-sent events that have it."""
    body = await wire.body(request, wire.header_key(request, "Authorization"))
    asked = KokoroRequest(request.app[SERVICE], body)
    job = asked.job([(body.identifier("voice"), body.need("input", str))], format_of(body))
    if body.choice("stream_format", {"audio": False, "sse": True}, "audio"):
        return await wire.respond(request, job, None, _events, "text/event-stream")
    return await respond(request, asked, job)


def format_of(body: Fields) -> Format:
    """The one that a request asks for."""
    return body.choice("response_format", FORMATS, "mp3")


async def respond(request: web.Request, asked: KokoroRequest, job: Job) -> web.StreamResponse:
    """Plain audio. libsndfile cannot read a FLAC that does not state its length."""
    if asked.streams and job.audio_format.codec != "flac":
        return await wire.respond(request, job, None)
    whole = partial(wire.as_file, job)
    return await wire.respond(request, job, None, whole, job.audio_format.file_type)


@routes.get("/v1/audio/voices")
@wire.answering(error)
async def voices(request: web.Request) -> web.Response:
    """The voices that are served."""
    names = wire.authorized(request, "Authorization").voices.named
    if request.query.get("legacy", "").lower() in ("true", "1"):
        return web.json_response({"voices": list(names)})
    return web.json_response({"voices": [{"id": name, "name": name} for name in names]})


@routes.get("/v1/audio/models")
@wire.answering(error)
async def models(request: web.Request) -> web.Response:
    """A request may name any model. Open WebUI reads `models`, the SDK `data`."""
    wire.authorized(request, "Authorization")
    found = [*map(_model, MODELS)]
    return web.json_response({"object": "list", "data": found, "models": found})


@routes.get("/v1/models/{name}")
@wire.answering(error)
async def model(request: web.Request) -> web.Response:
    """One entry of the list."""
    wire.authorized(request, "Authorization")
    if (name := request.match_info["name"]) not in MODELS:
        raise Refusal(404, "model_not_found", f"the models are {', '.join(MODELS)}")
    return web.json_response(_model(name))


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "voicekit"}


async def _events(chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    def event(kind: str, **fields: object) -> bytes:
        return wire.event({"type": f"speech.audio.{kind}", **fields})

    async for chunk in chunks:
        if chunk.data:
            yield event("delta", audio=wire.b64(chunk.data))
    yield event("done", usage={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0})
