"""What every voice offers, local or remote."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from voicekit.audio.clip import Audio, joined
from voicekit.errors import InputError
from voicekit.voices.cost import CoreSlots, CostModel
from voicekit.voices.piper.engine import Style

SPEEDS = (0.25, 4.0)
WHOLE = int | np.integer
NUMBER = WHOLE | float | np.floating


class Voice(ABC):
    """Made by `voicekit.models.tts`. Several threads may use one voice at once."""

    name: str
    sample_rate: int
    language: str
    backend: str
    cost: CostModel
    slots: CoreSlots
    speakers = 1
    can_join = False  # whether a sentence can be spoken before all of it is known
    _variation = 1.0

    def generate(self, text: str, sid: int = 0, speed: float = 1.0) -> Audio:
        """All of the text's audio. Nothing is normalized: it reads what it is given."""
        windows = list(self._windows(_checked(text), self.style(sid, speed), hurry=False))
        words = tuple(word for window in windows for word in window.words)
        return Audio(joined([window.array for window in windows]), self.sample_rate, words)

    def stream(self, text: str, sid: int = 0, speed: float = 1.0) -> Iterator[Audio]:
        """The same sound as `generate`, in windows: a small one first, then larger ones."""
        return self._windows(_checked(text), self.style(sid, speed), hurry=True)

    def style(self, sid: int, speed: float) -> Style:
        """The caller's choices, checked."""
        if not (isinstance(sid, WHOLE) and 0 <= sid < self.speakers):
            choice = "0" if self.speakers == 1 else f"0 to {self.speakers - 1}"
            raise InputError(f"{self.name} has no speaker {sid!r}: sid must be {choice}")
        if not (isinstance(speed, NUMBER) and SPEEDS[0] <= speed <= SPEEDS[1]):
            raise InputError(f"speed must be from {SPEEDS[0]:g} to {SPEEDS[1]:g}, not {speed!r}")
        return Style(sid, speed, self._variation)

    @abstractmethod
    def _windows(self, text: str, style: Style, hurry: bool) -> Iterator[Audio]: ...


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"text must be a str, not {type(text).__name__}")
    return text
