"""Where a stored network runs: on the processor with one of its instruction sets, or on a GPU."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from voicekit.errors import InputError, extra
from voicekit.nn.cpu import instruction_sets, storage
from voicekit.nn.stream import Program
from voicekit.process import host, machine
from voicekit.types import GpuModel

if TYPE_CHECKING:
    from voicekit.nn.cuda.gpu import Gpu


class Backend(NamedTuple):
    """A device, and how to compute on it.

    With a GPU, `instruction_set` and `threads` are for the parts that stay on the processor.
    """

    instruction_set: instruction_sets.InstructionSet
    threads: int
    gpu: Gpu | None = None

    @classmethod
    def chosen(cls, fast: bool, threads: int | None, device: str) -> Backend:
        """The back end for these options. A device that cannot be used is an error."""
        if threads is not None and not (isinstance(threads, int | np.integer) and threads >= 1):
            raise InputError(f"threads must be a whole number from 1, or None, not {threads!r}")
        threads = int(threads or machine.default_threads())
        if (index := machine.gpu_index(device)) is None:
            return cls(instruction_sets.chosen(fast), threads)
        with extra("cuda"), host.native_call():
            from voicekit.nn.cuda import gpu

        return cls(instruction_sets.chosen(fast), threads, gpu.opened(index))

    @property
    def name(self) -> str:
        """How the layers compute."""
        return "float16" if self.gpu else self.instruction_set.name

    @property
    def device(self) -> str:
        """Where they compute."""
        return self.gpu.name if self.gpu else machine.CPU

    @property
    def unused_files(self) -> list[str]:
        """Patterns for the stored weights that `load` does not read."""
        return storage.unused(instruction_sets.float32() if self.gpu else self.instruction_set)

    def load(self, path: Path) -> Program:
        """What `storage.store` wrote."""
        if not self.gpu:
            return storage.load(path, self.instruction_set, self.threads)
        from voicekit.nn.cuda.program import CudaProgram

        return CudaProgram(self.gpu, *storage.parameters(path))

    def gpu_model(self, programs: Sequence[Program]) -> GpuModel | None:
        """The owner of the GPU's memory for a model that is made of these programs."""
        if not self.gpu:
            return None
        from voicekit.nn.cuda.model import CudaModel

        return CudaModel(self.gpu, programs)
