"""Choose, once for each voice and machine, the fastest back end that keeps the sound."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

from piper import PiperConfig

from voicekit import machine
from voicekit.errors import InputError
from voicekit.runtime import backends, cache, open_vino
from voicekit.voices.piper import probe
from voicekit.voices.piper.engine import CutEngine, Plan

MIN_SNR_DB = 38  # on the probe; single sentences then stay over 35
MIN_SPEEDUP = 1.1  # under this it may be timing noise, and a second runtime slows the start
ROUNDS = 3


def tuned(folder: Path, plan: Plan, config: PiperConfig) -> Plan:
    """The plan with the decoder's back ends filled in."""
    if forced := os.environ.get("VOICEKIT_BACKEND"):
        if forced not in backends.BACKENDS:
            raise InputError(f"VOICEKIT_BACKEND must be one of {', '.join(backends.BACKENDS)}")
        return _moved(plan, forced)
    if not open_vino.is_usable():
        return plan

    def build(into: Path) -> None:
        best = fastest(folder, plan, config, backends.candidates())
        (into / "plan.json").write_text(json.dumps(best))

    chosen = cache.prepared(f"backend-{cache.key(folder.name, machine.processor())}", build)
    found: Plan = json.loads((chosen / "plan.json").read_bytes())
    return found


def fastest(folder: Path, plan: Plan, config: PiperConfig, candidates: list[str]) -> Plan:
    """Race the portable plan against the others that sound like it."""
    ids = probe.ids(config)
    rivals = [(plan, CutEngine(folder, plan, config, threads=1))]
    reference = probe.sound(rivals[0][1], ids)
    for backend in candidates[1:]:
        for other in _variants(plan, backend):
            engine = CutEngine(folder, other, config, threads=1)
            if probe.snr_db(reference, probe.sound(engine, ids)) >= MIN_SNR_DB:
                rivals.append((other, engine))
                break
    seconds = [float("inf")] * len(rivals)
    for _ in range(ROUNDS):
        for index, (_, engine) in enumerate(rivals):
            start = time.perf_counter()
            probe.sound(engine, ids)
            seconds[index] = min(seconds[index], time.perf_counter() - start)
    seconds[0] /= MIN_SPEEDUP
    return rivals[seconds.index(min(seconds))][0]


def _moved(plan: Plan, backend: str) -> Plan:
    """Only the upsampling stages move: the flow falls to 18 dB in bf16, and gains little."""
    return [
        (file, ratio, margin, backend if ratio > 1 else old) for file, ratio, margin, old in plan
    ]


def _variants(plan: Plan, backend: str) -> Iterator[Plan]:
    """The whole decoder first, then with more and more of its early stages left in float32."""
    moved, exact = _moved(plan, backend), _moved(plan, "openvino-f32")
    for index, (_, ratio, _, _) in enumerate(plan):
        if ratio > 1:
            yield [*exact[:index], *moved[index:]]
