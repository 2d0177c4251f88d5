"""Load, limits, guards, and clients that misbehave."""

import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from serving import (
    CARTESIA,
    KEY,
    LONG,
    MULTI,
    SHORT,
    TEXT,
    audio_of,
    in_process,
    served,
)
from support import BIN, noting_threads, run, until
from toy import COMMAND, ToyStream, says
from voicekit.listening.activity import VoiceActivity
from voicekit.server import limits
from voicekit.server.client import Client
from voicekit.server.service import Service
from voicekit.speech.audio_queue import AudioQueue

SPEECH = "/v1/audio/speech"


@pytest.fixture
def small(toy):
    """A server with two slots."""
    with in_process(service := Service([toy], max_calls=2, key=KEY)) as server:
        server.service = service
        yield server


def refusal(server, path, **options):
    with pytest.raises(InvalidStatus) as caught, server.socket(path, **options):
        pass
    return caught.value.response.status_code, json.loads(caught.value.response.body)


def stalled(server):
    """A client that asks for much and reads nothing."""
    tiny = socket.socket()
    tiny.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    tiny.connect(("127.0.0.1", server.port))
    audio_format = {"container": "raw", "encoding": "pcm_f32le", "sample_rate": 48000}
    body = json.dumps({**CARTESIA, "output_format": audio_format, "transcript": LONG})
    head = f"POST /tts/bytes HTTP/1.1\r\nHost: localhost\r\nX-API-Key: {KEY}\r\n"
    tiny.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
    until(lambda: server.metric("open_streams") == 1)
    return tiny


def test_a_full_server_refuses_in_each_protocols_form(small):
    with small.socket() as first, small.socket(MULTI):
        first.say("a", "One moment.")
        first.until(type="done")  # between turns, it keeps its slot
        assert json.loads(small.request("/healthz")[1])["status"] == "full"
        assert small.request("/readyz")[0] == 503
        status, body = refusal(small, "/tts/websocket")
        assert (status, body["error_code"]) == (503, "system_busy")
        assert refusal(small, MULTI)[1]["detail"]["status"] == "system_busy"
        status, body = small.request(
            SPEECH, {"input": "Hi"}, {"Authorization": KEY, "Prefer": "wait=0"}
        )
        assert status == 503 and "capacity of 2 calls" in json.loads(body)["error"]["message"]
        assert small.metric('refusals_total{reason="full"}') == 3
        first.say("b", SHORT)
        assert says(SHORT, audio_of(first.until(type="done")))
    small.until_idle()
    assert small.request(SPEECH, {"input": "Hi"})[0] == 200


def test_contexts_beyond_two_need_free_places(small):
    with small.socket() as client:
        for context in "abc":
            client.say(context, "", goes_on=True)
        error = client.next()
        assert (error["context_id"], error["error_code"]) == ("c", "system_busy")


def test_one_of_three_hangs_up(server):
    text = "First warm the pan. Then add the butter. Last, pour in the eggs."

    def call(leaves):
        with server.socket() as client:
            client.say("a", LONG if leaves else text, add_timestamps=True)
            messages = client.until(type="chunk" if leaves else "done")
        return " ".join(w for m in messages for w in m.get("word_timestamps", {}).get("words", []))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(call, [False, True, False]))[::2] == [text] * 2
    server.until_idle()
    assert call(False) == text


def test_a_client_that_stops_reading_stops_its_own_work_only(small, monkeypatch):
    queues, put = set(), AudioQueue.put
    monkeypatch.setattr(AudioQueue, "put", lambda self, audio: queues.add(self) or put(self, audio))
    with stalled(small):
        until(lambda: queues)
        [queue] = queues
        until(lambda: queue.full)
        assert says(SHORT, small.request("/tts/bytes", {**CARTESIA, "transcript": SHORT})[1])
        assert queue.emitted_s < 60  # of sixteen minutes
        monkeypatch.setattr(limits, "IDLE_S", 0.1)
        for client in list(small.service.clients):
            client.ring()  # it is asleep until the limit that it knew
        small.until_idle()


@pytest.mark.parametrize(("key", "status"), [(KEY, b"503"), ("wrong", b"401")])
def test_a_refused_handshake_arrives_together_with_its_close(small, key, status):
    """A client that reads on between the two can hang until its own time limit."""
    head = (
        "GET /tts/websocket HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\n"
        "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Key: {'A' * 22}==\r\nX-API-Key: {key}\r\n\r\n"
    )
    with small.socket(), small.socket():
        for _ in range(20):
            with socket.create_connection(("127.0.0.1", small.port)) as client:
                client.sendall(head.encode())
                assert client.recv(4096).split()[1] == status
                assert client.recv(1, socket.MSG_DONTWAIT) == b""


