"""A stretch of speech, and the words in it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Word:
    """`text` and `span` are as in the source. Times count from the start of the speech."""

    text: str
    span: tuple[int, int]
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Audio:
    """Mono float32 samples in -1..1, with the words that start in them."""

    array: Samples
    sample_rate: int
    words: tuple[Word, ...] = ()

    @property
    def samples(self) -> list[float]:
        """`array` as a list of floats."""
        samples: list[float] = self.array.tolist()
        return samples


def joined(parts: list[Samples]) -> Samples:
    """The parts end to end; there may be none."""
    return np.concatenate(parts) if parts else np.zeros(0, np.float32)
