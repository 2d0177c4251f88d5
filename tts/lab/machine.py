"""A busy or full machine gives a plausible wrong figure, so each timed step checks first."""

import os
import shutil

from lab import artifacts, step

import psutil

from voicekit.machine import cores

BUSY_SHARE = 0.35  # under one core of two, and over what an idle machine shows
LOW_DISK_GB = 1.0


def check() -> dict[str, object]:
    """Warn if timings cannot be trusted, and give what was found, to be stored beside them."""
    load = os.getloadavg()[0]
    busy = psutil.cpu_percent(interval=0.25) / 100  # the load average lags by a minute
    free_gb = shutil.disk_usage(artifacts.folder()).free / 1e9
    warnings = []
    if busy > BUSY_SHARE or load > (os.cpu_count() or 1):
        warnings.append(
            f"the machine is busy ({busy:.0%} CPU, load {load:.1f}): times will be long"
        )
    if free_gb < LOW_DISK_GB:
        warnings.append(f"the disk is nearly full ({free_gb:.2f} GB free)")
    for warning in warnings:
        step.warn(warning)
    return {
        "cores": cores(),
        "load_1m": load,
        "cpu_busy": busy,
        "disk_free_gb": free_gb,
        "warnings": warnings,
    }
