"""Cut a Piper voice (VITS) into an encoder and a chain of convolutional stages.

    ids ─ encoder ─ mean, log-scale, durations ─ (numpy) ─ latents ─ stage ─ … ─ stage ─ samples

The stages are the flow's couplings and the decoder's upsampling blocks. Each looks only a little
way to either side, so each can run on a window with just its own margin recomputed.
Tensor names differ between exports, so every cut is found by structure.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import onnx
from onnx import NodeProto, helper, numpy_helper

from voicekit.runtime.graph import Graph, StructureError, attribute, floats
from voicekit.runtime.runner import Tensor


@dataclass(frozen=True)
class StageGraph:
    """Maps x [1, channels, 1, n] (and speaker) to y [1, channels', 1, n * ratio]."""

    model: onnx.ModelProto
    ratio: int
    margin: int  # how many input steps to each side affect a step's output


def cut(model: onnx.ModelProto) -> tuple[onnx.ModelProto, list[StageGraph]]:
    """The encoder (giving mean, log-scale, durations and perhaps speaker) and the stages."""
    graph = Graph(model)
    durations = graph.after("scales", "Ceil").output[0]
    noise = graph.after(durations, "RandomNormalLike").output[0]
    latents = graph.after(noise, "Add").output[0]
    prior = _prior(graph, latents)
    inputs = [value for value in model.graph.input if value.name not in graph.constants]
    speaker = [graph.after("sid", "Unsqueeze").output[0] for v in inputs if v.name == "sid"]
    outputs = [*prior, durations, *speaker]
    duration_noise = graph.before(durations, "RandomNormalLike").output[0]
    nodes = graph.between([duration_noise, *(value.name for value in inputs)], outputs)
    nodes.insert(0, helper.make_node("Identity", ["noise"], [duration_noise]))
    encoder = graph.lift(nodes, [*inputs, floats("noise")], [floats(name) for name in outputs])

    upsampled = [node.input[0] for node in graph.nodes if node.op_type == "ConvTranspose"]
    if not upsampled:
        raise StructureError("no upsampling decoder")
    masked = graph.before(graph.before(upsampled[0], "Conv").input[0], "Mul")
    mask = masked.input[1]
    flow = graph.between([latents, mask, *speaker], [masked.input[0]])
    couplings = [n.output[0] for n in flow if n.op_type == "Concat" and attribute(n, "axis") == 1]
    samples = graph.before(model.graph.output[0].name, "Tanh").output[0]
    cuts = [latents, *couplings[:-1], *upsampled, samples]
    return encoder, [_stage(graph, a, b, mask, speaker) for a, b in pairwise(cuts)]


def _prior(graph: Graph, latents: str) -> list[str]:
    """Mean and log-scale: the halves of the tensor that the alignment is multiplied with."""
    expansion = graph.before(graph.maker[latents].input[0], "MatMul")
    return list(graph.before(expansion.input[1], "Split").output)


def _stage(graph: Graph, start: str, end: str, mask: str, speaker: list[str]) -> StageGraph:
    """The nodes between two cuts, in 2-D, which is what the runtimes' fast kernels take."""
    nodes = [helper.make_node("Identity", ["x"], [start])]
    nodes += [helper.make_node("Identity", ["speaker"], [name]) for name in speaker]
    weights: dict[str, Tensor] = {}
    ratio, reach = 1, {start: 0.0}
    for node in _simplified(graph.between([start, mask, *speaker], [end]), mask):
        margin = max(reach.get(name, 0.0) for name in node.input)
        if node.op_type in ("Conv", "ConvTranspose"):
            weights[node.input[1]] = graph.value(node.input[1])[:, :, None, :]
            stride = attribute(node, "strides", [1])[0]
            margin += math.ceil(max(attribute(node, "pads", [0, 0])) / stride) / ratio
            ratio *= stride
            node = _two_dimensional(node)
        reach.update(dict.fromkeys(node.output, margin))
        nodes.append(node)
    nodes.append(helper.make_node("Identity", [end], ["y"]))
    upsampling = [node for node in graph.readers[start] if node.op_type == "ConvTranspose"]
    channels = len(graph.value(upsampling[0].input[1])) if upsampling else None
    inputs = [floats("x", [1, channels, 1, None]), floats("speaker", [1, None, 1, 1])]
    return StageGraph(
        graph.lift(nodes, inputs, [floats("y")], weights), ratio, math.ceil(reach[end])
    )


def _simplified(nodes: list[NodeProto], mask: str) -> list[NodeProto]:
    """Without adding zeros and multiplying by ones, which the mask of one utterance is too."""
    zeros: set[str] = set()
    ones, kept = {mask}, []
    for node in nodes:
        neutral = {"Add": zeros, "Mul": ones}.get(node.op_type, set())
        if node.op_type == "ConstantOfShape":
            if not numpy_helper.to_array(attribute(node, "value")).any():
                zeros.add(node.output[0])
        elif node.op_type in ("Neg", "Exp") and node.input[0] in zeros:
            (zeros if node.op_type == "Neg" else ones).add(node.output[0])
        elif len(others := [name for name in node.input if name not in neutral]) < len(node.input):
            node = helper.make_node("Identity", others, node.output)
        kept.append(node)
    needed = set(kept[-1].output)
    for node in reversed(kept):
        if needed.intersection(node.output):
            needed.update(node.input)
    return [node for node in kept if needed.intersection(node.output)]


def _two_dimensional(conv: NodeProto) -> NodeProto:
    left, right = attribute(conv, "pads", [0, 0])
    return helper.make_node(
        conv.op_type,
        conv.input,
        conv.output,
        group=attribute(conv, "group", 1),
        dilations=[1, *attribute(conv, "dilations", [1])],
        strides=[1, *attribute(conv, "strides", [1])],
        pads=[0, left, 0, right],
    )
