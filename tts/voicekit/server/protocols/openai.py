"""OpenAI: POST /v1/audio/speech, and the lists that its clients and Open WebUI ask for."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from voicekit.audio.formats import Format
from voicekit.server import wire
from voicekit.server.fields import Json
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.service import SERVICE

RATE = 24000
FORMATS = {
    **{codec: Format(codec, RATE) for codec in ("mp3", "aac", "flac")},
    "opus": Format("opus", 48000),
    "wav": Format("s16le", RATE, wav=True),
    "pcm": Format("s16le", RATE),
}

routes = web.RouteTableDef()
# Kokoro-FastAPI's `lang_code` may be the first letter of a voice's name.
LANG_CODES = {
    "a": "en-US", "b": "en-GB", "e": "es", "f": "fr", "h": "hi", "i": "it", "j": "ja", "p": "pt-BR",
    "z": "zh",
}  # fmt: skip


def error(refusal: Refusal) -> Json:
    """An error in OpenAI's form, which requests of no protocol get too."""
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    return {"error": {"message": str(refusal), "type": kind, "param": None, "code": refusal.code}}


@routes.post("/v1/audio/speech")
@wire.answering(error)
async def speech(request: web.Request) -> web.StreamResponse:
    """Audio, or server-sent events that have it."""
    service = request.app[SERVICE]
    body = await wire.body(request, wire.header_key(request, "Authorization"))
    text, audio_format = body.need("input", str), body.choice("response_format", FORMATS, "mp3")
    language = body.get("lang_code", "")
    voice = service.voices.choose(body.identifier("voice"), LANG_CODES.get(language, language))
    job = Job(service, voice.options(body.get("speed", 1.0)), audio_format)
    if body.choice("stream_format", {"audio": False, "sse": True}, "audio"):
        return await wire.respond(request, job, text, _events, "text/event-stream")
    if audio_format.codec == "flac":  # libsndfile cannot read one that does not state its length
        return await wire.respond(request, job, text, partial(wire.as_file, job))
    return await wire.respond(request, job, text)


@routes.get("/v1/audio/voices")
@wire.answering(error)
async def voices(request: web.Request) -> web.Response:
    """The voices that are served."""
    names = wire.authorized(request, "Authorization").voices.named
    return web.json_response({"voices": [{"id": name, "name": name} for name in names]})


@routes.get("/v1/audio/models")
@wire.answering(error)
async def models(request: web.Request) -> web.Response:
    """List one model; a request may name any. Open WebUI reads `models`, the SDK `data`."""
    wire.authorized(request, "Authorization")
    found = [{"id": "voicekit", "object": "model", "created": 0, "owned_by": "voicekit"}]
    return web.json_response({"object": "list", "data": found, "models": found})


async def _events(chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    def event(kind: str, **fields: object) -> bytes:
        return wire.event({"type": f"speech.audio.{kind}", **fields})

    async for chunk in chunks:
        if chunk.data:
            yield event("delta", audio=wire.b64(chunk.data))
    yield event("done", usage={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0})
