"""The kernel's inner product for each instruction set, and which one this processor gets."""

import functools
import os
import platform
from collections.abc import Callable, Mapping
from typing import NamedTuple

import llvmlite.binding as llvm

from voicekit.errors import InputError
from voicekit.nn.cpu.ir import WORD, WORDS, Value
from voicekit.nn.network import LANES
from voicekit.process import host

# To each lane of the sums, add the four products of that lane's bytes: (sums, levels, weights).
Dot = Callable[[Value, Value, Value], Value]


class InstructionSet(NamedTuple):
    """One way to multiply. Its tile of sums is as large as the processor's registers can hold."""

    name: str
    features: tuple[str, ...]  # the instructions that it needs, as LLVM names them
    rows: int  # of a tile
    vectors: tuple[int, ...]  # of outputs in a tile: the widest, then those for what is left
    dot: Dot | None = None  # None for float32
    weight_levels: int = 0  # to either side of zero
    zero_level: int = 0  # 128 where the instruction takes its input as unsigned bytes


def _bytes(words: Value, lanes: int) -> Value:
    return words.cast("bitcast", f"<{4 * lanes} x i8>")


def _in_registers(lanes: int, dot: Dot, sums: Value, levels: Value, weights: Value) -> Value:
    """Apply an instruction that has fewer lanes than a vector to each part of one."""

    def lanes_of(first: Value, second: Value, start: int, count: int) -> Value:
        kind = f"<{count} x {WORD}>"
        chosen = ", ".join(f"{WORD} {at}" for at in range(start, start + count))
        return sums.function.emit(kind, f"shufflevector {first}, {second}, {kind} <{chosen}>")

    parts = [
        dot(*(lanes_of(each, each, at, lanes) for each in (sums, levels, weights)))
        for at in range(0, LANES, lanes)
    ]
    while len(parts) > 1:
        lanes *= 2
        parts = [lanes_of(a, b, 0, lanes) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _vnni(sums: Value, levels: Value, weights: Value) -> Value:
    both = _bytes(levels, LANES), _bytes(weights, LANES)
    return sums.function.call(WORDS, "llvm.x86.avx512.vpdpbusd.512", sums, *both)


def _avx2(sums: Value, levels: Value, weights: Value) -> Value:
    call = sums.function.call
    pairs = call("<16 x i16>", "llvm.x86.avx2.pmadd.ub.sw", _bytes(levels, 8), _bytes(weights, 8))
    return sums + call(sums.type, "llvm.x86.avx2.pmadd.wd", pairs, pairs.like(1))


def _sdot(sums: Value, levels: Value, weights: Value) -> Value:
    both = _bytes(weights, 4), _bytes(levels, 4)
    return sums.function.call(sums.type, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums, *both)


_AVX512 = ("avx512f", "avx512bw", "avx512dq", "avx512vl")
VNNI = InstructionSet("avx512-vnni", (*_AVX512, "avx512vnni"), 6, (4, 2, 1), _vnni, 127, 128)
# AVX2 adds pairs of products in 16 bits, which weights of 8 bits could saturate.
AVX2 = InstructionSet(
    "avx2", ("avx2", "fma"), 4, (1,), functools.partial(_in_registers, 8, _avx2), 63, 128
)
ARM = InstructionSet(
    "arm-dot", ("neon", "dotprod"), 5, (1,), functools.partial(_in_registers, 4, _sdot), 127
)
INT8 = (VNNI, AVX2, ARM)  # the fastest first
FLOAT32 = "float32"
NAMES = (*(each.name for each in INT8), FLOAT32)


@functools.cache
def host_features() -> frozenset[str]:
    """The instructions that this processor has, and that its operating system allows."""
    with host.native_call():
        return features(platform.system(), platform.machine(), llvm.get_host_cpu_features())


def features(system: str, architecture: str, reported: Mapping[str, bool]) -> frozenset[str]:
    """What LLVM reports. On Apple Silicon that is nothing, but all of them have the dot product."""
    found = frozenset(name for name, has in reported.items() if has)
    is_apple_silicon = (system, architecture) == ("Darwin", "arm64")
    return found.union(ARM.features) if is_apple_silicon else found


def float32() -> InstructionSet:
    """The instruction set that any processor can run, on the widest vectors that this one has."""
    has = host_features()
    features = tuple(name for name in (*_AVX512, "avx2", "avx", "fma", "neon") if name in has)
    rows, vectors = (VNNI.rows, VNNI.vectors) if "avx512f" in has else (5, (1,))
    return InstructionSet(FLOAT32, features, rows, vectors)


def available() -> list[InstructionSet]:
    """The instruction sets that this processor can run, the fastest first."""
    usable = [each for each in INT8 if host_features().issuperset(each.features)]
    return [*usable, float32()]


def chosen(fast: bool) -> InstructionSet:
    """The instruction set for a precision, unless VOICEKIT_BACKEND names one."""
    by_name = {each.name: each for each in available()}
    name = os.environ.get("VOICEKIT_BACKEND") or (next(iter(by_name)) if fast else FLOAT32)
    if name not in NAMES:
        raise InputError(
            f"VOICEKIT_BACKEND must be one of {', '.join(NAMES)}, not {name!r}: "
            "unset it to get the fastest"
        )
    if name not in by_name:
        raise InputError(
            f"this processor lacks the instructions for VOICEKIT_BACKEND={name}: "
            f"unset it, or choose {' or '.join(by_name)}"
        )
    return by_name[name]
