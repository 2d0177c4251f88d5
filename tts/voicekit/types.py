"""Types that several parts share."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

Tensor = NDArray[Any]


BatchObserver = Callable[[Sequence[float]], None]  # gets the seconds that each of its items waited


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
