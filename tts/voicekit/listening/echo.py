"""Our own voice, taken out of what comes back from the caller or the microphone."""

from typing import NamedTuple

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.audio.framer import FRAMES_PER_S
from voicekit.errors import extra
from voicekit.listening.double_talk import DoubleTalk, Origin
from voicekit.runtime import host

# How much of the frame as it came, and of the canceller's output, is let through.
# Where the caller is well over any echo, the canceller could only take from the voice.
_MIX = {Origin.CALLER: (1.0, 0.0), Origin.UNSURE: (0.0, 1.0), Origin.ECHO: (0.0, 0.0)}


class Cleaned(NamedTuple):
    """A frame without our echo."""

    samples: Samples
    surely_theirs: bool


class Canceller:
    """WebRTC's AEC3, with a check on its two weaknesses. It finds the echo's delay by itself."""

    def __init__(self, sample_rate: int, first_gain: float) -> None:
        with extra("phone"), host.native_call():
            from pywebrtc_audio import AudioProcessor

            self._aec = AudioProcessor(sample_rate, echo_cancellation=True)
        self._double_talk = DoubleTalk(sample_rate // FRAMES_PER_S, first_gain)
        self._mix = _MIX[Origin.ECHO]

    def clean(self, received: Samples, sent: Samples) -> Cleaned:
        """Both are 20 ms."""
        with host.native_call():
            cancelled = self._aec.process(received, sent)
        origin = self._double_talk.origin(received, sent)
        before, self._mix = self._mix, _MIX[origin]
        # Over a quarter of the frame, so that there is no click and no onset is lost.
        ramp = np.minimum(1, np.linspace(0, 4, len(received), dtype=np.float32))
        raw, kept = (old + (new - old) * ramp for old, new in zip(before, self._mix, strict=True))
        return Cleaned(
            np.asarray(raw * received + kept * cancelled, np.float32), origin is Origin.CALLER
        )
