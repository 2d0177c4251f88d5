import base64
import io
import json

import openai
import pytest
import soundfile

from serving import KEY, SHORT, TEXT, decoded
from support import VOICES
from toy import says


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
    reply = client(server).create(model="x", voice={"id": "any"}, input=SHORT, response_format=name)
    assert reply.response.headers["content-type"] == f"audio/{kind}"
    assert says(SHORT, *decoded(reply.content, container))


def test_server_sent_events(server):
    request = {"input": SHORT, "response_format": "pcm", "stream_format": "sse"}
    with client(server).with_streaming_response.create(
        model="x", voice="any", **request
    ) as response:
        *deltas, done = (json.loads(line[6:]) for line in response.iter_lines() if line)
    assert done["type"] == "speech.audio.done"
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    assert says(SHORT, b"".join(base64.b64decode(delta["audio"]) for delta in deltas), 24000)


def test_speed(server):
    request = {"model": "x", "voice": "any", "input": TEXT, "response_format": "pcm"}
    slow, fast = (len(client(server).create(**request, speed=x).content) for x in (0.5, 2))
    assert slow > 2 * fast


@pytest.mark.parametrize("text", ["🎉", ""])
def test_text_with_nothing_to_say_is_still_a_file(server, text):
    samples, _ = decoded(client(server).create(model="x", voice="any", input=text).content, "mp3")
    assert len(samples) and not samples.any()


def test_errors_are_the_sdks_own(server):
    with pytest.raises(openai.AuthenticationError, match="VOICEKIT_API_KEY"):
        client(server, "wrong").create(model="x", voice="any", input="Hi")
    with pytest.raises(openai.BadRequestError, match="speed must be from"):
        client(server).create(model="x", voice="any", input="Hi", speed=9)
    with pytest.raises(openai.BadRequestError, match="response_format must be one of mp3"):
        client(server).create(model="x", voice="any", input="Hi", response_format="midi")


def test_flac_states_its_length(server):
    reply = client(server).create(model="x", voice="any", input=SHORT, response_format="flac")
    samples, rate = soundfile.read(io.BytesIO(reply.content))
    assert len(samples) == len(decoded(reply.content)[0]) and says(SHORT, samples, rate)


@pytest.mark.parametrize("host", ["host.docker.internal", "host.containers.internal"])
def test_what_open_webui_asks_for(server, host):
    headers = {"Host": f"{host}:{server.port}", "Authorization": f"Bearer {KEY}"}
    voices, models = (
        json.loads(server.request(f"/v1/audio/{name}", headers=headers)[1])[name]
        for name in ("voices", "models")
    )
    assert voices == [{"id": name, "name": name} for name in VOICES[:2]]
    body = {"model": models[0]["id"], "voice": voices[0]["id"], "input": SHORT}
    assert says(SHORT, *decoded(server.request("/v1/audio/speech", body, headers)[1], "mp3"))
    assert server.request("/v1/audio/voices", headers={"Host": host})[0] == 401
    assert server.request("/v1/models", headers=headers | {"Origin": "http://a.example"})[0] == 403


def test_the_sdk_lists_a_model(server):
    sdk = openai.OpenAI(base_url=f"{server.http}/v1", api_key=KEY)
    assert [model.id for model in sdk.models.list()] == ["voicekit", "kokoro", "tts-1", "tts-1-hd"]
