"""Running an ONNX graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

Tensor = NDArray[Any]

onnxruntime.disable_telemetry_events()  # in case it was loaded before voicekit was


class Session:
    """A loaded graph, which several threads may call at once."""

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
        """The outputs. Inputs that this graph does not take are ignored."""
        outputs: list[Tensor] = self._session.run(None, {n: inputs[n] for n in self._inputs})
        return outputs
