"""OpenAI's socket /v1/realtime, as far as it serves to have a text read aloud.

A client sends each sentence as a response of its own, all at once, and plays them in order. So the
responses of a socket are made one after another, and a long reply costs no more than a short one.
"""

import json
import uuid
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from functools import partial

from aiohttp import web

from voicekit.audio.formats import Format
from voicekit.errors import InputError, VoicekitError
from voicekit.server import limits, wire
from voicekit.server.fields import Fields, Json
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.protocols import openai
from voicekit.server.voices import Voices
from voicekit.server.websocket import Socket
from voicekit.speech.options import Options

FORMATS = {
    "audio/pcm": Format("s16le", openai.RATE),
    "audio/pcmu": Format("mulaw", 8000),
    "audio/pcma": Format("alaw", 8000),
}
METADATA_CHARS = 10_000  # OpenAI allows 16 keys of 64 characters, with values of 512

routes = web.RouteTableDef()


def _new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex}"


@dataclass(frozen=True)
class _Output:
    """The `audio.output` of a session, or of one response."""

    voice: str = ""
    speed: float = 1.0
    media_type: str = "audio/pcm"

    def updated(self, settings: Fields) -> "_Output":
        """A copy with the values that a session or a response sets."""
        if settings.maybe("output_modalities", list) not in (None, ["audio"]):
            raise InputError('output_modalities must be ["audio"]: this server only speaks')
        output = settings.inner("audio").inner("output")
        audio_format = output.inner("format")
        media_type = audio_format.choice("type", {name: name for name in FORMATS}, self.media_type)
        if audio_format.get("rate", rate := FORMATS[media_type].sample_rate) != rate:
            raise InputError(f"the rate of {media_type} must be {rate}")
        voice, speed = output.identifier("voice") or self.voice, output.get("speed", self.speed)
        return replace(self, voice=voice, speed=speed, media_type=media_type)

    def options(self, voices: Voices) -> Options:
        """The options for a speech. A wrong voice or speed is refused."""
        served = voices.choose(self.voice)
        served.voice.style(served.sid, self.speed)
        return served.options(self.speed)

    def json(self) -> Json:
        audio_format = {"type": self.media_type, "rate": FORMATS[self.media_type].sample_rate}
        return {
            "output": {
                "format": audio_format,
                "speed": self.speed,
                "voice": self.voice or "default",
            }
        }


@dataclass(frozen=True)
class _Response:
    text: str
    output: _Output
    metadata: Json | None
    id: str = field(default_factory=partial(_new_id, "resp"))
    item_id: str = field(default_factory=partial(_new_id, "item"))

    def item(self, status: str) -> Json:
        """The one message that a response has. Only a whole one has its transcript."""
        audio = {"type": "output_audio", "transcript": self.text}
        content = [audio] if status == "completed" else []
        about = {"id": self.item_id, "object": "realtime.item", "type": "message"}
        return {**about, "role": "assistant", "status": status, "content": content}

    def json(self, status: str, **details: object) -> Json:
        return {
            "id": self.id,
            "object": "realtime.response",
            "status": status,
            "status_details": {"type": status, **details} if details else None,
            "output": [self.item(status)] if status == "completed" else [],
            "output_modalities": ["audio"],
            "audio": self.output.json(),
            "metadata": self.metadata,
        }


def _text(response: Fields) -> str:
    """What a response is to read aloud."""
    if response.get("conversation", "auto") != "none":
        raise InputError('conversation must be "none": this server reads text, and holds no chat')
    parts = [part for item in response.each("input") for part in item.each("content")]
    if not parts or any(part.get("type", "") != "input_text" for part in parts):
        raise InputError("input must be messages of input_text, which is read aloud as it is")
    return "\n".join(part.need("text", str) for part in parts)


@routes.get("/v1/realtime")
@wire.answering(openai.error)
async def socket(request: web.Request) -> web.StreamResponse:
    """Serve one session."""
    return await _Socket(request).serve(wire.header_key(request, "Authorization"))


