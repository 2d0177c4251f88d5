"""Convolutions with a third of the multiplications, and the same result but for rounding.

A convolution is a product of polynomials. So it can be done by taking a tile of the signal and the
kernel to their values at a few points, multiplying those, and interpolating (Toom and Cook;
Winograd). Real points alone lose all precision for a long kernel. Points on the unit circle keep
it, and a conjugate pair of them takes three real products.
"""

import functools
from typing import NamedTuple

import numpy as np

from voicekit.runtime.runner import Tensor

RADII = (2.0, 1.4, 3.5)  # each gives four real points, besides 0, 1, -1 and infinity


class Transforms(NamedTuple):
    """A tile's outputs are `outputs @ ((kernel @ taps) * (inputs @ steps))`."""

    inputs: Tensor  # [products, steps in]
    kernel: Tensor  # [products, taps]
    outputs: Tensor  # [steps out, products]


@functools.cache
def transforms(taps: int, radii: int, pairs: int) -> Transforms:
    """With more real points and complex pairs, tiles are longer: less work, but more weights."""
    steps_in = 4 + 4 * radii + 2 * pairs
    steps_out = steps_in - taps + 1
    kernel, outputs = _values(taps, radii, pairs), _values(steps_out, radii, pairs)
    # Tap j of output i must meet input i + j, and no other.
    products = (outputs[:, :, None] * kernel[:, None, :]).reshape(len(kernel), -1)
    meets = np.add.outer(np.arange(steps_out), np.arange(taps)).reshape(-1)
    inputs = np.linalg.lstsq(products.T, np.eye(steps_in)[meets])[0]
    return Transforms(*(part.astype(np.float32) for part in (inputs, kernel, outputs.T)))


def _values(size: int, radii: int, pairs: int) -> Tensor:
    """The rows that take a polynomial's coefficients to its values."""
    powers = np.arange(size)
    points = [0.0, 1.0, -1.0, *(x for r in RADII[:radii] for x in (r, -r, 1 / r, -1 / r))]
    rows = [point**powers for point in points] + [np.eye(size)[-1]]
    for angle in np.pi * np.arange(1, pairs + 1) / (pairs + 1):
        rows += [np.cos(angle * powers + np.pi * third / 3) for third in range(3)]
    values: Tensor = np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)
    return values
