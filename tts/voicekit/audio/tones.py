"""The tones of a phone's keypad (DTMF), as ITU-T Q.23 defines them."""

import numpy as np

from voicekit.audio.clip import Samples, joined

KEYPAD = "123A456B789C*0#D"  # row by row
ROWS_HZ = (697, 770, 852, 941)
COLUMNS_HZ = (1209, 1336, 1477, 1633)
ROW_LEVEL, COLUMN_LEVEL = 0.25, 0.31  # a line takes more from the higher tone, so it gets 2 dB more
TONE_S = GAP_S = 0.1  # receivers ask for 40 ms of each
EDGE_S = 0.002
WAITS_S = {"w": 0.5, "W": 1.0}


def dialed(keys: str, sample_rate: int) -> Samples:
    """Each key's pair of tones, with half a gap to either side, and silence for each wait."""
    return joined([_pressed(key, sample_rate) for key in keys])


def _pressed(key: str, sample_rate: int) -> Samples:
    if key in WAITS_S:
        return np.zeros(round(WAITS_S[key] * sample_rate), np.float32)
    row, column = divmod(KEYPAD.index(key.upper()), len(COLUMNS_HZ))
    at_s = np.arange(round(TONE_S * sample_rate)) / sample_rate
    tone = ROW_LEVEL * np.sin(2 * np.pi * ROWS_HZ[row] * at_s)
    tone += COLUMN_LEVEL * np.sin(2 * np.pi * COLUMNS_HZ[column] * at_s)
    tone *= np.minimum(1, np.minimum(at_s, TONE_S - at_s) / EDGE_S)
    return np.pad(tone.astype(np.float32), round(GAP_S / 2 * sample_rate))
