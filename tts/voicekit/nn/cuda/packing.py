"""A network's numbers and a stream's state, as the kernels expect to find them."""

from collections.abc import Sequence

import numpy as np

from voicekit.nn.activations import FUNCTIONS
from voicekit.nn.cuda.tables import LAYER, RING, TASK_DEPTH, TASK_OUTPUTS
from voicekit.nn.layout import Layout
from voicekit.nn.network import LANES, Parameters, padded
from voicekit.types import Tensor


def conditioning_size(layout: Layout) -> int:
    """How many scales a state has. A layer may read up to a multiple of LANES."""
    return padded(layout.conditioning_size) + LANES


def rings(layout: Layout) -> tuple[Tensor, int]:
    """Each signal's RING, and the bytes of a state. It starts with the conditioning, in float32.

    What an exact layer reads or writes is kept in float32, and all else in float16.
    """
    in_float32 = set()
    for layer, target in zip(layout.layers, layout.outputs, strict=True):
        if layer.exact:
            in_float32 |= {layer.source, target.index}
    table, at = np.zeros(len(layout.signals), RING), 2 * 4 * conditioning_size(layout)
    for signal, rows in zip(layout.signals, layout.capacities.tolist(), strict=True):
        steps, width = rows * signal.spread, padded(signal.channels)
        value_bytes = 4 if signal.index in in_float32 else 2
        table[signal.index] = at, steps, signal.crop, width, value_bytes
        at += value_bytes * steps * width
    return table, at


def packed(layout: Layout, parameters: Sequence[Parameters]) -> tuple[Tensor, Tensor]:
    """Each layer's LAYER, and the bytes of all their weights."""
    table, (all_rings, _) = np.zeros(len(layout.layers), LAYER), rings(layout)
    weights = bytearray()
    for index, (layer, target) in enumerate(zip(layout.layers, layout.outputs, strict=True)):
        values, bias, gain = parameters[index]
        names = "exact", "taps", "dilation", "stride", "first"
        fields = {name: getattr(layer, name) for name in names}
        fields |= {
            "index": index,
            "activation": list(FUNCTIONS).index(layer.activation),
            "slope": layer.slope,
            "source_rate": layout.signals[layer.source].rate,
            "spread": target.spread,
            "channels": values.shape[1],
            "outputs": values.shape[2],
            "conditioning_at": -1 if layer.conditioning_at is None else layer.conditioning_at,
            "conditioning_size": conditioning_size(layout),
            "source": all_rings[layer.source],
            "target": all_rings[target.index],
            "residual_count": len(layer.residuals),
        }
        # Each output's largest weight becomes 1, which keeps small ones within float16's range.
        scales = np.abs(values).max(axis=(0, 1)) + np.float32(1e-20)
        stored = values / scales if layer.exact else _in_tasks(values / scales)
        parts = {"values": stored, "scales": scales, "bias": bias, "gain": gain}
        for name, part in parts.items():
            fields[f"{name}_at"] = len(weights)
            weights += part.tobytes()
        for name, value in fields.items():
            table[name][index] = value
        table["residuals"][index, : len(layer.residuals)] = all_rings[list(layer.residuals)]
    return table, np.frombuffer(weights, np.uint8)


def _in_tasks(values: Tensor) -> Tensor:
    """As [task, pass, column of eight outputs, thread, chunk], in float16.

    Thread 4g + t has chunk t of a pass's depth. In column c, it has the output that puts the sums
    of thread t at 2c and 2c + 1 among its LANES outputs.
    """
    matrix = values.reshape(-1, values.shape[2]).astype(np.float16)
    matrix = np.pad(matrix, [(0, -len(matrix) % TASK_DEPTH), (0, -values.shape[2] % TASK_OUTPUTS)])
    parts = matrix.reshape(len(matrix) // TASK_DEPTH, 4, TASK_DEPTH // 4, -1, 4, LANES // 2, 2)
    return parts.transpose(3, 0, 5, 4, 6, 1, 2)
