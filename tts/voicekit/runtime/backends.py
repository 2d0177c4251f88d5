"""The back ends: each is a runtime and a precision."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from voicekit.runtime import open_vino
from voicekit.runtime.onnx_runtime import Session, TimeFirstSession
from voicekit.runtime.stages import Stage

PORTABLE, PORTABLE_INT8 = "onnxruntime-f32", "onnxruntime-int8"
PORTABLE_BACKENDS = (PORTABLE, PORTABLE_INT8)
FLOAT = (PORTABLE, "openvino-f32", "openvino-bf16")
INT8 = (PORTABLE_INT8, "openvino-int8")
BACKENDS = (*FLOAT, *INT8)


class Step(NamedTuple):
    """A stage as it is stored, and what to run it on."""

    file: str  # from the voice's folder
    ratio: int
    margin: int
    backend: str = PORTABLE


Plan = Sequence[Step]


def load(folder: Path, step: Step, threads: int) -> Stage:
    """A stage that is ready to run."""
    model, ratio, margin = folder / step.file, step.ratio, step.margin
    if step.backend.startswith("openvino"):
        floats = "bf16" if step.backend.endswith("bf16") else "f32"
        return Stage(open_vino.OpenVino(model, floats, ratio, margin), ratio, margin)
    session = Session if step.backend == PORTABLE else TimeFirstSession
    return Stage(session(model, threads), ratio, margin)


def name(plan: Plan) -> str:
    """The furthest that any stage is from the portable path."""
    return max((step.backend for step in plan), key=BACKENDS.index, default=PORTABLE)


def candidates() -> list[str]:
    """The back ends that this machine runs natively."""
    if not open_vino.is_usable():
        return [*PORTABLE_BACKENDS]
    return [name for name in BACKENDS if not name.endswith("bf16") or open_vino.has_bf16()]
