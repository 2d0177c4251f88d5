"""Each protocol once on the real voices. The other tests of protocols use the toy."""

import pytest
from wyoming.tts import Synthesize, SynthesizeVoice

from serving import CARTESIA, SHORT, pitch_hz, says, wyoming_events, wyoming_pcm
from support import VOICES


@pytest.mark.parametrize(
    ("path", "body", "rate"),
    [
        ("/tts/bytes", {**CARTESIA, "transcript": SHORT}, 16000),
        ("/v1/text-to-speech/any/stream?output_format=pcm_44100", {"text": SHORT}, 44100),
        ("/v1/audio/speech", {"input": SHORT, "response_format": "pcm"}, 24000),
    ],
    ids=["cartesia", "elevenlabs", "openai"],
)
def test_a_request_is_understood(real_server, path, body, rate):
    assert says(SHORT, real_server.request(path, body)[1], rate)


def test_wyoming_gives_the_voice_that_is_named(real_server):
    def pitch_of(name):
        sent = [Synthesize(SHORT, SynthesizeVoice(name))]
        data = wyoming_pcm(wyoming_events(real_server.wyoming_port, sent, "audio-stop"))
        assert says(SHORT, data, 22050)
        return pitch_hz(data, 22050)

    assert pitch_of(VOICES[1]) < 150 < pitch_of(VOICES[0])
