"""The adapter on real sockets of each library, and the example as a process of its own."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
import urllib.parse
from contextlib import asynccontextmanager

import numpy as np
import pytest
import uvicorn
from aiohttp import web
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from twilio.request_validator import RequestValidator
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from bench.phone import remark
from calling import calling
from serving import Server, says
from support import ROOT, hear, noting_threads, token, until
from voicekit import VoicekitError, speak
from voicekit.listening.activity import VoiceActivity
from voicekit.phone import twilio

pytestmark = pytest.mark.system

TEXT = "Good morning. The small hotel stands behind the old church, and we open on Friday."
EXAMPLE = ROOT / "examples/phone_agent.py"
# A voice varies from run to run, and at 8 kHz the recognizer mishears some of its takes.
EXAMPLE_WITHOUT_VARIATION = f"""
import functools, runpy, voicekit
voicekit.speak = functools.partial(voicekit.speak, voice=voicekit.models.tts(variation=0))
runpy.run_path({str(EXAMPLE)!r}, run_name="__main__")
"""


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


@asynccontextmanager
async def on_starlette(agent, listener):
    async def handle(websocket):
        await websocket.accept()
        await agent(websocket)

    app = Starlette(routes=[WebSocketRoute("/", handle)])
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="websockets-sansio"))
    serving = asyncio.create_task(server.serve([listener]))
    yield
    server.should_exit = True
    await serving


def on_websockets(agent, listener):
    return serve(agent, sock=listener)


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


@pytest.fixture(scope="module")
def prompt(voice):
    return speak(TEXT, voice=voice).audio()


def test_the_lines_models_are_loaded_and_run_off_the_event_loop(monkeypatch):
    threads = noting_threads(monkeypatch, VoiceActivity, "__init__", "push")

    async def agent(call):
        return threading.current_thread(), len([frame async for frame in call.audio])

    def caller(port):
        with calling(port) as phone:
            phone.run(0.2)

    (loop_thread, frames), _ = between(agent, caller)
    assert frames and threads.keys() == {"__init__", "push"}
    assert loop_thread not in set().union(*threads.values())


@pytest.mark.parametrize("library", [on_aiohttp, on_starlette, on_websockets])
@pytest.mark.parametrize("stops", [True, False])
def test_speech_digits_and_the_callers_hang_up(prompt, library, stops):
    async def agent(call):
        heard = await call.line.play(speak(prompt))
        digits = "".join([digit async for digit in call.digits])
        return heard, digits, call.sid, call.parameters, {len(f) async for f in call.audio}

    def caller(port):
        with calling(port) as phone:
            phone.run(1)
            for digit in "4#":
                phone.send("dtmf", dtmf={"track": "inbound_track", "digit": digit})
            phone.run(6, bunch=5)
            if stops:
                phone.send("stop", stop={})
                with pytest.raises(ConnectionClosed):
                    list(iter(lambda: phone.socket.recv(60), None))
            return np.concatenate(phone.far_end.got)

    ours, got = between(agent, caller, library)
    assert ours == (TEXT, "4#", "CA1", {"who": "Ann"}, {160})
    assert says(TEXT, got, 8000)


def test_what_twilio_still_held_is_cleared_and_not_heard(prompt):
    async def agent(call):
        return await call.line.play(speak(prompt))

    def caller(port):
        with calling(port, backlog=30) as phone, pytest.raises(ConnectionClosed):
            phone.run(0.6 + prompt.words[-2].start_s - 0.15)  # by now we have sent "Friday"
            phone.far_end.say(remark("I am sorry but I have a question."))
            phone.run(5)
        return phone

    heard, phone = between(agent, caller)
    assert heard == TEXT.removesuffix(" on Friday.") and phone.count("clear") == 1
    got = hear(np.concatenate(phone.far_end.got), 8000)
    assert "church" in got and "fri" not in got


def test_a_backlog_from_a_stall_is_dropped_in_silence():
    async def agent(call):
        return [call.line.delay_s async for _ in call.audio][-1]

    def caller(port):
        with calling(port) as phone:
            phone.run(1)
            phone.stall(0.5)
            held = len(phone.held)
            phone.run(3)
            return held, len(phone.held), phone.count("clear")

    delay_s, (held_before, held_after, clears) = between(agent, caller)
    assert held_before >= 25 and held_after <= 2 and clears == 1 and delay_s < 0.1


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("hello", "not of Twilio's"),
        ('{"event": "stop"}', "no start message"),
        ('{"event": "start", "start": {"mediaFormat": {"sampleRate": 16000}}}', "mu-law at 8000"),
    ],
)
def test_another_protocol_is_explained(message, cause):
    def caller(port):
        with connect(f"ws://127.0.0.1:{port}/", proxy=None) as raw:
            raw.send(message)
            assert list(raw) == []

    assert cause in str(between(None, caller)[0])


def test_the_example(fake_llm):
    assert len(EXAMPLE.read_text().splitlines()) < 80
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, sign = f"http://127.0.0.1:{port}/", RequestValidator("secret").compute_signature
    env = {**os.environ, "PUBLIC_URL": url, "TWILIO_AUTH_TOKEN": "secret", "PORT": str(port)}
    with subprocess.Popen(
        [sys.executable, "-u", "-c", EXAMPLE_WITHOUT_VARIATION], env=env, stdout=subprocess.PIPE
    ) as agent:
        try:
            assert b"Running" in agent.stdout.readline()
            form, fields = {"Content-Type": "application/x-www-form-urlencoded"}, {"CallSid": "CA1"}
            body = urllib.parse.urlencode(fields).encode()
            assert Server(port).request("/", body, form)[0] == 403
            twiml = Server(port).request(
                "/", body, form | {"X-Twilio-Signature": sign(url, fields)}
            )
            assert f'<Stream url="ws://127.0.0.1:{port}/"/>' in twiml[1].decode()
            with pytest.raises(InvalidStatus), calling(port):
                pass
            signed = {"X-Twilio-Signature": sign(url.replace("http", "ws"), {})}
            with calling(port, signed, backlog=3, real_time=True) as phone:
                converse(phone, fake_llm)
        finally:
            agent.kill()


def converse(phone, llm):
    def next_speech(for_s=60):
        start = len(phone.far_end.got)
        phone.run(until=lambda: not phone.silent_for(0.02))
        phone.run(for_s, until=lambda: phone.silent_for(0.8))
        return hear(np.concatenate(phone.far_end.got[start:]), 8000)

    phone.run(0.1)
    assert next_speech().endswith("how can i help")
    llm.script = [token("It comes on Friday. " + "The driver will ring the bell. " * 9)]
    llm.script.append("data: [DONE]\n\n")
    phone.far_end.say(remark("Can you tell me where my order is?"))
    said = next_speech(6)
    assert said.startswith("one moment") and "on friday" in said
    assert "parcel arrives" in llm.seen[2]["messages"][-1]["content"]

    llm.script = [token("Good night."), "data: [DONE]\n\n"]
    phone.far_end.say(remark("I am sorry but I have to go now."))
    phone.run(1)
    assert next_speech() == "good night"
    until(lambda: "go now" in llm.seen[2]["messages"][-1]["content"])
    heard = llm.seen[2]["messages"][-2]["content"]
    assert heard.startswith("It comes on Friday.") and heard.count("driver") <= 2
