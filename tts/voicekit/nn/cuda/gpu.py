"""One GPU. All that touches CuPy is here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import cupy
import cupyx
import numpy as np

from voicekit.errors import OutOfMemory, VoicekitError, brief
from voicekit.nn.cuda import tables
from voicekit.process import host
from voicekit.process.once import LoadedOnce
from voicekit.types import Tensor

MIN_CAPABILITY = 7, 5  # the first with the tensor cores' instruction that we use
BLOCK_THREADS = 4 * tables.WARP
# CUDA's numbers for its errors.
NO_MEMORY = 2
CURES = {
    3: "a process that was forked cannot use a GPU, so use multiprocessing's spawn method",
    35: "install NVIDIA's driver, of version 580 or later",
    100: "check that nvidia-smi lists one, and that CUDA_VISIBLE_DEVICES does not hide it",
}


class Memory(Protocol):
    """A block on the GPU, which is freed with this object."""

    ptr: int


class Launch(NamedTuple):
    """A kernel, with its grid of blocks and the addresses that are its arguments."""

    kernel: str
    grid: tuple[int, ...]
    addresses: Sequence[int]


@contextmanager
def _calling_cuda(name: str) -> Iterator[None]:
    try:
        with host.native_call():
            yield
    except (RuntimeError, OSError, cupy.cuda.compiler.CompileException) as error:
        if (status := getattr(error, "status", 0)) == NO_MEMORY:
            raise OutOfMemory(f"{name} is out of memory: run fewer streams at once") from error
        cure = CURES.get(status, "check the driver, and that the cuda extra is installed whole")
        raise VoicekitError(f"cannot use {name} ({brief(error)}): {cure}") from error


class Gpu:
    """Opening it compiles the kernels."""

    def __init__(self, index: int) -> None:
        self._index, self.name = index, f"cuda:{index}"
        self.on_failure: Callable[[], None] = lambda: None
        with _calling_cuda(self.name):
            if index >= (count := cupy.cuda.runtime.getDeviceCount()):
                raise VoicekitError(f"there is no {self.name}: the last GPU is cuda:{count - 1}")
            properties = cupy.cuda.runtime.getDeviceProperties(index)
        self.name += f" ({properties['name'].decode()})"
        self.multiprocessors: int = properties["multiProcessorCount"]
        if (properties["major"], properties["minor"]) < MIN_CAPABILITY:
            raise VoicekitError(f"{self.name} is too old: use a T4, an RTX 20 or a later GPU")
        with self.current():
            self.module = cupy.RawModule(code=tables.source())
            self.module.compile()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Send the CUDA calls in this block to this GPU, and turn their errors into ours.

        CUDA's errors, but for a lack of memory, stay until the process ends.
        """
        driver = cupy.cuda.driver
        try:
            with _calling_cuda(self.name):
                # `with cupy.cuda.Device` would switch back to GPU 0, which makes a context on it.
                before = driver.ctxGetCurrent()
                cupy.cuda.runtime.setDevice(self._index)
                try:
                    yield
                finally:
                    driver.ctxSetCurrent(before)
        except VoicekitError as error:
            if not isinstance(error, OutOfMemory):
                self.on_failure()
            raise

    def allocate(self, size: int) -> Memory:
        """A new block of the GPU's memory. It raises OutOfMemory if the GPU is full."""
        with self.current():
            memory: Memory = cupy.cuda.Memory(size)
        return memory


class CommandQueue:
    """Work that a GPU does in order. One thread uses it at a time, inside `gpu.current()`."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._stream = cupy.cuda.Stream(non_blocking=True)
        # A blocking event sleeps, where waiting on the stream would spin on a core.
        self._done = cupy.cuda.Event(block=True, disable_timing=True)

    def host_bytes(self, size: int) -> Tensor:
        """Memory that the GPU can copy from and to by itself."""
        array: Tensor = cupyx.empty_pinned(size, np.uint8)
        return array

    def copy(self, to: int, source: int, size: int) -> None:
        """Copy bytes between an address on the host and one on the GPU."""
        runtime = cupy.cuda.runtime
        runtime.memcpyAsync(to, source, size, runtime.memcpyDefault, self._stream.ptr)

    def record(self, launches: Sequence[Launch]) -> None:
        """Record launches as one CUDA graph.

        Launched one by one, each would have to wait for Python's lock.
        """
        kernels = [self._gpu.module.get_function(launch.kernel) for launch in launches]
        with self._stream:
            self._stream.begin_capture()
            for kernel, (_, grid, addresses) in zip(kernels, launches, strict=True):
                kernel(grid, (BLOCK_THREADS,), tuple(map(np.uint64, addresses)))
            self._graph = self._stream.end_capture()

    def replay(self) -> None:
        """Launch what was recorded."""
        self._graph.launch(self._stream)

    def wait(self) -> None:
        """Wait until all of the work is done."""
        self._done.record(self._stream)
        self._done.synchronize()


_gpus: LoadedOnce[Gpu] = LoadedOnce()


def opened(index: int) -> Gpu:
    """The GPU with this number, which all voices in this process share."""
    return _gpus.get(index, lambda: Gpu(index))
