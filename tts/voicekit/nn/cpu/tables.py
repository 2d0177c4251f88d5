"""The tables through which Python tells the kernel what to do, and how the kernel reads them."""

import numpy as np

from voicekit.nn.cpu.ir import FLOAT, FLOATS, INT, Value
from voicekit.nn.network import LANES, MAX_RESIDUALS

VECTOR_BYTES = 4 * LANES
RINGS = ("source", "target", *(f"residual{at}" for at in range(MAX_RESIDUALS)))
# What the kernel knows of a layer. A name that ends in _at is a place in bytes.
LAYER = np.dtype(
    [
        (name, np.float32 if name == "slope" else np.int64)
        for names in (
            "activation slope rounded channels outputs taps dilation stride first residuals",
            "source_rate source_bytes",  # steps in a frame, and bytes in a step
            *(f"{ring}_at {ring}_size {ring}_crop" for ring in RINGS),  # in the state
            "values_at offsets_at scales_at bias_at gain_at balance_at centre_at",  # in the weights
            "conditioning_scales_at conditioning_shifts_at",
            "inputs_at",  # in the scratch memory, after one step's floats and all steps' sizes
            "task_rows task_outputs row_shares",
        )
        for name in names.split()
    ],
    align=True,
)
# What a call is to do in a layer, and its counts of tasks.
WORK = np.dtype([(name, np.int64) for name in ("start", "end", "claimed", "done")])


class Record:
    """The fields of a numpy record, read where the code now stands."""

    def __init__(self, pointer: Value, dtype: np.dtype[np.void]) -> None:
        self.places = {name: pointer + field[1] for name, field in (dtype.fields or {}).items()}
        self.values = {
            name: place.load(FLOAT if dtype[name] == np.float32 else INT)
            for name, place in self.places.items()
            if name not in ("claimed", "done")
        }

    def __getattr__(self, name: str) -> Value:
        return self.values[name]


class Ring:
    """A place in one of a layer's rings, which is read in rows of `row_bytes`."""

    def __init__(
        self, layer: Record, name: str, state: Value, row: Value, row_bytes: Value
    ) -> None:
        at, size, crop = (layer.values[f"{name}_{each}"] for each in ("at", "size", "crop"))
        self._start, self._size, self._row_bytes = state + at, size, row_bytes
        self._first = (row + crop) % size

    def row(self, later: Value) -> Value:
        """The row this much later, which is less than the ring's size."""
        index = self._first + later
        wrapped = (index < self._size).choose(index, index - self._size)
        return self._start + wrapped * self._row_bytes


def floats_at(pointer: Value, index: Value) -> Value:
    """The vector that starts at this index of an array of floats."""
    return (pointer + index * 4).load(FLOATS)
