import base64
import io
import time
import wave

import numpy as np
import pytest
from cartesia import AuthenticationError, Cartesia
from cartesia.types.websocket_response import WebsocketResponse
from pydantic import TypeAdapter

from serving import CARTESIA, KEY, LONG, SHORT, TEXT, audio_of, decoded
from support import VOICES, until
from toy import says
from voicekit.server.protocols.cartesia import PACED_AHEAD_S


def client(server, key=KEY):
    return Cartesia(api_key=key, base_url=server.http, websocket_base_url=server.ws, max_retries=0)


def test_the_sdk_streams_tokens_with_its_defaults(server):
    with client(server).tts.websocket_connect() as connection:
        context = connection.context(model_id="sonic-3", voice=CARTESIA["voice"])
        for at in range(0, len(TEXT), 3):
            context.push(TEXT[at : at + 3])
        context.no_more_inputs()
        pcm = b"".join(reply.audio for reply in context.receive() if reply.type == "chunk")
    assert says(TEXT, np.frombuffer(pcm, "<f4"), 44100)


def test_the_sdk_cancels_and_goes_on(server):
    with client(server).tts.websocket_connect() as connection:
        old = connection.context(**CARTESIA)
        old.push(LONG)
        assert connection.recv().type == "chunk"
        old.cancel()
        new = connection.context(**CARTESIA)
        new.push(SHORT, continue_=False)
        # The SDK also yields what was on its way for the old context.
        *chunks, done = new.receive()
        assert says(SHORT, b"".join(r.audio for r in chunks if r.context_id == done.context_id))
        until(lambda: server.metric("open_streams") == 0)


def test_the_sdk_is_sent_no_more_than_a_listener_needs(server):
    """It plays whatever it has not read by a cancel as the start of the next context."""
    with client(server).tts.websocket_connect() as connection:
        old, start_s = connection.context(**CARTESIA), time.monotonic()
        old.push(LONG)
        connection.recv()
        time.sleep(0.5)
        old.cancel()
        (new := connection.context(**CARTESIA)).push("Hi.", continue_=False)
        *chunks, done = new.receive()
        most_s = time.monotonic() - start_s + 2 * PACED_AHEAD_S  # however slow the machine is
    assert sum(len(r.audio) for r in chunks if r.context_id != done.context_id) / 32000 < most_s


def test_nothing_of_a_turn_follows_its_cancel(server):
    with server.socket() as socket:
        socket.say("old", "Here is the whole history of the canal,", goes_on=True)
        socket.send(context_id="old", cancel=True)
        socket.say("new", "Okay.", add_timestamps=True)
        messages = socket.until(type="done")
    contexts = [message["context_id"] for message in messages]
    assert "old" not in contexts[contexts.index("new") :]
    assert says("Okay.", audio_of(messages, "new"))


def test_flushes_and_timestamps(server):
    texts = ["It costs $18.40 on March 5. ", "", SHORT]
    with server.socket() as socket:
        socket.say("a", texts[0], goes_on=True, flush=True, add_timestamps=True)
        first = socket.until(type="flush_done", flush_id=1)
        socket.say("a", texts[1], goes_on=True, flush=True)
        socket.say("a", texts[2])
        rest = socket.until(type="done")
    assert (rest[0]["type"], rest[0]["flush_id"]) == ("flush_done", 2)
    assert says(SHORT, audio_of(rest))
    replies = TypeAdapter(list[WebsocketResponse]).validate_python(first + rest)
    timed = [reply.word_timestamps for reply in replies if reply.type == "timestamps"]
    words, starts, ends = (
        [value for each in timed for value in getattr(each, name)]
        for name in ("words", "start", "end")
    )
    assert words == "".join(texts).split()
    assert starts == sorted(starts) and ends[-1] <= len(audio_of(first + rest)) / 32000
    assert starts[words.index("The")] == pytest.approx(len(audio_of(first)) / 32000, abs=0.1)


def test_all_of_a_sentence_comes_while_the_llm_is_away(server):
    with server.socket() as socket:
        socket.say("a", "I will look that up.", goes_on=True, add_timestamps=True)
        messages, end_s = [], 99
        while len(audio_of(messages)) / 32000 < end_s:
            messages.append(socket.next())
            timed = messages[-1].get("word_timestamps")
            end_s = timed["end"][-1] if timed and timed["words"][-1] == "up." else end_s
        socket.say("a", " " + SHORT)
        assert says(SHORT, audio_of(socket.until(type="done")))


@pytest.mark.parametrize(
    "audio_format",
    [
        {"container": "wav", "encoding": "pcm_f32le", "sample_rate": 22050},
        {"container": "wav", "encoding": "pcm_mulaw", "sample_rate": 8000},
        {"container": "mp3", "bit_rate": 64000, "sample_rate": 44100},
    ],
)
def test_bytes(server, audio_format):
    request = {**CARTESIA, "transcript": SHORT, "output_format": audio_format}
    samples, rate = decoded(client(server).tts.generate(**request).read())
    assert rate == audio_format["sample_rate"] and says(SHORT, samples, rate)
    with pytest.raises(AuthenticationError, match="invalid_api_key"):
        client(server, "wrong").tts.generate(**request)


def test_the_sdk_takes_server_sent_events(server):
    events = list(
        client(server).tts.generate_sse(**CARTESIA, transcript=SHORT, add_timestamps=True)
    )
    words = [w for e in events if e.type == "timestamps" for w in e.word_timestamps.words]
    assert words == SHORT.split() and events[-1].type == "done"
    assert says(SHORT, b"".join(base64.b64decode(e.data) for e in events if e.type == "chunk"))


def test_the_sdk_lists_the_voices(server):
    found = [(voice.id, voice.language) for voice in client(server).voices.list()]
    assert found == [(name, "en") for name in VOICES[:2]]


def test_a_wav_states_its_length(server):
    audio_format = CARTESIA["output_format"] | {"container": "wav"}
    data = server.request(
        "/tts/bytes", CARTESIA | {"output_format": audio_format, "transcript": SHORT}
    )[1]
    with wave.open(io.BytesIO(data)) as file:
        assert 44 + 2 * file.getnframes() == len(data) and says(SHORT, file.readframes(10**6))


@pytest.mark.parametrize(
    ("fields", "speed"),
    [
        ({"speed": "slow"}, 0.8),
        ({"speed": "normal"}, 1),
        ({"speed": 0.5}, 1.25),
        ({"speed": "slow", "generation_config": {"speed": 1.25}}, 1.25),
    ],
)
def test_the_top_level_speed(server, fields, speed):
    _, pcm = server.request("/tts/bytes", {**CARTESIA, "transcript": SHORT, **fields})
    assert says(SHORT, pcm, speed=speed)


@pytest.mark.parametrize("speed", ["brisk", 1.5, True])
def test_a_wrong_top_level_speed_is_named(server, speed):
    status, body = server.request("/tts/bytes", {**CARTESIA, "transcript": SHORT, "speed": speed})
    assert status == 400 and b"speed must be" in body
