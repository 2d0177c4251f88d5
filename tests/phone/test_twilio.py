"""The adapter on real sockets of each library."""

import asyncio
import os
import threading
from contextlib import asynccontextmanager

import numpy as np
import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from twilio.rest import Client
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from bench.far_end import remark
from bench.phone import trial
from calling import TEXT, Twilio, between, calling, on_aiohttp, through_twilio
from serving import says
from support import hear, noting_threads, until
from voicekit import Audio, speak
from voicekit.listening.activity import VoiceActivity
from voicekit.phone import line_thread
from voicekit.phone.twilio_api import base_url

pytestmark = pytest.mark.system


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
                phone.press(digit)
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
            phone.run(0.6 + prompt.words[6].start_s - 0.15)  # by now we have sent "church"
            phone.far_end.say(remark("I am sorry but I have a question."))
            phone.run(5)
        return phone

    heard, phone = between(agent, caller)
    assert heard == "Good morning. The small hotel stands" and phone.count("clear") == 1
    got = hear(np.concatenate(phone.far_end.got), 8000)
    assert "hotel" in got and "church" not in got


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


@pytest.mark.parametrize("library", [on_aiohttp, on_starlette, on_websockets])
def test_hang_up_ends_the_call_once_all_has_been_heard(prompt, twilio_api, library):
    async def agent(call):
        turns = [call.line.play(speak(prompt)) for _ in range(2)]
        await call.hang_up()
        await call.hang_up()
        return [(turn.result(0), turn.interrupted) for turn in turns], await anext(call.digits, "")

    def caller(port):
        with calling(port, backlog=30) as phone:
            phone.run_until_closed()
            return phone

    ours, phone = between(agent, caller, library)
    assert ours == ([(TEXT, False)] * 2, "")
    assert says(f"{TEXT} {TEXT}", phone.got(), 8000) and phone.silent_for(0.1)
    assert twilio_api.requests == [twilio_api.HANG_UP]


def test_our_request_to_hang_up_is_that_of_twilios_own_client(twilio_api):
    client = Client("AC1", "secret")
    client.api.base_url = os.environ["TWILIO_BASE_URL"]
    client.http_client.session.trust_env = False
    client.calls("CA1").update(status="completed")
    assert twilio_api.requests == [twilio_api.HANG_UP]


def hanging_up(caller=Twilio.run_until_closed):
    async def agent(call):
        call.line.play(speak(Audio(np.zeros(8000), 8000)))
        await call.hang_up()

    def dial(port):
        with calling(port) as phone:
            caller(phone)

    return between(agent, dial)[0]


def test_hang_up_asks_for_nothing_if_the_caller_was_first(twilio_api):
    assert hanging_up(lambda phone: phone.run(0.5)) is None and twilio_api.requests == []


def stays_on(done):
    """A caller whose stream must stay open, or Twilio would go on to a <Dial>."""

    def caller(phone):
        phone.run(until=done)
        phone.run(2)
        assert done()

    return caller


def test_after_a_refused_hang_up_the_stream_stays_open(twilio_api, monkeypatch, caplog):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "wrong")
    error = hanging_up(stays_on(lambda: "HTTP 401" in caplog.text))
    assert "HTTP 401): check TWILIO_AUTH_TOKEN" in str(error)


def test_so_it_does_with_no_token(twilio_api, monkeypatch, caplog):
    monkeypatch.delenv("TWILIO_AUTH_TOKEN")
    assert hanging_up(stays_on(lambda: "set TWILIO_AUTH_TOKEN" in caplog.text)) is None
    assert twilio_api.requests == []


def test_a_call_that_twilio_no_longer_knows_is_no_error(twilio_api, caplog):
    twilio_api.failures = [(404, b'{"code": 20404, "status": 404}')]
    assert hanging_up(stays_on(lambda: twilio_api.requests)) is None and not caplog.text


def test_a_busy_twilio_is_asked_again(twilio_api):
    twilio_api.failures = [(503, b"{}"), (429, b"{}")]
    assert hanging_up() is None and twilio_api.requests == [twilio_api.HANG_UP] * 3


@pytest.mark.parametrize(
    ("settings", "login"),
    [({"API_KEY": "SK1", "API_SECRET": "s"}, b"SK1:s"), ({"ACCOUNT_SID": "AC0"}, b"AC0:secret")],
)
def test_an_api_key_or_a_parent_account_may_hang_up(twilio_api, monkeypatch, settings, login):
    twilio_api.login = login
    for name, value in settings.items():
        monkeypatch.setenv(f"TWILIO_{name}", value)
    assert hanging_up() is None and twilio_api.requests == [twilio_api.HANG_UP]


@pytest.mark.parametrize("region", ["", "ie1"])
@pytest.mark.parametrize("edge", ["", "dublin"])
def test_the_host_is_the_one_that_twilios_own_client_would_use(monkeypatch, region, edge):
    monkeypatch.delenv("TWILIO_BASE_URL", raising=False)
    monkeypatch.setenv("TWILIO_REGION", region)
    monkeypatch.setenv("TWILIO_EDGE", edge)
    assert base_url() == Client("AC1", "secret").get_hostname("https://api.twilio.com")


def test_a_key_ends_a_silence():
    with through_twilio() as phone:
        phone.run(3)
        assert phone.line.silence_s > 3
        phone.press("5")
        phone.run(1)
        assert phone.line.silence_s == pytest.approx(1, abs=0.05)


def test_one_calls_flood_does_not_hold_up_the_frames_of_another():
    order = []

    async def main():
        async def call(name, frames):
            for _ in range(frames):
                await line_thread.shared().run(lambda: order.append(name))

        thread = line_thread.shared()
        with pytest.raises(ZeroDivisionError):
            await asyncio.gather(thread.run(lambda: 1 / 0), thread.run(list))
        await asyncio.gather(call("flood", 50), call("other", 2))

    asyncio.run(main())
    assert order[:4] == ["flood", "other"] * 2


def test_a_call_leaves_no_thread_behind(prompt, tmp_path):
    before, ended = set(threading.enumerate()), threading.Event()
    with through_twilio() as phone:
        phone.line.record(tmp_path / "call.wav")
        phone.line.play(speak(prompt)).add_done_callback(lambda _: ended.set())
        phone.run(1)
    assert ended.wait(60)
    until(lambda: set(threading.enumerate()) <= before)


def test_the_benchmarks_agent_takes_calls():
    result = trial(None, calls=2, joining_s=0.5, together_s=2)
    assert result.calls == 2 and 0 < result.listening_cores < result.cores and result.gaps == 0
