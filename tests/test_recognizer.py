import pytest

from support import wer
from voicekit import VoicekitError, resample_linear
from voicekit.models import asr

TEXT = (
    "The last train comes from the corner by the bakery. Bring a warm coat, because the wind from "
    "the river is cold. When you reach the station, turn left and follow the narrow street to the "
    "market. The small hotel stands behind the old church, and the key is under the blue door. "
    "In the morning you can walk along the water, and watch the boats come in with the first fish "
    "of the day. Most people stay for a week, and many of them come back the following summer."
)


def test_speech_longer_than_a_window_loses_and_doubles_nothing(voice):
    samples = resample_linear(voice.generate(TEXT).array, 22050, 16000)
    assert len(samples) > 22 * 16000
    stream = asr().stream()
    stream.feed(samples[:48000].tolist())
    assert "from the corner by the bakery" in stream.partial()
    for at in range(48000, len(samples), 1600):
        stream.feed(samples[at : at + 1600])
    assert wer(TEXT, stream.finish()) < 0.04
    assert stream.partial() == stream.finish()
    with pytest.raises(VoicekitError, match="finished"):
        stream.feed([0.0])


@pytest.mark.parametrize("samples", [[], [0.001], [0.0] * 16000])
def test_silence_is_no_text(samples):
    stream = asr().stream()
    stream.feed(samples)
    assert stream.finish() == ""
