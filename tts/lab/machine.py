"""A busy or full machine gives a plausible wrong figure, so each timed step checks first."""

import shutil

from lab import artifacts, step
from lab.load import Load

from voicekit.process.machine import cores

LOW_DISK_GB = 1.0


def check() -> dict[str, object]:
    """Warn if timings cannot be trusted, and give what was found, to be stored beside them."""
    load = Load.measure()
    free_gb = shutil.disk_usage(artifacts.folder()).free / 1e9
    warnings = [load.warning] if load.warning else []
    if free_gb < LOW_DISK_GB:
        warnings.append(f"the disk is nearly full ({free_gb:.2f} GB free)")
    for warning in warnings:
        step.warn(warning)
    return {
        "cores": cores(),
        "load_1m": load.average,
        "cpu_busy": load.busy,
        "disk_free_gb": free_gb,
        "warnings": warnings,
    }
