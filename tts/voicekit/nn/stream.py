"""One input on its way through a network, a window at a time.

Each signal keeps its latest rows in a ring. A window needs a margin of each signal to either
side, but a layer computes only the rows that its ring does not have yet:

    the window before     · · [ margin |  window  | margin ]
    this window                   [ kept          | kept   | new rows ]

No row depends on where a window starts, so windows give the same values as the whole.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from voicekit.nn.layout import Layout, Signal
from voicekit.nn.network import LayerError
from voicekit.types import Tensor

Source = Callable[[int, int], Tensor]  # from a range of frames to its [steps, channels]
NO_CONDITIONING = np.zeros((2, 0), np.float32)


class Steps(NamedTuple):
    """Some steps of a signal."""

    signal: Signal
    start: int
    end: int


class Tile(NamedTuple):
    """One pass of one stream through the layers."""

    inputs: Sequence[tuple[Steps, Tensor]]  # the new steps for the inputs' rings, with their values
    starts: Tensor  # of the rows to compute, for each layer
    ends: Tensor
    frames: int  # the length of the whole input
    wanted: Steps


class StreamState(Protocol):
    """The rings of one stream, on the device that computes them."""

    def run(self, tile: Tile) -> Tensor:
        """Write the tile's inputs, compute its rows, and give a copy of the steps that it wants."""


class Program(Protocol):
    """A network that is ready to run. Several threads may use one at once."""

    layout: Layout

    def state(self, conditioning: Tensor) -> StreamState:
        """Empty rings, for this conditioning."""


class Stream:
    """One input on its way through a program. One thread uses it at a time.

    Its inputs are empty until `cut` gives them a length.

    `conditioning` is [2, n]: the scales and the shifts that the activations refer to.
    """

    def __init__(self, program: Program, conditioning: Tensor = NO_CONDITIONING) -> None:
        if conditioning.shape != (wanted := (2, program.layout.conditioning_size)):
            raise LayerError(
                f"the model takes a conditioning of shape {wanted}, not {conditioning.shape}"
            )
        self.frames = 0
        self._state = program.state(conditioning)
        self._layout = program.layout
        # The rows that each ring holds.
        self._starts, self._ends = np.zeros((2, len(self._layout.signals)), np.int64)

    def read(self, start: int, end: int, sources: Sequence[Source]) -> Tensor:
        """Compute these frames of the output. Each source is asked once, for what is new."""
        if not 0 <= start < end <= self.frames:
            raise ValueError(f"frames {start} to {end} are not within 0 to {self.frames}")
        layout, output = self._layout, self._layout.signals[-1]
        self._seek(start)
        firsts, lasts = self._ends.tolist(), self._needed(end).tolist()
        fetched = [
            (signal, first, source(first // signal.rate, last // signal.rate))
            for signal, source in zip(layout.inputs, sources, strict=True)
            if (first := firsts[signal.index]) < (last := lasts[signal.index])
        ]
        tiles, frames = [], end - start
        count = -(-frames // layout.tile_frames)
        for tile in range(count):
            a, b = (start + frames * at // count for at in (tile, tile + 1))
            starts, ends, inputs = self._ends, self._needed(b), len(layout.inputs)
            given = []
            for signal, first, values in fetched:
                new = Steps(signal, int(starts[signal.index]), int(ends[signal.index]))
                given.append((new, values[new.start - first : new.end - first]))
            wanted = Steps(output, a * output.rate, b * output.rate)
            work = Tile(given, starts[inputs:], ends[inputs:], self.frames, wanted)
            tiles.append(self._state.run(work))
            self._starts, self._ends = np.maximum(self._starts, ends - layout.capacities), ends
        return np.concatenate(tiles)

    def peek(self, steps: Steps) -> Tensor:
        """Steps of any signal, which must lie in the last tile that was read."""
        done = self._ends[len(self._layout.inputs) :]
        return self._state.run(Tile((), done, done, self.frames, steps))

    def cut(self, changed: Sequence[int], frames: int) -> int:
        """Each input is different from its frame in `changed` on, and all are now `frames` long.

        Only the rows that depend on those frames are forgotten. Returns the first frame of the
        output that is different.
        """
        layout = self._layout
        same = np.minimum(changed, min(self.frames, frames))
        rows = (np.outer(same, layout.rows_per_frame) + layout.first_changes).min(axis=0)
        self.frames, self._ends = frames, np.minimum(self._ends, rows)
        output = layout.signals[-1]
        return max(0, int(rows[-1] * output.spread - output.crop) // output.rate)

    def _seek(self, frame: int) -> None:
        """A ring that does not reach the first row that this frame needs starts again there."""
        first = np.maximum(0, frame * self._layout.rows_per_frame - self._layout.before)
        lost = (first < self._starts) | (first > self._ends)
        self._starts[lost] = self._ends[lost] = first[lost]

    def _needed(self, frame: int) -> Tensor:
        """Where each ring must end for the output to reach this frame."""
        layout = self._layout
        wanted = frame * layout.rows_per_frame + layout.after
        last = self.frames * layout.rows_per_frame + layout.last_rows
        ends: Tensor = np.maximum(self._ends, np.minimum(wanted, last))
        return ends
