"""What a local voice's model offers, whatever its family: phoneme ids in, samples out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from voicekit.audio.clip import Samples
from voicekit.types import GpuModel
from voicekit.voices.voice import Style


@dataclass(frozen=True)
class EncodedUtterance:
    """The encoder's output for an utterance, ready to be rendered."""

    edges: list[int]  # the frame at which each phoneme id starts, then the number of frames
    render: Callable[[int, int], Samples]  # from a range of frames to its samples, before gain


@dataclass(frozen=True)
class Join:
    """Where a new encoding takes over from an earlier one."""

    earlier: EncodedUtterance  # it hands its state on, and cannot be rendered any more
    frame: int  # the earlier encoding is kept up to here
    index: int  # and the new one is used from this phoneme id on


class Stretch(NamedTuple):
    """A range of phoneme ids that lasts `factor` times as long as the model would have it."""

    start: int
    end: int
    factor: float


class Engine(Protocol):
    """Several threads may use one at once."""

    backend: str
    gpu: GpuModel | None
    can_join: bool  # whether `encode` takes a join and stretches
    hop_samples: int  # in a frame

    def encode(
        self,
        ids: Sequence[int],
        style: Style,
        join: Join | None = None,
        stretches: Sequence[Stretch] = (),
        goes_on: bool = False,
    ) -> EncodedUtterance:
        """`goes_on` says that these are only the start of a sentence."""
