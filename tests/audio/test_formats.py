import numpy as np
import pytest

from serving import decoded
from voicekit import VoicekitError
from voicekit.audio.formats import AudioEncoder, Format


@pytest.mark.parametrize(
    "audio_format",
    [
        Format("mp3", 22050, bits_per_s=32000),
        Format("mp3", 44100),
        Format("opus", 48000),
        Format("aac", 24000),
        Format("flac", 24000),
        Format("alaw", 8000, wav=True),
    ],
    ids=str,
)
def test_a_drain_lets_all_the_sound_out_and_the_stream_goes_on(audio_format):
    def loud_s(data):
        samples, rate = decoded(data)
        return np.count_nonzero(np.abs(samples) > 0.05) / 0.936 / rate  # that share of the sine

    encoder, data = AudioEncoder(22050, audio_format), b""
    for count in range(1, 6):
        data += encoder.push(0.5 * np.sin(np.arange(8820, dtype=np.float32) / 8)) + encoder.drain()
        assert loud_s(data) == pytest.approx(0.4 * count, abs=0.005 + 0.003 * count)
    samples, rate = decoded(data + encoder.close())
    assert len(samples) / rate == pytest.approx(2 + encoder.padded_s, abs=0.1)


def test_a_rate_that_the_codec_lacks():
    with pytest.raises(VoicekitError, match="mp3 does not take 12345 Hz"):
        AudioEncoder(22050, Format("mp3", 12345))
