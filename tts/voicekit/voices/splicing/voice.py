"""A voice that runs on this machine."""

import re
import time
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Self

from voicekit.audio.clip import Audio, Samples, Word
from voicekit.audio.pcm import limited
from voicekit.errors import InputError
from voicekit.language import locales
from voicekit.nn.backend import Backend
from voicekit.process.slots import CORE_SLOTS, Deadline
from voicekit.types import Reading
from voicekit.voices.budget import Budget
from voicekit.voices.names import EXACT, FAST
from voicekit.voices.phonemes import ids
from voicekit.voices.phonemes.phonemizer import Phonemizer
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.splicing.engine import EncodedUtterance, Engine
from voicekit.voices.splicing.planner import MAX_WINDOW_S
from voicekit.voices.splicing.splicer import Splicer
from voicekit.voices.splicing.stream import SplicedStream
from voicekit.voices.stream import Window, Words, Work
from voicekit.voices.voice import NUMBER, Style, Voice

FIRST_WINDOW_S = 0.15  # of `stream`


class LocalVoice(Voice):
    """A family sets these attributes, besides those of any voice."""

    phonemizer: Phonemizer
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
    @abstractmethod
    def engine(self) -> Engine:
        """Its model."""

    @property
    def model(self) -> Hashable:
        return id(self.cost)

    def in_region(self, language: str) -> Self:
        voice, region = super().in_region(language), locales.region(language)
        if region and region != locales.region(self.locale):
            voice.phonemizer = self.phonemizer.in_region(region)
        return voice

    def can_say(self, symbol: str) -> bool:
        return self.phonemizer.accent.can_say(symbol)

    def phonemes(self, readings: Sequence[Reading]) -> list[str]:
        return self.phonemizer.utterance(readings).by_word(len(readings))

    def source(self, reading: Reading) -> str:
        given = next(self.phonemizer.given(reading), None)
        return given.source if given else self.phonemizer.name

    def tempo(self, speed: float) -> float:
        return speed / min(max(speed, self.model_speeds[0]), self.model_speeds[1])

    def open_stream(self, style: Style, wake: Callable[[], None]) -> SplicedStream:
        return SplicedStream(Splicer(self, style), self.cost)

    def delay_s(self, chars: int, audio_s: float) -> float:
        return self.cost.delay_s(chars, audio_s)

    def render(self, encoded: EncodedUtterance, start_frame: int, end_frame: int) -> Samples:
        """Part of an utterance, at the voice's steady loudness."""
        return limited(encoded.render(start_frame, end_frame) * self._gain)

    def _windows(self, text: str, style: Style, hurry: bool) -> Iterator[Audio]:
        """Each sentence goes through the same stream and the same slots as a speech's."""
        found, made = list(re.finditer(r"(\S+)\s*", text)), 0  # samples
        for sentence in ids.of_sentences(self.phonemizer, [match.group() for match in found]):
            stream = SplicedStream(Splicer(self, style, given=sentence), self.cost)
            said = [found[index] for index in sentence.words]
            # A sentence may have only the rest of a word that began in the last one.
            readings = tuple(Reading(match[1]) for match in said) or (Reading(""),)
            stream.push(Words(readings, len(readings)))
            stream.end()
            unsaid, origin_s, last = iter(said), made / self.sample_rate, False
            while not last:
                made_s = made / self.sample_rate
                size_s = min(FIRST_WINDOW_S + made_s, MAX_WINDOW_S) if hurry else MAX_WINDOW_S
                window = _made(stream, Budget(made_s, self.delay_s, window_s=size_s))
                words = tuple(
                    Word(match[1], match.span(1), origin_s + start_s, origin_s + end_s)
                    for (start_s, end_s), match in zip(window.words, unsaid, strict=False)
                )
                made, last = made + len(window.samples), window.last
                if len(window.samples) or words:
                    yield Audio(window.samples, self.sample_rate, words)


def _made(stream: SplicedStream, budget: Budget) -> Window:
    work = stream.pull(budget)
    assert isinstance(work, Work)  # it has all of its words
    with CORE_SLOTS.take(Deadline(time.perf_counter() + budget.lead_s, opening=not budget.lead_s)):
        return work.make()
