"""Whether the other person is talking. Every kind of barge-in listens through this."""

from collections import deque

import numpy as np

from voicekit.audio import pcm
from voicekit.audio.clip import Samples
from voicekit.audio.framer import FRAMES_PER_S
from voicekit.audio.resample import Resampler
from voicekit.listening.activity import RATE, Activity, VoiceActivity
from voicekit.listening.echo import Canceller

MIN_SPEECH_MS = 150
OVER_NOISE = 2.0  # times the line's noise, for a sound to count
SILENCE = 0.002
NOISE_FRAMES = 3 * FRAMES_PER_S

# On a phone's narrow band, Silero can take half a second to be sure of a plain vowel.
VOWEL_LEVEL = 0.02
VOWEL_FRAMES = 2
PITCHED = 0.45


class TalkDetector:
    """Tells whether the caller is talking.

    `echo_gain` is the most of our own power that may come back, if any does.

    With one, it is given frames of 20 ms, and hears through the echo and the noise beside it.
    """

    def __init__(
        self, sample_rate: int, min_speech_ms: float = MIN_SPEECH_MS, echo_gain: float = 0
    ) -> None:
        size = sample_rate // FRAMES_PER_S
        self.cleaned: Samples = np.zeros(size, np.float32)  # the last frame in, without our echo
        self._canceller = Canceller(sample_rate, echo_gain) if echo_gain else None
        # Going up needs no filter, and so no delay.
        self._resampler = Resampler(sample_rate, RATE, "QQ" if sample_rate <= RATE else "LQ")
        self._activity = VoiceActivity(min_speech_ms)
        self._levels: deque[float] = deque(maxlen=NOISE_FRAMES)
        self._vowel_frames = 0

    def talks(self, received: Samples, sent: Samples | None = None) -> bool:
        """Whether talk has gone on for long enough, for whoever stops at once if it has."""
        return any(activity.talking for activity in self.hear(received, sent))

    def hear(self, received: Samples, sent: Samples | None) -> list[Activity]:
        """The steps that are complete. `sent` is the frame that went out meanwhile."""
        if not self._canceller or sent is None:
            return self._activity.push(self._resampler.push(received))
        before = self.cleaned
        self.cleaned, theirs = self._canceller.clean(received, sent)
        self._levels.append(level := pcm.level(received))
        if not self.cleaned.any():  # all echo, as most frames are while we talk
            self._vowel_frames = 0
            return self._activity.push_silence(RATE // FRAMES_PER_S)
        floor = max(SILENCE, OVER_NOISE * sorted(self._levels)[len(self._levels) // 10])
        loud = theirs and level > max(VOWEL_LEVEL, 2 * floor)
        is_pitched = loud and _has_pitch(np.append(before, self.cleaned))
        self._vowel_frames = self._vowel_frames + 1 if is_pitched else 0
        vowel = self._vowel_frames >= VOWEL_FRAMES
        return self._activity.push(self._resampler.push(self.cleaned), floor, vowel)


def _has_pitch(frames: Samples) -> bool:
    """Whether two frames repeat themselves at 70 to 400 Hz."""
    rate = len(frames) * FRAMES_PER_S // 2
    lags = np.arange(rate // 400, rate // 70)
    products = np.correlate(frames, frames, "full")[len(frames) - 1 + lags]
    energy = np.cumsum(frames**2)
    overlaps = np.sqrt(energy[-1 - lags] * (energy[-1] - energy[lags - 1]))
    return bool((products / (overlaps + 1e-9)).max() > PITCHED)
