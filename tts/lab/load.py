"""Whether the machine is too busy for a timing to mean anything."""

import os
from dataclasses import dataclass
from typing import Self

import psutil

from voicekit.process import system

BUSY_SHARE = 0.35  # under one core of two, and over what an idle machine shows


@dataclass(frozen=True)
class Load:
    """What other programs are using."""

    average: float  # over a minute, so it lags
    busy: float  # the share of all cores, now

    @classmethod
    def measure(cls) -> Self:
        """Takes a quarter of a second."""
        return cls(system.load_average(), psutil.cpu_percent(interval=0.25) / 100)

    @property
    def warning(self) -> str | None:
        """What to tell the user, if anything."""
        if self.busy <= BUSY_SHARE and self.average <= (os.cpu_count() or 1):
            return None
        found = f"{self.busy:.0%} CPU, load {self.average:.1f}"
        return f"the machine is busy ({found}): times will be long"
