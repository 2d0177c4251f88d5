"""Write LLVM IR as Python, so that a loop reads as a loop and a sum as a sum.

Python's `for` and `with` run their bodies once, and that writes the code for them. Variables are
stack slots, which LLVM turns into registers. A vector always has LANES elements, and LLVM splits
it into as many registers as the processor needs.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from voicekit.nn.network import LANES

INT, WORD, FLOAT, POINTER = "i64", "i32", "float", "ptr"
FLOATS, WORDS, BYTES = (f"<{LANES} x {kind}>" for kind in (FLOAT, WORD, "i8"))


@dataclass(frozen=True)
class Value:
    """A number, a vector or a pointer. Adding to a pointer moves it by bytes."""

    function: Function
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def like(self, other: Value | float) -> Value:
        """`other`, as a constant of this type if it is a Python number."""
        return other if isinstance(other, Value) else self.function.constant(self.type, other)

    def apply(self, operation: str, other: Value | float, gives: str = "") -> Value:
        """An instruction with two operands."""
        return self.function.emit(
            gives or self.type, f"{operation} {self}, {self.like(other).name}"
        )

    def _either(self, whole: str, real: str, other: Value | float, gives: str = "") -> Value:
        return self.apply(real if FLOAT in self.type else whole, other, gives)

    def __add__(self, other: Value | float) -> Value:
        if self.type == POINTER:
            offset = other if isinstance(other, Value) else f"{INT} {other}"
            return self.function.emit(POINTER, f"getelementptr i8, {self}, {offset}")
        return self._either("add", "fadd", other)

    def __sub__(self, other: Value | float) -> Value:
        return self._either("sub", "fsub", other)

    def __mul__(self, other: Value | float) -> Value:
        return self._either("mul", "fmul", other)

    def __truediv__(self, other: Value | float) -> Value:
        return self.apply("fdiv", other)

    def __floordiv__(self, other: Value | int) -> Value:
        return self.apply("sdiv", other)

    def __mod__(self, other: Value | int) -> Value:
        return self.apply("srem", other)

    def __lt__(self, other: Value | float) -> Value:
        return self._either("icmp slt", "fcmp olt", other, self._truths)

    def __gt__(self, other: Value | float) -> Value:
        return self._either("icmp sgt", "fcmp ogt", other, self._truths)

    def equals(self, other: int) -> Value:
        """Compare two whole numbers."""
        return self.apply("icmp eq", other, "i1")

    @property
    def _truths(self) -> str:
        return f"<{LANES} x i1>" if self.type.startswith("<") else "i1"

    def choose(self, yes: Value, no: Value | float) -> Value:
        """`yes` where this condition holds, else `no`."""
        return self.function.emit(yes.type, f"select {self}, {yes}, {yes.like(no)}")

    def at_least(self, other: Value | float) -> Value:
        """The larger of the two."""
        return (self > other).choose(self, other)

    def at_most(self, other: Value | float) -> Value:
        """The smaller of the two."""
        return (self < other).choose(self, other)

    def times_plus(self, factor: Value | float, term: Value | float) -> Value:
        """Multiply and add, in one instruction where the processor has one."""
        return self.function.call(FLOATS, "llvm.fmuladd", self, self.like(factor), self.like(term))

    def cast(self, operation: str, to: str) -> Value:
        """Convert to another type, by one of LLVM's conversions."""
        return self.function.emit(to, f"{operation} {self} to {to}")

    def splat(self) -> Value:
        """A vector with this number in every lane."""
        kind, emit = f"<{LANES} x {self.type}>", self.function.emit
        one = emit(kind, f"insertelement {kind} poison, {self}, i32 0")
        return emit(kind, f"shufflevector {one}, {kind} poison, {WORDS} zeroinitializer")

    def load(self, kind: str) -> Value:
        """What this pointer points at."""
        return self.function.emit(kind, f"load {kind}, {self}, align 4")

    def store(self, value: Value) -> None:
        """Write where this pointer points."""
        self.function.write(f"store {value}, {self}, align 4")

    def prefetch(self) -> None:
        """Have what this points at brought to the second cache. Any address will do."""
        self.function.write(f"call void @llvm.prefetch({self}, i32 0, i32 2, i32 1)")


class Variable:
    """A value that a loop can change."""

    def __init__(self, first: Value) -> None:
        self._type, self._slot = first.type, first.function.slot(first.type)
        self.value = first

    @property
    def value(self) -> Value:
        """What was last assigned."""
        return self._slot.load(self._type)

    @value.setter
    def value(self, new: Value) -> None:
        self._slot.store(new)


class Function:
    """A function that returns nothing. `str` gives its text."""

    def __init__(self, name: str, *types: str) -> None:
        self.name = name
        self.arguments = [Value(self, kind, f"%a{at}") for at, kind in enumerate(types)]
        self._slots: list[str] = []
        self._lines: list[str] = []

    def __str__(self) -> str:
        arguments = ", ".join(map(str, self.arguments))
        options = 'noinline nounwind "min-legal-vector-width"="512"'
        head = f"define void @{self.name}({arguments}) {options} {{"
        return "\n".join([head, *self._slots, *self._lines, "ret void", "}"])

    def write(self, line: str) -> None:
        """An instruction that gives no value."""
        self._lines.append(line)

    def emit(self, kind: str, instruction: str) -> Value:
        """An instruction that gives a value of this type."""
        value = Value(self, kind, f"%v{len(self._lines)}")
        self.write(f"{value.name} = {instruction}")
        return value

    def slot(self, kind: str) -> Value:
        """A pointer to room on the stack."""
        value = Value(self, POINTER, f"%s{len(self._slots)}")
        self._slots.append(f"{value.name} = alloca {kind}, align 64")
        return value

    def constant(self, kind: str, number: float) -> Value:
        """A constant. If the type is a vector, it is in every lane."""
        text = str(number)
        if FLOAT in kind:  # LLVM wants a float32 written as the bits of a float64
            text = f"0x{np.float64(np.float32(number)).view(np.uint64):016X}"
        if kind.startswith("<"):
            text = f"splat ({kind.split()[-1][:-1]} {text})"
        return Value(self, kind, text)

    def call(self, kind: str, name: str, *arguments: Value) -> Value:
        """Call a function that gives a value. LLVM's own need no declaration."""
        return self.emit(kind, f"call {kind} @{name}({', '.join(map(str, arguments))})")

    def run(self, other: Function, *arguments: Value) -> None:
        """Call another of ours."""
        self.write(f"call void @{other.name}({', '.join(map(str, arguments))})")

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        """Run the block only if the condition holds, like `if`."""
        label = f"when{len(self._lines)}"
        self.write(f"br {condition}, label %{label}, label %{label}.end\n{label}:")
        yield
        self.write(f"br label %{label}.end\n{label}.end:")

    @contextmanager
    def repeat(self) -> Iterator[Variable]:
        """A loop that goes on for as long as its body sets the variable to true."""
        again, label = Variable(self.constant("i1", 0)), f"loop{len(self._lines)}"
        self.write(f"br label %{label}\n{label}:")
        yield again
        self.write(f"br {again.value}, label %{label}, label %{label}.end\n{label}.end:")

    def range(self, end: Value, step: int = 1) -> Iterator[Value]:
        """Loop like `range(0, end, step)`. `end` must be above 0."""
        counter = Variable(self.constant(INT, 0))
        with self.repeat() as again:
            yield (index := counter.value)
            counter.value = following = index + step
            again.value = following < end
