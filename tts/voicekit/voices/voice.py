"""What every voice offers, whatever its family."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from voicekit.audio.clip import Audio, whole
from voicekit.errors import InputError
from voicekit.runtime.slots import CoreSlots
from voicekit.voices.cost import CostModel
from voicekit.voices.stream import VoiceStream

SPEEDS = (0.25, 4.0)
WHOLE = int | np.integer
NUMBER = WHOLE | float | np.floating


@dataclass(frozen=True)
class Style:
    """How something is said."""

    sid: int = 0
    speed: float = 1.0
    variation: float = 1.0


class Voice(ABC):
    """Made by `voicekit.models.tts`. Several threads may use one voice at once.

    A family sets these attributes, and implements `open_stream` and `_windows`.
    """

    name: str
    sample_rate: int
    language: str  # such as en or pt-br; it chooses the text rules
    backend: str
    cost: CostModel
    slots: CoreSlots
    speakers = 1
    speaker_names: tuple[str, ...] = ()  # in the order of `sid`, if the voice names them
    publisher = ("", "")  # a name and a URL, for clients that give credit
    can_join = False  # whether a sentence can be spoken before all of it is known
    _variation = 1.0

    @property
    def locale(self) -> str:
        """The language as clients should list it, such as en_GB."""
        return self.language

    def generate(self, text: str, sid: int | str = 0, speed: float = 1.0) -> Audio:
        """All of the text's audio. Nothing is normalized: it reads what it is given."""
        windows = self._windows(_checked(text), self.style(sid, speed), hurry=False)
        return whole(windows, self.sample_rate)

    def stream(self, text: str, sid: int | str = 0, speed: float = 1.0) -> Iterator[Audio]:
        """The same sound as `generate`, in windows: a small one first, then larger ones."""
        return self._windows(_checked(text), self.style(sid, speed), hurry=True)

    def style(self, sid: int | str, speed: float) -> Style:
        """The caller's choices, checked."""
        if isinstance(sid, str) and sid in self.speaker_names:
            sid = self.speaker_names.index(sid)
        if not (isinstance(sid, WHOLE) and 0 <= sid < self.speakers):
            choice = "0" if self.speakers == 1 else f"0 to {self.speakers - 1}"
            choice += ", or one of the voice's speaker_names" * bool(self.speaker_names)
            raise InputError(f"{self.name} has no speaker {sid!r}: sid must be {choice}")
        if not (isinstance(speed, NUMBER) and SPEEDS[0] <= speed <= SPEEDS[1]):
            raise InputError(f"speed must be from {SPEEDS[0]:g} to {SPEEDS[1]:g}, not {speed!r}")
        return Style(int(sid), speed, self._variation)

    @abstractmethod
    def open_stream(self, style: Style, stopped: Callable[[], bool]) -> VoiceStream:
        """A stream for one utterance. One that waits on anything gives up once `stopped()`."""

    @abstractmethod
    def _windows(self, text: str, style: Style, hurry: bool) -> Iterator[Audio]:
        """The text's sound, as given. With `hurry`, the first window should be small."""


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"text must be a str, not {type(text).__name__}")
    return text
