"""Choose, once for each voice and machine, the back ends for a precision."""

import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path

from piper import PiperConfig

from voicekit import host
from voicekit.audio import spectrum
from voicekit.errors import InputError
from voicekit.runtime import backends, cache, open_vino, precision
from voicekit.runtime.backends import Plan
from voicekit.runtime.precision import MIN_SPEEDUP
from voicekit.voices.piper import probe
from voicekit.voices.piper.engine import CutEngine

CALIBRATION = "1"  # change it when `_calibrated` would write something else
MIN_SNR_DB = 38  # for "exact", on the probe; single sentences then stay over 35
ROUNDS = 3

_log = logging.getLogger("voicekit")


def tuned(folder: Path, plan: Plan, config: PiperConfig, fast: bool) -> Plan:
    """The plan with its back ends filled in."""
    if forced := os.environ.get("VOICEKIT_BACKEND"):
        return _forced(folder, plan, config, forced)
    if fast:
        try:
            return _fast(folder, plan, config)
        except cache.NotWritable as error:
            _log.warning('using the precision "exact": %s', error)
    if not open_vino.is_usable():
        return plan

    def choose() -> Plan:
        return fastest(
            folder, plan, config, [b for b in backends.candidates() if b in backends.FLOAT]
        )

    return precision.remembered(folder.name, choose)


def _fast(folder: Path, plan: Plan, config: PiperConfig) -> Plan:
    int8_folder = _calibrated(folder, plan, config)

    def choose() -> Plan:
        choices = precision.choices(plan, int8_folder, backends.candidates())
        return precision.fastest(folder, choices, *probe.encoded(folder, config, [probe.TRIAL]))

    return precision.remembered(int8_folder.name, choose)


def _calibrated(folder: Path, plan: Plan, config: PiperConfig) -> Path:
    def build(into: Path) -> None:
        with host.native_call():  # onnx is slow to import, and needed only here
            from voicekit.runtime.calibration import calibrate

        inputs = [each.inputs for each in probe.encoded(folder, config, probe.CALIBRATION)]
        [trial] = probe.encoded(folder, config, [probe.TRIAL])
        calibrate(folder, plan, inputs, trial, into)

    return cache.prepared(f"int8-{cache.key(CALIBRATION, folder.name)}", build)


def _forced(folder: Path, plan: Plan, config: PiperConfig, backend: str) -> Plan:
    if backend not in backends.BACKENDS:
        raise InputError(f"VOICEKIT_BACKEND must be one of {', '.join(backends.BACKENDS)}")
    if backend in backends.FLOAT:
        return _moved(plan, backend)
    wanted = [backends.PORTABLE, backends.PORTABLE_INT8, backend]
    return [
        steps[-1] for steps in precision.choices(plan, _calibrated(folder, plan, config), wanted)
    ]


def fastest(folder: Path, plan: Plan, config: PiperConfig, candidates: list[str]) -> Plan:
    """For "exact": race the portable plan against the others that sound like it."""
    ids = probe.ids(config)
    rivals = [(plan, CutEngine(folder, plan, config, threads=1))]
    reference = probe.sound(rivals[0][1], ids)
    for backend in candidates[1:]:
        for other in _variants(plan, backend):
            engine = CutEngine(folder, other, config, threads=1)
            if spectrum.snr_db(reference, probe.sound(engine, ids)) >= MIN_SNR_DB:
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
    return [step._replace(backend=backend) if step.ratio > 1 else step for step in plan]


def _variants(plan: Plan, backend: str) -> Iterator[Plan]:
    """The whole decoder first, then with more and more of its early stages left in float32."""
    moved, exact = _moved(plan, backend), _moved(plan, "openvino-f32")
    for index, (_, ratio, _, _) in enumerate(plan):
        if ratio > 1:
            yield [*exact[:index], *moved[index:]]
