"""A Piper voice that reads text as given, whole or window by window."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from voicekit.audio.clip import Audio, Samples, Word, joined
from voicekit.audio.pcm import limited
from voicekit.errors import InputError
from voicekit.machine import default_threads
from voicekit.models import catalog
from voicekit.models.engine import Style, Take
from voicekit.models.loading import load

FIRST_WINDOW_FRAMES = 12
MAX_WINDOW_FRAMES = 192
WHOLE_WINDOW_FRAMES = 1024  # for `generate`: 8% faster than 192, and memory is still bounded
SPEEDS = (0.25, 4.0)
_WHOLE = int | np.integer
_NUMBER = _WHOLE | float | np.floating


class Voice:
    """Made by `voicekit.models.tts`. Several threads may use one voice at once."""

    def __init__(self, name: str, threads: int | None, variation: float) -> None:
        if threads is not None and not (isinstance(threads, _WHOLE) and threads >= 1):
            raise InputError(f"threads must be a whole number from 1, or None, not {threads!r}")
        if not (isinstance(variation, _NUMBER) and 0 <= variation <= 4):
            raise InputError(f"variation must be a number from 0 to 4, not {variation!r}")
        model = load(*catalog.locate(name), int(threads or default_threads()))
        self.name = Path(name).name.removesuffix(".onnx")
        self.sample_rate = model.config.sample_rate
        self.speakers = max(1, model.config.num_speakers)
        self.phonemizer = model.phonemizer
        self.engine = model.engine
        self.language = model.config.espeak_voice
        self.pace = model.pace
        self.turns = model.turns
        self._gain = model.gain
        self._variation = variation

    def generate(self, text: str, sid: int = 0, speed: float = 1.0) -> Audio:
        """All of the text's audio. Nothing is normalized: it reads what it is given."""
        windows = list(self._windows(_checked(text), self.style(sid, speed), WHOLE_WINDOW_FRAMES))
        words = tuple(word for window in windows for word in window.words)
        return Audio(joined([window.array for window in windows]), self.sample_rate, words)

    def stream(self, text: str, sid: int = 0, speed: float = 1.0) -> Iterator[Audio]:
        """The same sound as `generate`, in windows: a small one first, then larger ones."""
        return self._windows(_checked(text), self.style(sid, speed), FIRST_WINDOW_FRAMES)

    def style(self, sid: int, speed: float) -> Style:
        """The caller's choices, checked."""
        if not (isinstance(sid, _WHOLE) and 0 <= sid < self.speakers):
            choice = "0" if self.speakers == 1 else f"0 to {self.speakers - 1}"
            raise InputError(f"{self.name} has no speaker {sid!r}: sid must be {choice}")
        if not (isinstance(speed, _NUMBER) and SPEEDS[0] <= speed <= SPEEDS[1]):
            raise InputError(f"speed must be from {SPEEDS[0]:g} to {SPEEDS[1]:g}, not {speed!r}")
        return Style(sid, speed, self._variation)

    def render(self, take: Take, start_frame: int, end_frame: int) -> Samples:
        """Part of a take, at the voice's steady loudness."""
        return limited(take.render(start_frame, end_frame) * self._gain)

    def _windows(self, text: str, style: Style, size: int) -> Iterator[Audio]:
        frame_s, offset = self.engine.hop_samples / self.sample_rate, 0
        found = list(re.finditer(r"(\S+)\s*", text))
        for utterance in self.phonemizer.utterances([match.group() for match in found]):
            take = self.engine.take(utterance.ids, style)
            frames, start = take.edges[-1], 0
            timed = [
                (found[index].span(1), min(take.edges[first], frames - 1), take.edges[last])
                for index, (first, last) in utterance.words.items()
            ]
            while start < frames:
                end = min(frames, start + size)
                words = tuple(
                    Word(text[slice(*span)], span, (offset + a) * frame_s, (offset + b) * frame_s)
                    for span, a, b in timed
                    if start <= a < end
                )
                yield Audio(self.render(take, start, end), self.sample_rate, words)
                start, size = end, max(size, min(2 * size, MAX_WINDOW_FRAMES))
            offset += frames


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"text must be a str, not {type(text).__name__}")
    return text
