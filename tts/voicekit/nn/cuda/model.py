"""The one owner of the GPU memory that a model's streams use.

Memory is set aside before it is needed. So on a full GPU a new speech or call is refused, and takes
nothing from one that has begun.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from voicekit.errors import OutOfMemory
from voicekit.nn.cuda.gpu import Gpu
from voicekit.nn.cuda.program import CudaProgram
from voicekit.nn.stream import Program
from voicekit.types import BatchObserver

SPARE_STREAMS = 8  # beyond what a server has admitted, so that it knows in time of a full GPU


class CudaModel:
    """A `GpuModel`. Each of its streams takes one block from the pool of each of its programs."""

    def __init__(self, gpu: Gpu, programs: Sequence[Program]) -> None:
        self._gpu = gpu
        self._programs = [each for each in programs if isinstance(each, CudaProgram)]
        self._speeches: set[object] = set()
        self._reserving_ahead = threading.Lock()
        self._is_full = False  # whether the last try at that failed

    @property
    def reserved(self) -> int:
        """How many streams there is memory for."""
        return min(program.pool.count for program in self._programs)

    @contextmanager
    def room_for_stream(self) -> Iterator[None]:
        self._speeches.add(speech := object())
        try:
            self._reserve(len(self._speeches))
            yield
        finally:
            self._speeches.remove(speech)

    def admits(self, streams: int) -> bool:
        has_room = streams <= self.reserved or not self._is_full
        if self.reserved < streams + SPARE_STREAMS:
            reserve = partial(self._reserve_ahead, streams + SPARE_STREAMS)
            threading.Thread(target=reserve, name="voicekit-gpu-memory", daemon=True).start()
        return has_room

    def watch(self, on_batch: BatchObserver, on_failure: Callable[[], None]) -> None:
        self._gpu.on_failure = on_failure
        for program in self._programs:
            program.batcher.on_batch = on_batch

    def _reserve(self, streams: int) -> None:
        """A stream at a time, so that no program gets memory that another's lack would waste."""
        for count in range(self.reserved + 1, streams + 1):
            for program in self._programs:
                program.pool.reserve(count)

    def _reserve_ahead(self, streams: int) -> None:
        with self._reserving_ahead:
            try:
                self._reserve(streams)
            except OutOfMemory:
                self._is_full = True
            else:
                self._is_full = False
