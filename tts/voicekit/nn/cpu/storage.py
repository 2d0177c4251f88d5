"""A network on disk: its layout, and its weights packed for every instruction set."""

from collections.abc import Sequence
from pathlib import Path

from voicekit.nn import statistics
from voicekit.nn.cpu import instruction_sets, packing
from voicekit.nn.cpu.instruction_sets import InstructionSet
from voicekit.nn.cpu.program import CpuProgram, aligned
from voicekit.nn.layout import Layout
from voicekit.nn.network import Network, Parameters
from voicekit.process.machine import cores
from voicekit.types import Tensor

WEIGHT_LEVELS = (
    0,
    *sorted({each.weight_levels for each in instruction_sets.INT8}),
)


def store(network: Network, path: Path, inputs: Sequence[Tensor], conditioning: Tensor) -> Tensor:
    """Write files whose names start with `path`, and give the output for `inputs` in float32.

    The inputs should be typical, since int8 is balanced by what they make of each layer.
    """
    path.with_suffix(".json").write_text(network.layout.to_json())
    _write(network, path, 0)
    exact = load(path, instruction_sets.float32(), cores())
    output, found = statistics.measured(network, exact, inputs, conditioning)
    for levels in WEIGHT_LEVELS[1:]:
        _write(network, path, levels, found)
    return output


def load(path: Path, instruction_set: InstructionSet, threads: int) -> CpuProgram:
    """What `store` wrote."""
    return CpuProgram(*_read(path, instruction_set.weight_levels), instruction_set, threads)


def parameters(path: Path) -> tuple[Layout, list[Parameters]]:
    """What `store` wrote, as plain float32, for a device that packs it in its own way."""
    layout, weights = _read(path, 0)
    return layout, list(packing.unpacked(layout, weights))


def unused(instruction_set: InstructionSet) -> list[str]:
    """Patterns for the files that this instruction set does not read."""
    return [
        f"*{_suffix(levels)}" for levels in WEIGHT_LEVELS if levels != instruction_set.weight_levels
    ]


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
