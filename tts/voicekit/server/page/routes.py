"""The page at /, and its socket. Their messages are their own, and may change."""

from __future__ import annotations

import asyncio
import base64
import re
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import aclosing
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING

from aiohttp import web

from voicekit import llm
from voicekit.audio.formats import Format
from voicekit.audio.wire_formats import decoded
from voicekit.errors import InputError, VoicekitError
from voicekit.server import limits, wire
from voicekit.server.fields import Fields, Json
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.page import llm_reader
from voicekit.server.page.explainer import FINDERS, Explainer
from voicekit.server.page.resuming import Resumed
from voicekit.server.protocols import openai
from voicekit.server.websocket import Socket
from voicekit.speech.policy import POLICIES

if TYPE_CHECKING:
    from voicekit.listening.detector import TalkDetector
    from voicekit.server.page.peer import Peer

RATE = 48000
AHEAD_S = 3.0  # of the listener; bounds what the browser holds of a long text
MAX_QUESTIONS = 4  # an abandoned one holds its thread until the LLM's next token
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_FILES = {file.name: file for file in (files("voicekit.server.page") / "static").iterdir()}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}

_TOKEN = re.compile(r" ?[^\W\d]{1,7}|\s+|.", re.DOTALL)  # much as an LLM's tokenizer cuts

Writer = Callable[[], Coroutine[None, None, None]]

routes = web.RouteTableDef()


@routes.get("/page/socket")
@wire.answering(openai.error)
async def socket(request: web.Request) -> web.StreamResponse:
    """A browser cannot set a header on a socket, so the key is in the first message."""
    page = _Page(request)
    try:
        return await page.serve(None)
    finally:
        await asyncio.shield(page.hang_up())


@routes.get("/")
@routes.get("/page/{name}")
async def file(request: web.Request) -> web.Response:
    """Serve one of the page's files."""
    if (name := request.match_info.get("name", "index.html")) not in _FILES:
        raise web.HTTPNotFound
    kind, body = _TYPES[name.rpartition(".")[2]], _FILES[name].read_bytes()
    return web.Response(body=body, content_type=kind, charset="utf-8", headers=_HEADERS)


