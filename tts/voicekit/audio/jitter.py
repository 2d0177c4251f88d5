"""A jitter buffer: audio comes in bursts, and leaves at a steady rate."""

from collections import deque

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.errors import InputError

DEFAULT_PREROLL_MS = 80
MAX_PREROLL_MS = 400
GROWTH_MS = 80
FADE_MS = 3


class JitterBuffer:
    """Time passes only by `pull`. It starts once it holds the pre-roll, or has waited that long."""

    def __init__(self, sample_rate: int, preroll_ms: float = DEFAULT_PREROLL_MS) -> None:
        if not (isinstance(preroll_ms, int | float) and 0 <= preroll_ms <= MAX_PREROLL_MS):
            raise InputError(f"preroll_ms must be from 0 to {MAX_PREROLL_MS}, not {preroll_ms!r}")
        self.preroll_ms = preroll_ms
        self.underruns = 0
        self.level = 0  # samples held
        self.taken = 0  # samples played
        self._per_ms = sample_rate / 1000
        self._blocks: deque[Samples] = deque()
        self._playing = False
        self._waited = 0
        self._draining = False
        self._last = 0.0

    def push(self, samples: Samples) -> None:
        """Add audio."""
        self._blocks.append(samples)
        self.level += len(samples)
        self._draining = False

    def drain(self) -> None:
        """Nothing more is coming for now: play what is here, and running dry is no underrun."""
        self._draining = True

    def clear(self) -> None:
        """Drop what is held."""
        self._blocks.clear()
        self.level, self._draining = 0, True

    def pull(self, count: int) -> Samples:
        """Exactly `count` samples. Where there is no audio they are silence, with no step to it."""
        out, filled = np.zeros(count, np.float32), 0
        if not self._playing and self.level:
            enough = max(self.level, self._waited) >= self.preroll_ms * self._per_ms
            self._playing = enough or self._draining
            self._waited = 0 if self._playing else self._waited + count
        while self._playing and self._blocks and filled < count:
            block = self._blocks.popleft()
            size = min(len(block), count - filled)
            out[filled : filled + size] = block[:size]
            filled += size
            if size < len(block):
                self._blocks.appendleft(block[size:])
        self.level -= filled
        self.taken += filled
        self._last = float(out[filled - 1]) if filled else self._last
        if self._playing and filled < count:
            self._playing = False
            fade = min(count - filled, round(FADE_MS * self._per_ms))
            out[filled : filled + fade] = np.linspace(self._last, 0, fade)
            if not self._draining:
                self.underruns += 1
                self.preroll_ms = min(MAX_PREROLL_MS, self.preroll_ms + GROWTH_MS)
        return out
