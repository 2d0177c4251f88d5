"""A simulated caller, on a bare line or behind Twilio's side of a Media Stream."""

import asyncio
import base64
import json
import queue
import socket
import subprocess
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress

import numpy as np
import soxr
from aiohttp import web
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from bench.far_end import FarEnd
from simulation import simulate
from support import until
from voicekit import VoicekitError
from voicekit.audio.pcm import s16
from voicekit.audio.wire_formats import decoded
from voicekit.phone import Line, twilio

SID = "MZ0123"
SILENCE = b"\xff" * 160


TEXT = "Good morning. The small hotel stands behind the old church, and we open on Friday."
LONG_REMARK = "I am sorry but I have a question about that."


def prompt_of(text, voice):
    """The same in each run."""
    return simulate([(0, text)], voice=voice).audio


def made(speech):
    """A simulated line outruns synthesis, so wait for all that can be made of this speech."""
    until(lambda: speech._maker.idle or speech._audio.full)


def keys_in(samples, rate=8000):
    """As multimon-ng decodes them."""
    pcm = s16(soxr.resample(np.pad(samples, rate // 4), rate, 22050)).tobytes()
    command = "multimon-ng", "-q", "-a", "DTMF", "-t", "raw", "-"
    done = subprocess.run(command, input=pcm, capture_output=True, check=True)
    return "".join(done.stdout.decode().replace("DTMF:", "").split())


class Caller:
    """What a test can ask of either kind of call. It has a `line`, a `far_end` and `run`."""

    @property
    def now_s(self):
        return len(self.far_end.got) / 50

    def got(self, from_s=0):
        return np.concatenate(self.far_end.got[round(50 * from_s) :])

    def silent_for(self, seconds):
        frames = round(50 * seconds)
        return len(self.far_end.got) > frames and not np.any(self.far_end.got[-frames:])

    def say(self, samples, then_s=0):
        self.far_end.say(samples)
        self.run(len(samples) / 8000 + then_s)

    def remarks(self):
        """Those that are waiting to be read."""

        async def read():
            found = []
            with suppress(TimeoutError):
                async with asyncio.timeout(0.01):
                    async for each in self.line.remarks():
                        found.append(each)
            return found

        return asyncio.run(read())


class Direct(Caller):
    def __init__(self, **far_end):
        self.line, self.far_end, self.caller_audio = Line(), FarEnd(**far_end), []

    def run(self, seconds=60, until=lambda: False):
        for _ in range(round(50 * seconds)):
            if until():
                break
            self.far_end.play(self.line.exchange(self.far_end.frame()))
            self.caller_audio.append(decoded(self.line.caller_audio, "mulaw"))


class Twilio(Caller):
    """It plays a frame for each that it sends, behind `backlog` frames that it holds."""

    def __init__(self, socket, backlog=0, real_time=False):
        self.socket, self.real_time = socket, real_time
        self.far_end = FarEnd(echo_ms=120, echo_db=-20)
        self.received, self.held = [], deque([SILENCE] * backlog)
        self.send("connected", protocol="Call", version="1.0.0")
        form = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
        start = {"streamSid": SID, "callSid": "CA1", "customParameters": {"who": "Ann"}}
        start["accountSid"] = "AC1"
        self.send("start", start=start | {"tracks": ["inbound"], "mediaFormat": form})

    def send(self, event, **fields):
        self.socket.send(json.dumps({"event": event, "streamSid": SID, **fields}))

    def run(self, seconds=60, until=lambda: False, bunch=1):
        for _ in range(round(50 * seconds / bunch)):
            if until():
                return
            payloads = []
            for _ in range(bunch):
                payloads.append(base64.b64encode(self.far_end.frame()).decode())
                self._play()
            for payload in payloads:
                self.send("media", media={"track": "inbound", "payload": payload})
            for _ in payloads:
                self._receive_a_frame()
            time.sleep(0.02 * self.real_time)

    def press(self, key):
        self.send("dtmf", dtmf={"track": "inbound_track", "digit": key})

    def run_until_closed(self):
        with suppress(ConnectionClosed):
            self.run()
            raise AssertionError("the stream is still open")

    def stall(self, seconds):
        """The network holds the caller's frames up, and then delivers them at once."""
        self.run(seconds, bunch=round(50 * seconds))

    def count(self, event):
        return sum(message["event"] == event for message in self.received)

    def _receive_a_frame(self):
        while True:
            self.received.append(message := json.loads(self.socket.recv(60)))
            if message["event"] == "media":
                return self.held.append(base64.b64decode(message["media"]["payload"]))
            if message["event"] == "mark":
                self.held.append(message["mark"])
            else:
                self.held = deque(mark for mark in self.held if isinstance(mark, dict))
                self._return_marks()

    def _play(self):
        self._return_marks()
        self.far_end.play(self.held.popleft() if self.held else SILENCE)

    def _return_marks(self):
        while self.held and isinstance(self.held[0], dict):
            self.send("mark", mark=self.held.popleft())


@contextmanager
def calling(port, headers=None, **options):
    url = f"ws://127.0.0.1:{port}/"
    with connect(url, additional_headers=headers, proxy=None, close_timeout=1) as socket:
        yield Twilio(socket, **options)


@asynccontextmanager
async def on_aiohttp(agent, listener):
    async def handle(request):
        await (websocket := web.WebSocketResponse()).prepare(request)
        await agent(websocket)
        return websocket

    runner = web.ServerRunner(web.Server(handle))
    await runner.setup()
    await web.SockSite(runner, listener).start()
    yield
    await runner.cleanup()


def between(agent, caller, library=on_aiohttp):
    """Run the agent's coroutine and the caller's function, and give what each gave or raised."""

    async def main():
        ours = asyncio.get_running_loop().create_future()

        async def handle(websocket):
            try:
                async with twilio.connect(websocket) as call:
                    result = await agent(call)
            except VoicekitError as error:
                result = error
            ours.set_result(result)

        listener = socket.create_server(("127.0.0.1", 0))
        async with library(handle, listener):
            theirs = await asyncio.to_thread(caller, listener.getsockname()[1])
            return await asyncio.wait_for(ours, 60), theirs

    return asyncio.run(main())


@contextmanager
def through_twilio(**options):
    """A `Twilio` that also has the `line` at the other end of its socket."""
    calls, ports, over = queue.Queue(), queue.Queue(), threading.Event()

    async def agent(call):
        calls.put(call)
        async for _ in call.audio:
            pass

    with ThreadPoolExecutor(1) as pool:
        served = pool.submit(between, agent, lambda port: (ports.put(port), over.wait()))
        try:
            with calling(ports.get(timeout=60), **options) as phone:
                phone.line = calls.get(timeout=60).line
                phone.run(0.5)  # for the first mark
                phone.far_end.got.clear()
                yield phone
        finally:
            over.set()
        assert served.result()[0] is None
