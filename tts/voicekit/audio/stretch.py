"""Making speech faster or slower at the same pitch, as it streams. Sonic does the work."""

from typing import NamedTuple

import numpy as np
from libsonic import SonicStream

from voicekit.audio.clip import Samples, joined

HOLDS_S = 0.04  # of its input: two of the longest pitch periods, and up to a block
BLOCK_SAMPLES = 96  # its rounding depends on how its input is cut, so that is always cut alike


class _Change(NamedTuple):
    at_s: float  # in the input
    stretched_s: float  # the same moment in the output
    tempo: float


class TimeStretch:
    """The tempo is how many seconds of input make one of output.

    Until it is first set to anything but 1, samples pass through untouched and at once.
    """

    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._sonic: SonicStream | None = None
        self._changes = [_Change(0, 0, 1)]
        self._applied = 1  # how many of the changes the input has reached
        self._taken = 0  # samples
        self._rest = joined([])  # less than a block

    def set_tempo(self, at_s: float, tempo: float) -> None:
        """Change the tempo at this time in the input. Changes must come in order."""
        if tempo != self._changes[-1].tempo:
            self._changes.append(_Change(at_s, self.stretched_s(at_s), tempo))

    def stretched_s(self, at_s: float) -> float:
        """Where a time in the input comes to lie in the output."""
        change = next(change for change in reversed(self._changes) if change.at_s <= max(0, at_s))
        return change.stretched_s + (at_s - change.at_s) / change.tempo

    def push(self, samples: Samples) -> Samples:
        """What is ready."""
        parts = []
        for change in self._changes[self._applied :]:
            if (count := max(0, round(change.at_s * self._rate) - self._taken)) >= len(samples):
                break
            parts.append(self._write(samples[:count], keep_rest=False))
            self._sonic = self._sonic or SonicStream(self._rate, 1)
            self._sonic.set_speed(change.tempo)
            samples, self._applied = samples[count:], self._applied + 1
        return joined([*parts, self._write(samples)])

    def drain(self) -> Samples:
        """What was held back. The stream can go on afterwards."""
        last = self._write(joined([]), keep_rest=False)
        if self._sonic:
            self._sonic.flush()
        return joined([last, self._write(joined([]))])

    def _write(self, samples: Samples, keep_rest: bool = True) -> Samples:
        self._taken += len(samples)
        if not self._sonic:
            return samples
        samples = joined([self._rest, samples])
        count = len(samples) - len(samples) % BLOCK_SAMPLES if keep_rest else len(samples)
        self._rest = samples[count:]
        for at in range(0, count, BLOCK_SAMPLES):
            self._sonic.write(samples[at : at + BLOCK_SAMPLES].tolist())
        return np.array(self._sonic.read(self._sonic.available_frames()), np.float32)
