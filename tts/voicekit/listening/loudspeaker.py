"""Listening on a microphone that also hears our loudspeaker."""

from collections import deque

import numpy as np

from voicekit.audio.clip import Samples, joined
from voicekit.audio.framer import FRAMES_PER_S
from voicekit.audio.resample import Resampler
from voicekit.listening.activity import RATE
from voicekit.listening.detector import TalkDetector

BLOCK = RATE // FRAMES_PER_S
MAX_BEHIND = 2 * BLOCK  # no more than the output's own latency
ECHO_GAIN = 4.0  # a microphone may hear a loudspeaker louder than it was sent


class LoudspeakerDetector:
    """The device's thread gives it what is played, and the microphone's what is heard."""

    def __init__(self) -> None:
        self._detector = TalkDetector(RATE, echo_gain=ECHO_GAIN)
        self._blocks: deque[tuple[Samples, int]] = deque(maxlen=500)
        self._resamplers: dict[tuple[str, int], Resampler] = {}
        self._played = self._heard = joined([])

    def played(self, samples: Samples, sample_rate: int) -> None:
        """Note what the loudspeaker plays. This does no work, since the device is waiting."""
        self._blocks.append((samples, sample_rate))

    def talks(self, samples: Samples, sample_rate: int) -> bool:
        """Whether the microphone has talk that is not the loudspeaker's."""
        while self._blocks:
            self._played = joined([self._played, self._resampled("out", *self._blocks.popleft())])
        heard = joined([self._heard, self._resampled("in", samples, sample_rate)])
        # A sound must be known before its echo is. If the microphone started late or dropped
        # some audio, silence stands in for that.
        heard = np.pad(heard, (max(0, len(self._played) - len(heard) - MAX_BEHIND), 0))
        count = len(heard) - len(heard) % BLOCK
        played = self._played[:count]
        self._heard, self._played = heard[count:], self._played[count:]
        played = np.pad(played, (count - len(played), 0))
        pairs = zip(heard[:count].reshape(-1, BLOCK), played.reshape(-1, BLOCK), strict=True)
        return any(self._detector.talks(*pair) for pair in pairs)

    def _resampled(self, side: str, samples: Samples, sample_rate: int) -> Samples:
        """With no filter, whose bursts would shift one side against the other."""
        if (side, sample_rate) not in self._resamplers:
            self._resamplers[side, sample_rate] = Resampler(sample_rate, RATE, "QQ")
        return self._resamplers[side, sample_rate].push(samples)
