"""Kokoro-FastAPI: the routes that it has besides OpenAI's."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from voicekit.audio.clip import Word
from voicekit.errors import InputError
from voicekit.server import wire
from voicekit.server.fields import Json
from voicekit.server.job import Chunk, Job
from voicekit.server.protocols import kokoro_fields, openai
from voicekit.server.protocols.kokoro_fields import KokoroRequest
from voicekit.server.service import SERVICE
from voicekit.text.engine.directives import MAX_PAUSE_S
from voicekit.text.lexicon import Entries
from voicekit.voices.voice import Voice

MAX_PHONEMIZED_CHARS = 10_000  # about a second of work
_MARK = re.compile(r"[.,;:!?]?")

routes = web.RouteTableDef()


@routes.post("/dev/captioned_speech")
@wire.answering(openai.error)
async def captioned_speech(request: web.Request) -> web.StreamResponse:
    """Audio with its words' times: an object for each chunk, or one for all."""
    body = await wire.body(request, wire.header_key(request, "Authorization"))
    asked = KokoroRequest(request.app[SERVICE], body)
    job = asked.job([(body.identifier("voice"), body.need("input", str))], openai.format_of(body))
    wrap = partial(_lines if asked.streams else _object, job, body.get("return_timestamps", True))
    return await wire.respond(request, job, None, wrap, "application/json")


@routes.post("/dev/dialogue")
@wire.answering(openai.error)
async def dialogue(request: web.Request) -> web.StreamResponse:
    """Turns of several voices, as one piece of audio."""
    body = await wire.body(request, wire.header_key(request, "Authorization"))
    turns = [
        (turn.identifier("voice") or turn.identifier("voice_id"), turn.need("text", str))
        for turn in body.each("turns") or body.each("inputs")
    ]
    if not turns:
        raise InputError("turns is missing: it must be a list of objects with a voice and a text")
    if not 0 <= (pause_s := body.get("pause_between_turns", 0.0)) <= MAX_PAUSE_S:
        raise InputError(f"pause_between_turns must be from 0 to {MAX_PAUSE_S:g} seconds")
    asked = KokoroRequest(request.app[SERVICE], body)
    return await openai.respond(request, asked, asked.job(turns, openai.format_of(body), pause_s))


@routes.post("/dev/phonemize")
@wire.answering(openai.error)
async def phonemize(request: web.Request) -> web.Response:
    """The IPA that a voice of this language would be given."""
    body = await wire.body(request, wire.header_key(request, "Authorization"))
    service, text = request.app[SERVICE], body.need("text", str)
    if len(text) > MAX_PHONEMIZED_CHARS:
        raise InputError(f"text may have {MAX_PHONEMIZED_CHARS:,} characters here")
    served = service.voices.reading("", kokoro_fields.language(body.get("language", "a")))
    async with service.phonemizing:
        phonemes = await asyncio.to_thread(_phonemes, served.voice, text, service.lexicon)
    return web.json_response({"phonemes": phonemes, "tokens": []})


def _phonemes(voice: Voice, text: str, lexicon: Entries) -> str:
    """With the punctuation that follows each word."""
    marked = (
        (word.phonemes, _MARK.match(text, word.span[1]))
        for word in voice.pronounce(text, lexicon=lexicon)
    )
    return " ".join(phonemes + (mark[0] if mark else "") for phonemes, mark in marked)


def _timestamps(words: list[Word], wanted: bool) -> list[Json] | None:
    if not wanted:
        return None
    return [{"word": w.text, "start_time": w.start_s, "end_time": w.end_s} for w in words]


async def _lines(job: Job, timed: bool, chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        if chunk.data or chunk.words:
            line = {
                "audio": wire.b64(chunk.data),
                "audio_format": job.audio_format.content_type,
                "timestamps": _timestamps([*chunk.words], timed),
            }
            yield f"{json.dumps(line)}\n".encode()


async def _object(job: Job, timed: bool, chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    words: list[Word] = []

    async def noted() -> AsyncIterator[Chunk]:
        async for chunk in chunks:
            words.extend(chunk.words)
            yield chunk

    yield b'{"audio": "'
    async for block in wire.as_file(job, noted()):
        yield wire.b64(block).encode()
    rest = {"audio_format": job.audio_format.file_type, "timestamps": _timestamps(words, timed)}
    yield f'", {json.dumps(rest)[1:]}'.encode()
