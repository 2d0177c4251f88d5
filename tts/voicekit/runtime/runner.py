"""What a loaded graph offers. This is the one seam between our logic and the runtimes."""

import ctypes
import weakref
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicekit import host

Tensor = NDArray[Any]


class Runner(ABC):
    """A loaded graph, which several threads may call at once."""

    few_shapes: bool  # whether each new input shape costs a compilation
    tile_steps: int  # the most output steps to ask for at once

    def __init__(self) -> None:
        _runners.add(self)

    @abstractmethod
    def __call__(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        """The outputs. Inputs that this graph does not take are ignored."""

    @abstractmethod
    def after_fork(self) -> None:
        """Called in a forked child, which has none of the runtime's threads."""


def contiguous(array: Tensor) -> Tensor:
    """As a runtime wants it. uint16 is bf16 from the stage before: the upper half of a float32."""
    if array.dtype == np.uint16:
        return (array.astype(np.uint32, order="C") << 16).view(np.float32)
    return np.ascontiguousarray(array)


def never_free(thing: object) -> None:
    """For what a child inherits: its destructor would wait for ever for the parent's threads."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))


_runners: weakref.WeakSet[Runner] = weakref.WeakSet()


@host.after_fork
def _tell_runners() -> None:
    for runner in _runners:
        runner.after_fork()
