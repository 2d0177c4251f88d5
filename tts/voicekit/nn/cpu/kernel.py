"""The kernel: one native call that takes a tile of a stream through all layers.

A layer's new rows are cut into tasks, and a task has two parts:

    activate    the steps that its rows read, into scratch memory. For int8, each step is then
                rounded with a size of its own, so no step's rounding depends on another.
    multiply    one product for each tap, summed in registers; then the bias and the residuals.

Any number of threads may make the same call. They claim tasks one by one, so none ever waits for
a thread that has not begun.
"""

from collections.abc import Sequence
from itertools import product

from voicekit.nn.cpu.functions import FUNCTIONS, ROUNDER
from voicekit.nn.cpu.instruction_sets import InstructionSet
from voicekit.nn.cpu.ir import (
    BYTES,
    FLOAT,
    FLOATS,
    INT,
    POINTER,
    WORD,
    WORDS,
    Function,
    Value,
    Variable,
)
from voicekit.nn.cpu.products import multiply
from voicekit.nn.cpu.tables import LAYER, WORK, Record, Ring, floats_at
from voicekit.nn.network import LANES

ENTRY = "run"
INPUT_LEVELS = 127


def source(instruction_set: InstructionSet) -> str:
    """The kernel as LLVM IR."""
    activations = [_activate(name, instruction_set) for name in FUNCTIONS]
    products = {
        (rounded, vectors): multiply(instruction_set, rounded, vectors)
        for rounded, vectors in product(
            [False, True] if instruction_set.dot else [False], instruction_set.vectors
        )
    }
    task = _task(instruction_set, activations, products)
    functions = [*activations, *products.values(), task, _run(instruction_set, task)]
    return "\n".join(["declare i32 @sched_yield()", *map(str, functions)])


def _run(instruction_set: InstructionSet, task: Function) -> Function:
    f = Function(ENTRY, *[POINTER] * 6, INT, INT)
    layers, works, *memory, count, frames = f.arguments
    for index in f.range(count):
        layer = Record(record := layers + index * LAYER.itemsize, LAYER)
        work = Record(works + index * WORK.itemsize, WORK)
        with f.when(work.start < work.end):
            # Tasks are equally long, and so many that the threads get equal shares.
            rows = work.end - work.start
            blocks = _ceiling(rows, layer.task_rows * layer.row_shares) * layer.row_shares
            size = _ceiling(rows, blocks * instruction_set.rows) * instruction_set.rows
            across = _ceiling(layer.outputs, layer.task_outputs)
            tasks = _ceiling(rows, size) * across
            with f.repeat() as again:
                claimed = _count_up(work.places["claimed"])
                again.value = claimed < tasks
                with f.when(again.value):
                    row = work.start + claimed // across * size
                    output = claimed % across * layer.task_outputs
                    f.run(task, record, *memory, frames, row, size.at_most(work.end - row), output)
                    _count_up(work.places["done"])
            with f.repeat() as again:  # the next layer reads what other threads are still writing
                done = f.emit(INT, f"load atomic {INT}, {work.places['done']} acquire, align 8")
                again.value = done < tasks
                with f.when(again.value):
                    f.call(WORD, "sched_yield")
    return f


def _task(
    instruction_set: InstructionSet,
    activations: Sequence[Function],
    products: dict[tuple[bool, int], Function],
) -> Function:
    f = Function("task", *[POINTER] * 5, *[INT] * 4)
    record, weights, conditioning, state, scratch, frames, row, rows, first_output = f.arguments
    layer = Record(record, LAYER)
    step, span = row * layer.stride + layer.first, (layer.taps - 1) * layer.dilation + 1
    end = (step + (rows - 1) * layer.stride + span).at_most(frames * layer.source_rate)
    steps = (
        _ceiling(rows, rows.like(instruction_set.rows)) * instruction_set.rows - 1
    ) * layer.stride + span
    for index, activate in enumerate(activations):
        with f.when(layer.activation.equals(index)):
            f.run(activate, record, weights, conditioning, state, scratch, step, steps, end)
    output, last = Variable(first_output), layer.outputs.at_most(first_output + layer.task_outputs)
    for (rounded, vectors), function in products.items():
        fits = last - (vectors * LANES - 1)
        with (
            f.when(layer.rounded.equals(int(rounded))),
            f.when(output.value < fits),
            f.repeat() as again,
        ):
            f.run(function, record, weights, state, scratch, row, rows, output.value)
            output.value += vectors * LANES
            again.value = output.value < fits
    return f


def _activate(name: str, instruction_set: InstructionSet) -> Function:
    """Steps before 0, and from `end` on, count as zero."""
    f = Function(f"activate_{name}", *[POINTER] * 5, INT, INT, INT)
    record, weights, conditioning, state, scratch, first, steps, end = f.arguments
    layer, zeros = Record(record, LAYER), f.constant(FLOATS, 0)
    start, slope = first.at_least(0), layer.slope.splat()
    ring = Ring(layer, "source", state, start, layer.source_bytes)
    sizes, inputs = scratch + layer.channels * 4, scratch + layer.inputs_at

    def activated(index: Value, channel: Value) -> Value:
        step = first + index
        is_inside = step.apply("icmp ult", end.at_least(0), "i1")  # 0 <= step < end
        x = ring.row(is_inside.choose(step - start, 0))

        def read(at: Value) -> Value:
            scale = floats_at(conditioning + layer.conditioning_scales_at, at)
            shift = floats_at(conditioning + layer.conditioning_shifts_at, at)
            gain = floats_at(weights + layer.gain_at, at)
            return floats_at(x, at).times_plus(scale, shift) * gain

        return is_inside.choose(FUNCTIONS[name](read, channel, layer.channels, slope), zeros)

    with f.when(layer.rounded.equals(0)):
        for index in f.range(steps):
            for at in f.range(layer.channels, LANES):
                (inputs + (index * layer.channels + at) * 4).store(activated(index, at))
    if not instruction_set.dot:
        return f
    with f.when(layer.rounded.equals(1)):
        for index in f.range(steps):
            peaks = Variable(f.constant(FLOATS, 1e-12))
            for at in f.range(layer.channels, LANES):
                balance = floats_at(weights + layer.balance_at, at)
                centre = floats_at(weights + layer.centre_at, at)
                value = activated(index, at).times_plus(balance, centre)
                (scratch + at * 4).store(value)
                peaks.value = peaks.value.at_least(f.call(FLOATS, "llvm.fabs", value))
            peak = f.emit(FLOAT, f"call nnan float @llvm.vector.reduce.fmax({peaks.value})")
            (sizes + index * 4).store(peak * (1 / INPUT_LEVELS))
            factor = (peak.like(INPUT_LEVELS) / peak).splat()
            for at in f.range(layer.channels, LANES):
                levels = floats_at(scratch, at).times_plus(
                    factor, ROUNDER + instruction_set.zero_level
                )
                narrow = levels.cast("bitcast", WORDS).cast("trunc", BYTES)
                (inputs + (index * layer.channels + at)).store(narrow)
    return f


def _ceiling(dividend: Value, divisor: Value) -> Value:
    return (dividend + divisor - 1) // divisor


def _count_up(counter: Value) -> Value:
    """Add one to a count that threads share, and give what it was."""
    return counter.function.emit(INT, f"atomicrmw add {counter}, {INT} 1 acq_rel")