def test_the_pages_microphone_is_listened_to_off_the_event_loop(small, monkeypatch):
    threads = noting_threads(monkeypatch, VoiceActivity, "__init__", "push")
    with small.socket("/page/socket") as page:
        page.send(type="say", key=KEY, context_id="a", text=SHORT)
        page.send(type="microphone", context_id="a", data="A" * 4000)
        page.send(type="ping")
        page.until(type="pong")
    assert threads.keys() == {"__init__", "push"}
    assert all(each.name.startswith("asyncio") for found in threads.values() for each in found)


def test_idle_sockets_are_told_and_closed(small, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_S", 0.3)
    monkeypatch.setattr(limits, "HELLO_S", 0.3)
    with small.socket() as admitted, small.socket(MULTI, headers={}) as keyless:
        assert admitted.next()["error_code"] == keyless.next()["error"] == "timeout"
        with pytest.raises(ConnectionClosed):
            admitted.next()
    small.until_idle()


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"context_id": None, "transcript": ""}, "context_id is missing"),
        ({"context_id": "x" * 300}, "may have 256 characters"),
        ({"transcript": 5}, "transcript must be a string"),
        ({"context_id": "good", "transcript": "", "flush": 1}, "flush must be true or false"),
        ({"transcript": "x" * 100_001}, "may have 100,000 characters"),
        ({"continue": "yes"}, "continue must be true or false"),
        ({"output_format": {"sample_rate": 10**9}}, "from 8000 to 48000"),
        ({"output_format": {"sample_rate": 8000, "encoding": "gsm"}}, "one of pcm_s16le"),
        ({"generation_config": {"speed": float("nan")}}, "speed must be from"),
        ({"generation_config": {"speed": 10**400}}, "speed must be a number"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_message_ends_no_stream(server, message, cause):
    if isinstance(message, dict):
        message = json.dumps({**CARTESIA, "context_id": "bad", "transcript": "Hi", **message})
    with server.socket() as client:
        client.say("good", "Come", goes_on=True, add_timestamps=True, unknown=None)
        client.raw.send(message)
        client.say("good", " in.")
        messages = client.until(type="done")
    [error] = (m for m in messages if m["type"] == "error")
    assert cause in error["message"] and not error["done"]
    timed = [m["word_timestamps"]["words"] for m in messages if m["type"] == "timestamps"]
    assert [word for words in timed for word in words] == ["Come", "in."]


def test_limits_on_size_and_on_contexts(server):
    server.until_idle()
    assert server.request(SPEECH, b" " * (limits.MESSAGE_BYTES + 1))[0] == 413
    with server.socket() as client:
        for index in range(limits.CONTEXTS + 1):
            client.say(str(index), "", goes_on=True)
        assert client.next()["error_code"] == "too_many_contexts"
        with pytest.raises(ConnectionClosed):
            client.raw.send(" " * (limits.MESSAGE_BYTES + 1))
            client.next()
    server.until_idle()


@pytest.mark.parametrize(
    ("path", "header"),
    [
        (SPEECH, "Authorization"),
        ("/tts/bytes", "X-API-Key"),
        ("/v1/text-to-speech/any", "xi-api-key"),
    ],
)
def test_the_key(server, path, header):
    body = {**CARTESIA, "input": "Hi", "transcript": "Hi", "text": "Hi"}
    statuses = [server.request(path, body, {header: key})[0] for key in ("", "é", KEY + "x", KEY)]
    assert statuses == [401, 401, 401, 200]
    assert refusal(server, "/tts/websocket", headers={})[0] == 401
    assert refusal(server, MULTI, headers={"xi-api-key": "wrong"})[0] == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Host": "[bad"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "Voice.Example", "Origin": "https://voice.example"}, 200),
    ],
)
def test_other_sites_are_refused(server, headers, status):
    assert server.request("/", headers=headers)[0] == status


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics"])
def test_the_probes_answer_under_any_name(small, path):
    assert small.request(path, headers={"Host": "voice.default.svc"})[0] == 200


def test_a_request_names_no_file(server):
    assert refusal(server, "/page/socket", origin="https://other.example")[0] == 403
    assert server.request("/page/..%2Fpage.py")[0] == 404
    for name in ("../../voice.onnx", "de_DE-thorsten-high", "cartesia:any"):
        status, body = server.request(SPEECH, {"input": "Hi", "voice": name})
        assert status == 400 and b"voice_not_found" in body


