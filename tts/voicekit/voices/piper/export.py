"""Find the parts of a published Piper voice in its graph.

    ids ─ encoder ─ mean, log-scale, durations ─ (numpy) ─ latents ─ flow ─ decoder ─ samples

Tensor names differ between exports, so all is found by structure. A graph that only looks like
VITS may be misread, so what is made of it must be checked against the whole.
"""

from collections import deque

import onnx
from onnx import NodeProto, helper

from voicekit.nn.activations import Activation
from voicekit.nn.blocks import Convolution, Gated
from voicekit.nn.network import Network, Weights
from voicekit.onnx_graphs.graph import Graph, StructureError, attribute, floats
from voicekit.voices.piper import model


class Export:
    """Raises StructureError if the graph is not the usual one."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._durations = graph.after("scales", "Ceil").output[0]
        noise = graph.after(self._durations, "RandomNormalLike").output[0]
        self._latents = graph.after(noise, "Add").output[0]
        self._after_latents = graph.downstream(self._latents)
        self._after_sid = graph.downstream("sid")
        self._convolutions = deque(
            node
            for node in graph.nodes
            if node.op_type in ("Conv", "ConvTranspose") and node.input[0] in self._after_latents
        )
        self._shifts: list[str] = []  # what the speaker adds to layers
        self._shifted_channels = 0
        self.flow, shift_at = self._flow()
        self.decoder = self._decoder(None if shift_at is None else 0)

    def encoder(self) -> onnx.ModelProto:
        """The graph for the mean, the log-scale and the durations. Its noise is an input."""
        graph = self._graph
        expansion = graph.before(graph.maker[self._latents].input[0], "MatMul")
        outputs = [*graph.before(expansion.input[1], "Split").output, self._durations]
        inputs = [value for value in graph.model.graph.input if value.name not in graph.constants]
        noise = graph.before(self._durations, "RandomNormalLike").output[0]
        nodes = graph.between([noise, *(value.name for value in inputs)], outputs)
        nodes.insert(0, helper.make_node("Identity", ["noise"], [noise]))
        return graph.lift(nodes, [*inputs, floats("noise")], [floats(name) for name in outputs])

    def speakers(self) -> onnx.ModelProto | None:
        """The graph from `sid` to that speaker's shifts, if the voice has speakers."""
        if not self._shifts:
            return None
        nodes = self._graph.between(["sid"], self._shifts)
        nodes.append(helper.make_node("Concat", self._shifts, ["shifts"], axis=1))
        return self._graph.lift(nodes, self._graph.model.graph.input, [floats("shifts")])

    def _flow(self) -> tuple[Network, int | None]:
        """And the place of the shift that follows its last layer."""
        couplings = []
        while self._coming(1).op_type == "Conv":
            pre, wavenet = self._weights(self._take()), []
            while len(self._weights(self._coming()).values) > 1:
                wavenet.append(self._gated(hidden=pre.values.shape[2]))
            couplings.append(model.Coupling(pre, wavenet, self._weights(self._take())))
        first = self._take()
        return model.flow(couplings, self._weights(first)), self._shift(first)

    def _gated(self, hidden: int) -> Gated:
        """One convolution makes both the residual and the skip, but in the last layer the skip."""
        wide, (values, bias, _) = self._take(), self._graph.convolution(self._take())
        residual = Weights(values[:, :, :hidden], bias[:hidden]) if len(bias) > hidden else None
        skip = Weights(values[:, :, -hidden:], bias[-hidden:])
        return Gated(self._weights(wide), self._shift(wide), residual, skip)

    def _decoder(self, shift_at: int | None) -> Network:
        stages = []
        while len(self._convolutions) > 1:
            upsampling, blocks = self._take(), list[list[list[Convolution]]]()
            branch = []
            while len(self._convolutions) > 1 and self._coming().op_type == "Conv":
                node = self._take()
                if self._graph.maker[node.input[0]].input[0] == upsampling.output[0]:
                    blocks.append([])
                branch.append(self._activated(node))
                if self._graph.readers[node.output[0]][0].op_type == "Add":
                    blocks[-1].append(branch)
                    branch = []
            [factor] = attribute(upsampling, "strides")
            stages.append(model.DecoderStage(self._activated(upsampling, shift_at), factor, blocks))
            shift_at = None
        return model.decoder(stages, self._activated(self._take()))

    def _coming(self, later: int = 0) -> NodeProto:
        if later >= len(self._convolutions):
            raise StructureError("no upsampling decoder")
        return self._convolutions[later]

    def _take(self) -> NodeProto:
        node = self._coming()
        self._convolutions.popleft()
        return node

    def _weights(self, node: NodeProto) -> Weights:
        return Weights(*self._graph.convolution(node))

    def _activated(self, node: NodeProto, shift_at: int | None = None) -> Convolution:
        slope = attribute(self._graph.before(node.input[0], "LeakyRelu"), "alpha", 0.01)
        return Convolution(Activation(slope=slope, conditioning_at=shift_at), self._weights(node))

    def _shift(self, node: NodeProto) -> int | None:
        """The place, among the speaker's shifts, of one that is added to this layer's output."""
        added = [
            name
            for reader in self._graph.readers[node.output[0]]
            for name in reader.input
            if reader.op_type == "Add" and name in self._after_sid - self._after_latents
        ]
        if not added:
            return None
        self._shifts += added
        place = self._shifted_channels
        self._shifted_channels += self._weights(node).values.shape[2]
        return place
