"""A network on disk: its layout, and its weights for every form, to suit any processor."""

from collections.abc import Sequence
from pathlib import Path

from voicekit.nn import statistics
from voicekit.nn.cpu import forms, packing
from voicekit.nn.cpu.forms import Form
from voicekit.nn.cpu.program import CpuProgram, aligned
from voicekit.nn.layout import Layout
from voicekit.nn.network import Network, Parameters
from voicekit.process.machine import cores
from voicekit.types import Tensor

WEIGHT_LEVELS = (0, *sorted({form.weight_levels for form in forms.INT8}))


def store(network: Network, path: Path, inputs: Sequence[Tensor], speaker: Tensor) -> Tensor:
    """Write files whose names start with `path`, and give the output for `inputs` in float32.

    The inputs should be typical, since int8 is balanced by what they make of each layer.
    """
    path.with_suffix(".json").write_text(network.layout.to_json())
    _write(network, path, 0)
    exact = load(path, forms.float32(), cores())
    output, found = statistics.measured(network, exact, inputs, speaker)
    for levels in WEIGHT_LEVELS[1:]:
        _write(network, path, levels, found)
    return output


def load(path: Path, form: Form, threads: int) -> CpuProgram:
    """What `store` wrote."""
    return CpuProgram(*_read(path, form.weight_levels), form, threads)


def parameters(path: Path) -> tuple[Layout, list[Parameters]]:
    """What `store` wrote, as plain float32, for a device that packs it in its own way."""
    layout, weights = _read(path, 0)
    return layout, list(packing.unpacked(layout, weights))


def unused(form: Form) -> list[str]:
    """Patterns for the files that this form does not read."""
    return [f"*{_suffix(levels)}" for levels in WEIGHT_LEVELS if levels != form.weight_levels]


def _read(path: Path, levels: int) -> tuple[Layout, Tensor]:
    stored = path.with_suffix(_suffix(levels))
    weights = aligned(stored.stat().st_size)
    with stored.open("rb") as file:
        file.readinto(weights.data)
    return Layout.from_json(path.with_suffix(".json").read_text()), weights


def _suffix(levels: int) -> str:
    return f".int{levels.bit_length() + 1}" if levels else ".float32"


def _write(
    network: Network, path: Path, levels: int, found: Sequence[statistics.Statistics] = ()
) -> None:
    with path.with_suffix(_suffix(levels)).open("wb") as file:
        file.writelines(packing.packed(network, levels, found))
