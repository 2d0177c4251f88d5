"""Whether a frame from the caller is louder than our echo can explain.

WebRTC's canceller errs both ways. While we talk it mutes a caller for whole words, above all early
in a call; and when jitter shifts the echo, it lets a second of that through. Levels alone are
cruder, but do not make those two mistakes.
"""

import functools
from enum import Enum

import numpy as np

from voicekit.audio.clip import Samples

LAGS = 40  # frames: the longest echo, with what the transport holds
BINS = slice(4, 72)  # 200 to 3,600 Hz, as a frame's bins are 50 Hz wide
BINS_A_BAND = 4
BANDS = (BINS.stop - BINS.start) // BINS_A_BAND
VOICE = 2e-4  # the power of a frame that may be the caller's vowel
LOUD = 1e-3  # and of a frame of ours whose echo is worth measuring
LEARNED_FROM = range(10, 200)  # such frames, at least and at most
LEARN_EVERY, LEARN_EVERY_LATER = 10, 50  # such frames: at first, and once there are enough
FEW = 25  # a gain from fewer than this has seen few sounds, and may be far too low
# Tuned on simulated lines, whose response differs from band to band.
USUAL_GAIN = 6.0  # against the median: a frame with more coming back has the caller in it
MOST_GAIN = 30.0  # of a band, against that of the whole
# For UNSURE and for CALLER: this share of a frame's power must be this far over an echo.
SHARES, MARGINS = np.array([[0.3], [0.45]]), np.array([[[4.5]], [[5.5]]], np.float32)
HOLD_FRAMES = 8  # a caller's consonants are softer than an echo, and follow their vowels


class Origin(Enum):
    """What a frame has."""

    ECHO = "no more than our echo, at some one delay"
    UNSURE = "more than that"
    CALLER = "well over that"


class DoubleTalk:
    """Give it each frame in, with the frame that went out. It keeps no delay, so none can go stale.

    `first_gain` is the most of our power that is expected back, until it has been measured.
    """

    def __init__(self, frame_samples: int, first_gain: float) -> None:
        self._transform = _transform(frame_samples)
        # The bands of the last frames: ours with the newest first, theirs with the oldest first.
        self._sent, self._received = np.zeros((2, LAGS, BANDS), np.float32)
        # The last loud frames of ours, what came back at each lag, and the ratios of their powers.
        self._loud = np.zeros((LEARNED_FROM.stop, BANDS), np.float32)
        self._came_back = np.zeros((LEARNED_FROM.stop, LAGS, BANDS), np.float32)
        self._ratios = np.zeros((LEARNED_FROM.stop, LAGS), np.float32)
        self._loud_frames = 0
        self._gains = np.full(BANDS, first_gain, np.float32)
        # For each margin and lag: for how many more frames an echo stays ruled out.
        self._ruled_out = np.zeros((len(MARGINS), LAGS - 1), int)

    def origin(self, received: Samples, sent: Samples) -> Origin:
        """Judge a frame, and learn from it."""
        ours = self._sent
        ours[1:], self._received[:-1] = ours[:-1], self._received[1:]
        ours[0], self._received[-1] = self._bands(sent), (bands := self._bands(received))
        power = bands.sum()
        if ours[-1].sum() > LOUD:
            self._learn()
        echoes = np.maximum(ours[1:], ours[:-1])  # at each lag, as one falls between two frames
        unexplained = (bands > MARGINS * self._gains * echoes) @ bands > SHARES * power
        # Noise is over any echo while we are silent, and must not rule one out for later.
        hold = HOLD_FRAMES if power > VOICE else 1
        self._ruled_out = np.maximum(self._ruled_out - 1, np.where(unexplained, hold, 0))
        over, well_over = self._ruled_out.all(axis=1)
        # At first the gains are a bound that no echo passes, and the canceller would mute a caller.
        if well_over or (over and self._loud_frames < LEARNED_FROM.start):
            return Origin.CALLER
        return Origin.UNSURE if over else Origin.ECHO

    def skip(self) -> None:
        """Call this in place of `origin` for a frame that is LAGS or more after our last sound."""
        self._ruled_out[:] = 0

    def _bands(self, samples: Samples) -> Samples:
        parts = samples @ self._transform
        return np.asarray((parts * parts).reshape(BANDS, -1).sum(axis=1), np.float32)

    def _learn(self) -> None:
        """The echo's lag is where most comes back. Medians and bounds keep the caller out of it."""
        at, self._loud_frames = self._loud_frames % LEARNED_FROM.stop, self._loud_frames + 1
        self._loud[at], self._came_back[at] = self._sent[-1], self._received
        self._ratios[at] = self._received.sum(axis=1) / self._sent[-1].sum()
        count = min(self._loud_frames, LEARNED_FROM.stop)
        every = LEARN_EVERY_LATER if count == LEARNED_FROM.stop else LEARN_EVERY
        if count >= LEARNED_FROM.start and self._loud_frames % every == 0:
            medians = np.median(self._ratios[:count], axis=0)
            lag, gain = medians.argmax(), medians.max()
            usual = np.flatnonzero(self._ratios[:count, lag] <= USUAL_GAIN * gain)
            came_back, sent = self._came_back[usual, lag].sum(axis=0), self._loud[usual].sum(axis=0)
            by_band = came_back / (sent + 1e-12)
            self._gains = np.clip(by_band, gain / 2, MOST_GAIN * gain) * (1 + (FEW / count) ** 2)


@functools.cache
def _transform(size: int) -> Samples:
    """From a frame to the real and imaginary parts of its windowed BINS, faster than an FFT."""
    window = np.hanning(size) / np.sqrt(3 / 16) / size
    return np.fft.rfft(np.diag(window))[:, BINS].astype(np.complex64).view(np.float32)
