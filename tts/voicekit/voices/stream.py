"""How `speech` drives a voice through one utterance, whatever the voice's family."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from voicekit.audio.clip import Samples
from voicekit.types import Reading


@dataclass(frozen=True)
class Encode:
    """Encode these words. Of an utterance that is not final, only the first `safe` may be said."""

    readings: tuple[Reading, ...]
    safe: int
    final: bool = False
    goes_on: bool = False  # whether it must not sound finished

    @property
    def chars(self) -> int:
        """A measure of the work."""
        return sum(len(reading.text) for reading in self.readings)

    def sounds_like(self, other: "Encode") -> bool:
        """Whether the two differ only in what may be said, so that one encoding does for both."""
        return (self.readings, self.goes_on) == (other.readings, other.goes_on)


@dataclass(frozen=True)
class StreamState:
    """The utterance, as last encoded."""

    readings: tuple[Reading, ...]
    final: bool  # whether these are all of the utterance's words
    committed: int  # how many words have begun to be rendered
    mid_word: bool
    stops_s: Sequence[float]  # how far ahead each remaining word that is safe to say ends
    fresh: bool  # whether nothing has been rendered from this encoding


class VoiceStream(Protocol):
    """One utterance's sound. One thread uses it, and times count from the utterance's start.

    If its voice `can_join`, it may be encoded again between words, as more of them become known.
    If not, it is encoded once, with all of its words, and they all have one rate.
    """

    @property
    def state(self) -> StreamState:
        """What the scheduler decides from."""

    @property
    def finished(self) -> bool:
        """Whether all of the utterance has been rendered."""

    def times_s(self, index: int) -> tuple[float, float]:
        """When a word starts and ends."""

    def encode(self, order: Encode) -> None:
        """Read the utterance from its start. What has been rendered stays."""

    def render(self, seconds: float) -> Samples:
        """The next samples. The stream may hold a few back, to join them to what follows."""

    def release(self) -> Samples:
        """The samples that were held back, faded out, since nothing follows in time."""

    def close(self) -> None:
        """Give up an utterance that is not finished."""
