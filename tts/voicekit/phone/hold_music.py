"""Music that loops while the caller waits."""

import numpy as np

from voicekit.audio.clip import Audio, Samples, joined
from voicekit.audio.framer import frame_samples
from voicekit.audio.resample import Resampler
from voicekit.speech.playback import Turn

WINDOW_S = 0.25  # resampled at a time, so that a long piece costs a call no memory


class HoldMusic:
    """Looped audio that starts and stops with a fade, and goes on from where it stopped."""

    def __init__(self, music: Audio, sample_rate: int, turn: Turn) -> None:
        self.turn = turn
        self.begun = False
        self._music, self._at = music, 0
        self._resampler = Resampler(music.sample_rate, sample_rate)
        self._size, self._ready = frame_samples(sample_rate), joined([])
        self._playing = False

    def next_frame(self, playing: bool) -> Samples | None:
        """The next 20 ms, or None while the music is silent."""
        was_playing, self._playing = self._playing, playing
        if not (playing or was_playing):
            return None
        self.begun = True
        while len(self._ready) < self._size:
            window = np.arange(self._at, self._at + round(WINDOW_S * self._music.sample_rate))
            self._at += len(window)
            samples = self._music.array[window % len(self._music.array)]
            self._ready = joined([self._ready, self._resampler.push(samples)])
        frame, self._ready = self._ready[: self._size], self._ready[self._size :]
        if playing == was_playing:
            return frame
        return frame * np.linspace(was_playing, playing, self._size, dtype=np.float32)
