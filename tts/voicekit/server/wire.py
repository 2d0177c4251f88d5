"""What the HTTP and WebSocket protocols share: keys, errors, and the life of a request."""

import asyncio
import base64
import functools
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from aiohttp import WSCloseCode, WSMsgType, web
from aiohttp.typedefs import Handler

from voicekit.errors import InputError, VoicekitError
from voicekit.server import limits
from voicekit.server.call import Call, Sender
from voicekit.server.fields import Fields, Json
from voicekit.server.limits import Refusal
from voicekit.server.service import SERVICE
from voicekit.server.turn import Chunk, Turn

CLOSE_S = 2.0  # for a client to take its last messages
_CLOSE_CODES = {503: WSCloseCode.SERVICE_RESTART, 500: WSCloseCode.INTERNAL_ERROR}


def b64(data: bytes) -> str:
    """Audio for JSON."""
    return base64.b64encode(data).decode()


def header_key(request: web.Request, *names: str) -> str:
    """The key in the first of these headers that is there."""
    return next((bearer(request.headers[name]) for name in names if name in request.headers), "")


def bearer(value: str) -> str:
    """Without its scheme."""
    return value[7:].strip() if value.lower().startswith("bearer ") else value


def answering(form: Callable[[Refusal], Json]) -> Callable[[Handler], Handler]:
    """Decorates a handler, so that an error before its response has the protocol's form."""

    def decorate(handler: Handler) -> Handler:
        @functools.wraps(handler)
        async def guarded(request: web.Request) -> web.StreamResponse:
            try:
                return await handler(request)
            except Exception as error:
                refusal = limits.refusal(error)
                headers = {"Retry-After": "1"} if refusal.status == 503 else {}
                return web.json_response(form(refusal), status=refusal.status, headers=headers)

        return guarded

    return decorate


async def body(request: web.Request, key: str) -> Fields:
    """The JSON of a request that has this key."""
    request.app[SERVICE].authorize(key)
    request.app[SERVICE].check_open()
    try:
        async with asyncio.timeout(limits.IDLE_S):
            return Fields.parse(await request.read())
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, "too_large", f"a body may have {limits.MESSAGE_BYTES:,} bytes") from None
    except TimeoutError:
        raise Refusal(408, "timeout", "the body did not arrive") from None


async def _plain(chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        yield chunk.data


async def respond(
    request: web.Request,
    turn: Turn,
    text: str,
    wrap: Callable[[AsyncIterator[Chunk]], AsyncIterator[bytes]] = _plain,
    content_type: str | None = None,
) -> web.StreamResponse:
    """Stream the audio of a whole text."""
    response = web.StreamResponse(headers={"Content-Type": content_type or turn.form.content_type})

    async def send(chunks: AsyncIterator[Chunk]) -> None:
        await response.prepare(request)
        async for data in wrap(chunks):
            if data:
                await response.write(data)
        await response.write_eof()

    async def fail(_: Refusal) -> None:
        _abort(request)  # the status has gone out; this shows that the body is not whole

    turn.write(text)
    turn.end()
    with Call(request.app[SERVICE]) as call:
        call.admit()
        call.start("", turn, send, fail)
        try:
            await call.run(call.finish(""))
        except Refusal as refusal:
            await fail(refusal)
    return response


class Socket:
    """A call on a WebSocket. A protocol fills in `handle` and `error`."""

    def __init__(self, request: web.Request) -> None:
        self.request = request
        self.service = request.app[SERVICE]
        self.call = Call(self.service)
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

    def key_in(self, message: Fields) -> str:
        """The key in the first message, for a protocol that allows it there."""
        raise NotImplementedError

    async def send(self, message: Json) -> None:
        """It waits while the client is not reading."""
        await self._socket.send_json(message)

    def start(self, context: str, turn: Turn, send: Sender) -> None:
        """Open a context."""
        self.call.start(context, turn, send, lambda error: self.send(self.error(error, context)))

    async def serve(self, key: str | None) -> web.StreamResponse:
        """Until either side closes. If `key` is None, it comes in the first message."""
        if not self._socket.can_prepare(self.request):
            raise InputError("this is a WebSocket: connect with a ws:// URL")
        if key is not None:
            self.service.authorize(key)
        self.service.check_open()
        self.service.check_room()
        ending = None
        with self.call:
            self.call.owes_key = key is None and self.service.keyed
            if not self.call.owes_key:
                self.call.admit()
            try:
                await self._socket.prepare(self.request)
                await self.call.run(self._read())
            except ConnectionError:
                pass
            except Exception as error:
                ending = limits.refusal(error)
        await self._close(ending)
        return self._socket

    async def _read(self) -> None:
        async for frame in self._socket:
            if frame.type is WSMsgType.ERROR:
                return
            self.call.touch()
            if self.call.owes_key:
                self.service.authorize(self.key_in(Fields.parse(frame.data)))
                self.call.admit()
                self.call.owes_key = False
            message = Fields({})
            try:
                await self.handle(message := Fields.parse(frame.data))
            except VoicekitError as error:
                context = message.identifier("context_id")[: limits.ID_CHARS] or None
                await self.send(self.error(limits.refusal(error), context))
            if self.done:
                return
            await asyncio.sleep(0)  # a flood of messages must not hold up the other calls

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
            _abort(self.request)


def _abort(request: web.Request) -> None:
    if request.transport:
        request.transport.abort()
