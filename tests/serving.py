"""Servers to test against, all on loopback, and a plain client for them."""

import asyncio
import base64
import io
import json
import os
import re
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import av
import jiwer
import numpy as np
from aiohttp import web
from websockets.sync.client import connect
from wyoming.client import AsyncTcpClient

from support import BIN, VOICES, hear, plain, until
from voicekit.server.app import application

SERVER_FLAGS = [f"--voice={name}" for name in VOICES[:2]]
SERVER_FLAGS += ["--max-calls=20", "--allow-host=voice.example"]
KEY = "my-key"  # as in the docs
SHORT = "The key is under the blue door."
TEXT = "The small hotel stands behind the old church. The key is under the blue door."
LONG = " ".join(["The night bus leaves from the corner by the bakery."] * 400)
CARTESIA = {
    "model_id": "sonic-3",
    "voice": {"mode": "id", "id": "any"},
    "output_format": {"container": "raw", "encoding": "pcm_s16le", "sample_rate": 16000},
}
MULTI = "/v1/text-to-speech/any/multi-stream-input?output_format=pcm_16000"


@dataclass
class Server:
    port: int
    wyoming_port: int = 0
    process: subprocess.Popen | None = None

    @property
    def http(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def ws(self):
        return f"ws://127.0.0.1:{self.port}"

    def example(self, code):
        """Run code from the docs against this server, and give the names that it defines."""
        code = code.replace(":8000", f":{self.port}").replace("10200", str(self.wyoming_port))
        exec(code, names := {})
        return names

    def request(self, path, body=None, headers=None):
        """The status and the body."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {KEY}"} if headers is None else headers
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            reply = opener.open(urllib.request.Request(self.http + path, data, headers), timeout=60)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read()

    def metric(self, name):
        text = self.request("/metrics")[1].decode()
        return float(re.search(rf"^voicekit_{re.escape(name)} (.*)", text, re.M)[1])

    def until_idle(self):
        until(lambda: self.metric("open_calls") == self.metric("open_streams") == 0)

    @contextmanager
    def socket(self, path="/tts/websocket", headers=None, **options):
        headers = {"Authorization": f"Bearer {KEY}"} if headers is None else headers
        options.setdefault("max_queue", None)
        with connect(
            self.ws + path, additional_headers=headers, proxy=None, close_timeout=1, **options
        ) as raw:
            yield Client(raw)


class Client:
    def __init__(self, raw):
        self.raw = raw

    def send(self, **message):
        self.raw.send(json.dumps(message))

    def say(self, context, text, goes_on=False, **more):
        """In Cartesia's words."""
        self.send(**CARTESIA | more, context_id=context, transcript=text, **{"continue": goes_on})

    def next(self):
        return json.loads(self.raw.recv(60))

    def until(self, **wanted):
        """The messages up to and with one that has these values."""
        messages = [self.next()]
        while not wanted.items() <= messages[-1].items():
            messages.append(self.next())
        return messages


def audio_of(messages, context=None):
    mine = [m for m in messages if context in (None, m.get("context_id"), m.get("contextId"))]
    return b"".join(base64.b64decode(m.get("data") or m.get("audio") or "") for m in mine)


def samples_of(pcm):
    return np.frombuffer(pcm, "<i2") / 32768


def pitch_hz(pcm, rate):
    """Roughly: a twentieth of the power lies below it."""
    power = abs(np.fft.rfft(samples_of(pcm))) ** 2
    return np.searchsorted(power.cumsum(), power.sum() / 20) * rate / (2 * len(power))


def decoded(data, container=None, **options):
    """The samples and the rate of a file."""
    with av.open(io.BytesIO(data), format=container, options=options) as file:
        rate, floats = file.streams.audio[0].rate, av.AudioResampler("flt", "mono")
        frames = [out for frame in file.decode(audio=0) for out in floats.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]), rate


def says(text, audio, rate=16000):
    """Whether s16le, or samples, are heard as this text."""
    heard = hear(samples_of(audio) if isinstance(audio, bytes) else audio, rate)
    assert jiwer.cer(plain(text), heard) <= 0.15, heard
    return True


def words_heard(text, pcm, rate):
    """How many words of the text are in audio that was cut off, give or take the last."""
    heard, words = hear(samples_of(pcm), rate), plain(text).split()
    errors = [jiwer.cer(heard, " ".join(words[:count])) for count in range(len(words))]
    assert min(errors) <= 0.15, heard
    return int(np.argmin(errors))


@contextmanager
def served(*flags, env=None, stderr=None, voicekit=(BIN / "voicekit",)):
    """`voicekit serve`, in a process of its own."""
    command = [*voicekit, "serve", "--port=0", "--wyoming-port=0", "--variation=0", *flags]
    env = {**os.environ, "VOICEKIT_API_KEY": KEY, **(env or {})}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=stderr, text=True
    ) as process:
        try:
            ports = re.findall(r"127\.0\.0\.1:(\d+)", process.stdout.readline())
            yield Server(*map(int, ports), process)
        finally:
            process.kill()


@contextmanager
def in_process(service, origins=None):
    """The web application on a thread, where a test can change its limits."""
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(
        application(service, origins), handler_cancellation=True, shutdown_timeout=0.1
    )
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield Server(runner.addresses[0][1])
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class Cable:
    """A TCP relay in front of a server, which a test can pull or pinch."""

    def __init__(self, server):
        self.connections = 0
        self.cut_after = []  # for each new connection in turn, how many bytes get to the client
        self.flowing = threading.Event()
        self.flowing.set()
        self._open = []
        self._target = server.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.server = Server(self._listener.getsockname()[1])
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _shut(self._listener)
        self.cut()

    def cut(self):
        _shut(*self._open)

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self._target))
                self.connections += 1
                self._open += [client, server]
                budget = self.cut_after.pop(0) if self.cut_after else 2**60
                for args in ((client, server, 2**60), (server, client, budget)):
                    threading.Thread(target=self._copy, args=args, daemon=True).start()

    def _copy(self, source, sink, budget):
        with suppress(OSError):
            while budget and (data := source.recv(min(budget, 1 << 16))):
                self.flowing.wait()
                sink.sendall(data)
                budget -= len(data)
        _shut(source, sink)


def _shut(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()


def wyoming_events(port, sent, last):
    """Send, and give the events up to one of this type, or to the end."""

    async def talk():
        async with AsyncTcpClient("127.0.0.1", port) as client, asyncio.timeout(60):
            for event in sent:
                await client.write_event(event.event())
            events = []
            while (not events or events[-1].type != last) and (event := await client.read_event()):
                events.append(event)
            return events

    return asyncio.run(talk())


def wyoming_pcm(events):
    return b"".join(event.payload for event in events if event.type == "audio-chunk")
