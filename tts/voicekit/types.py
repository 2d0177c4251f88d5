"""Types that several parts share."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

Tensor = NDArray[Any]


BatchObserver = Callable[[Sequence[float]], None]  # gets the seconds that each of its items waited


class GpuModel(Protocol):
    """A model's layers on a GPU, with the memory for its streams."""

    def room_for_stream(self) -> AbstractContextManager[None]:
        """Keep memory for one more stream during the block, or raise OutOfMemory."""

    def admits(self, streams: int) -> bool:
        """Whether this many streams fit. It never blocks: another thread sets the memory aside."""

    def watch(self, on_batch: BatchObserver, on_failure: Callable[[], None]) -> None:
        """Report each batch, and an error after which this process cannot use the GPU again."""


class Sound(NamedTuple):
    """A part of a reading's text whose pronunciation is given, as a dictionary would print it."""

    start: int
    end: int
    ipa: str
    source: str = "dictionary"  # or "homograph"
    variants: tuple[
        str, ...
    ] = ()  # if any, the phonemizer's own sound stays where it is one of them


class Reading(NamedTuple):
    """A word as the text rules hand it to a voice: as spoken, with the punctuation after it."""

    text: str
    sounds: tuple[Sound, ...] = ()  # in order; the rest of the text is the phonemizer's to read
    rate: float = 1.0  # times the speech's own speed
