import base64
import io
import itertools
import wave

import pytest
from elevenlabs import ElevenLabs
from elevenlabs.core import ApiError
from elevenlabs.types import AudioOutputMulti, FinalOutputMulti
from websockets.exceptions import ConnectionClosed, ConnectionClosedOK

from serving import KEY, LONG, MULTI, SHORT, TEXT, audio_of, decoded
from support import VOICES
from toy import says


def client(server, key=KEY):
    sdk = ElevenLabs(base_url=server.http, api_key=key)
    sdk.text_to_speech._ws_base_url = server.ws  # it forces wss otherwise
    return sdk


def spelled(messages):
    aligned = [m["normalizedAlignment"] for m in messages if m.get("normalizedAlignment")]
    return " ".join("".join(char for each in aligned for char in each["chars"]).split())


def test_the_sdk_streams_text_in(server):
    words = iter([word + " " for word in TEXT.split()])
    speech = client(server).text_to_speech.convert_realtime("any", text=words, voice_settings=None)
    assert says(TEXT, *decoded(b"".join(speech), "mp3"))


@pytest.mark.parametrize(
    ("name", "container", "rate"),
    [
        ("pcm_44100", "s16le", 44100),
        ("ulaw_8000", "mulaw", 8000),
        ("alaw_8000", "alaw", 8000),
        ("mp3_22050_32", "mp3", 22050),
        ("opus_48000_32", "ogg", 48000),
    ],
)
def test_the_http_stream(server, name, container, rate):
    data = b"".join(client(server).text_to_speech.stream("any", text=SHORT, output_format=name))
    raw = {} if container in ("mp3", "ogg") else {"sample_rate": str(rate)}
    samples, found = decoded(data, container, **raw)
    assert found == rate and says(SHORT, samples, rate)


def test_the_http_stream_with_timestamps(server):
    text = "It costs $18.40 on March 5."
    speech = client(server).text_to_speech
    lines = list(speech.stream_with_timestamps("any", text=text, output_format="pcm_16000"))
    timed = [line.alignment for line in lines if line.alignment]
    assert "".join(char for each in timed for char in each.characters).split() == text.split()
    seconds = sum(len(base64.b64decode(line.audio_base_64)) for line in lines) / 32000
    assert timed[-1].character_end_times_seconds[-1] == pytest.approx(seconds, abs=0.005)


def test_the_voice_list(server):
    assert [voice.voice_id for voice in client(server).voices.get_all().voices] == [*VOICES[:2]]
    assert len(client(server).voices.search().voices) == 2
    with pytest.raises(ApiError) as caught:
        client(server, "wrong").voices.get_all()
    assert (caught.value.status_code, caught.value.body["detail"]["status"]) == (
        401,
        "invalid_api_key",
    )


def test_the_two_alignments_keep_their_two_clocks(server):
    with server.socket(MULTI) as socket:
        socket.send(context_id="a", text=" ")
        socket.send(context_id="a", text=TEXT + " It costs $5.", flush=True)
        socket.send(context_id="a", close_context=True)
        *messages, final = socket.until(isFinal=True)
    assert FinalOutputMulti.model_validate(final).context_id == "a"
    assert spelled(messages) == TEXT + " It costs $5."
    clock_ms = received_ms = 0
    for message in map(AudioOutputMulti.model_validate, messages):
        if own := message.alignment:
            starts_ms = [clock_ms + at for at in own.char_start_times_ms]
            assert (
                starts_ms == message.normalized_alignment.char_start_times_ms == sorted(starts_ms)
            )
            assert min(own.char_durations_ms) >= 0
            clock_ms = starts_ms[-1] + own.char_durations_ms[-1]
        received_ms += len(base64.b64decode(message.audio)) / 32
        assert clock_ms == pytest.approx(received_ms, abs=25)  # the resampler holds a little


def test_contexts_run_side_by_side(server):
    texts = {"a": "The key is under the blue door.", "b": "The small hotel is behind the church."}
    with server.socket(MULTI) as socket:
        for pair in itertools.zip_longest(*(text.split() for text in texts.values()), fillvalue=""):
            for context, word in zip(texts, pair, strict=True):
                socket.send(context_id=context, text=word + " ")
            socket.send(text="")
        for context in texts:
            socket.send(context_id=context, flush=True)
        socket.send(close_socket=True)
        messages = socket.until(isFinal=True) + socket.until(isFinal=True)
        with pytest.raises(ConnectionClosedOK):
            socket.next()
    assert all(says(text, audio_of(messages, context)) for context, text in texts.items())


