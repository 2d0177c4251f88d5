"""How different two renderings of one utterance sound."""

import numpy as np

from voicekit.audio.clip import Samples

FRAME_S = 0.032
BANDS = 40
TOP_HZ = 10_000
FLOOR_DB = -40  # under the mean level of a band, where it masks nothing any more


def distance_db(reference: Samples, other: Samples, rate: int) -> float:
    """The mean difference of their mel bands' levels.

    Unlike SNR, it passes over a shift of phase, which is not heard, and counts soft hiss.
    """
    if len(reference) != len(other):
        return float("inf")
    ours, theirs = band_powers(reference, rate), band_powers(other, rate)
    floor = ours.mean() * 10 ** (FLOOR_DB / 10) + 1e-20
    return float(np.abs(10 * np.log10((ours + floor) / (theirs + floor))).mean())


def band_powers(samples: Samples, rate: int) -> Samples:
    """[frames, bands]. The frames overlap by half, and the second is centred on the start."""
    size = round(FRAME_S * rate)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, size), size)[:: size // 2]
    power = np.abs(np.fft.rfft(frames * np.hanning(size))) ** 2
    mels = np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700)
    places = mels / np.log1p(min(TOP_HZ, rate / 2) / 700) * (BANDS + 1)
    filters = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(1, BANDS + 1)))
    bands: Samples = power @ filters
    return bands
