"""Whether a frame from the caller is louder than our echo can explain.

WebRTC's canceller errs both ways. While we talk it mutes a caller for whole words, above all early
in a call; and when jitter shifts the echo, it lets a second of that through. Levels alone are
cruder, but do not make those two mistakes.
"""

from collections import deque
from enum import Enum

import numpy as np

from voicekit.audio.clip import Samples

LAGS = 40  # frames: the longest echo, with what the transport holds
BINS = slice(4, 72)  # 200 to 3,600 Hz, as a frame's bins are 50 Hz wide
BINS_A_BAND = 4
VOICE = 2e-4  # the power of a frame that may be the caller's vowel
LOUD = 1e-3  # and of a frame of ours whose echo is worth measuring
LEARNED_FROM = range(10, 200)  # such frames, at least and at most
FEW = 25  # a gain from fewer than this has seen few sounds, and may be far too low
FIRST_DOUBT = 6.0  # how far the gain may be too low before any of it has been measured
# Tuned on simulated lines, whose response differs from band to band.
MOST_GAIN = 6.0  # of a band, against that of the whole
MARGIN = 4.0
SHARE = 0.3
HOLD_FRAMES = 8  # a caller's consonants are softer than an echo, and follow their vowels


class Origin(Enum):
    """What a frame has."""

    ECHO = "no more than our echo, at some one delay"
    UNSURE = "more than that"
    CALLER = "more than our echo at all delays together"


class DoubleTalk:
    """Give it each frame in, with the frame that went out. It keeps no delay, so none can go stale.

    `first_gain` is the most of our power that is expected back, until it has been measured.
    """

    def __init__(self, frame_samples: int, first_gain: float) -> None:
        self._window = np.hanning(frame_samples) / np.sqrt(3 / 16) / frame_samples
        # The bands of the last frames: ours with the newest first, theirs with the oldest first.
        self._sent = np.zeros((LAGS, (BINS.stop - BINS.start) // BINS_A_BAND), np.float32)
        self._received = deque(np.zeros_like(self._sent), maxlen=LAGS)
        # Loud frames of ours, each with what came back at each lag.
        self._examples: deque[tuple[Samples, Samples]] = deque(maxlen=LEARNED_FROM.stop)
        self._loud_frames = 0
        self._gains, self._doubt = (
            np.full(self._sent.shape[1], first_gain / FIRST_DOUBT),
            FIRST_DOUBT,
        )
        # For each lag, and last for all together: for how many more frames it stays ruled out.
        self._ruled_out = np.zeros(LAGS, int)

    def origin(self, received: Samples, sent: Samples) -> Origin:
        """Judge a frame, and learn from it."""
        bands = self._bands(received)
        self._sent = np.vstack([self._bands(sent), self._sent[:-1]])
        self._received.append(bands)
        power = bands.sum()
        if self._sent[-1].sum() > LOUD:
            self._learn()
        # An echo falls between two frames.
        echoes = np.vstack(
            [np.maximum(self._sent[1:], self._sent[:-1]), self._doubt * self._sent.max(axis=0)]
        )
        unexplained = (bands > MARGIN * self._gains * echoes) @ bands > SHARE * power
        # Noise is over any echo while we are silent, and must not rule one out for later.
        hold = HOLD_FRAMES if power > VOICE else 1
        self._ruled_out = np.maximum(self._ruled_out - 1, hold * unexplained)
        if self._ruled_out[-1]:
            return Origin.CALLER
        return Origin.UNSURE if self._ruled_out[:-1].all() else Origin.ECHO

    def _bands(self, samples: Samples) -> Samples:
        power = np.abs(np.fft.rfft(samples * self._window)[BINS]) ** 2
        return np.asarray(power.reshape(-1, BINS_A_BAND).sum(axis=1), np.float32)

    def _learn(self) -> None:
        """The echo's lag is where most comes back. Medians and bounds keep the caller out of it."""
        self._examples.append((self._sent[-1], np.array(self._received)))
        self._loud_frames += 1
        if (count := len(self._examples)) >= LEARNED_FROM.start and self._loud_frames % 10 == 0:
            sent, received = map(np.array, zip(*self._examples, strict=True))
            ratios = received.sum(axis=2) / sent.sum(axis=1, keepdims=True)
            medians = np.median(ratios, axis=0)
            lag, gain = medians.argmax(), medians.max()
            usual = ratios[:, lag] <= MOST_GAIN * gain
            by_band = received[usual, lag].sum(axis=0) / (sent[usual].sum(axis=0) + 1e-12)
            self._gains = np.clip(by_band, gain / 2, MOST_GAIN * gain)
            self._doubt = 1 + (FEW / count) ** 2
