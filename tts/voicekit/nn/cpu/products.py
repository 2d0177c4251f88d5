"""The kernel's products: from a task's activated steps to rows of the layer's output."""

from collections.abc import Sequence
from itertools import product

from voicekit.nn.cpu.instruction_sets import InstructionSet
from voicekit.nn.cpu.ir import FLOAT, FLOATS, INT, POINTER, WORD, WORDS, Function, Value, Variable
from voicekit.nn.cpu.tables import LAYER, RINGS, VECTOR_BYTES, Record, Ring, floats_at
from voicekit.nn.network import LANES

BLOCK_ROWS = 60  # a multiple of every instruction set's rows


def multiply(instruction_set: InstructionSet, rounded: bool, vectors: int) -> Function:
    """The function that computes some rows of `vectors` times LANES outputs.

    A block of rows goes through one tap after another, so that a tap's weights are read from the
    nearest cache. Meanwhile those of the next tap are fetched.
    """
    f = Function(f"multiply_{'int8' if rounded else 'float'}_{vectors}", *[POINTER] * 4, *[INT] * 3)
    record, weights, state, scratch, first_row, all_rows, output = f.arguments
    layer, totals = Record(record, LAYER), f.slot(f"[{BLOCK_ROWS * vectors} x {FLOATS}]")
    step_bytes = layer.channels * (1 if rounded else 4)
    tap_bytes = step_bytes * LANES
    vector_bytes = tap_bytes * layer.taps
    values = weights + layer.values_at + output // LANES * vector_bytes
    rings = [Ring(layer, name, state, first_row, layer.outputs * 4) for name in RINGS[1:]]

    def total(row: Value, vector: int) -> Value:
        return totals + (row * vectors + vector) * VECTOR_BYTES

    for block in f.range(all_rows, BLOCK_ROWS):
        rows = (all_rows - block).at_most(BLOCK_ROWS)
        for tap in f.range(layer.taps):
            columns = [values + tap * tap_bytes + vector_bytes * v for v in range(vectors)]
            last = vector_bytes * (vectors - 1) + tap_bytes  # on to the next outputs' first tap
            ahead = (tap + 1 < layer.taps).choose(tap_bytes, last)
            offsets = weights + layer.offsets_at + (tap * layer.outputs + output) * 4
            starts = [  # for int8, these undo the level that stands for zero
                (offsets + v * VECTOR_BYTES).load(WORDS)
                if rounded and instruction_set.zero_level
                else f.constant(WORDS if rounded else FLOATS, 0)
                for v in range(vectors)
            ]
            for row in f.range(rows, instruction_set.rows):
                step = (block + row) * layer.stride + tap * layer.dilation
                steps = [step + layer.stride * r for r in range(instruction_set.rows)]
                inputs = [scratch + layer.inputs_at + each * step_bytes for each in steps]
                fetched = ahead + (row // instruction_set.rows).apply("and", 3) * VECTOR_BYTES
                with f.when(tap.equals(0)):  # so that storing the results need not wait
                    for r, v in product(range(instruction_set.rows), range(vectors)):
                        later = (block + row + r).at_most(all_rows - 1)
                        (rings[0].row(later) + output * 4 + v * VECTOR_BYTES).prefetch()
                sums = _products(instruction_set, inputs, columns, step_bytes, starts, fetched)
                for (r, v), value in sums.items():
                    so_far = (tap > 0).choose(total(row + r, v).load(FLOATS), 0)
                    if rounded:
                        size = (scratch + (layer.channels + steps[r]) * 4).load(FLOAT).splat()
                        value = value.cast("sitofp", FLOATS).times_plus(size, so_far)
                    total(row + r, v).store(value if rounded else value + so_far)
        for row in f.range(rows):
            own = [total(row, v).load(FLOATS) for v in range(vectors)]
            _finish(layer, weights, rings, block + row, output, own)
    return f


def _products(
    instruction_set: InstructionSet,
    inputs: Sequence[Value],
    columns: Sequence[Value],
    step_bytes: Value,
    starts: Sequence[Value],
    fetched: Value,
) -> dict[tuple[int, int], Value]:
    """The innermost loop: each row's input, word by word, times each column of weights.

    A word is four levels, or one float. The weights `fetched` bytes on are asked for meanwhile.
    """
    f, kind = step_bytes.function, starts[0].type
    sums = {
        (r, v): Variable(start)
        for r in range(instruction_set.rows)
        for v, start in enumerate(starts)
    }
    for at in f.range(step_bytes, 16):
        for column in columns:
            (column + at * LANES + fetched).prefetch()
        for word in range(0, 16, 4):
            loaded = [(column + (at + word) * LANES).load(kind) for column in columns]
            for r, step in enumerate(inputs):
                x = (step + at + word).load(WORD if kind == WORDS else FLOAT).splat()
                for v, weights in enumerate(loaded):
                    total = sums[r, v]
                    if instruction_set.dot and kind == WORDS:
                        total.value = instruction_set.dot(total.value, x, weights)
                    else:
                        total.value = x.times_plus(weights, total.value)
    return {cell: total.value for cell, total in sums.items()}


def _finish(
    layer: Record,
    weights: Value,
    rings: Sequence[Ring],
    row: Value,
    output: Value,
    totals: Sequence[Value],
) -> None:
    """Scale one row's totals, add the bias and the residuals, and store them."""
    target, *residuals = rings
    results = {}
    for v, total in enumerate(totals):
        at = output + v * LANES
        scale, bias = (floats_at(weights + each, at) for each in (layer.scales_at, layer.bias_at))
        results[at] = Variable(total.times_plus(scale, bias))
    for index, residual in enumerate(residuals):
        with row.function.when(layer.residuals > index):
            for at, result in results.items():
                result.value += floats_at(residual.row(row), at)
    for at, result in results.items():
        (target.row(row) + at * 4).store(result.value)
