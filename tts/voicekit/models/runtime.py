"""Running an ONNX graph. This is the one seam between our logic and the runtimes."""

import queue
import sys
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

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
    """A graph on OpenVINO, compiled once for each thread that calls at the same time.

    Each call then runs on one core, with no hand-over to another thread.
    """

    few_shapes = True
    tile_steps = 8192  # each call costs more here

    def __init__(self, model: Path, precision: str) -> None:
        settings = {
            "INFERENCE_PRECISION_HINT": precision,
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        core = _openvino().Core()
        graph = core.read_model(model.read_bytes())
        self._compile = partial(core.compile_model, graph, "CPU", settings)
        self._inputs = ["speaker" if "speaker" in port.names else "x" for port in graph.inputs]
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        self._idle.put(self._compile().create_infer_request())

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        try:
            request = self._idle.get_nowait()
        except queue.Empty:
            request = self._compile().create_infer_request()
        outputs = request.infer([inputs[name] for name in self._inputs], share_inputs=True)
        self._idle.put(request)
        return list(outputs.to_tuple())


def load(model: Path, backend: str, threads: int) -> Runner:
    """A graph on one of BACKENDS."""
    return (
        Session(model, threads) if backend == PORTABLE else OpenVino(model, backend.split("-")[1])
    )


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
