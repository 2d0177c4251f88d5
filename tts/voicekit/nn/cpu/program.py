"""A network on the processor: its table for the kernel, and each stream's memory."""

import weakref
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from voicekit.nn.cpu import compiler, packing
from voicekit.nn.cpu.functions import FUNCTIONS
from voicekit.nn.cpu.instruction_sets import InstructionSet
from voicekit.nn.cpu.tables import LAYER, RINGS, VECTOR_BYTES, WORK
from voicekit.nn.layout import Layer, Layout, Signal
from voicekit.nn.network import LANES, LayerError, padded
from voicekit.nn.stream import Tile
from voicekit.process import host
from voicekit.types import Tensor

TASK_BYTES = 32 << 10  # of a task's input, so that it stays in the nearest cache
SPARE_STATES = 4  # of ended streams, whose memory is kept for the next
MIN_TASK_ROWS = 96  # a wide layer would else read its weights again too often


def aligned(size: int) -> Tensor:
    """Bytes that start where a line of the cache does."""
    memory = np.empty(size + VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % VECTOR_BYTES
    return memory[start : start + size]


class CpuProgram:
    """A network that runs on the processor. `weights` must be packed for the instruction set."""

    def __init__(
        self, layout: Layout, weights: Tensor, instruction_set: InstructionSet, threads: int
    ) -> None:
        self.layout, self.weights, self.threads = layout, weights, threads
        self.kernel = compiler.loaded(instruction_set)
        self.spare_memory: deque[Tensor] = deque(maxlen=SPARE_STATES)
        self._instruction_set = instruction_set
        sizes = [
            4 * int(rows) * signal.spread * padded(signal.channels)
            for signal, rows in zip(layout.signals, layout.capacities, strict=True)
        ]
        self.ring_places: list[int] = np.cumsum([0, *sizes]).tolist()
        # A stream's copy of the conditioning ends in neutral values, for the layers that take none.
        widest = max(signal.channels for signal in layout.signals)
        self.conditioning_row = padded(layout.conditioning_size) + padded(widest)
        self.table, self.scratch_bytes = np.zeros(len(layout.layers), LAYER), 0
        place, shapes = 0, packing.shapes(layout, instruction_set.weight_levels)
        for record, layer, target, shape in zip(
            self.table, layout.layers, layout.outputs, shapes, strict=True
        ):
            for name, size in shape.sizes.items():
                record[f"{name}_at"], place = place, place + size
            self._describe(record, layer, target, shape)
            self._share_out(record, layer, target, shape)
        if place != len(weights):
            raise LayerError(f"the model's layers take {place} bytes, but it has {len(weights)}")

    def state(self, conditioning: Tensor) -> "CpuState":
        return CpuState(self, conditioning)

    def _describe(
        self, record: np.void, layer: Layer, target: Signal, shape: packing.Shape
    ) -> None:
        source = self.layout.signals[layer.source]
        scales = (
            padded(self.layout.conditioning_size)
            if layer.conditioning_at is None
            else layer.conditioning_at
        )
        fields = {name: getattr(layer, name) for name in ("slope", "taps", "dilation", "stride")}
        fields |= {name: getattr(shape, name) for name in ("rounded", "channels", "outputs")}
        fields |= {
            "activation": list(FUNCTIONS).index(layer.activation),
            "first": layer.first,
            "residuals": len(layer.residuals),
            "source_rate": source.rate,
            "source_bytes": 4 * shape.width,
            "conditioning_scales_at": 4 * scales,
            "conditioning_shifts_at": 4 * (scales + self.conditioning_row),
        }
        # The source is read in steps, and the rest in the target's rows.
        indexes = [source.index, target.index, *layer.residuals, *[target.index] * len(RINGS)]
        for name, index in zip(RINGS, indexes, strict=False):
            signal = self.layout.signals[index]
            unit, crop = (1, 0) if name == "source" else (target.spread, target.crop)
            fields[f"{name}_at"] = self.ring_places[index]
            fields[f"{name}_size"] = self.layout.capacities[index] * signal.spread // unit
            fields[f"{name}_crop"] = signal.crop - crop
        for name, value in fields.items():
            record[name] = value

    def _share_out(
        self, record: np.void, layer: Layer, target: Signal, shape: packing.Shape
    ) -> None:
        """Threads share a layer by its outputs if its weights outweigh its rows, else by rows."""
        step_bytes = shape.channels * (1 if shape.rounded else 4)
        rows = max(MIN_TASK_ROWS, TASK_BYTES // (step_bytes * layer.stride))
        record["task_rows"] = rows = rows + -rows % self._instruction_set.rows
        tile_rows = self.layout.tile_frames * target.rate // target.spread
        width = self._instruction_set.vectors[0] * LANES
        by_outputs = shape.outputs >= max(width * self.threads, tile_rows)
        shares = self.threads if by_outputs else 1
        record["task_outputs"] = -(-shape.outputs // (width * shares)) * width
        record["row_shares"] = self.threads // shares
        steps = rows * layer.stride + layer.span
        record["inputs_at"] = start = 4 * (shape.channels + padded(steps))
        self.scratch_bytes = max(self.scratch_bytes, start + steps * step_bytes)


class CpuState:
    """One stream's rings, which all lie in one block of memory."""

    def __init__(self, program: CpuProgram, conditioning: Tensor) -> None:
        self._program = program
        self._memory: Tensor | None = None  # many streams are replaced before they are read
        self.conditioning = aligned(8 * program.conditioning_row).view(np.float32).reshape(2, -1)
        self.conditioning[:] = [[1], [0]]
        self.conditioning[:, : conditioning.shape[1]] = conditioning

    @property
    def memory(self) -> Tensor:
        """An ended stream's, if there is one: in a virtual machine, new pages can take 0.1 s."""
        if self._memory is None:
            spare = self._program.spare_memory
            try:
                self._memory = spare.pop()
            except IndexError:
                self._memory = aligned(self._program.ring_places[-1])
            weakref.finalize(self, spare.append, self._memory)
        return self._memory

    def run(self, tile: Tile) -> Tensor:
        for (signal, start, end), values in tile.inputs:
            ring = self._ring(signal)
            rows = np.arange(start, end) % len(ring)
            ring[rows, : signal.channels], ring[rows, signal.channels :] = values, 0
        self.compute(tile.starts, tile.ends, tile.frames)
        signal, start, end = tile.wanted
        ring = self._ring(signal)
        return ring.take((np.arange(start, end) + signal.crop) % len(ring), 0)[:, : signal.channels]

    def compute(self, starts: Tensor, ends: Tensor, frames: int) -> None:
        # A helper that comes late finds all tasks of its own `work` claimed, and does nothing.
        work = np.zeros(len(starts), WORK)
        work["start"], work["end"] = starts, ends
        arrays = self._program.table, work, self._program.weights, self.conditioning, self.memory
        with suppress(RuntimeError):  # no thread can be started once Python is exiting
            for _ in range(self._program.threads - 1):
                _helpers.submit(self._run, arrays, frames)
        self._run(arrays, frames)

    def _run(self, shared: Sequence[Tensor], frames: int) -> None:
        arrays = *shared, aligned(self._program.scratch_bytes)
        with host.native_call():
            self._program.kernel(*(each.ctypes.data for each in arrays), len(shared[0]), frames)

    def _ring(self, signal: Signal) -> Tensor:
        start, end = self._program.ring_places[signal.index : signal.index + 2]
        return self.memory[start:end].view(np.float32).reshape(-1, padded(signal.channels))


_helpers = ThreadPoolExecutor(thread_name_prefix="kernel")


@host.after_fork
def _replace_helpers() -> None:
    global _helpers
    _helpers = ThreadPoolExecutor(thread_name_prefix="kernel")
