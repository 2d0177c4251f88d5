"""Static int8 for the convolutions of a stage: the arithmetic, apart from any runtime.

What is heard is the rounding of activations, as hiss in quiet sounds. So each input channel gets
all 256 levels, over a range that leaves out its rarest peaks. That makes the weights uneven, and
they have only 7 bits, since with 8 the sums of AVX2 can saturate. So they are rounded one after
another, each making up for the errors before it (GPTQ; Frantar and others, 2022).
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import onnx

from voicekit.runtime.graph import Graph, attribute, floats
from voicekit.runtime.onnx_runtime import Session
from voicekit.runtime.runner import Tensor

WEIGHT_LEVELS = 63  # to either side of zero
MIN_OUTPUTS = 8  # a narrower layer gains nothing, and is the one that makes the samples
CLIPPED_SHARE = 3e-4  # of a channel's values, at each end; tuned for PESQ on en_US-ljspeech-medium
SAMPLED_STEPS = 4000  # of each input, for the statistics
BLOCK_ROWS = 1024  # weights make up only for errors within their block, which bounds the work
DAMPING = 0.01


class Matrix(NamedTuple):
    """A convolution as one matrix product over rows of time steps.

    Output row t is the input rows t + offsets, side by side, times the weights. A transposed
    convolution gives `stride` steps in each row, and has `crop` too many at either end.
    """

    weights: Tensor  # [taps, channels, outputs]
    bias: Tensor
    offsets: Tensor
    stride: int = 1
    crop: int = 0


class Levels(NamedTuple):
    """An input is rounded to x / steps + zero, from 0 to 255."""

    steps: Tensor  # for each channel
    zero: int


@dataclass(frozen=True)
class Layer:
    """The output is (levels - zero) @ matrix.weights * scales + matrix.bias."""

    levels: Levels
    matrix: Matrix  # of int8
    scales: Tensor


def quantize(
    model: onnx.ModelProto, inputs: Iterable[Mapping[str, Tensor]], threads: int
) -> tuple[dict[str, Layer], list[Tensor]]:
    """The layers by their output's name, and the float model's output for each input."""
    graph = Graph(model)
    nodes = [(node, matrix) for node in graph.nodes if (matrix := _as_matrix(graph, node))]
    names = list(dict.fromkeys(node.input[0] for node, _ in nodes))
    tapped = onnx.ModelProto()
    tapped.CopyFrom(model)
    tapped.graph.output.extend(map(floats, names))
    session, outputs = Session(tapped.SerializeToString(), threads), []
    samples: list[list[Tensor]] = [[] for _ in nodes]
    for given in inputs:
        output, *tensors = session(given)
        outputs.append(output)
        found = dict(zip(names, tensors, strict=True))
        for kept, (node, matrix) in zip(samples, nodes, strict=True):
            kept.append(_sampled(found[node.input[0]][0, :, 0], matrix.offsets))
    levels: dict[str, Levels] = {}
    layers = {}
    for kept, (node, matrix) in zip(samples, nodes, strict=True):
        rows = np.concatenate(kept)
        kept.clear()
        if node.input[0] not in levels:  # layers that share an input share its rounding
            levels[node.input[0]] = _levels(rows[:, 0])
        layers[node.output[0]] = _layer(matrix, levels[node.input[0]], rows)
    return layers, outputs


def _as_matrix(graph: Graph, node: onnx.NodeProto) -> Matrix | None:
    """None for anything that stays in float."""
    if node.op_type not in ("Conv", "ConvTranspose") or attribute(node, "group", 1) != 1:
        return None
    weights = graph.value(node.input[1])[:, :, 0]
    stride, (_, left, _, right) = attribute(node, "strides")[1], attribute(node, "pads")
    outputs = weights.shape[node.op_type == "ConvTranspose"]
    bias = graph.value(node.input[2]) if node.input[2:] else np.zeros(outputs, np.float32)
    size, dilation = weights.shape[2], attribute(node, "dilations")[1]
    if outputs < MIN_OUTPUTS or size == 1 or left != right:  # one tap gains little, and is heard
        return None
    if node.op_type == "Conv":
        same_length = stride == 1 and 2 * left == (size - 1) * dilation
        offsets = np.arange(size) * dilation - left
        return Matrix(weights.transpose(2, 1, 0), bias, offsets) if same_length else None
    if size != 2 * stride or 2 * left != stride:
        return None
    phases = weights.reshape(len(weights), outputs, 2, stride).transpose(2, 0, 3, 1)
    flat = phases.reshape(2, len(weights), -1)
    return Matrix(flat, np.tile(bias, stride), np.array([0, -1]), stride, left)


def _sampled(x: Tensor, offsets: Tensor) -> Tensor:
    """From [channels, time] to [steps, taps, channels], at evenly spread steps."""
    steps = np.arange(0, x.shape[1], max(1, x.shape[1] // SAMPLED_STEPS) | 1)  # odd: every phase
    rows: Tensor = np.ascontiguousarray(x.T)[np.clip(steps[:, None] + offsets, 0, x.shape[1] - 1)]
    return rows


def _levels(values: Tensor) -> Levels:
    """One zero serves all channels, so that padding stays zero. It is put where it wastes least."""
    low, high = np.quantile(values, [CLIPPED_SHARE, 1 - CLIPPED_SHARE], axis=0)
    zeros = np.arange(1, 255)[:, None]
    steps = np.maximum(np.maximum(-low / zeros, high / (255 - zeros)), 1e-9)
    best = int(np.log(steps).sum(axis=1).argmin())
    return Levels(steps[best].astype(np.float32), best + 1)


def _layer(matrix: Matrix, levels: Levels, rows: Tensor) -> Layer:
    taps, channels, outputs = matrix.weights.shape
    # Channel by channel, so that a block has all the taps of a channel, which are most alike.
    weights = (matrix.weights * levels.steps[:, None]).transpose(1, 0, 2).reshape(-1, outputs)
    inputs = (rows / levels.steps).transpose(0, 2, 1).reshape(len(rows), -1)
    scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / np.float32(WEIGHT_LEVELS)
    mean = inputs.mean(axis=0)
    inputs -= mean
    blocks = [slice(at, at + BLOCK_ROWS) for at in range(0, len(weights), BLOCK_ROWS)]
    rounded = np.concatenate([_rounded(weights[at] / scales, inputs[:, at]) for at in blocks])
    bias = matrix.bias + mean @ (weights - rounded * scales)
    stored = rounded.astype(np.int8).reshape(channels, taps, outputs).transpose(1, 0, 2)
    return Layer(levels, matrix._replace(weights=stored, bias=bias.astype(np.float32)), scales)


def _rounded(weights: Tensor, inputs: Tensor) -> Tensor:
    """Whole numbers that give nearly the same products with inputs like these."""
    covariance = (inputs.T @ inputs).astype(np.float64)
    covariance += np.eye(len(covariance)) * (DAMPING * covariance.diagonal().mean() + 1e-9)
    factor = np.linalg.cholesky(covariance)
    feedback = (factor / factor.diagonal()).T.astype(np.float32, order="C")
    rounded, errors = np.zeros_like(weights), np.zeros_like(weights)
    for row in reversed(range(len(weights))):
        wanted = weights[row] + feedback[row, row + 1 :] @ errors[row + 1 :]
        rounded[row] = np.clip(np.rint(wanted), -WEIGHT_LEVELS, WEIGHT_LEVELS)
        errors[row] = weights[row] - rounded[row]
    return rounded
