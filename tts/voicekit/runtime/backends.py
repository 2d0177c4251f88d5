"""Running an ONNX graph. This is the one seam between our logic and the runtimes."""

import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from voicekit.errors import extra

Tensor = NDArray[Any]

PORTABLE = "onnxruntime-f32"
BACKENDS = (PORTABLE, "openvino-f32", "openvino-bf16")

onnxruntime.disable_telemetry_events()  # in case it was loaded before voicekit was


class Runner(Protocol):
    """A loaded graph, which several threads may call at once."""

    few_shapes: bool  # whether each new input shape costs a compilation
    tile_steps: int  # the most output steps to ask for at once

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        """The outputs. Inputs that this graph does not take are ignored."""


class Session:
    """A graph on ONNX Runtime."""

    few_shapes = False
    tile_steps = 2048  # at 8192 the last stage falls out of cache, and is a tenth slower

    def __init__(self, model: Path | bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # A pool that spins while idle starves the LLM that shares these cores.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # A pattern is kept for every input shape ever seen, and ours seldom repeat.
        options.enable_mem_pattern = False
        options.log_severity_level = 4  # failures are raised, not printed
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [value.name for value in self._session.get_inputs()]

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        outputs: list[Tensor] = self._session.run(None, {n: inputs[n] for n in self._inputs})
        return outputs


class OpenVino:
    """A stage on OpenVINO, compiled once for each thread that calls at the same time.

    Each call then runs on one core, with no hand-over to another thread. A full tile has a graph
    of its own: with a fixed shape the additions fuse into the convolutions, which saves a fifth.
    """

    few_shapes = True
    tile_steps = 4096  # each call costs more here; with more, few tiles would be full

    def __init__(self, model: Path, precision: str, ratio: int, margin: int) -> None:
        self._settings = {
            "INFERENCE_PRECISION_HINT": precision,
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        openvino = _openvino()
        self._core, self._tensor = openvino.Core(), openvino.Tensor
        graph = self._core.read_model(model.read_bytes())
        self._inputs = ["speaker" if "speaker" in port.names else "x" for port in graph.inputs]
        self._bf16 = openvino.Type.bf16 if precision == "bf16" else None
        edges = openvino.preprocess.PrePostProcessor(graph)
        if self._bf16:
            # Stages hand on bf16, as uint16. Asked for float32, OpenVINO would also compute all
            # that the residual paths reach in float32.
            edges.input(self._inputs.index("x")).tensor().set_element_type(self._bf16)
            if graph.output().get_partial_shape()[1] != 1:  # the last stage gives samples
                edges.output().tensor().set_element_type(self._bf16)
        self._graph = edges.build()
        self._full_steps = self.tile_steps // ratio + 2 * margin
        self._idle = {False: [self._compile(False)], True: []}
        # On the side, since loading the next stage and encoding the first words need not wait.
        aside = ThreadPoolExecutor(1)
        self._fixing = aside.submit(lambda: self._idle[True].append(self._compile(True)))
        aside.shutdown(wait=False)

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        full = inputs["x"].shape[-1] == self._full_steps
        if full:
            self._fixing.result()
        try:
            request = self._idle[full].pop()
        except IndexError:
            request = self._compile(full)
        # `infer` can take the arrays itself, but its checks cost a twentieth of the whole.
        given = [_bf16(inputs[n]) if self._bf16 and n == "x" else inputs[n] for n in self._inputs]
        for index, array in enumerate(given):
            kind = self._graph.input(index).get_element_type()
            request.set_input_tensor(index, self._tensor(array, array.shape, kind))
        request.infer(share_outputs=True)
        output = request.get_output_tensor().data.copy()
        self._idle[full].append(request)
        return [output.view(np.uint16) if output.itemsize == 2 else output]

    def _compile(self, full: bool) -> Any:
        graph = self._graph.clone()
        if full:
            shape = graph.input(index := self._inputs.index("x")).get_partial_shape()
            shape[3] = self._full_steps
            graph.reshape({index: shape})
        return self._core.compile_model(graph, "CPU", self._settings).create_infer_request()


def _bf16(array: Tensor) -> Tensor:
    """The upper half of each float32, rounded."""
    if array.dtype == np.uint16:
        return array
    return ((array.view(np.uint32) + 0x8000) >> 16).astype(np.uint16)


def load(model: Path, backend: str, threads: int, ratio: int, margin: int) -> Runner:
    """A stage on one of BACKENDS."""
    if backend == PORTABLE:
        return Session(model, threads)
    return OpenVino(model, backend.split("-")[1], ratio, margin)


def has_openvino() -> bool:
    """Whether the optional runtime is installed. This does not load it."""
    return find_spec("openvino") is not None


def candidates() -> list[str]:
    """The back ends that this machine runs natively."""
    if not has_openvino():
        return [PORTABLE]
    abilities = _openvino().Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return [name for name in BACKENDS if not name.endswith("bf16") or "BF16" in abilities]


def _openvino() -> Any:
    """Importing OpenVINO imports its converter, which reports usage. We need no converter."""
    converter = "openvino.tools.ovc"
    if block := converter not in sys.modules:
        sys.modules[converter] = None  # type: ignore[assignment]  # makes importing it fail
    try:
        with extra("fast"):
            import openvino
    finally:
        if block:
            del sys.modules[converter]
    return openvino
