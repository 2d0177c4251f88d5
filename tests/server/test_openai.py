import base64
import json

import openai
import pytest

from serving import KEY, SHORT, TEXT, decoded, says


def client(server, key=KEY):
    return openai.OpenAI(base_url=f"{server.http}/v1", api_key=key, max_retries=0).audio.speech


def test_pcm_is_streamed_at_24_khz(server):
    request = {"model": "tts-1", "voice": "alloy", "input": TEXT, "response_format": "pcm"}
    with client(server).with_streaming_response.create(**request) as response:
        assert response.headers["transfer-encoding"] == "chunked"
        assert says(TEXT, b"".join(response.iter_bytes()), 24000)


@pytest.mark.parametrize(
    ("name", "container", "kind"),
    [
        (openai.omit, "mp3", "mpeg"),
        ("opus", "ogg", "ogg"),
        ("aac", "aac", "aac"),
        ("flac", "flac", "flac"),
        ("wav", "wav", "wav"),
    ],
)
def test_each_format(server, name, container, kind):
    reply = client(server).create(model="x", voice={"id": "x"}, input=SHORT, response_format=name)
    assert reply.response.headers["content-type"] == f"audio/{kind}"
    assert says(SHORT, *decoded(reply.content, container))


def test_server_sent_events(server):
    request = {"input": SHORT, "response_format": "pcm", "stream_format": "sse"}
    with client(server).with_streaming_response.create(model="x", voice="x", **request) as response:
        *deltas, done = (json.loads(line[6:]) for line in response.iter_lines() if line)
    assert done["type"] == "speech.audio.done"
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    assert says(SHORT, b"".join(base64.b64decode(delta["audio"]) for delta in deltas), 24000)


def test_speed(server):
    request = {"model": "x", "voice": "x", "input": TEXT, "response_format": "pcm"}
    slow, fast = (len(client(server).create(**request, speed=x).content) for x in (0.5, 2))
    assert slow > 2 * fast


@pytest.mark.parametrize("text", ["🎉", ""])
def test_text_with_nothing_to_say_is_still_a_file(server, text):
    samples, _ = decoded(client(server).create(model="x", voice="x", input=text).content, "mp3")
    assert len(samples) and not samples.any()


def test_errors_are_the_sdks_own(server):
    with pytest.raises(openai.AuthenticationError, match="VOICEKIT_API_KEY"):
        client(server, "wrong").create(model="x", voice="x", input="Hi")
    with pytest.raises(openai.BadRequestError, match="speed must be from"):
        client(server).create(model="x", voice="x", input="Hi", speed=9)
    with pytest.raises(openai.BadRequestError, match="response_format must be one of mp3"):
        client(server).create(model="x", voice="x", input="Hi", response_format="midi")
