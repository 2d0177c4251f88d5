"""The back ends: each is a runtime and a precision."""

from pathlib import Path

from voicekit.runtime import open_vino
from voicekit.runtime.onnx_runtime import Session
from voicekit.runtime.runner import Runner

PORTABLE = "onnxruntime-f32"
BACKENDS = (PORTABLE, "openvino-f32", "openvino-bf16")


def load(model: Path, backend: str, threads: int, ratio: int, margin: int) -> Runner:
    """A stage on one of BACKENDS."""
    if backend == PORTABLE:
        return Session(model, threads)
    return open_vino.OpenVino(model, backend.split("-")[1], ratio, margin)


def candidates() -> list[str]:
    """The back ends that this machine runs natively."""
    if not open_vino.is_usable():
        return [PORTABLE]
    return [name for name in BACKENDS if not name.endswith("bf16") or open_vino.has_bf16()]
