"""Whether a person or a machine has answered a call, and when its greeting is over.

A person says a few words and waits. A machine talks for longer, and mostly ends with a beep.
"""

import math
from collections import deque

import numpy as np

from voicekit.audio import pcm
from voicekit.audio.clip import Samples, joined
from voicekit.audio.framer import FRAME_S

LONG_S = 2.8  # "Good morning, this is Anna speaking." is shorter
MAX_S = 120.0  # of a greeting that never ends, such as a queue's music
# The quiet that ends each. A machine's beep may come seconds after its last word.
AFTER_NOTHING_S, AFTER_SHORT_S, AFTER_LONG_S, AFTER_BEEP_S = 3.0, 1.0, 3.0, 0.4
PATIENCE = 0.25  # seconds more of quiet for each second of a short greeting, which may go on
BEEP_FRAMES, BEEP_LEVEL, BEEP_HZ = 8, 0.005, (300, 3000)
# A vowel's harmonic drifts in pitch and level, and has neighbours. A faint beep on a noisy line has
# 97% of the power near it in one sine wave, which stands 20 dB above any other frequency.
NEAR_HZ, BEEP_PURITY, BEEP_PROMINENCE_DB = 80, 0.96, 19
OVERSAMPLING = 8  # of the spectrum, so that a tone between two bins is found whole
ONSET_S = 0.3  # for this long, the start or the end of a beep may pass for a voice


class Greeting:
    """Give it every frame from the start of the call, without our echo."""

    def __init__(self, sample_rate: int) -> None:
        self.answered_by, self.is_over = "person", False  # the first is a guess until the second
        self._rate, self._frames = sample_rate, deque[Samples](maxlen=BEEP_FRAMES)
        self._now_s, self._beep_s = 0.0, -math.inf
        self._voice_s: tuple[float, float] | None = None  # when it was first and last heard

    def hear(self, frame: Samples, has_voice: bool) -> None:
        if self.is_over:
            return
        self._now_s = now_s = self._now_s + FRAME_S
        self._frames.append(frame)
        first_s, last_s = self._voice_s or (now_s, now_s)
        if len(self._frames) == BEEP_FRAMES and _is_beep(joined([*self._frames]), self._rate):
            self._beep_s = now_s
            if last_s - first_s < ONSET_S:  # a tone before any words ends no greeting
                self._voice_s = None
        elif has_voice and now_s - self._beep_s > ONSET_S:
            self._voice_s = first_s, last_s = first_s, now_s
        if not self._voice_s:
            self.answered_by, ends_s = "person", max(0, self._beep_s) + AFTER_NOTHING_S
        elif self._beep_s > last_s:
            self.answered_by, ends_s = "machine", self._beep_s + AFTER_BEEP_S
        elif last_s - first_s > LONG_S:
            self.answered_by, ends_s = "machine", last_s + AFTER_LONG_S
        else:
            self.answered_by, ends_s = "person", last_s + AFTER_SHORT_S
            ends_s += PATIENCE * (last_s - first_s)
        self.is_over = now_s >= min(ends_s, MAX_S)


def _is_beep(samples: Samples, rate: int) -> bool:
    if pcm.level(samples) < BEEP_LEVEL:
        return False
    size = OVERSAMPLING * len(samples)
    power, hertz = np.abs(np.fft.rfft(samples, size)) ** 2, np.fft.rfftfreq(size, 1 / rate)
    peak = int(power.argmax())
    near = np.abs(hertz - hertz[peak]) < NEAR_HZ
    is_in_band = BEEP_HZ[0] <= hertz[peak] <= BEEP_HZ[1]
    is_pure = OVERSAMPLING * power[peak] > BEEP_PURITY * power[near].sum()
    stands_out = power[peak] > 10 ** (BEEP_PROMINENCE_DB / 10) * power[~near].max()
    return bool(is_in_band and is_pure and stands_out)
