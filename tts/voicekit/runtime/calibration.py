"""Make int8 copies of a chain of stages, and find which of them keep the sound.

The result suits any processor, since integer sums are the same on all.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx

from voicekit.machine import cores
from voicekit.runtime import backends, int8, int8_graphs
from voicekit.runtime.backends import INT8, PORTABLE_INT8, Plan
from voicekit.runtime.graph import StructureError
from voicekit.runtime.precision import MANIFEST, MAX_DISTANCE_DB, Trial, int8_file
from voicekit.runtime.runner import Tensor


def calibrate(
    folder: Path, plan: Plan, inputs: Sequence[Mapping[str, Tensor]], trial: Trial, into: Path
) -> None:
    """`inputs` are for the first stage. `trial` should be none of them."""
    made = []
    for index, step in enumerate(plan):
        model = onnx.load(folder / step.file)
        layers, outputs = int8.quantize(model, inputs, cores())
        inputs = [{**given, "x": output} for given, output in zip(inputs, outputs, strict=True)]
        try:
            graphs = (
                int8_graphs.for_onnx_runtime(model, layers),
                int8_graphs.for_openvino(model, layers),
            )
        except StructureError:
            continue
        for backend, graph in zip(INT8, graphs, strict=True):
            if layers and (backend == PORTABLE_INT8 or step.ratio > 1):
                onnx.save(graph, into / int8_file(step, backend))
        made += [index] * bool(layers)
    kept, distance_db = _harmless(folder, plan, made, trial, into)
    for index in set(made) - set(kept):
        for backend in INT8:
            (into / int8_file(plan[index], backend)).unlink(missing_ok=True)
    (into / MANIFEST).write_text(json.dumps({"stages": kept, "distance_db": distance_db}))


def _harmless(
    folder: Path, plan: Plan, made: list[int], trial: Trial, into: Path
) -> tuple[list[int], float]:
    """The stages that may be in int8 together. The worst go back to float, one by one."""
    exact = [backends.load(folder, step, cores()) for step in plan]
    rounded = {
        at: backends.load(
            into,
            plan[at]._replace(file=int8_file(plan[at], PORTABLE_INT8), backend=PORTABLE_INT8),
            cores(),
        )
        for at in made
    }
    reference = trial.sound(exact)

    def distance_db(chosen: Sequence[int]) -> float:
        stages = [rounded[at] if at in chosen else stage for at, stage in enumerate(exact)]
        return trial.distance_db(reference, stages)

    kept = made
    if (found := distance_db(kept)) > MAX_DISTANCE_DB:
        kept = sorted(made, key=lambda at: distance_db([at]))
    while kept and found > MAX_DISTANCE_DB:
        kept = kept[:-1]
        found = distance_db(kept)
    return sorted(kept), found
