"""What a layer does to its input before the convolution."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from voicekit.types import Tensor


@dataclass(frozen=True)
class Activation:
    """A function of (x * scale + shift) * gain, where each factor is for one channel.

    The scales and shifts are read from the stream's conditioning, from `conditioning_at` on.
    With None they are 1 and 0.
    """

    name: str = "leaky"
    slope: float = 1.0
    gain: Tensor | float = 1.0
    conditioning_at: int | None = None


def _leaky(x: Tensor, slope: float) -> Tensor:
    return np.where(x > 0, x, slope * x)


def _snake(x: Tensor, _: float) -> Tensor:
    """Snake is u + sin²(au) / a. With x = 2au that is this function, divided by 2a."""
    y: Tensor = x + 1 - np.cos(x)
    return y


def _gate(x: Tensor, _: float) -> Tensor:
    """The second half of the channels lets the first through, so half as many come out."""
    values, gates = np.split(x, 2, axis=1)
    y: Tensor = np.tanh(values) * (1 + np.tanh(gates / 2)) / 2
    return y


def _polar(x: Tensor, _: float) -> Tensor:
    """From log-magnitudes and phases, which a sine bounds, to real and imaginary parts."""
    logs, phases = np.split(x, 2, axis=1)
    return np.hstack([np.exp(logs) * part(np.sin(phases)) for part in (np.cos, np.sin)])


FUNCTIONS: dict[str, Callable[[Tensor, float], Tensor]] = {
    "leaky": _leaky,
    "snake": _snake,
    "gate": _gate,
    "polar": _polar,
}
IN_HALVES = ("gate", "polar")
