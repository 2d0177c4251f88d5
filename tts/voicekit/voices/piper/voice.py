"""A Piper voice that reads text as given, whole or window by window."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from voicekit.audio.clip import Audio, Samples, Word
from voicekit.audio.pcm import limited
from voicekit.errors import InputError
from voicekit.machine import default_threads
from voicekit.reading import Reading
from voicekit.runtime.slots import CORE_SLOTS
from voicekit.voices.piper import catalog, ids
from voicekit.voices.piper.engine import EncodedUtterance
from voicekit.voices.piper.loading import load
from voicekit.voices.piper.splicer import Splicer
from voicekit.voices.voice import NUMBER, WHOLE, Style, Voice

FIRST_WINDOW_FRAMES = 12
MAX_WINDOW_FRAMES = 192
WHOLE_WINDOW_FRAMES = 1024  # for `generate`: 8% faster than 192, and memory is still bounded


class PiperVoice(Voice):
    """One that runs on this machine."""

    publisher = "Piper voices", f"https://huggingface.co/{catalog.REPO}"

    def __init__(self, name: str, threads: int | None, variation: float, fast: bool) -> None:
        if threads is not None and not (isinstance(threads, WHOLE) and threads >= 1):
            raise InputError(f"threads must be a whole number from 1, or None, not {threads!r}")
        if not (isinstance(variation, NUMBER) and 0 <= variation <= 4):
            raise InputError(f"variation must be a number from 0 to 4, not {variation!r}")
        model = load(*catalog.locate(name), int(threads or default_threads()), fast)
        self.name = Path(name).name.removesuffix(".onnx")
        self.sample_rate = model.config.sample_rate
        self.speakers = max(1, model.config.num_speakers)
        self.speaker_names = _speaker_names(model.config.speaker_id_map, self.speakers)
        self.phonemizer = model.phonemizer
        self.engine = model.engine
        self.backend, self.can_join = model.engine.backend, model.engine.can_join
        self.language = model.config.espeak_voice
        self.cost = model.cost
        self.slots = CORE_SLOTS
        self._gain = model.gain
        self._variation = variation

    @property
    def locale(self) -> str:
        named = re.match(r"[a-z]{2,3}_[A-Z]{2}(?=-)", self.name)
        return named.group() if named else self.language

    def can_say(self, symbol: str) -> bool:
        return self.phonemizer.accent.can_say(symbol)

    def phonemes(self, readings: Sequence[Reading]) -> list[str]:
        return self.phonemizer.utterance(readings).by_word(len(readings))

    def open_stream(self, style: Style, stopped: Callable[[], bool]) -> Splicer:
        return Splicer(self, style)

    def render(self, encoded: EncodedUtterance, start_frame: int, end_frame: int) -> Samples:
        """Part of an utterance, at the voice's steady loudness."""
        return limited(encoded.render(start_frame, end_frame) * self._gain)

    def _windows(self, text: str, style: Style, hurry: bool) -> Iterator[Audio]:
        size = FIRST_WINDOW_FRAMES if hurry else WHOLE_WINDOW_FRAMES
        frame_s, offset = self.engine.hop_samples / self.sample_rate, 0
        found = list(re.finditer(r"(\S+)\s*", text))
        for utterance in ids.of_sentences(self.phonemizer, [match.group() for match in found]):
            encoded = self.engine.encode(utterance.ids, style)
            frames, start = encoded.edges[-1], 0
            timed = [
                (found[index].span(1), min(encoded.edges[first], frames - 1), encoded.edges[last])
                for index, (first, last) in utterance.words.items()
            ]
            while start < frames:
                end = min(frames, start + size)
                words = tuple(
                    Word(text[slice(*span)], span, (offset + a) * frame_s, (offset + b) * frame_s)
                    for span, a, b in timed
                    if start <= a < end
                )
                yield Audio(self.render(encoded, start, end), self.sample_rate, words)
                start, size = end, max(size, min(2 * size, MAX_WINDOW_FRAMES))
            offset += frames


def _speaker_names(sids: Mapping[str, int], count: int) -> tuple[str, ...]:
    """A speaker that the configuration leaves out is known by its number."""
    names = {sid: name for name, sid in sids.items()}
    return tuple(names.get(sid, str(sid)) for sid in range(count)) if names else ()
