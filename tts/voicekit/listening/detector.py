"""Hearing the caller through our own echo and the line's noise."""

from collections import deque
from typing import NamedTuple

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.audio.framer import FRAMES_PER_S
from voicekit.audio.resample import Resampler
from voicekit.listening.activity import RATE, VoiceActivity
from voicekit.listening.echo import Canceller

FIRST_GAIN = 0.125  # -9 dB: the loudest echo that a phone line has
ONSET_MS = 90  # less than BargeIn's, since a pause that was not needed costs little
OVER_NOISE = 2.0  # times the line's noise, for a sound to count
SILENCE = 0.002
NOISE_FRAMES = 3 * FRAMES_PER_S

# On a phone's narrow band, Silero can take half a second to be sure of a plain vowel.
VOWEL_LEVEL = 0.02
VOWEL_FRAMES = 2
PITCHED = 0.45


class Caller(NamedTuple):
    """What the caller did in one of Silero's steps."""

    sound: bool  # any, such as a breath
    voiced: bool
    talking: bool  # whether that voice has gone on for long enough to count
    may_talk: bool  # that, or a loud vowel that Silero is not yet sure of


QUIET = Caller(False, False, False, False)


class Listener:
    """Give it each frame in, with the frame that went out."""

    def __init__(self, sample_rate: int) -> None:
        size = sample_rate // FRAMES_PER_S
        self.cleaned: Samples = np.zeros(size, np.float32)  # the last frame in, without our echo
        self._canceller = Canceller(sample_rate, FIRST_GAIN)
        # Going up needs no filter, and so no delay.
        self._resampler = Resampler(sample_rate, RATE, "QQ" if sample_rate <= RATE else "LQ")
        self._activity = VoiceActivity(ONSET_MS)
        self._levels: deque[float] = deque(maxlen=NOISE_FRAMES)
        self._vowel_frames = 0

    def hear(self, received: Samples, sent: Samples) -> list[Caller]:
        """The steps that are complete."""
        before = self.cleaned
        self.cleaned, theirs = self._canceller.clean(received, sent)
        self._levels.append(float(received.std()))
        floor = max(SILENCE, OVER_NOISE * sorted(self._levels)[len(self._levels) // 10])
        loud = theirs and received.std() > max(VOWEL_LEVEL, 2 * floor)
        self._vowel_frames = (
            self._vowel_frames + 1 if loud and _has_pitch(np.append(before, self.cleaned)) else 0
        )
        vowel = self._vowel_frames >= VOWEL_FRAMES
        return [
            Caller(True, step.voiced, step.talking, step.talking or vowel)
            if step.level > floor
            else QUIET
            for step in self._activity.push(self._resampler.push(self.cleaned))
        ]


def _has_pitch(frames: Samples) -> bool:
    """Whether two frames repeat themselves at 70 to 400 Hz."""
    rate = len(frames) * FRAMES_PER_S // 2
    lags = np.arange(rate // 400, rate // 70)
    products = np.correlate(frames, frames, "full")[len(frames) - 1 + lags]
    energy = np.cumsum(frames**2)
    overlaps = np.sqrt(energy[-1 - lags] * (energy[-1] - energy[lags - 1]))
    return bool((products / (overlaps + 1e-9)).max() > PITCHED)
