"""The published graph, with the values inside it brought out: the reference for our own parts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

from voicekit.model_files import hub
from voicekit.onnx_graphs.graph import Graph, floats
from voicekit.onnx_graphs.session import Session
from voicekit.process.machine import cores
from voicekit.types import Tensor
from voicekit.voices.kokoro import model
from voicekit.voices.kokoro.harmonics import FEATURES, TEXT_CHANNELS

FEATURES_NAME = f"{model.ROOT}Concat_output_0"  # [1, channels, frames]
PITCH_NAME = "/encoder/Reshape_output_0"  # in Hz, twice for each frame
SPECTRA_NAME = f"{model.ROOT}generator/Concat_3_output_0"
_FEATURE_PARTS = "text", "pitch", "energy"


class Published:
    """The whole graph, as it was downloaded."""

    def __init__(self, file: Path) -> None:
        with hub.reading(file):
            self.graph = Graph(onnx.load(file))
            self._norms = {name: self._norm(name) for name in model.norms(self.graph)}
            self._feature_parts = list(self.graph.maker[FEATURES_NAME].input)

    def whole(self, ids: Sequence[int], style: Tensor, *also: str) -> list[Tensor]:
        """The samples, the scales and shifts that its normalizations came to, and `also`."""
        inputs = {"input_ids": np.array([ids]), "style": style[None], "speed": np.ones(1, "f")}
        return self._run(inputs, also)

    def decoded(self, values: Tensor, style: Tensor) -> list[Tensor]:
        """The same from the front's values, by the decoder alone."""
        inputs = dict(zip(self._feature_parts, _feature_parts(values), strict=True))
        pitch_hz = values[:, FEATURES:].reshape(1, -1)
        return self._run(inputs | {PITCH_NAME: pitch_hz, "style": style[None]})

    def body(self) -> onnx.ModelProto:
        """The body as a graph of its own, for `body_conditioning`."""
        norms = [norm for name, norm in self._norms.items() if "generator/" not in name]
        outputs = [name for norm in norms for name in norm]
        pairs = zip(_FEATURE_PARTS, self._feature_parts, strict=True)
        nodes = [helper.make_node("Identity", [ours], [theirs]) for ours, theirs in pairs]
        nodes += self.graph.between([*self._feature_parts, "style"], outputs)
        inputs = [*map(floats, [*_FEATURE_PARTS, "style"])]
        return self.graph.lift(nodes, inputs, [*map(floats, outputs)])

    def _run(self, inputs: dict[str, Tensor], also: Sequence[str] = ()) -> list[Tensor]:
        inner = [name for norm in self._norms.values() for name in norm]
        names = list(dict.fromkeys(["waveform", *also, *inner]))
        kind = helper.np_dtype_to_tensor_dtype
        declared = [
            helper.make_tensor_value_info(name, kind(value.dtype), value.shape)
            for name, value in inputs.items()
        ]
        part = self.graph.lift(self.graph.between(inputs, names), declared, [*map(floats, names)])
        outputs = Session(part.SerializeToString(), cores(), once=True)(inputs)
        found = dict(zip(names, outputs, strict=True))
        conditioning = _conditioning([found[name] for name in inner])
        return [found["waveform"].reshape(-1), conditioning, *(found[name] for name in also)]

    def _norm(self, name: str) -> tuple[str, str, str, str]:
        """The mean, deviation, scale and shift in `(x - mean) / deviation * scale + shift`."""
        maker, shift = self.graph.maker, f"{model.ROOT}{name}/Slice_1_output_0"
        scale, normal = maker[self.graph.readers[shift][0].input[0]].input
        centred, deviation = maker[normal].input
        return maker[centred].input[1], deviation, scale, shift


def body_conditioning(body: Session, values: Tensor, style: Tensor) -> Tensor:
    """The scales and shifts that the body's normalizations come to, for the front's values."""
    inputs = dict(zip(_FEATURE_PARTS, _feature_parts(values), strict=True))
    return _conditioning(body(inputs | {"style": style[None]}))


def _feature_parts(values: Tensor) -> list[Tensor]:
    return np.split(values.T[None, :FEATURES], [TEXT_CHANNELS, TEXT_CHANNELS + 1], axis=1)


def _conditioning(inner: Sequence[Tensor]) -> Tensor:
    """From the four values of each normalization in turn."""
    mean, deviation, scale, shift = (
        np.concatenate([each.reshape(-1) for each in inner[at::4]]) for at in range(4)
    )
    return np.stack([scale / deviation, shift - mean * scale / deviation])
