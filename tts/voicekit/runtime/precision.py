"""The "fast" precision: each stage on the back end that is fastest here and keeps the sound."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voicekit import machine
from voicekit.audio import spectrum
from voicekit.audio.clip import Samples
from voicekit.runtime import backends, cache, open_vino
from voicekit.runtime.backends import INT8, PORTABLE_BACKENDS, Plan, Step
from voicekit.runtime.runner import Tensor
from voicekit.runtime.stages import Renderer, Stage

MANIFEST = "int8.json"
MAX_DISTANCE_DB = 0.7  # docs/backends.md sets this against PESQ
MIN_SPEEDUP = 1.1  # under this it may be timing noise
SECOND_RUNTIME_SPEEDUP = 1.25  # of all the stages, to be worth 0.4 s at each start and 80 MB
ROUNDS = 5
WINDOW_FRAMES = 80

_log = logging.getLogger("voicekit")


@dataclass(frozen=True)
class Trial:
    """An utterance on which ways of running a voice are compared."""

    latents: Tensor
    speaker: Tensor | None
    sample_rate: int

    def sound(self, stages: Sequence[Stage]) -> Samples:
        """In windows, as speech is made."""
        renderer = Renderer(stages, self.latents, self.speaker)
        return np.concatenate([renderer.render(*window) for window in self.windows])

    def distance_db(self, reference: Samples, stages: Sequence[Stage]) -> float:
        """How far these stages sound from the reference."""
        return spectrum.distance_db(reference, self.sound(stages), self.sample_rate)

    @property
    def inputs(self) -> dict[str, Tensor]:
        """For the first stage."""
        return {"x": self.latents} | ({} if self.speaker is None else {"speaker": self.speaker})

    @property
    def windows(self) -> list[tuple[int, int]]:
        frames = self.latents.shape[-1]
        return [(at, min(at + WINDOW_FRAMES, frames)) for at in range(0, frames, WINDOW_FRAMES)]


def int8_file(step: Step, backend: str) -> str:
    """The name of a stage's int8 copy."""
    return f"{Path(step.file).stem}.{backend}.onnx"


def choices(plan: Plan, int8_folder: Path, candidates: Sequence[str]) -> list[list[Step]]:
    """For each stage, the ways that it may run, the portable one first.

    A stage that does not upsample stays on ONNX Runtime: it gains nothing elsewhere, and a flow
    does not survive bf16.
    """
    harmless = json.loads((int8_folder / MANIFEST).read_bytes())["stages"]
    found: list[list[Step]] = [[] for _ in plan]
    for index, step in enumerate(plan):
        for backend in (b for b in candidates if step.ratio > 1 or b in PORTABLE_BACKENDS):
            if backend not in INT8:
                found[index].append(step._replace(backend=backend))
            elif index in harmless:
                file = f"../{int8_folder.name}/{int8_file(step, backend)}"
                found[index].append(step._replace(file=file, backend=backend))
    return found


def fastest(folder: Path, choices: Sequence[Sequence[Step]], trial: Trial) -> Plan:
    """Race each stage's choices, on one thread."""
    stages = {step: backends.load(folder, step, 1) for steps in choices for step in steps}
    seconds: dict[Step, float] = {}
    x, steps_per_frame = trial.latents, 1
    for steps in choices:
        steps_per_frame *= steps[0].ratio
        windows = [(a * steps_per_frame, b * steps_per_frame) for a, b in trial.windows[:2]]
        seconds |= _raced({step: stages[step] for step in steps}, x, trial.speaker, windows)
        x = Renderer([stages[steps[0]]], x, trial.speaker).steps(0, x.shape[-1] * steps[0].ratio)
    reference = trial.sound([stages[steps[0]] for steps in choices])

    def cost(step: Step) -> float:
        return seconds[step] * (1 if step.backend in PORTABLE_BACKENDS else MIN_SPEEDUP)

    def best(allowed: Sequence[str]) -> Plan:
        return [min((s for s in steps if s.backend in allowed), key=cost) for steps in choices]

    portable = best(PORTABLE_BACKENDS)
    limit_s = sum(map(seconds.__getitem__, portable)) / SECOND_RUNTIME_SPEEDUP
    # Calibration has heard neither of these, so each plan is listened to again.
    for barred in ((), ["openvino-int8"], ["openvino-bf16"]):
        plan = best([name for name in backends.BACKENDS if name not in barred])
        faster = sum(map(seconds.__getitem__, plan)) <= limit_s
        if (
            faster
            and trial.distance_db(reference, [stages[step] for step in plan]) <= MAX_DISTANCE_DB
        ):
            return plan
    return portable


def _raced(
    rivals: dict[Step, Stage], x: Tensor, speaker: Tensor | None, windows: list[tuple[int, int]]
) -> dict[Step, float]:
    """They take turns, and each one's best round counts, since a machine's speed drifts."""
    seconds = dict.fromkeys(rivals, float("inf"))
    for _ in range(ROUNDS):
        for step, stage in rivals.items():
            renderer, start_s = Renderer([stage], x, speaker), time.perf_counter()
            for window in windows:
                renderer.steps(*window)
            seconds[step] = min(seconds[step], time.perf_counter() - start_s)
    return seconds


def remembered(name: str, choose: Callable[[], Plan]) -> Plan:
    """What `choose` gives on this kind of machine. It is stored, if the cache can be written."""
    key = cache.key(name, machine.processor(), *machine.features(), str(open_vino.is_usable()))

    def build(into: Path) -> None:
        (into / "plan.json").write_text(json.dumps(choose()))

    try:
        stored = cache.prepared(f"backend-{key}", build) / "plan.json"
    except cache.NotWritable:
        _log.warning("%s is read-only, so back ends are timed at each start", cache.root())
        return choose()
    return [Step(*step) for step in json.loads(stored.read_bytes())]
