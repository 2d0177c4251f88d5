"""What every voice offers, whatever its family."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from voicekit.audio.clip import Audio, whole
from voicekit.errors import InputError
from voicekit.language import locales
from voicekit.process import machine
from voicekit.types import GpuModel, Reading
from voicekit.voices.stream import VoiceStream

if TYPE_CHECKING:
    from voicekit.text.lexicon import Entries, Lexicon
    from voicekit.text.word_queue import WordQueue

SPEEDS = (0.25, 4.0)
WHOLE = int | np.integer
NUMBER = WHOLE | float | np.floating


@dataclass(frozen=True)
class Style:
    """How something is said."""

    sid: int = 0
    speed: float = 1.0
    variation: float = 1.0
    seed: int | None = None  # for the noises, where a result must be repeatable

    def at(self, rate: float) -> Style:
        """The same style, with its speed multiplied by a tag's rate."""
        return replace(self, speed=min(max(self.speed * rate, SPEEDS[0]), SPEEDS[1]))


@dataclass(frozen=True)
class Pronunciation:
    """A word as written, with its place in the text; as spoken; in IPA; and whence that came."""

    text: str
    span: tuple[int, int]
    spoken: str
    phonemes: str
    source: str


class Voice(ABC):
    """Made by `voicekit.models.tts`. Several threads may use one voice at once.

    A family sets these attributes, and implements `open_stream`, `delay_s` and `_windows`.
    """

    name: str
    sample_rate: int
    language: str  # such as en or pt-br; it chooses the text rules
    text_language = ""  # in its place for the text rules, if the region is known
    backend: str
    precision = ""  # the one in use, if the voice runs here
    cheaper_precision = ""  # one that would save much of its work
    device = machine.CPU  # or a GPU's number and name
    gpu: GpuModel | None = None  # its layers, if they run on one
    speakers = 1
    speaker_names: tuple[str, ...] = ()  # in the order of `sid`, if the voice names them
    default_sid = 0  # for a client that names no speaker
    publisher = ("", "")  # a name and a URL, for clients that give credit
    incremental = False  # whether it can start on an utterance before all of its words are known
    varies_rate = False  # whether the words of one utterance can have different rates
    _variation = 1.0
    _locale = ""

    @property
    def locale(self) -> str:
        """The language as clients should list it, such as en_GB."""
        return self._locale or self.language

    @property
    def model(self) -> Hashable:
        """Voices that have the same one cost the same to run."""
        return self.name

    @property
    def is_loaded(self) -> bool:
        """False for one of `families.offered` that has not been used yet."""
        return True

    def load(self, model: bool = True) -> None:  # noqa: B027 - most voices are loaded when made
        """Load what it needs to read a text, and unless told not to, to say it. This may block."""

    def reading(self, language: str) -> Self:
        """This voice as it reads a text of any language that its model knows."""
        return self.in_region(language)

    def speaks(self, language: str) -> bool:
        """Whether that is its language, in any region."""
        return locales.usual(language) == locales.usual(self.language)

    def in_region(self, language: str) -> Self:
        """This voice with the readings and sounds of a code's region, if the code has one."""
        if not self.speaks(language):
            raise InputError(f"{self.name} speaks {self.language}, not {language}: choose another")
        if not (region := locales.region(language)):
            return self
        voice = copy.copy(self)
        voice.language = voice.text_language = language.lower().replace("_", "-")
        voice._locale = f"{locales.usual(language)}_{region}"  # noqa: SLF001 - a copy of itself
        return voice

    def generate(self, text: str, sid: int | str = 0, speed: float = 1.0) -> Audio:
        """All of the text's audio. Nothing is normalized: it reads what it is given."""
        windows = self._windows(_checked(text), self.style(sid, speed), hurry=False)
        return whole(windows, self.sample_rate)

    def stream(self, text: str, sid: int | str = 0, speed: float = 1.0) -> Iterator[Audio]:
        """The same sound as `generate`, in windows: a small one first, then larger ones."""
        return self._windows(_checked(text), self.style(sid, speed), hurry=True)

    def pronounce(self, text: str, *, lexicon: Entries | None = None) -> list[Pronunciation]:
        """How `speak` would say each word. Nothing is synthesized."""
        from voicekit.text.word_queue import final_readings

        queue, found = self.word_queue(lexicon), []
        queue.feed(_checked(text))
        queue.end()
        while words := queue.words:
            items = words[: queue.closed() or None]
            queue.pop(queue.items.index(items[0]) + len(items))  # with any interludes before them
            readings = final_readings(items)
            for item, reading, ipa in zip(items, readings, self.phonemes(readings), strict=True):
                written = text[slice(*item.span)]
                source = item.word.given_by or self.source(reading)
                found.append(Pronunciation(written, item.span, item.spoken, ipa, source))
        return found

    def word_queue(self, lexicon: Entries | None) -> WordQueue:
        """A queue that reads text by this voice's rules."""
        from voicekit.text.lexicon import compiled  # `generate` and `stream` need no text rules
        from voicekit.text.word_queue import WordQueue

        checked = compiled({} if lexicon is None else lexicon)
        self.check(checked)
        return WordQueue(
            self.text_language or self.language, checked, one_rate=not self.varies_rate
        )

    def check(self, lexicon: Lexicon) -> None:
        """Refuse IPA that this voice has no sound for."""
        if unknown := [symbol for symbol in lexicon.symbols if not self.can_say(symbol)]:
            named = (f"{s!r} (U+{ord(s):04X}) in {lexicon.symbols[s]!r}" for s in unknown[:5])
            raise InputError(
                f"the lexicon has IPA that {self.name} cannot say: {', '.join(named)}; "
                "use the nearest sound of the voice's language"
            )

    def can_say(self, symbol: str) -> bool:
        """Whether a symbol may stand in IPA. One that takes no IPA reads the text."""
        return True

    def phonemes(self, readings: Sequence[Reading]) -> list[str]:
        """Each word's phonemes in an utterance. They are empty if the voice does not tell."""
        return [""] * len(readings)

    def source(self, reading: Reading) -> str:
        """Where a word's phonemes come from, if the voice tells."""
        return ""

    def blend(self, parts: Sequence[tuple[Voice, float]]) -> Voice:
        """A mixture of voices, with this one's language. Their shares add up to 1."""
        raise InputError(f"{self.name} cannot be blended: only Kokoro's voices can")

    def tempo(self, speed: float) -> float:
        """The part of a speed that comes from a time-stretch, and not from the voice's model."""
        return 1.0

    def style(self, sid: int | str, speed: float) -> Style:
        """The caller's choices, checked."""
        if isinstance(sid, str) and sid in self.speaker_names:
            sid = self.speaker_names.index(sid)
        if not (isinstance(sid, WHOLE) and 0 <= sid < self.speakers):
            choice = "0" if self.speakers == 1 else f"0 to {self.speakers - 1}"
            if self.speaker_names:
                choice += ", or one of the voice's speaker_names"
            raise InputError(f"{self.name} has no speaker {sid!r}: sid must be {choice}")
        if not (isinstance(speed, NUMBER) and SPEEDS[0] <= speed <= SPEEDS[1]):
            raise InputError(f"speed must be from {SPEEDS[0]:g} to {SPEEDS[1]:g}, not {speed!r}")
        return Style(int(sid), speed, self._variation)

    @abstractmethod
    def open_stream(self, style: Style, wake: Callable[[], None]) -> VoiceStream:
        """A stream for one utterance. Any thread may call `wake`, to have it pulled again."""

    @abstractmethod
    def delay_s(self, chars: int, audio_s: float) -> float:
        """About how long it takes from getting this much text to having this much of its sound."""

    @abstractmethod
    def _windows(self, text: str, style: Style, hurry: bool) -> Iterator[Audio]:
        """The text's sound, as given. With `hurry`, the first window should be small."""


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"text must be a str, not {type(text).__name__}")
    return text
