"""A network on a GPU. Its streams keep their state there, and their tiles go to it in batches."""

import weakref
from collections.abc import Sequence
from functools import partial

import numpy as np

from voicekit.nn.cuda import packing
from voicekit.nn.cuda.batch import BatchFormat
from voicekit.nn.cuda.batcher import Batcher
from voicekit.nn.cuda.gpu import CommandQueue, Gpu, Launch, Memory
from voicekit.nn.cuda.pool import Pool
from voicekit.nn.cuda.tables import LAYER
from voicekit.nn.layout import Layout
from voicekit.nn.network import Parameters
from voicekit.nn.stream import Tile
from voicekit.process.slots import CORE_SLOTS
from voicekit.types import Tensor

LONGER_TILES = 4  # than on the processor, since each tile is a trip to the GPU
BLOCKS_PER_MULTIPROCESSOR = 3  # as many as its registers can hold of `convolve`
COPY_GRID = 16, 32  # blocks for one copy, and copies at once


class CudaProgram:
    """A network that runs on a GPU.

    All of its memory but the streams' states is allocated here, so no batch has to wait for any.
    """

    def __init__(self, gpu: Gpu, layout: Layout, parameters: Sequence[Parameters]) -> None:
        self.layout = Layout(layout.signals, layout.layers, LONGER_TILES * layout.tile_frames)
        self.format, self._gpu = BatchFormat(self.layout), gpu
        self.batcher = Batcher(self._run, capacity=1)
        self.pool = Pool(partial(gpu.allocate, packing.rings(self.layout)[1]))
        table, weights = packing.packed(self.layout, parameters)
        self._table, self._weights = gpu.allocate(table.nbytes), gpu.allocate(weights.nbytes)
        self._batch = gpu.allocate(self.format.batch_bytes)
        self._packed = gpu.allocate(self.format.packed_bytes)
        self._results = gpu.allocate(self.format.results_bytes)
        with gpu.current():
            self._queue = queue = CommandQueue(gpu)
            self._host_batch = queue.host_bytes(self.format.batch_bytes)
            self._host_results = queue.host_bytes(self.format.results_bytes)
            queue.copy(self._table.ptr, table.ctypes.data, table.nbytes)
            queue.copy(self._weights.ptr, weights.ctypes.data, weights.nbytes)
            queue.wait()
            queue.record(self._launches())

    def state(self, conditioning: Tensor) -> "CudaState":
        return CudaState(self, conditioning)

    def _launches(self) -> list[Launch]:
        batch, grid = self._batch.ptr, (BLOCKS_PER_MULTIPROCESSOR * self._gpu.multiprocessors,)
        layers = []
        for index, layer in enumerate(self.layout.layers):
            record = self._table.ptr + index * LAYER.itemsize
            addresses = batch, record, self._weights.ptr, self._packed.ptr
            convolve = "convolve_exact" if layer.exact else "convolve"
            layers += [Launch("activate", grid, addresses), Launch(convolve, grid, addresses)]
        last = Launch("copy_out", COPY_GRID, (batch, self._results.ptr))
        return [Launch("copy_in", COPY_GRID, (batch,)), *layers, last]

    def _run(self, batch: list[tuple["CudaState", Tile]]) -> list[Tensor]:
        queue, tiles = self._queue, [tile for _, tile in batch]
        addresses = [state.memory.ptr for state, _ in batch]
        size, results_size = self.format.write(tiles, addresses, self._host_batch)
        with self._gpu.current():
            for state, _ in batch:
                if not state.begun:
                    queue.copy(
                        state.memory.ptr, state.conditioning.ctypes.data, state.conditioning.nbytes
                    )
                    state.begun = True
            queue.copy(self._batch.ptr, self._host_batch.ctypes.data, size)
            queue.replay()
            queue.copy(self._host_results.ctypes.data, self._results.ptr, results_size)
            queue.wait()
        return self.format.read(tiles, self._host_results)


class CudaState:
    """One stream's rings on the GPU.

    It takes its memory with its first tile, since many streams are replaced before that.
    """

    memory: Memory

    def __init__(self, program: CudaProgram, conditioning: Tensor) -> None:
        self._program = program
        self.begun = False  # whether the GPU has the conditioning
        self.conditioning = np.zeros((2, packing.conditioning_size(program.layout)), np.float32)
        self.conditioning[:, : conditioning.shape[1]] = conditioning

    def run(self, tile: Tile) -> Tensor:
        program = self._program
        share = program.format.share(tile)
        with CORE_SLOTS.released() as slot:
            if not hasattr(self, "memory"):
                self.memory = program.pool.take()
                weakref.finalize(self, program.pool.give_back, self.memory)
            return program.batcher.submit((self, tile), share, slot)
