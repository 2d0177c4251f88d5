"""What the protocols share over HTTP: keys, errors, and the life of a request."""

import asyncio
import base64
import functools
from collections.abc import AsyncIterator, Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from voicekit.server import limits
from voicekit.server.call import Call
from voicekit.server.fields import Fields, Json
from voicekit.server.limits import Refusal
from voicekit.server.service import SERVICE
from voicekit.server.turn import Chunk, Turn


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
        abort(request)  # the status has gone out; this shows that the body is not whole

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


def abort(request: web.Request) -> None:
    """Drop the connection, with whatever is still to be sent."""
    if request.transport:
        request.transport.abort()
