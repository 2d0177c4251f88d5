"""A call on a WebSocket: its key, its messages and errors, and how it closes."""

import asyncio
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web

from voicekit.errors import InputError, VoicekitError
from voicekit.server import limits
from voicekit.server.client import Client, Sender
from voicekit.server.fields import UNSUPPORTED, Fields, Json
from voicekit.server.job import Job
from voicekit.server.limits import CLOSE_S, Refusal
from voicekit.server.refused import RefusedContexts
from voicekit.server.service import SERVICE
from voicekit.server.wire import abort

_CLOSE_CODES = {503: WSCloseCode.SERVICE_RESTART, 500: WSCloseCode.INTERNAL_ERROR}


class Socket:
    """A protocol fills in `handle` and `error`, and says what its messages hold."""

    def __init__(self, request: web.Request) -> None:
        self.request = request
        self.service = request.app[SERVICE]
        self.client = Client(self.service)
        self._refused = RefusedContexts()
        self.done = False  # set by `handle`, to close normally
        # No heartbeat: pooled clients answer a ping only while they are reading.
        self._socket = web.WebSocketResponse(
            compress=False, max_msg_size=limits.MESSAGE_BYTES, timeout=CLOSE_S
        )

    async def handle(self, message: Fields) -> None:
        """Act on a message. An error is sent to the client, and the socket stays open."""
        raise NotImplementedError

    def error(self, refusal: Refusal, context: str | None) -> Json:
        """The protocol's error message."""
        raise NotImplementedError

    async def opened(self) -> None:
        """Greet the client, in a protocol whose server speaks first."""

    def context_of(self, message: Fields) -> str:
        """The context that a message is for."""
        return message.identifier("context_id")

    def names_context(self, message: Fields) -> bool:
        """Whether it is known which context a message is for."""
        return True

    def text_in(self, message: Fields | None) -> object:
        """What a message adds to its context, unchecked. None stands for one that is not JSON."""
        return None

    def ends_context(self, message: Fields) -> bool:
        """Whether a message is the last of its context."""
        return True

    async def refused(self, context: str, message: Fields | None, refusal: Refusal) -> None:
        """Answer a message that was not acted on."""
        await self.send(self.error(refusal, context[: limits.ID_CHARS] or None))

    def key_in(self, message: Fields) -> str:
        """The key in the first message, for a protocol that allows it there."""
        raise NotImplementedError

    async def send(self, message: Json) -> None:
        """Send a message. This waits while the client is not reading."""
        await self._socket.send_json(message)

    def start(self, context: str, job: Job, send: Sender) -> None:
        """Open a context."""

        async def fail(refusal: Refusal) -> None:
            if not job.ended:
                self._refused.add(context, refusal)
            await self.send(self.error(refusal, context))

        self.client.start(context, job, send, fail)

    async def serve(self, key: str | None) -> web.StreamResponse:
        """Run until either side closes. If `key` is None, it comes in the first message."""
        if not self._socket.can_prepare(self.request):
            raise InputError("this is a WebSocket: connect with a ws:// URL")
        if key is not None:
            self.service.authorize(key)
        self.service.check_open()
        self.service.check_room()
        ending = None
        with self.client:
            self.client.owes_key = key is None and self.service.keyed
            if not self.client.owes_key:
                self.client.admit()
            try:
                await self._socket.prepare(self.request)
                await self.client.run(self._read())
            except ConnectionError:
                pass
            except Exception as error:
                ending = limits.refusal(error)
        await self._close(ending)
        return self._socket

    async def _read(self) -> None:
        await self.opened()
        async for frame in self._socket:
            if frame.type is WSMsgType.ERROR:
                return
            self.client.touch()
            if self.client.owes_key:
                self.service.authorize(self.key_in(Fields.parse(frame.data)))
                self.client.admit()
                self.client.owes_key = False
            await self._take(frame.data)
            if self.done:
                return
            await asyncio.sleep(0)  # a flood of messages must not hold up the other calls

    async def _take(self, data: str | bytes) -> None:
        message = None
        try:
            message = Fields.parse(data)
            context = self.context_of(message)
            if not (refusal := self._refused.refusal(context)):
                return await self.handle(message)
        except VoicekitError as error:
            refusal = limits.refusal(error)
            if self.client.jobs and (not message or self._has_stray_text(message)):
                return await self._lose_all(refusal)
            context = self.context_of(message) if message else ""
            self._lose(context, message, refusal)
        if message and self.ends_context(message):
            self._refused.end(context)
        await self.refused(context, message, refusal)
        if (job := self.client.jobs.get(context)) and job.interrupted:
            await self.client.finish(context)

    def _has_stray_text(self, message: Fields) -> bool:
        return not self.names_context(message) and self.text_in(message) not in (None, "")

    def _lose(self, context: str, message: Fields | None, refusal: Refusal) -> None:
        """A message was refused. If it had text, or would change some, its context must stop."""
        job = self.client.jobs.get(context)
        is_open = job is not None and not job.ended
        text = self.text_in(message)
        # A blank between two tokens counts: without it, "1" and "0" are ten.
        had_text = text not in (None, "") and (is_open or str(text).strip())
        if had_text or refusal.code == UNSUPPORTED:
            self._refused.add(context, refusal)
            if job and is_open:
                job.interrupt()  # with no wait, so that the error goes out before its end

    async def _lose_all(self, refusal: Refusal) -> None:
        """A message that cannot be read, or names no context, may have had text for any of them."""
        contexts = self.client.names()
        for context in contexts:
            if (job := self.client.jobs.get(context)) and not job.ended:
                self._refused.add(context, refusal)
            self.client.stop(context)  # with no wait, so that the errors go out before the ends
        for context in contexts:
            await self.refused(context, None, refusal)
        for context in contexts:
            await self.client.finish(context)

    async def _close(self, ending: Refusal | None) -> None:
        try:
            async with asyncio.timeout(CLOSE_S):
                if ending is None:
                    await self._socket.close()
                    return
                if ending.code != "shutting_down":  # that is no error, as no turn is open
                    with suppress(ConnectionError):
                        await self.send(self.error(ending, None))
                code = _CLOSE_CODES.get(ending.status, WSCloseCode.POLICY_VIOLATION)
                await self._socket.close(code=code, message=str(ending).encode()[:120])
        except TimeoutError:
            abort(self.request)
