"""A voice that runs on this machine, and reads text as given: whole, or window by window."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

from voicekit.audio.clip import Audio, Samples, Word, joined
from voicekit.audio.pcm import limited
from voicekit.audio.stretch import TimeStretch
from voicekit.errors import InputError
from voicekit.nn.backend import Backend
from voicekit.types import BatchObserver, Reading
from voicekit.voices.names import EXACT, FAST
from voicekit.voices.phonemes import ids
from voicekit.voices.phonemes.phonemizer import Phonemizer
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.splicing.engine import EncodedUtterance, Engine
from voicekit.voices.splicing.splicer import Splicer
from voicekit.voices.splicing.stream import SplicedStream
from voicekit.voices.voice import NUMBER, Style, Voice

FIRST_WINDOW_FRAMES = 12
MAX_WINDOW_SAMPLES = 192 * 256
WHOLE_WINDOW_SAMPLES = 1024 * 256  # for `generate`: 8% faster, and memory is still bounded


class LocalVoice(Voice):
    """A family sets these attributes, besides those of any voice."""

    phonemizer: Phonemizer
    engine: Engine
    cost: CostModel
    model_speeds: tuple[float, float]  # between which its model stays clear
    garbles_short_phrases = False  # unless they come after a lead-in
    _gain = 1.0

    def __init__(self, backend: Backend, variation: float) -> None:
        if not (isinstance(variation, NUMBER) and 0 <= variation <= 4):
            raise InputError(f"variation must be a number from 0 to 4, not {variation!r}")
        self.device, self._variation = backend.device, variation
        self.precision = FAST if backend.instruction_set.dot else EXACT

    @property
    def model(self) -> Hashable:
        return id(self.cost)

    def can_say(self, symbol: str) -> bool:
        return self.phonemizer.accent.can_say(symbol)

    def phonemes(self, readings: Sequence[Reading]) -> list[str]:
        return self.phonemizer.utterance(readings).by_word(len(readings))

    def source(self, reading: Reading) -> str:
        return next(
            (sound.source for sound in self.phonemizer.given(reading)), self.phonemizer.name
        )

    def reserve(self, streams: int) -> None:
        for program in self.engine.programs:
            program.reserve(streams)

    def watch_batches(self, observe: BatchObserver) -> None:
        for program in self.engine.programs:
            program.watch_batches(observe)

    def tempo(self, speed: float) -> float:
        return speed / min(max(speed, self.model_speeds[0]), self.model_speeds[1])

    def open_stream(self, style: Style, wake: Callable[[], None]) -> SplicedStream:
        return SplicedStream(Splicer(self, style), self.cost, style.speed)

    def delay_s(self, chars: int, audio_s: float) -> float:
        return self.cost.delay_s(chars, audio_s)

    def render(self, encoded: EncodedUtterance, start_frame: int, end_frame: int) -> Samples:
        """Part of an utterance, at the voice's steady loudness."""
        return limited(encoded.render(start_frame, end_frame) * self._gain)

    def _windows(self, text: str, style: Style, hurry: bool) -> Iterator[Audio]:
        hop = self.engine.hop_samples
        size = FIRST_WINDOW_FRAMES if hurry else WHOLE_WINDOW_SAMPLES // hop
        stretch, tempo = TimeStretch(self.sample_rate), self.tempo(style.speed)
        stretch.set_tempo(0, tempo)
        frame_s, offset = hop / self.sample_rate / tempo, 0
        found = list(re.finditer(r"(\S+)\s*", text))
        for utterance in ids.of_sentences(self.phonemizer, [match.group() for match in found]):
            encoded = self.engine.encode(utterance.ids, replace(style, speed=style.speed / tempo))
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
                samples = stretch.push(self.render(encoded, start, end))
                if end == frames:
                    samples = joined([samples, stretch.drain()])
                yield Audio(samples, self.sample_rate, words)
                start, size = end, max(size, min(2 * size, MAX_WINDOW_SAMPLES // hop))
            offset += frames