def test_a_close_says_what_was_flushed_and_drops_the_rest(server):
    with server.socket(MULTI) as socket:
        socket.send(context_id="a", text=TEXT + " ", flush=True)
        socket.send(context_id="a", text=LONG)
        socket.send(context_id="a", close_context=True)
        messages = socket.until(isFinal=True)
    assert spelled(messages).startswith(TEXT) and len(spelled(messages)) < len(LONG) / 10


@pytest.mark.parametrize("flushed", [False, True])
def test_an_interruption(server, flushed):
    with server.socket(MULTI) as socket:
        socket.send(context_id="never opened", close_context=True)
        socket.send(context_id="old", text=LONG, flush=flushed)
        socket.next()
        for _ in range(1 + flushed):
            socket.send(context_id="old", close_context=True)
        socket.send(context_id="new", text=SHORT, flush=True)
        socket.send(context_id="new", close_context=True)
        old, new = socket.until(isFinal=True), socket.until(isFinal=True)
    assert len(spelled(old)) < len(LONG) / 10
    assert {message["contextId"] for message in new} == {"new"}
    assert says(SHORT, audio_of(new))


def test_in_auto_mode_each_message_is_an_utterance(server):
    with server.socket(MULTI + "&auto_mode=true") as socket:
        socket.send(context_id="a", text="Good morning")
        socket.send(context_id="a", text="Come in")
        socket.send(context_id="a", flush=True)
        socket.send(context_id="a", close_context=True)
        assert spelled(socket.until(isFinal=True)) == "Good morning Come in"


@pytest.mark.parametrize("field", ["xi-api-key", "xi_api_key", "authorization"])
def test_the_key_may_be_in_the_first_message(server, field):
    path = "/v1/text-to-speech/any/stream-input?output_format=pcm_16000"
    with server.socket(path, headers={}) as socket:
        socket.send(text=" ", **{field: "Bearer " * (field == "authorization") + KEY})
        socket.send(text="Hello. ")
        socket.send(text="")
        assert spelled(socket.until(isFinal=True)) == "Hello."
        with pytest.raises(ConnectionClosedOK):
            socket.next()
    with server.socket(path, headers={}) as socket:
        socket.send(text="Hello.", **{field: "wrong"})
        assert socket.next()["error"] == "invalid_api_key"
        with pytest.raises(ConnectionClosed, match="1008"):
            socket.next()


def test_the_sdk_takes_a_whole_file_with_timestamps(server):
    speech, options = client(server).text_to_speech, {"text": TEXT, "output_format": "wav_16000"}
    reply = speech.convert_with_timestamps("any", **options)
    for data in (base64.b64decode(reply.audio_base_64), b"".join(speech.convert("any", **options))):
        with wave.open(io.BytesIO(data)) as file:
            assert 44 + 2 * file.getnframes() == len(data) and says(TEXT, file.readframes(10**6))
    assert "".join(reply.alignment.characters).split() == TEXT.split()
    seconds = len(base64.b64decode(reply.audio_base_64)) / 32000
    assert reply.alignment.character_end_times_seconds[-1] == pytest.approx(seconds, abs=0.01)


def test_the_sdk_lists_a_model(server):
    [model] = client(server).models.list()
    assert model.can_do_text_to_speech and model.languages[0].language_id == "en"


def test_the_speed_may_come_after_a_blank(server):
    def length(*opening):
        with server.socket(MULTI) as socket:
            for message in (*opening, {"text": SHORT, "flush": True}, {"close_context": True}):
                socket.send(context_id="a", **message)
            return len(audio_of(socket.until(isFinal=True)))

    slow = {"text": " ", "voice_settings": {"speed": 0.7}}
    assert length({"text": " "}, slow) == length(slow) > 1.2 * length()


def test_one_message_may_close_a_context_and_the_socket(server):
    with server.socket(MULTI) as client:
        client.send(context_id="a", text=SHORT, flush=True, close_context=True, close_socket=True)
        assert says(SHORT, audio_of(client.until(isFinal=True)))
        with pytest.raises(ConnectionClosedOK):
            client.next()
