"""Graphs on ONNX Runtime, which runs everywhere."""

import ctypes
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from voicekit.process import host
from voicekit.types import Tensor

onnxruntime.disable_telemetry_events()  # in case it was loaded before voicekit was


class Session:
    """A loaded graph, which several threads may call at once.

    One that is run only `once` is not optimized, since that takes longer than it saves.
    """

    def __init__(self, model: Path | bytes, threads: int, once: bool = False) -> None:
        self._model, self._threads, self._once = model, threads, once
        self._session: Any = None
        with host.native_call():
            _sessions.add(self)
            self._inputs = [value.name for value in self._opened().get_inputs()]

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        """The outputs. Inputs that this graph does not take are ignored."""
        given = {name: np.ascontiguousarray(inputs[name]) for name in self._inputs}
        with host.native_call():
            outputs: list[Tensor] = self._opened().run(None, given)
        return outputs

    def after_fork(self) -> None:
        """A forked child has none of the pool's threads, so it opens the graph again."""
        if self._threads > 1:
            # It is never freed, since its destructor would wait for ever for those threads.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._session))
            self._session = None

    def _opened(self) -> Any:
        if self._session is None:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = self._threads
            # A pool that spins while idle starves the LLM that shares these cores.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            # A pattern is kept for every input shape ever seen, and ours seldom repeat.
            options.enable_mem_pattern = False
            if self._once:
                options.graph_optimization_level = (
                    onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
                )
                options.add_session_config_entry("session.disable_prepacking", "1")
            options.log_severity_level = 4  # failures are raised, not printed
            providers = ["CPUExecutionProvider"]
            self._session = onnxruntime.InferenceSession(self._model, options, providers)
        return self._session


_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


@host.after_fork
def _tell_sessions() -> None:
    for session in _sessions:
        session.after_fork()
