"""A Piper voice that reads text as given, whole or window by window."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from voicekit.audio.clip import Audio, Samples, Word
from voicekit.audio.pcm import limited
from voicekit.errors import InputError
from voicekit.machine import default_threads
from voicekit.voices.piper import catalog
from voicekit.voices.piper.engine import Style, Take
from voicekit.voices.piper.loading import TURNS, load
from voicekit.voices.voice import NUMBER, WHOLE, BaseVoice

FIRST_WINDOW_FRAMES = 12
MAX_WINDOW_FRAMES = 192
WHOLE_WINDOW_FRAMES = 1024  # for `generate`: 8% faster than 192, and memory is still bounded


class Voice(BaseVoice):
    """One that runs on this machine."""

    def __init__(self, name: str, threads: int | None, variation: float) -> None:
        if threads is not None and not (isinstance(threads, WHOLE) and threads >= 1):
            raise InputError(f"threads must be a whole number from 1, or None, not {threads!r}")
        if not (isinstance(variation, NUMBER) and 0 <= variation <= 4):
            raise InputError(f"variation must be a number from 0 to 4, not {variation!r}")
        model = load(*catalog.locate(name), int(threads or default_threads()))
        self.name = Path(name).name.removesuffix(".onnx")
        self.sample_rate = model.config.sample_rate
        self.speakers = max(1, model.config.num_speakers)
        self.phonemizer = model.phonemizer
        self.engine = model.engine
        self.backend, self.can_join = model.engine.backend, model.engine.can_join
        self.language = model.config.espeak_voice
        self.pace = model.pace
        self.turns = TURNS
        self._gain = model.gain
        self._variation = variation

    def render(self, take: Take, start_frame: int, end_frame: int) -> Samples:
        """Part of a take, at the voice's steady loudness."""
        return limited(take.render(start_frame, end_frame) * self._gain)

    def _windows(self, text: str, style: Style, hurry: bool) -> Iterator[Audio]:
        size = FIRST_WINDOW_FRAMES if hurry else WHOLE_WINDOW_FRAMES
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
