"""What the protocols share over HTTP: keys, errors, and the life of a request."""

import asyncio
import base64
import functools
import json
import re
import tempfile
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack
from typing import IO

from aiohttp import web
from aiohttp.typedefs import Handler

from voicekit.audio.formats import box_aac
from voicekit.errors import InputError
from voicekit.server import limits
from voicekit.server.client import Client
from voicekit.server.fields import Fields, Json
from voicekit.server.job import Chunk, Job
from voicekit.server.limits import Refusal
from voicekit.server.service import SERVICE, Service
from voicekit.voices.voice import Voice

IN_MEMORY_BYTES = 8 * 2**20
BLOCK_BYTES = 3 * 2**16  # a multiple of 3, so that blocks can be put in base64 one by one


def b64(data: bytes) -> str:
    """Audio for JSON."""
    return base64.b64encode(data).decode()


def header_key(request: web.Request, *names: str) -> str:
    """The key in the first of these headers that is there."""
    return next((bearer(request.headers[name]) for name in names if name in request.headers), "")


def bearer(value: str) -> str:
    """The key in a header's value, without any "Bearer" before it."""
    return value[7:].strip() if value.lower().startswith("bearer ") else value


def answering(audio_format: Callable[[Refusal], Json]) -> Callable[[Handler], Handler]:
    """Decorates a handler, so that an error before its response has the protocol's form."""

    def decorate(handler: Handler) -> Handler:
        @functools.wraps(handler)
        async def guarded(request: web.Request) -> web.StreamResponse:
            try:
                return await handler(request)
            except Exception as error:
                refusal = limits.refusal(error)
                headers = {"Retry-After": "1"} if refusal.status == 503 else {}
                return web.json_response(
                    audio_format(refusal), status=refusal.status, headers=headers
                )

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
    except web.RequestPayloadError:
        request.content.feed_eof()  # or aiohttp would read on, and log the error
        request.protocol.close()
        raise InputError("the body cannot be decoded: check its Content-Encoding") from None
    except TimeoutError:
        raise Refusal(408, "timeout", "the body did not arrive") from None


def authorized(request: web.Request, *headers: str) -> Service:
    """The service, for a request that has its key in one of these headers."""
    request.app[SERVICE].authorize(header_key(request, *headers))
    return request.app[SERVICE]


def event(fields: Json) -> bytes:
    """A server-sent event."""
    return f"data: {json.dumps(fields)}\n\n".encode()


async def as_file(job: Job, chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    """The audio once all of it has been made, so that its header can give its length."""
    with _scratch() as file, _scratch() as boxed:
        async for chunk in chunks:
            file.write(chunk.data)
        file.seek(0)
        file.write(job.file_start)
        file.seek(0)
        if is_boxed := job.audio_format.codec == "aac":
            await asyncio.to_thread(box_aac, file, boxed)
            boxed.seek(0)
        while block := (boxed if is_boxed else file).read(BLOCK_BYTES):
            yield block


def _scratch() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)


async def _plain(chunks: AsyncIterator[Chunk]) -> AsyncIterator[bytes]:
    async for chunk in chunks:
        yield chunk.data


async def respond(
    request: web.Request,
    job: Job,
    text: str | None,
    wrap: Callable[[AsyncIterator[Chunk]], AsyncIterator[bytes]] = _plain,
    content_type: str | None = None,
) -> web.StreamResponse:
    """Stream the audio of a whole text, in its turn. None is for a job that has its text."""
    response = web.StreamResponse(
        headers={"Content-Type": content_type or job.audio_format.content_type}
    )

    async def send(chunks: AsyncIterator[Chunk]) -> None:
        await response.prepare(request)
        async for data in wrap(chunks):
            if data:
                await response.write(data)
        await response.write_eof()

    async def fail(_: Refusal) -> None:
        abort(request)  # the status has gone out; this shows that the body is not whole

    if text is not None:
        job.write(text)
        job.end()
    service = request.app[SERVICE]
    async with AsyncExitStack() as stack:
        client = stack.enter_context(Client(service))
        for voice in job.voices:
            if not voice.is_loaded:  # now, while a failure can still have its own status
                await _loaded(voice)
        turn = service.waiting_room.turn(job.weight, client.admit, _patience_s(request))
        try:
            await stack.enter_async_context(turn)
        except TimeoutError:
            raise service.busy() from None
        client.start("", job, send, fail)
        try:
            await client.run(client.finish(""))
        except Refusal as refusal:
            await fail(refusal)
    return response


async def _loaded(voice: Voice) -> None:
    """It may take seconds, so on a thread that neither the codecs nor an exit must wait for."""
    done: Future[None] = Future()
    done.set_running_or_notify_cancel()

    def load() -> None:
        try:
            voice.load()
        except Exception as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    threading.Thread(target=load, name="voicekit-loading", daemon=True).start()
    await asyncio.wrap_future(done)


def _patience_s(request: web.Request) -> float:
    """A proxy that can try another server says so with RFC 7240's `Prefer: wait=0`."""
    wanted = re.search(r"\bwait=(\d{1,6})\b", request.headers.get("Prefer", ""))
    return min(int(wanted[1]), limits.QUEUE_S) if wanted else limits.QUEUE_S


def abort(request: web.Request) -> None:
    """Drop the connection, with whatever is still to be sent."""
    if request.transport:
        request.transport.abort()
