"""Graphs on ONNX Runtime, which runs everywhere."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from voicekit import host
from voicekit.runtime.runner import Runner, Tensor, contiguous, never_free

onnxruntime.disable_telemetry_events()  # in case it was loaded before voicekit was


class Session(Runner):
    """A graph on ONNX Runtime."""

    few_shapes = False
    tile_steps = 2048  # at 8192 the last stage falls out of cache, and is a tenth slower

    def __init__(self, model: Path | bytes, threads: int) -> None:
        self._model, self._threads = model, threads
        self._session: Any = None
        with host.native_call():
            super().__init__()
            self._inputs = [value.name for value in self._opened().get_inputs()]

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        given = {name: contiguous(inputs[name]) for name in self._inputs}
        with host.native_call():
            outputs: list[Tensor] = self._opened().run(None, given)
        return outputs

    def after_fork(self) -> None:
        if self._threads > 1:  # its pool is gone, so it is opened again when it is next used
            never_free(self._session)
            self._session = None

    def _opened(self) -> Any:
        if self._session is None:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = self._threads
            # A pool that spins while idle starves the LLM that shares these cores.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            # A pattern is kept for every input shape ever seen, and ours seldom repeat.
            options.enable_mem_pattern = False
            options.log_severity_level = 4  # failures are raised, not printed
            providers = ["CPUExecutionProvider"]
            self._session = onnxruntime.InferenceSession(self._model, options, providers)
        return self._session


class TimeFirstSession(Session):
    """A stage that takes and gives [time, channels]. From one to the next, nothing is copied."""

    tile_steps = 8192  # it has more nodes, so each call costs more

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        [y] = super().__call__({name: value[0, :, 0].T for name, value in inputs.items()})
        return [y.T[None, :, None]]


class Branches(Runner):
    """Time-first graphs that read one input, with their outputs' channels side by side.

    With threads to spare they run at the same time. That gains more than sharing out each node,
    since many nodes are small, and some use one thread whatever they are given.
    """

    few_shapes = False
    tile_steps = 4096

    def __init__(self, models: Sequence[Path], threads: int) -> None:
        super().__init__()
        each = max(1, threads // len(models))
        self._sessions = [Session(model, each) for model in models]
        self._together = threads >= len(models) > 1

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        given = {name: contiguous(value[0, :, 0].T) for name, value in inputs.items()}
        runs: list[Callable[[], list[Tensor]]] = [partial(each, given) for each in self._sessions]
        with ThreadPoolExecutor(len(self._sessions)) as pool:
            with suppress(RuntimeError):  # no thread can be started once Python is exiting
                if self._together:
                    runs[1:] = [pool.submit(run).result for run in runs[1:]]
            outputs = [run()[0] for run in runs]
        return [np.concatenate(outputs, axis=1).T[None, :, None]]

    def after_fork(self) -> None:
        """Its threads last only for a call."""
