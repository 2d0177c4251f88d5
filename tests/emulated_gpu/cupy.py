"""A stand-in for the part of CuPy that voicekit uses. It runs the real kernels on the processor.

It shows that the kernels and their tables compute the right values. It cannot show how a GPU or
its driver behaves, or how fast. Put this folder first on Python's path to use it.
"""

import ctypes
import functools
import math
import subprocess
import tempfile
import threading
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from voicekit.nn.cuda import tables

GUARD_BYTES = 256
free_bytes = math.inf  # a test may set it
_current = threading.local()


class CUDARuntimeError(RuntimeError):
    def __init__(self, status):
        self.status = status


class Memory:
    """It starts out as NaN, so that a value that is used before it is written shows."""

    def __init__(self, size):
        global free_bytes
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
        self.ptr = id(self)

    def __enter__(self):
        _current.stream = self

    def __exit__(self, *_):
        del _current.stream

    def begin_capture(self):
        self.captured = []

    def end_capture(self):
        def launch(stream):
            for kernel in self.captured:
                kernel()
            assert all((guard == 255).all() for guard in _guards), "a kernel wrote past a block"

        return SimpleNamespace(launch=launch)


_PROPERTIES = {"name": b"emulated", "major": 9, "minor": 0, "multiProcessorCount": 3}
cuda = SimpleNamespace(
    Device=lambda index: nullcontext(),
    Event=lambda block, disable_timing: SimpleNamespace(record=id, synchronize=lambda: None),
    Memory=Memory,
    Stream=Stream,
    compiler=SimpleNamespace(CompileException=SyntaxError),
    runtime=SimpleNamespace(
        getDeviceCount=lambda: 1,
        getDeviceProperties=lambda index: _PROPERTIES,
        memcpyAsync=lambda to, source, size, kind, stream: ctypes.memmove(to, source, size),
        memcpyDefault=4,
    ),
)
