"""Stages on OpenVINO, which is optional, and is imported only when it is used."""

import sys
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from voicekit import host
from voicekit.errors import VoicekitError, extra
from voicekit.runtime.runner import Runner, Tensor, contiguous, never_free

_inherited = False  # whether this is a forked child of a process that had loaded OpenVINO


class OpenVino(Runner):
    """A stage on OpenVINO, compiled once for each thread that calls at the same time.

    Each call then runs on one core, with no hand-over to another thread. A full tile has a graph
    of its own: with a fixed shape the additions fuse into the convolutions, which saves a fifth.

    Compiling does need OpenVINO's threads. A forked child has none, so its callers take turns on
    the graphs that it inherited.
    """

    few_shapes = True
    tile_steps = 4096  # each call costs more here; with more, few tiles would be full

    def __init__(self, model: Path, precision: str, ratio: int, margin: int) -> None:
        self._settings = {
            "INFERENCE_PRECISION_HINT": precision,
            "INFERENCE_NUM_THREADS": 1,
            "ENABLE_CPU_PINNING": False,
        }
        self._full_steps = self.tile_steps // ratio + 2 * margin
        self._turn: AbstractContextManager[object] = nullcontext()
        with host.native_call():
            super().__init__()
            self._read(model, precision)
            self._idle = {False: [self._compile(False)], True: []}
        # On the side, since loading the next stage and encoding the first words need not wait.
        self._fixing = threading.Thread(target=self._compile_fixed, daemon=True)
        self._fixing.start()

    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        full = inputs["x"].shape[-1] == self._full_steps
        if full and not _inherited:
            self._fixing.join()
        with host.native_call(), self._turn:
            if _inherited and not self._idle[True]:
                full = False
            try:
                request = self._idle[full].pop()
            except IndexError:
                request = self._compile(full)
            try:
                return [self._infer(request, inputs)]
            finally:
                self._idle[full].append(request)

    def after_fork(self) -> None:
        never_free(dict(vars(self)))
        self._turn = threading.Lock()

    def _read(self, model: Path, precision: str) -> None:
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

    def _infer(self, request: Any, inputs: Mapping[str, Tensor]) -> Tensor:
        # `infer` can take the arrays itself, but its checks cost a twentieth of the whole.
        given = [
            _bf16(inputs[n]) if self._bf16 and n == "x" else contiguous(inputs[n])
            for n in self._inputs
        ]
        for index, array in enumerate(given):
            kind = self._graph.input(index).get_element_type()
            request.set_input_tensor(index, self._tensor(array, array.shape, kind))
        request.infer(share_outputs=True)
        output: Tensor = request.get_output_tensor().data.copy()
        return output.view(np.uint16) if output.itemsize == 2 else output

    def _compile_fixed(self) -> None:
        with suppress(Exception), host.native_call():  # the first caller tries again, and raises
            self._idle[True].append(self._compile(True))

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
        return np.ascontiguousarray(array)
    return ((np.ascontiguousarray(array).view(np.uint32) + 0x8000) >> 16).astype(np.uint16)


def is_usable() -> bool:
    """Whether it is installed, and can compile in this process. This does not load it."""
    return not _inherited and find_spec("openvino") is not None


def has_bf16() -> bool:
    """Whether this processor computes in bf16."""
    with host.native_call():
        return "BF16" in _openvino().Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _openvino() -> Any:
    """Importing OpenVINO imports its converter, which reports usage. We need no converter."""
    if _inherited:
        raise VoicekitError(
            "OpenVINO cannot load a voice in a process that was forked after it had started: "
            "load the voice before the fork, or unset VOICEKIT_BACKEND"
        )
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


@host.after_fork
def _note_fork() -> None:
    global _inherited
    _inherited = "openvino" in sys.modules
