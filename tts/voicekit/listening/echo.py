"""Our own voice, taken out of what comes back from the caller or the microphone."""

from typing import NamedTuple

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.audio.framer import FRAMES_PER_S
from voicekit.errors import extra
from voicekit.listening.double_talk import LAGS, DoubleTalk, Origin
from voicekit.process import host

AEC_RATE = 16000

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

            # AEC3 would resample a phone's audio to 16 kHz. Told that it is at that rate already,
            # it does half the work, and reaches twice as far back.
            self._aec = AudioProcessor(
                AEC_RATE if 2 * sample_rate == AEC_RATE else sample_rate, echo_cancellation=True
            )
        self._double_talk = DoubleTalk(sample_rate // FRAMES_PER_S, first_gain)
        self._mix = _MIX[Origin.ECHO]
        self._zeros = np.zeros(sample_rate // FRAMES_PER_S, np.float32)
        self._silent_frames = 0  # of ours, in a row

    def clean(self, received: Samples, sent: Samples) -> Cleaned:
        """Take the echo of what we sent out of what we received. Both are 20 ms long."""
        self._silent_frames = 0 if sent.any() else self._silent_frames + 1
        if self._silent_frames > LAGS:  # there can be no echo
            self._double_talk.skip()
            self._mix = _MIX[Origin.CALLER]
            return Cleaned(received, surely_theirs=True)
        with host.native_call():
            cancelled = self._aec.process(received, sent)
        origin = self._double_talk.origin(received, sent)
        before, self._mix = self._mix, _MIX[origin]
        if before == self._mix == _MIX[Origin.ECHO]:
            return Cleaned(self._zeros, surely_theirs=False)
        samples = self._mix[0] * received + self._mix[1] * cancelled
        if before != self._mix:
            # Over a quarter of the frame, so that there is no click and no onset is lost.
            old = before[0] * received + before[1] * cancelled
            samples = old + (samples - old) * np.minimum(1, np.linspace(0, 4, len(received)))
        return Cleaned(np.asarray(samples, np.float32), origin is Origin.CALLER)
