"""A call from Twilio's Media Streams, on a WebSocket of aiohttp, Starlette or websockets."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, Generic, TypeVar

from voicekit.audio.framer import FRAMES_PER_S
from voicekit.errors import InputError, VoicekitError, brief
from voicekit.phone.media_stream import Json, MediaStream

__all__ = ["connect"]

START_S = 10.0
SILENT_S = 30.0  # Twilio sends audio all the time, so a stream this quiet has gone
KEPT = 30 * FRAMES_PER_S  # frames or digits that nobody has read; older ones are dropped
# Each library's methods to receive and to send text.
_METHODS = (("receive_str", "send_str"), ("receive_text", "send_text"), ("recv", "send"))

T = TypeVar("T")


class _Socket:
    """Any failure of the socket is a hang-up: the three libraries share no error for that."""

    def __init__(self, socket: Any) -> None:
        if not (names := next((pair for pair in _METHODS if hasattr(socket, pair[0])), None)):
            raise InputError(
                f"connect takes a WebSocket of aiohttp, Starlette or websockets, "
                f"not {type(socket).__name__}"
            )
        self._receive, self._send = (getattr(socket, name) for name in names)
        self._close = socket.close

    async def receive(self, timeout_s: float) -> Json:
        try:
            async with asyncio.timeout(timeout_s):
                text = await self._receive()
        except Exception:
            return {"event": "stop"}
        return dict(json.loads(text))

    async def send(self, message: Json) -> None:
        with suppress(Exception):
            await self._send(json.dumps(message))

    async def close(self) -> None:
        with suppress(Exception):
            await self._close()


class _Stream(Generic[T]):
    """An async iterator that ends with the call."""

    def __init__(self) -> None:
        self._items: deque[T] = deque(maxlen=KEPT)
        self._changed = asyncio.Event()
        self._ended = False

    def put(self, *items: T, last: bool = False) -> None:
        self._items += items
        self._ended |= last
        self._changed.set()

    def __aiter__(self) -> "_Stream[T]":
        return self

    async def __anext__(self) -> T:
        while not self._items:
            if self._ended:
                raise StopAsyncIteration
            self._changed.clear()
            await self._changed.wait()
        return self._items.popleft()


class Call:
    """Made by `connect`."""

    def __init__(self, stream: MediaStream, start: Json) -> None:
        self.line = stream.line
        self.sid: str = start.get("callSid", "")
        self.parameters: dict[str, str] = start.get("customParameters") or {}
        self.audio: _Stream[bytes] = _Stream()
        self.digits: _Stream[str] = _Stream()


@asynccontextmanager
async def connect(websocket: Any) -> AsyncIterator[Call]:
    """The call on a WebSocket that has been accepted. Leaving the block hangs up."""
    # The line runs models, so it gets a thread: its own, which the program's work cannot hold up.
    socket, thread = _Socket(websocket), ThreadPoolExecutor(1, "voicekit-line")
    run = partial(asyncio.get_running_loop().run_in_executor, thread)
    try:
        with _explained():
            start = await _start(socket)
            stream = await run(MediaStream, start)
        call = Call(stream, start)
        relaying = asyncio.create_task(_relay(socket, stream, call, run))
        try:
            yield call
        finally:
            relaying.cancel()
            _end(call)
            await asyncio.wait([relaying])
            if not relaying.cancelled():
                relaying.result()
    finally:
        thread.shutdown(wait=False)
        await socket.close()


async def _start(socket: _Socket) -> Json:
    deadline_s = (clock := asyncio.get_running_loop().time)() + START_S
    while (message := await socket.receive(deadline_s - clock()))["event"] != "start":
        if message["event"] == "stop" or clock() > deadline_s:
            raise VoicekitError("the socket gave no start message: is it Twilio's <Stream>?")
    return dict(message["start"])


async def _relay(
    socket: _Socket, stream: MediaStream, call: Call, run: Callable[..., Awaitable[Any]]
) -> None:
    try:
        with _explained():
            while (message := await socket.receive(SILENT_S))["event"] != "stop":
                if message["event"] == "media":
                    replies, frames = await run(stream.media, message["media"])
                    call.audio.put(*frames)
                    for reply in replies:
                        await socket.send(reply)
                elif message["event"] == "mark":
                    stream.mark(message["mark"])
                elif message["event"] == "dtmf":
                    call.digits.put(str(message["dtmf"]["digit"]))
                await asyncio.sleep(0)  # a flood of messages must not hold up other calls
    finally:
        _end(call)


def _end(call: Call) -> None:
    call.line.close()
    call.audio.put(last=True)
    call.digits.put(last=True)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise VoicekitError(
            f"a message is not of Twilio's Media Streams ({brief(error)}): "
            "check what connects to this socket"
        ) from error
