import numpy as np
import pytest

from voicekit import VoicekitError, resample_linear
from voicekit.audio.pcm import KNEE, limited


def test_linear_interpolation():
    assert resample_linear([0, 1, 0], 1, 2).tolist() == [0, 0.5, 1, 0.5, 0, 0]
    assert resample_linear([0.25, 0.5], 8000, 8000).tolist() == [0.25, 0.5]
    assert len(resample_linear([], 22050, 16000)) == 0


def test_a_tone_keeps_its_length_and_pitch():
    out = resample_linear(np.sin(2 * np.pi * 440 * np.arange(22050) / 22050), 22050, 16000)
    assert (len(out), out.dtype) == (16000, np.float32)
    assert np.abs(np.fft.rfft(out)).argmax() == 440


@pytest.mark.parametrize("args", [([1], 0, 1), ([[1, 2]], 1, 1), ("a", 1, 1), ([np.nan], 1, 1)])
def test_bad_input(args):
    with pytest.raises(VoicekitError, match="must be"):
        resample_linear(*args)


def test_the_limiter_bends_only_the_peaks():
    x = np.linspace(-3, 3, 601, dtype=np.float32)
    y = limited(x)
    assert np.abs(y).max() <= 1
    assert (np.diff(y) >= 0).all()
    assert (y == x)[np.abs(x) <= KNEE].all()
