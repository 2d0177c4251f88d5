"""The activations of `nn.activations`, as vector code. Each is good to about 1e-6."""

import math
from collections.abc import Callable, Sequence

from voicekit.nn.cpu.ir import FLOATS, WORDS, Value

# Adding this to a float32 rounds it, and leaves the whole number in the sum's lowest bits.
ROUNDER = 1.5 * 2**23
MAX_EXPONENT = 40.0  # so that a product of two exponentials stays finite
# Least-squares fits, the highest power first: of (1 - cos 2πr) / r² in r², and of 2 ** r in r.
_VERSINE = (21.1459398, -58.8419954, 85.284511, -64.9300687, 19.7390434)
_POWER_OF_TWO = (0.00134004417, 0.009672181, 0.0555032719, 0.24022228, 0.693147207, 1)

# Gives the vector that starts at a channel of the input.
Read = Callable[[Value], Value]


def _polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    total = x.like(coefficients[0])
    for coefficient in coefficients[1:]:
        total = total.times_plus(x, coefficient)
    return total


def _versine_plus(x: Value, term: Value | float) -> Value:
    """1 - cos x + term."""
    turns = x * (0.5 / math.pi)
    rest = turns - (turns + ROUNDER - ROUNDER)
    square = rest * rest
    return _polynomial(square, _VERSINE).times_plus(square, term)


def _sine(x: Value) -> Value:
    return _versine_plus(x + math.pi / 2, -1)


def _exponential(x: Value) -> Value:
    power = x.at_least(-MAX_EXPONENT).at_most(MAX_EXPONENT) * math.log2(math.e)
    rounded = power + ROUNDER
    fraction = _polynomial(power - (rounded - ROUNDER), _POWER_OF_TWO)
    whole = rounded.cast("bitcast", WORDS).apply("shl", 23)  # now in the exponent's bits
    return (fraction.cast("bitcast", WORDS) + whole).cast("bitcast", FLOATS)


def _leaky(read: Read, at: Value, channels: Value, slope: Value) -> Value:
    x = read(at)
    return (x > 0).choose(x, x * slope)


def _snake(read: Read, at: Value, channels: Value, slope: Value) -> Value:
    x = read(at)
    return _versine_plus(x, x)


def _gate(read: Read, at: Value, channels: Value, slope: Value) -> Value:
    rise, shut = _exponential(read(at) * 2), _exponential(read(at + channels) * -1)
    return (rise - 1) / ((rise + 1) * (shut + 1))


def _polar(read: Read, at: Value, channels: Value, slope: Value) -> Value:
    half = channels // 2
    is_real = at < half
    own = is_real.choose(at, at - half)
    phase = _sine(read(own + half))
    return _exponential(read(own)) * _sine(is_real.choose(phase + math.pi / 2, phase))


# Each gives the vector that starts at channel `at`, of the `channels` that come out.
FUNCTIONS = {"leaky": _leaky, "snake": _snake, "gate": _gate, "polar": _polar}
