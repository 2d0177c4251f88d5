"""A stand-in for the part of CuPy that voicekit uses. It runs the real kernels on the processor.

It shows that the kernels and their tables compute the right values. It cannot show how a GPU or
its driver behaves, or how fast. Put this folder first on Python's path to use it.

As on a real GPU, a stream's work is not done when the call that queues it returns. Here it is done
as late as it can be, when something waits for it, so that a missing wait gives wrong values.
"""

import ctypes
import functools
import math
import subprocess
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from voicekit.nn.cuda import tables

GUARD_BYTES = 256
# A test may set these.
free_bytes = math.inf
sticky_status = 0  # the error that every wait gives
# And read these: the GPUs that have a context, and the threads that have allocated.
contexts, allocators = set(), set()
_streams = {}
_current = threading.local()


class CUDARuntimeError(RuntimeError):
    def __init__(self, status):
        self.status = status


def _context():
    """As in CUDA, a call on a thread that has chosen no GPU goes to GPU 0."""
    _current.context = getattr(_current, "context", 0) or 1
    contexts.add(_current.context - 1)
    return _current.context


def _set_device(index):
    _current.context = index + 1
    _context()


class Memory:
    """It starts out as NaN, so that a value that is used before it is written shows."""

    def __init__(self, size):
        global free_bytes
        _context()
        allocators.add(threading.current_thread())
        if size > free_bytes:
            raise CUDARuntimeError(2)
        free_bytes -= size
        self._bytes = np.full(size + GUARD_BYTES, 255, np.uint8)
        self.ptr = self._bytes.ctypes.data
        _guards.append(self._bytes[size:])


_guards = []


@functools.cache
def _compiled():
    source = tables.source(Path(__file__).with_name("instructions.cpp"))
    flags = [
        "-O3",
        "-march=native",
        "-fopenmp",
        "-fno-strict-aliasing",
        "-shared",
        "-fPIC",
        "-x",
        "c++",
        "-",
    ]
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/kernels.so"
        subprocess.run(["g++", *flags, "-o", library], input=source, text=True, check=True)
        return ctypes.CDLL(library)


class RawModule:
    def __init__(self, *, code):
        assert code == tables.source()

    def compile(self):
        self._library = _compiled()

    def get_function(self, name):
        def run(grid, block, arguments):
            assert all(argument % 8 == 0 for argument in arguments)
            addresses = (ctypes.c_void_p * 4)(*map(int, arguments))
            kernel = getattr(self._library, name)
            assert not self._library.launch(kernel, *(*grid, 1)[:2], *block, addresses)

        return lambda *launch: _current.stream.captured.append(functools.partial(run, *launch))


class Stream:
    def __init__(self, *, non_blocking):
        self.ptr, self.context, self.pending = id(self), _context(), []
        _streams[self.ptr] = self

    def queue(self, work):
        assert _context() == self.context, "the stream is of another GPU"
        self.pending.append(work)

    def __enter__(self):
        _current.stream = self

    def __exit__(self, *_):
        del _current.stream

    def begin_capture(self):
        self.captured = []

    def end_capture(self):
        def run():
            for kernel in self.captured:
                kernel()
            assert all((guard == 255).all() for guard in _guards), "a kernel wrote past a block"

        return SimpleNamespace(launch=lambda stream: stream.queue(run))


class Event:
    def __init__(self, *, block, disable_timing):
        self._pending, self._count = [], 0

    def record(self, stream):
        self._pending, self._count = stream.pending, len(stream.pending)

    def synchronize(self):
        if sticky_status:
            raise CUDARuntimeError(sticky_status)
        for _ in range(self._count):
            self._pending.pop(0)()
        self._count = 0


def _copy(to, source, size, kind, stream):
    _streams[stream].queue(functools.partial(ctypes.memmove, to, source, size))


_PROPERTIES = {"name": b"emulated", "major": 9, "minor": 0, "multiProcessorCount": 3}
cuda = SimpleNamespace(
    Event=Event,
    Memory=Memory,
    Stream=Stream,
    compiler=SimpleNamespace(CompileException=SyntaxError),
    driver=SimpleNamespace(
        ctxGetCurrent=lambda: getattr(_current, "context", 0),
        ctxSetCurrent=lambda context: setattr(_current, "context", context),
    ),
    runtime=SimpleNamespace(
        getDeviceCount=lambda: 2,
        getDeviceProperties=lambda index: _PROPERTIES,
        memcpyAsync=_copy,
        setDevice=_set_device,
        memcpyDefault=4,
    ),
)
