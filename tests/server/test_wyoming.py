import json
import socket
from contextlib import ExitStack

import pytest
from wyoming.event import read_event
from wyoming.info import Describe, Info
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from serving import LONG, TEXT, wyoming_events, wyoming_pcm
from support import VOICES
from toy import says


def test_describe(server):
    [program] = Info.from_event(*wyoming_events(server.wyoming_port, [Describe()], "info")).tts
    assert program.installed and program.supports_synthesize_streaming
    assert [(v.name, v.languages) for v in program.voices] == [(n, ["en_US"]) for n in VOICES[:2]]


def test_streaming_as_home_assistant_does_it(server):
    chunks = [SynthesizeChunk(TEXT[at : at + 5]) for at in range(0, len(TEXT), 5)]
    start = SynthesizeStart(SynthesizeVoice(language="en-GB"))
    sent = [start, *chunks, Synthesize(TEXT), SynthesizeStop()]
    events = wyoming_events(server.wyoming_port, sent, "synthesize-stopped")
    kinds = [event.type for event in events if event.type != "audio-chunk"]
    assert kinds == ["audio-start", "audio-stop", "synthesize-stopped"]
    assert (events[0].data["rate"], events[0].data["width"]) == (16000, 2)
    assert says(TEXT, wyoming_pcm(events))


def test_a_whole_text_in_the_voice_that_is_named(server):
    for asked, name in ((VOICES[1], VOICES[1]), ("default", VOICES[0])):
        sent = [Synthesize(TEXT, SynthesizeVoice(asked))]
        events = wyoming_events(server.wyoming_port, sent, "audio-stop")
        assert says(TEXT, wyoming_pcm(events), name=name)


def test_a_path_names_no_voice(server):
    sent = [Synthesize(TEXT, SynthesizeVoice("/etc/voice.onnx"))]
    [error] = wyoming_events(server.wyoming_port, sent, "error")
    assert error.data["code"] == "voice_not_found"


def test_a_full_server_refuses_speech_but_still_describes_itself(server):
    server.until_idle()
    with ExitStack() as calls:
        for _ in range(round(server.metric("max_calls"))):
            calls.enter_context(server.socket())
        info, error = wyoming_events(server.wyoming_port, [Describe(), Synthesize(TEXT)], "the end")
    assert (info.type, error.type, error.data["code"]) == ("info", "error", "system_busy")
    server.until_idle()


def test_hanging_up_stops_the_work(server):
    wyoming_events(server.wyoming_port, [Synthesize(LONG)], "audio-chunk")
    server.until_idle()
    assert server.metric("open_streams") == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"GET / HTTP/1.1", "not JSON"),
        (b'{"type": "synthesize", "data": {"text": 5}}', "text must be a string"),
        (b'{"type": "synthesize-chunk", "data": {"text": "Hi"}}', "must follow synthesize-start"),
        (b'{"type": "synthesize", "payload_length": 99999999999}', "may have 2,097,152 bytes"),
    ],
)
def test_a_malformed_event_gets_an_error_and_then_the_end(server, line, cause):
    with socket.create_connection(("127.0.0.1", server.wyoming_port), 60) as client:
        client.sendall(line + b"\n")
        head, data = client.makefile("rb").read().split(b"\n", 1)
    assert json.loads(head)["type"] == "error" and cause in json.loads(data)["text"]


def test_a_client_that_closes_its_own_half_still_gets_the_audio(server):
    with socket.create_connection(("127.0.0.1", server.wyoming_port), 60) as client:
        client.sendall(json.dumps({"type": "synthesize", "data": {"text": TEXT}}).encode() + b"\n")
        client.shutdown(socket.SHUT_WR)
        file = client.makefile("rb")
        events = list(iter(lambda: read_event(file), None))
    assert events[-1].type == "audio-stop" and says(TEXT, wyoming_pcm(events))