class _Page(Socket):
    """One turn at a time. The last stays at hand, since the page plays it after it was sent."""

    def __init__(self, request: web.Request) -> None:
        super().__init__(request)
        self._context = ""
        self._job: Job | None = None
        self._detector: TalkDetector | None = None
        self._peer: Peer | None = None
        self._explainer = Explainer(self.service)
        self._threads = threading.Semaphore(MAX_QUESTIONS)

    def key_in(self, message: Fields) -> str:
        return message.get("key", "")

    def error(self, refusal: Refusal, context: str | None) -> Json:
        return {"type": "error", "context_id": context, "code": refusal.code, "text": str(refusal)}

    async def handle(self, message: Fields) -> None:
        handlers: dict[str, Callable[[Fields], Awaitable[None]]] = {
            "hello": self._hello,
            "ping": self._ping,
            "say": self._say,
            "ask": self._say,
            "interrupt": self._interrupt,
            "microphone": self._listen,
            "explain": self._explain,
            "offer": self._offer,
            "hang_up": self.hang_up,
        }
        await message.choice("type", handlers, "")(message)

    async def hang_up(self, _: Fields | None = None) -> None:
        """End the WebRTC connection, if there is one."""
        peer, self._peer = self._peer, None
        if peer:
            await peer.close()

    async def _hello(self, _: Fields) -> None:
        choices: Json = {"voices": list(self.service.voices.named), "policies": POLICIES}
        choices["max_chars"] = limits.TURN_CHARS
        await self.send({"type": "hello", "stun": self.service.stun, **choices})

    async def _ping(self, _: Fields) -> None:
        await self.send({"type": "pong"})

    async def _say(self, message: Fields) -> None:
        """`from` is how much of the text was heard before a drop.

        A reply is then asked for again, and `known` is as much of it as the page had. With a
        `rate`, a text is given to the voice at that many tokens a second.
        """
        context, text = message.need("context_id", str), _checked(message.need("text", str))
        resumed = Resumed(message.get("known", ""), max(0, message.get("from", 0)))
        voice = self.service.voices.choose(message.get("voice", ""))
        policy = message.get("policy", "live")
        job = Job(self.service, voice.options(policy=policy), Format("s16le", RATE))
        job.max_ahead_s = AHEAD_S
        write: Writer | None = None
        if message.get("type", "") == "ask":
            write = partial(self._write, context, job, resumed, llm.answer(text))
        elif (rate := message.get("rate", 0.0)) >= 1:
            write = partial(self._write_slowly, context, job, text[resumed.skip :], rate)
        else:
            job.write(text[resumed.skip :])
            job.end()
        await self.client.interrupt(self._context)
        self.start(context, job, partial(self._send, context, job, resumed, write))
        self._context, self._job, self._detector = context, job, None

    async def _send(
        self,
        context: str,
        job: Job,
        resumed: Resumed,
        write: Writer | None,
        chunks: AsyncIterator[Chunk],
    ) -> None:
        writing = write and asyncio.create_task(write())
        peer = self._peer if self._peer and self._peer.connected else None
        try:
            async for chunk in peer.play(job, chunks) if peer else chunks:
                skip = resumed.skip
                words = [[*(skip + at for at in w.span), w.start_s, w.end_s] for w in chunk.words]
                audio = {"start_s": chunk.start_s, "end_s": chunk.end_s, "starved": chunk.starved}
                audio["too_slow"] = job.speech.synthesis.too_slow
                data = None if peer else wire.b64(chunk.data)
                await self._tell("audio", context, words=words, data=data, **audio)
            if not job.interrupted:
                if writing:
                    await writing  # its error comes after what was said
                await self._tell("done", context)
        finally:
            if writing:
                writing.cancel()

    async def _write(self, context: str, job: Job, resumed: Resumed, reply: llm.Reply) -> None:
        try:
            async with aclosing(llm_reader.tokens(reply, self._threads)) as tokens:
                async for token in tokens:
                    if job.interrupted:
                        return
                    await self._add(context, job, resumed, token)
            await self._add(context, job, resumed, None)
            await self._tell("written", context)
        finally:
            job.end()

    async def _write_slowly(self, context: str, job: Job, text: str, rate: float) -> None:
        start_s = time.monotonic()
        try:
            for count, token in enumerate(_TOKEN.findall(text)):
                await asyncio.sleep(start_s + count / rate - time.monotonic())
                if job.interrupted:
                    return
                job.write(token)
                await self._tell("token", context)
            await self._tell("written", context)
        finally:
            job.end()

    async def _add(self, context: str, job: Job, resumed: Resumed, token: str | None) -> None:
        differed = resumed.differs
        shown, said = resumed.take(token)
        if resumed.differs and not differed:
            await self._tell("restart", context)
        if shown:
            await self._tell("token", context, text=shown)
        job.write(said)

    async def _interrupt(self, message: Fields) -> None:
        if self._job and message.get("context_id", "") == self._context:
            job, played_s = self._job, message.need("played_s", float)
            heard, self._job = job.speech.interrupt(played_s), None
            await self.client.interrupt(self._context)
            await self._tell("flush", self._context, heard=heard)

    async def _listen(self, message: Fields) -> None:
        try:
            from voicekit.listening.detector import TalkDetector
        except VoicekitError as error:
            raise Refusal(501, "no_vad", str(error)) from error
        if self._job and message.get("context_id", "") == self._context:
            try:
                samples = base64.b64decode(message.need("data", str))
            except ValueError as error:
                raise InputError("data must be base64") from error
            if len(samples) > 2 * RATE:
                raise InputError("a message may have one second of the microphone")
            self._detector = self._detector or await asyncio.to_thread(TalkDetector, RATE)
            if await asyncio.to_thread(self._detector.talks, decoded(samples, "s16le")):
                await self._interrupt(message)

    async def _offer(self, message: Fields) -> None:
        from voicekit.server.page.peer import Peer  # needs the extra

        await self.hang_up()
        self._peer = Peer(self.service.stun)
        sdp = await self._peer.answer(message.need("sdp", str))
        await self._tell("answer", message.get("context_id", ""), sdp=sdp)

    async def _explain(self, message: Fields) -> None:
        context, text = message.need("context_id", str), _checked(message.need("text", str))
        at, find = message.need("at", int), message.choice("which", FINDERS, "here")
        voice = self.service.voices.choose(message.get("voice", "")).voice
        self._explainer.ask(
            voice, text, partial(find, at), partial(self._tell, "explained", context)
        )

    async def _tell(self, kind: str, context: str, **fields: object) -> None:
        await self.send({"type": kind, "context_id": context, **fields})


def _checked(text: str) -> str:
    if len(text) > limits.TURN_CHARS:
        raise InputError(f"a text may have {limits.TURN_CHARS:,} characters: shorten it")
    return text
