"""Tokens on a fixed schedule, and what a listener with no pre-roll hears of the result."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from voicekit.audio.clip import Samples, joined

AUDIBLE = 0.02  # of the peak
GAP_S = 0.02  # a shorter one is not counted


@dataclass(frozen=True)
class Hearing:
    """Times count from the first token."""

    arrivals: list[tuple[float, Samples]]
    sample_rate: int
    source_s: float

    def as_heard(self) -> Samples:
        """The audio with the first wait and every gap in it as silence."""
        parts = []
        for silence, samples in self._played():
            parts += [np.zeros(silence, np.float32), samples]
        return joined(parts)

    @property
    def first_sound_ms(self) -> float:
        """When the first audible sample is played."""
        size = np.abs(self.as_heard())
        return 1000 * int(np.argmax(size > AUDIBLE * size.max(initial=0))) / self.sample_rate

    @property
    def gaps(self) -> int:
        """How often the player ran dry after it had started."""
        return sum(silence > GAP_S * self.sample_rate for silence, _ in self._played()[1:])

    def _played(self) -> list[tuple[int, Samples]]:
        played, cursor = [], 0
        for at_s, samples in self.arrivals:
            silence = max(0, round(at_s * self.sample_rate) - cursor)
            played.append((silence, samples))
            cursor += silence + len(samples)
        return played


class Replay:
    """An iterable of tokens, each given at its time after the first."""

    def __init__(self, timed: Sequence[tuple[float, str]]) -> None:
        self._timed = timed
        self._start_s = 0.0

    def __iter__(self) -> Iterator[str]:
        self._start_s = time.perf_counter()
        for at_s, token in self._timed:
            time.sleep(max(0, self._start_s + at_s - time.perf_counter()))
            yield token

    def listen(self, audio: Iterable[Samples], sample_rate: int) -> Hearing:
        """Collect the audio that is being made from these tokens."""
        arrivals = [(time.perf_counter() - self._start_s, samples) for samples in audio]
        return Hearing(arrivals, sample_rate, self._timed[-1][0])