class _Socket(Socket):
    def __init__(self, request: web.Request) -> None:
        super().__init__(request)
        self._session_id, self._output = _new_id("sess"), _Output()
        self._speaking: str | None = None  # the id of the response that is being made
        self._waiting: dict[str, _Response] = {}

    def error(self, refusal: Refusal, context: str | None) -> Json:
        error = {**openai.error(refusal)["error"], "event_id": context}
        return {"type": "error", "event_id": _new_id("event"), "error": error}

    def context_of(self, message: Fields) -> str:
        """An error names the client's event that caused it."""
        return message.identifier("event_id")

    async def refused(self, context: str, message: Fields | None, refusal: Refusal) -> None:
        if message:
            return await super().refused(context, message, refusal)
        dropped, self._waiting = self._waiting, {}  # they may make no sense without the lost one
        await super().refused("", None, refusal)
        for response in dropped.values():
            await self._failed(response, refusal)

    async def opened(self) -> None:
        await self._tell_session("session.created")

    async def handle(self, message: Fields) -> None:
        kind = message.need("type", str)
        if kind == "session.update":
            self._output = self._checked(message.inner("session"))
            await self._tell_session("session.updated")
        elif kind == "response.create":
            await self._create(message.inner("response"))
        elif kind == "response.cancel":
            await self._cancel(message.get("response_id", self._speaking or ""))
        else:
            served = "session.update, response.create and response.cancel"
            raise InputError(f"{kind[:40]!r} is not served: this server takes {served}")

    def _checked(self, settings: Fields) -> _Output:
        output = self._output.updated(settings)
        output.options(self.service.voices)
        return output

    async def _create(self, wanted: Fields) -> None:
        response = _Response(_text(wanted), self._checked(wanted), wanted.maybe("metadata", dict))
        if len(json.dumps(response.metadata)) > METADATA_CHARS:
            raise InputError(f"metadata may have {METADATA_CHARS:,} characters")
        chars = sum(len(each.text) for each in (response, *self._waiting.values()))
        if chars > limits.TURN_CHARS or len(self._waiting) >= limits.WAITING_RESPONSES:
            raise InputError(
                f"{limits.WAITING_RESPONSES:,} responses may wait on a socket, "
                f"with {limits.TURN_CHARS:,} characters in all"
            )
        await self._tell("response.created", response=response.json("in_progress"))
        self._waiting[response.id] = response
        await self._start_next()

    async def _cancel(self, response_id: str) -> None:
        if response := self._waiting.pop(response_id, None):
            await self._done(response, "cancelled", reason="client_cancelled")
        elif response_id == self._speaking:
            await self.client.interrupt(response_id)
        else:
            raise Refusal(400, "response_cancel_not_active", "there is no such response to cancel")

    async def _start_next(self) -> None:
        while self._waiting and not self._speaking:
            response = self._waiting.pop(next(iter(self._waiting)))
            try:
                options = response.output.options(self.service.voices)
                job = Job(self.service, options, FORMATS[response.output.media_type])
                job.write(response.text)
                job.end()
                send, fail = partial(self._send, response, job), partial(self._fail, response)
                self.client.start(response.id, job, send, fail)
                self._speaking = response.id
            except VoicekitError as error:
                await self._failed(response, limits.refusal(error))

    async def _send(self, response: _Response, job: Job, chunks: AsyncIterator[Chunk]) -> None:
        of_item = partial(self._tell, response_id=response.id, output_index=0)
        of_part = partial(of_item, item_id=response.item_id, content_index=0)
        await of_item("response.output_item.added", item=response.item("in_progress"))
        await of_part("response.content_part.added", part={"type": "audio", "transcript": ""})
        await of_part("response.output_audio_transcript.delta", delta=response.text)
        async for chunk in chunks:
            if chunk.data:
                await of_part("response.output_audio.delta", delta=wire.b64(chunk.data))
        await of_part("response.output_audio.done")
        if job.interrupted:
            await self._done(response, "cancelled", reason="client_cancelled")
        else:
            part = {"type": "audio", "transcript": response.text}
            await of_part("response.output_audio_transcript.done", transcript=response.text)
            await of_part("response.content_part.done", part=part)
            await of_item("response.output_item.done", item=response.item("completed"))
            await self._done(response, "completed")
        self._speaking = None
        await self._start_next()

    async def _fail(self, response: _Response, refusal: Refusal) -> None:
        await self._failed(response, refusal)
        self._speaking = None
        await self._start_next()

    async def _failed(self, response: _Response, refusal: Refusal) -> None:
        await self._done(response, "failed", error=openai.error(refusal)["error"])

    async def _done(self, response: _Response, status: str, **details: object) -> None:
        await self._tell("response.done", response=response.json(status, **details))

    async def _tell_session(self, kind: str) -> None:
        about = {"id": self._session_id, "object": "realtime.session", "type": "realtime"}
        session = {**about, "output_modalities": ["audio"], "audio": self._output.json()}
        await self._tell(kind, session=session)

    async def _tell(self, kind: str, **fields: object) -> None:
        await self.send({"type": kind, "event_id": _new_id("event"), **fields})
