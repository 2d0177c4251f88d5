"""Many streams' tiles as one batch: the tables of tables.py, and how large they can become."""

from collections.abc import Sequence

import numpy as np

from voicekit.nn.cuda import packing
from voicekit.nn.cuda.tables import BATCH, COPY, SPAN, STREAM
from voicekit.nn.layout import Layout
from voicekit.nn.network import padded
from voicekit.nn.stream import Steps, Tile
from voicekit.types import Tensor

# A batch holds this many tiles of the largest size, so that it keeps a first window waiting for
# only some milliseconds. It holds more of smaller ones.
FULL_TILES = 16
MAX_TILES = 256


class BatchFormat:
    """Writes and reads one network's batches. The sizes in bytes are the largest possible."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self._rings = layout, packing.rings(layout)[0].tolist()
        self._strides = np.array([[layer.stride] for layer in layout.layers])
        self._spans = np.array([[layer.span] for layer in layout.layers])
        self._capacities = layout.capacities[len(layout.inputs) :]
        steps = FULL_TILES * self._capacities[:, None] * self._strides + MAX_TILES * self._spans
        step_bytes = [
            [(4 if layer.exact else 2) * padded(layout.signals[layer.source].channels)]
            for layer in layout.layers
        ]
        self.packed_bytes = int((steps * step_bytes).max())
        floats = [
            FULL_TILES * int(rows) * signal.spread * signal.channels
            for signal, rows in zip(layout.signals, layout.capacities, strict=True)
        ]
        tables = STREAM.itemsize + SPAN.itemsize * len(layout.layers)
        tables += COPY.itemsize * (len(layout.inputs) + 1)
        self.batch_bytes = BATCH.itemsize + (MAX_TILES + 1) * tables
        self.batch_bytes += 4 * sum(floats[: len(layout.inputs)])
        self.results_bytes = 4 * max(floats)

    def share(self, tile: Tile) -> float:
        """How much of a batch a tile takes: the most that it fills of any ring."""
        shares = [float(((tile.ends - tile.starts) / self._capacities).max())]
        for signal, start, end in (tile.wanted, *(steps for steps, _ in tile.inputs)):
            shares.append((end - start) / signal.spread / self._layout.capacities[signal.index])
        return max(max(shares) / FULL_TILES, 1 / MAX_TILES)

    def write(self, tiles: Sequence[Tile], states: Sequence[int], into: Tensor) -> tuple[int, int]:
        """`states` are addresses on the GPU. Gives the bytes of the batch, and of its results."""
        streams = np.array([*zip(states, (tile.frames for tile in tiles), strict=True)], STREAM)
        spans = self._layer_spans(tiles)
        given = [
            (state, steps, values)
            for state, tile in zip(states, tiles, strict=True)
            for steps, values in tile.inputs
        ]
        spans_at = BATCH.itemsize + streams.nbytes
        copies_at = spans_at + spans.nbytes
        at, results_at, copies = copies_at + COPY.itemsize * (len(given) + len(tiles)), 0, []
        for state, steps, values in given:
            copies.append(self._copy(state, steps, at))
            into[at : at + 4 * values.size].view(np.float32).reshape(values.shape)[:] = values
            at += 4 * values.size
        for state, tile in zip(states, tiles, strict=True):
            copies.append(self._copy(state, tile.wanted, results_at))
            results_at += _bytes(tile.wanted)
        head = len(tiles), len(given), len(tiles), BATCH.itemsize, spans_at, copies_at
        tables = np.array(head, BATCH), streams, spans, np.array(copies, COPY)
        data = np.frombuffer(b"".join(table.tobytes() for table in tables), np.uint8)
        into[: len(data)] = data
        return at, results_at

    def read(self, tiles: Sequence[Tile], results: Tensor) -> list[Tensor]:
        """A copy of the steps that each tile wanted."""
        parts = np.split(results, np.cumsum([_bytes(tile.wanted) for tile in tiles]))
        return [
            part.view(np.float32).reshape(-1, tile.wanted.signal.channels).copy()
            for tile, part in zip(tiles, parts, strict=False)
        ]

    def _layer_spans(self, tiles: Sequence[Tile]) -> Tensor:
        starts = np.stack([tile.starts for tile in tiles], axis=1)
        rows = np.stack([tile.ends for tile in tiles], axis=1) - starts
        steps = np.where(rows > 0, (rows - 1) * self._strides + self._spans, 0)
        spans = np.zeros((len(starts), len(tiles) + 1), SPAN)
        spans["start"][:, :-1] = starts
        spans["rows_before"][:, 1:] = rows.cumsum(axis=1)
        spans["steps_before"][:, 1:] = steps.cumsum(axis=1)
        return spans

    def _copy(self, state: int, steps: Steps, floats_at: int) -> tuple[object, ...]:
        signal, start, end = steps
        return state, start, end - start, signal.channels, floats_at, self._rings[signal.index]


def _bytes(steps: Steps) -> int:
    return 4 * (steps.end - steps.start) * steps.signal.channels
