"""/v1/realtime with OpenAI's SDK. The messages are those of Pipecat's OpenAIRealtimeTTSService."""

import base64

import openai
import pytest
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter

from serving import KEY, LONG, SHORT, TEXT, decoded, in_process
from serving import says as is_heard
from support import VOICES
from toy import Toy, says
from voicekit import VoicekitError
from voicekit.server import limits
from voicekit.server.service import Service

PATH = "/v1/realtime"


def connect(server):
    urls = {"base_url": f"{server.http}/v1", "websocket_base_url": f"{server.ws}/v1"}
    return openai.OpenAI(api_key=KEY, **urls).realtime.connect(model="gpt-realtime")


def reading(text, context="a", voice="marin"):
    content = [{"type": "input_text", "text": text}]
    return {
        "conversation": "none",
        "output_modalities": ["audio"],
        "instructions": "Read this aloud, word for word.",
        "audio": {"output": {"voice": voice}},
        "input": [{"type": "message", "role": "user", "content": content}],
        "metadata": {"context_id": context},
    }


def session(**output):
    return {"type": "realtime", "audio": {"input": {"turn_detection": None}, "output": output}}


def until(connection, kind, count=1):
    events = []
    while sum(event.type == kind for event in events) < count:
        events.append(connection.recv())
    return events


def audio_of(events, response=None):
    deltas = [event for event in events if event.type == "response.output_audio.delta"]
    mine = [delta for delta in deltas if not response or delta.response_id == response.id]
    return b"".join(base64.b64decode(delta.delta) for delta in mine)


def finished(events):
    return [event.response for event in events if event.type == "response.done"]


def test_the_real_voice_reads_a_text_and_each_event_is_as_the_sdk_defines_it(real_server):
    with connect(real_server) as connection:
        connection.session.update(session=session(format={"type": "audio/pcm", "rate": 24000}))
        connection.response.create(response=reading(TEXT))
        events = until(connection, "response.done")
    TypeAdapter(list[RealtimeServerEvent]).validate_python([event.to_dict() for event in events])
    kinds = [event.type for event in events]
    assert kinds[:3] == ["session.created", "session.updated", "response.created"]
    assert events[-1].response.output[0].content[0].transcript == TEXT
    assert is_heard(TEXT, audio_of(events), 24000)


def test_a_long_reply_is_said_in_order_and_takes_one_place():
    texts = [f"Sentence {word}." for word in LONG.split()[: 2 * limits.CONTEXTS]]
    with in_process(Service([Toy()], 1, KEY)) as server, connect(server) as connection:
        for index, text in enumerate(texts):
            connection.response.create(response=reading(text, str(index)))
        events = until(connection, "response.done", len(texts))
    for index, (text, response) in enumerate(zip(texts, finished(events), strict=True)):
        assert (response.status, response.metadata) == ("completed", {"context_id": str(index)})
        assert says(text, audio_of(events, response), 24000)


def test_a_cancel_ends_a_response_that_is_being_said_or_that_waits(server):
    with connect(server) as connection:
        for text in (LONG, TEXT, SHORT):
            connection.response.create(response=reading(text))
        events = until(connection, "response.created", 3)
        first, second, _ = (event.response for event in events if event.type == "response.created")
        connection.response.cancel(response_id=second.id)
        connection.response.cancel()
        events += until(connection, "response.done", 3)
        connection.response.cancel(response_id=first.id, event_id="late")
        error = connection.recv().error
    *cancelled, last = finished(events)
    assert [(each.id, each.status) for each in cancelled] == [
        (second.id, "cancelled"),
        (first.id, "cancelled"),
    ]
    assert not audio_of(events, second) and says(SHORT, audio_of(events, last), 24000)
    assert (error.code, error.event_id) == ("response_cancel_not_active", "late")


def test_the_sessions_voice_speed_and_format_hold_until_they_are_changed(server):
    with connect(server) as connection:
        connection.session.update(session=session(voice=VOICES[1], format={"type": "audio/pcmu"}))
        takes = []
        for speed in (1, 0.5):
            connection.session.update(session=session(speed=speed))
            connection.response.create(response=reading(SHORT, voice=None))
            data = audio_of(until(connection, "response.done"))
            takes.append(decoded(data, "mulaw", sample_rate="8000")[0])
    assert all(says(SHORT, take, 8000, VOICES[1]) for take in takes)
    assert len(takes[1]) > 1.5 * len(takes[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"conversation": "auto"}, 'conversation must be "none"'),
        ({"input": []}, "input must be messages of input_text"),
        ({"input": ["Hi"]}, "input must be a list of objects"),
        ({"input": [{"content": [{"type": "input_audio"}]}]}, "messages of input_text"),
        ({"output_modalities": ["text"]}, "this server only speaks"),
        ({"audio": {"output": {"voice": "bob"}}}, "there is no voice 'bob'"),
        ({"audio": {"output": {"speed": 9}}}, "speed must be from"),
        ({"audio": {"output": {"format": {"rate": 16000}}}}, "must be 24000"),
        ({"metadata": {"a": "b" * 20_000}}, "metadata may have"),
        (reading("a" * (limits.TURN_CHARS + 1)), "100,000 characters"),
    ],
)
def test_a_wrong_response_gets_an_error_and_the_socket_goes_on(server, change, message):
    with server.socket(PATH) as socket:
        socket.send(type="response.create", response=reading(SHORT) | change)
        assert message in socket.until(type="error")[-1]["error"]["message"]
        socket.send(type="response.create", response=reading(SHORT))
        assert socket.until(type="response.done")[-1]["response"]["status"] == "completed"


def test_a_message_that_is_not_json_stops_every_response(server):
    with server.socket(PATH) as socket:
        for text in (LONG, SHORT):
            socket.send(type="response.create", response=reading(text))
        socket.raw.send('{"type": "response.cre')
        events = socket.until(type="response.done") + socket.until(type="response.done")
    assert any(event["type"] == "error" for event in events)
    statuses = {event["response"]["status"] for event in events if event["type"] == "response.done"}
    assert statuses == {"failed", "cancelled"}


def test_a_response_that_fails_says_why_and_the_next_is_said():
    class Failing(Toy):
        def render(self, text, speed):
            if "Boom" in text:
                raise VoicekitError("the voice broke")
            return super().render(text, speed)

    with in_process(Service([Failing()], 1, KEY)) as server, connect(server) as connection:
        for text in ("Boom.", SHORT):
            connection.response.create(response=reading(text))
        events = until(connection, "response.done", 2)
    failed, said = finished(events)
    assert (failed.status, failed.status_details.error.message) == ("failed", "the voice broke")
    assert says(SHORT, audio_of(events, said), 24000)


def test_it_needs_the_key(server):
    assert server.request(PATH)[0] == 400
    with pytest.raises(Exception, match="401"), server.socket(PATH, headers={}):
        pass
