"""The tables through which Python tells the kernels what to do, and their C structs.

A name that ends in _at is a place in bytes. A batch is one block of memory:

    BATCH | a STREAM for each tile | each layer's SPANs | COPYs in, COPYs out | the inputs' values
"""

from pathlib import Path

import numpy as np

from voicekit.nn.activations import FUNCTIONS
from voicekit.nn.network import LANES, MAX_RESIDUALS


def _record(names: str, **others: object) -> np.dtype[np.void]:
    return np.dtype([*((name, np.int64) for name in names.split()), *others.items()])


# Where a signal lies in a stream's state. Step s is at (s + crop) % steps, and has `width` values,
# which are float16, or float32 if `value_bytes` is 4.
RING = _record("state_at steps crop width value_bytes")
LAYER = _record(
    "index exact activation taps dilation stride first source_rate spread residual_count "
    "channels outputs "  # after the activation, and in a row
    "conditioning_at "  # -1 if it takes no scales and shifts
    "conditioning_size "  # how far the shifts lie behind the scales
    "values_at scales_at bias_at gain_at",  # in the weights
    slope=np.float64,
    source=RING,
    target=RING,
    residuals=(RING, MAX_RESIDUALS),
)
BATCH = _record("tiles copies_in copies_out streams_at spans_at copies_at")
STREAM = _record("state frames")
# A tile's part in one layer. The rows of all tiles lie end to end, and so do the steps that they
# read. One more span, after the last tile's, has the totals.
SPAN = _record("start rows_before steps_before")
COPY = _record("state start count channels floats_at", ring=RING)

WARP = 32  # threads
TASK_ROWS, TASK_OUTPUTS, TASK_DEPTH = 32, 64, 32  # of the product that one warp makes at a time

_STRUCTS = {
    "Ring": RING,
    "Layer": LAYER,
    "Batch": BATCH,
    "Stream": STREAM,
    "Span": SPAN,
    "Copy": COPY,
}
_TYPES = {np.dtype(np.int64): "long long", np.dtype(np.float64): "double", RING: "Ring"}
FOLDER = Path(__file__).parent


def source(instructions: Path = FOLDER / "instructions.cu") -> str:
    """The kernels as CUDA C++ that needs no header."""
    constants = {"LANES": LANES, "WARP": WARP, "TASK_ROWS": TASK_ROWS}
    constants |= {"TASK_OUTPUTS": TASK_OUTPUTS, "TASK_DEPTH": TASK_DEPTH}
    constants |= {name.upper(): index for index, name in enumerate(FUNCTIONS)}
    lines = [f"constexpr int {name} = {value};" for name, value in constants.items()]
    for struct, record in _STRUCTS.items():
        fields = (
            f"{_TYPES[record[name].base]} {name}{list(record[name].shape) or ''};"
            for name in record.names or ()
        )
        lines.append(f"struct {struct} {{ {' '.join(fields)} }};")
    files = instructions, FOLDER / "kernels.cu"
    return "\n".join([*lines, *(file.read_text("utf-8") for file in files)])