def test_metrics(small):
    small.request(SPEECH, {"input": TEXT})
    small.until_idle()
    assert small.metric("first_sound_seconds_count") == small.metric("rtf_count") == 1
    assert small.metric("first_sound_seconds_sum") > 0 and small.metric("rtf_sum") > 0
    assert small.metric("max_calls") == 2


def test_an_underrun_is_counted(small, monkeypatch):
    monkeypatch.setattr(AudioQueue, "lead_s", lambda _: 0)  # the listener has always run dry
    small.request(SPEECH, {"input": "Yesterday morning we went out."})
    assert small.metric("underruns_total") >= 1


def test_a_fault_of_ours_is_logged_without_the_text(small, monkeypatch, caplog):
    def failing(stream):
        raise RuntimeError(str(stream.words))

    monkeypatch.setattr(ToyStream, "window", failing)
    with small.socket() as client:
        client.say("a", "Private matters.")
        assert client.next()["error_code"] == "internal_error"
    assert "RuntimeError" in caplog.text and "Private" not in caplog.text


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_lets_open_turns_finish(tmp_path, number):
    (tmp_path / "words.json").write_text('{"Qx": "blue"}')
    with ExitStack() as stack:
        # Under nohup the server would inherit an ignored SIGHUP, and rightly keep it so.
        stack.callback(signal.signal, number, signal.signal(number, signal.SIG_DFL))
        flags = ["--lexicon", tmp_path / "words.json"]
        server = stack.enter_context(served(*flags, stderr=subprocess.PIPE, voicekit=COMMAND))
        assert server.metric("max_calls") >= 1
        busy, idle = (stack.enter_context(server.socket()) for _ in range(2))
        busy.say("a", "The key is under", goes_on=True)
        first = busy.next()
        server.process.send_signal(number)
        with pytest.raises(ConnectionClosed, match="1012"):
            idle.next()
        assert server.request("/healthz")[0] == refusal(server, "/tts/websocket")[0] == 503
        busy.say("a", " the Qx door.")
        assert says(SHORT, audio_of([first, *busy.until(type="done")]))
        output = "".join(server.process.communicate(timeout=60))
    assert server.process.returncode == 0
    assert "under" not in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("flags", "key", "cause"),
    [
        (["--host=0.0.0.0"], "", "set VOICEKIT_API_KEY, or add --allow-keyless"),
        (["--host="], "", "set VOICEKIT_API_KEY"),
        (["--host=0.0.0.0", "--wyoming-port=0"], KEY, "Wyoming has no key"),
        (["--max-calls=0"], "", "must be 1 or more"),
        (["--voice=cartesia:any"], "", "only local ones"),
        (["--port={taken}", "--max-calls=1"], "", "cannot listen on port"),
    ],
)
def test_what_it_will_not_start_with(server, flags, key, cause):
    flags = [flag.format(taken=server.port) for flag in flags]
    done = run(BIN / "voicekit", "serve", *flags, env={"VOICEKIT_API_KEY": key}, timeout=120)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1


def test_a_body_that_cannot_be_read_is_the_clients_fault(small, caplog):
    headers = {"Authorization": f"Bearer {KEY}", "Content-Encoding": "gzip"}
    status, body = small.request(SPEECH, b"this is not gzip at all", headers)
    assert status == 400 and b"Content-Encoding" in body
    status, body = small.request(SPEECH, {"input": "Hi \ud83d"})
    assert status == 400 and b"surrogate" in body
    with small.socket() as client:
        client.say("\ud83d", "Hi")
        assert client.next()["status_code"] == 400
    assert not caplog.records


def test_a_context_with_nothing_left_to_make_holds_no_place(small, monkeypatch):
    """Pipecat leaves one open for each step of a chain of tool calls."""
    turns, start = [], Client.start
    monkeypatch.setattr(Client, "start", lambda *args: turns.append(args[2]) or start(*args))
    with small.socket(MULTI) as client:
        for context in "abcde":
            client.send(context_id=context, text="One moment.", flush=True)
            assert "error" not in client.until(contextId=context)[-1]
            until(lambda: not any(turn.working for turn in turns))
        until(lambda: small.metric("open_calls") == 1)
        for context in "abc":
            client.send(context_id=context, text=LONG)
        assert client.until(error="system_busy")[-1]["contextId"] == "c"
