"""One utterance's sound, from a remote voice."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Generator
from itertools import accumulate
from typing import TYPE_CHECKING

from voicekit.audio.clip import Audio, Samples, joined
from voicekit.types import Reading
from voicekit.voices.stream import Encode, StreamState
from voicekit.voices.voice import Style

if TYPE_CHECKING:
    from voicekit.voices.remote.voice import RemoteVoice

ASSUMED_WINDOW_S = 1.0


class RemoteStream:
    """A `VoiceStream`. The service chooses the windows, so `render` gives whichever is next."""

    def __init__(self, voice: RemoteVoice, style: Style, stopped: Callable[[], bool]) -> None:
        self.finished = False
        self._voice, self._style, self._stopped = voice, style, stopped
        self._readings: tuple[Reading, ...] = ()
        self._ends: list[int] = []  # of each reading, in the text that was sent
        self._audio: Generator[Audio, None, None] | None = None
        self._first: Audio | None = None
        self._times_s: dict[int, tuple[float, float]] = {}
        self._committed = 0

    @property
    def state(self) -> StreamState:
        """Always in mid-word: there is nothing to decide until the utterance has all come."""
        return StreamState(self._readings, True, self._committed, True, [ASSUMED_WINDOW_S], False)

    def times_s(self, index: int) -> tuple[float, float]:
        """When a word starts and ends, as far as is known."""
        last_s = max((end_s for at, (_, end_s) in self._times_s.items() if at < index), default=0.0)
        return self._times_s.get(index, (last_s, last_s))

    def encode(self, order: Encode) -> None:
        """It waits for the first audio, so that the scheduler learns how long a request takes."""
        self._readings = order.readings
        self._ends = list(accumulate(len(reading.text) + 1 for reading in order.readings))
        text = " ".join(reading.text for reading in order.readings)
        self._audio = self._voice.until(self._stopped, text, self._style.at(order.readings[0].rate))
        self._first = next(self._audio, None)

    def render(self, seconds: float) -> Samples:
        """The next samples."""
        assert self._audio
        audio, self._first = self._first or next(self._audio, None), None
        if audio is None:
            self.finished = not self._stopped()
            self._committed = len(self._readings) if self.finished else self._committed
            return joined([])
        for word in audio.words:
            index = bisect_right(self._ends, word.span[0])
            self._times_s[index] = self._times_s.get(index, (word.start_s,))[0], word.end_s
            self._committed = index + (word.span[1] + 1 >= self._ends[index])
        return audio.array

    def release(self) -> Samples:
        """Nothing is held back."""
        return joined([])

    def close(self) -> None:
        """Cancel what has not come."""
        if self._audio:
            self._audio.close()
