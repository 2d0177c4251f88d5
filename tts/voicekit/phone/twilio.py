"""A call from Twilio's Media Streams, on a WebSocket of aiohttp, Starlette or websockets."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any

from voicekit.audio.clip import Audio, joined
from voicekit.audio.framer import FRAMES_PER_S
from voicekit.errors import InputError, VoicekitError, brief
from voicekit.phone import line_thread, twilio_api
from voicekit.phone.line import Line
from voicekit.phone.media_stream import Json, MediaStream
from voicekit.process.inbox import Inbox
from voicekit.speech.speech import speak

__all__ = ["connect"]

START_S = 10.0
SILENT_S = 30.0  # Twilio sends audio all the time, so a stream this quiet has gone
KEPT = 30 * FRAMES_PER_S  # frames or digits that nobody has read; older ones are dropped
# Each library's methods to receive and to send text.
_METHODS = (("receive_str", "send_str"), ("receive_text", "send_text"), ("recv", "send"))

Run = Callable[..., Awaitable[Any]]  # calls a function that may block, off the event loop

_log = logging.getLogger("voicekit")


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


class Call:
    """Made by `connect`."""

    def __init__(self, socket: _Socket, stream: MediaStream, start: Json, run: Run) -> None:
        self.line: Line = stream.line
        self.sid: str = start.get("callSid", "")
        self.parameters: dict[str, str] = start.get("customParameters") or {}
        self.audio, self.digits = Inbox[bytes](KEPT), Inbox[str](KEPT)
        self._account_sid = start.get("accountSid", "")
        self._socket, self._stream, self._run = socket, stream, run
        self._relaying = asyncio.create_task(self._relay())

    async def hang_up(self) -> None:
        """End the call, once what is queued has been heard. Twilio runs no more of its TwiML.

        Closing the socket would make it go on. So if Twilio does not end the call, the socket stays
        open until the caller hangs up, and only then is a refusal raised.
        """
        last = self.line.play(speak(Audio(joined([]), 8000)), interruptible=False)
        await last
        if last.interrupted:  # the caller was first
            return
        ended, refusal = False, None
        try:
            ended = await asyncio.to_thread(twilio_api.end_call, self._account_sid, self.sid)
        except VoicekitError as error:
            _log.warning("%s; the call stays open until the caller hangs up", error)
            refusal = None if isinstance(error, twilio_api.NoCredentials) else error
        if not ended:
            await asyncio.wait([self._relaying])
        await self._stop()
        await self._socket.close()
        if refusal:
            raise refusal

    async def _stop(self) -> None:
        self._relaying.cancel()
        await asyncio.wait([self._relaying])
        await self._end()
        if not self._relaying.cancelled():
            self._relaying.result()

    async def _relay(self) -> None:
        self._thread = line_thread.shared()  # a local would live on in a cancelled task's traceback
        try:
            with _explained():
                while (message := await self._socket.receive(SILENT_S))["event"] != "stop":
                    await self._take(message)
                    await asyncio.sleep(0)  # a flood of messages must not hold up other calls
        finally:
            del self._thread
            await self._end()

    async def _take(self, message: Json) -> None:
        stream = self._stream
        if message["event"] == "media":
            for frame in stream.frames(message["media"]):
                replies, cleaned = await self._thread.run(partial(stream.exchange, frame))
                self.audio.put(cleaned)
                for reply in replies:
                    await self._socket.send(reply)
        elif message["event"] == "mark":
            stream.mark(message["mark"])
        elif message["event"] == "dtmf":
            stream.line.key_pressed()
            self.digits.put(str(message["dtmf"]["digit"]))

    async def _end(self) -> None:
        await asyncio.shield(self._run(self._close))  # a recording may have to wait for its disk

    def _close(self) -> None:
        self.line.close()
        self.audio.put(last=True)
        self.digits.put(last=True)


@asynccontextmanager
async def connect(websocket: Any) -> AsyncIterator[Call]:
    """The call on a WebSocket that has been accepted.

    Leaving the block closes the socket, and Twilio then goes on with the rest of its TwiML.
    """
    # To start and end the line. The default executor may be full of the program's own work.
    socket, thread = _Socket(websocket), ThreadPoolExecutor(1, "voicekit-call")
    run = partial(asyncio.get_running_loop().run_in_executor, thread)
    try:
        with _explained():
            start = await _start(socket)
            stream = await run(MediaStream, start)
        call = Call(socket, stream, start, run)
        try:
            yield call
        finally:
            await call._stop()  # noqa: SLF001
    finally:
        thread.shutdown(wait=False)
        await socket.close()


async def _start(socket: _Socket) -> Json:
    deadline_s = (clock := asyncio.get_running_loop().time)() + START_S
    while (message := await socket.receive(deadline_s - clock()))["event"] != "start":
        if message["event"] == "stop" or clock() > deadline_s:
            raise VoicekitError("the socket gave no start message: is it Twilio's <Stream>?")
    return dict(message["start"])


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise VoicekitError(
            f"a message is not of Twilio's Media Streams ({brief(error)}): "
            "check what connects to this socket"
        ) from error
