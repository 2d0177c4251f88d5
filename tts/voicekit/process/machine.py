"""What this machine has to offer."""

import ipaddress
import math
import os
import re
from contextlib import suppress
from pathlib import Path

from voicekit.errors import InputError

CPU = "cpu"


def cores() -> int:
    """How many cores this process may use, also under a container's CPU limit."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.ceil(min(count or 1, cpu_quota())))


def cpu_quota(root: Path = Path("/")) -> float:
    """The cores that our cgroup and its parents allow, in version 2 or 1. It may be inf."""
    quotas = [math.inf]
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
                group = Path(path.lstrip("/"))
                quotas += (_quota(mount / each) for each in (group, *group.parents))
    return min(quotas)


def _quota(group: Path) -> float:
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # "max" is no limit, and so is -1
            quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
            if quota > 0 and period > 0:
                return quota / period
    return math.inf


def default_threads() -> int:
    """Half of the cores, since the voice and an LLM run at once, and at most 4."""
    return max(1, min(4, cores() // 2))


def gpu_index(device: str) -> int | None:
    """The number of the GPU that a device's name stands for, or None for the processor."""
    if device == CPU:
        return None
    if not (found := isinstance(device, str) and re.fullmatch("cuda(?::([0-9]{1,3}))?", device)):
        raise InputError(f'device must be "cpu", "cuda" or a GPU such as "cuda:1", not {device!r}')
    return int(found[1] or 0)


def is_loopback(host: str) -> bool:
    """Whether only this machine can be meant."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
