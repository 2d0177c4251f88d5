"""What the reader remembers of the text behind it."""

from collections.abc import Container
from dataclasses import dataclass
from enum import Enum

# What a word was read as. Rules steer each other by it, and use OTHER where none needs to know.
Kind = Enum(
    "Kind",
    "NUMBER ORDINAL FRACTION POWER RANGE TIMES SCORE MONEY UNIT YEAR DECADE DATE WEEKDAY TIME "
    "CODE RECORD PHONE LABEL VERSION HOUSE_NUMBER DIRECTION STREET BUILDING STATE "
    "STRENGTH SCHEDULE TEST_RESULT WORD CAPITALS LETTER MIXED SYMBOL "
    "ABBREVIATION LEADING NUMBERED LEXICON_ABBREVIATION OTHER",
)

RECENT_WORDS = 10
RECENT_CODES = 32
_CARRIED = Kind.WEEKDAY, Kind.TEST_RESULT, Kind.CODE  # evidence for the next one, as numbers are


@dataclass
class Context:
    """Every field is immutable, so a shallow copy is a snapshot."""

    recent: tuple[str, ...] = ()  # the sentence's last words, as written; they outlast a colon
    first: str = ""  # the sentence's first word
    count: int = 0  # of the sentence's words
    spoken: str = ""  # the last word
    kind: Kind | None = None  # what it was read as
    number_kind: Kind | None = None  # what the sentence's last number was read as
    words_since_number: int = 0
    shouted: int = 0  # how many ordinary words in capitals have come since any in lower case
    quotes: str = ""  # the quotation marks that are open, as " and '
    mark: str | None = None  # the punctuation voiced since then; None if there was no boundary
    started: bool = False  # whether there has been a word since the last paragraph boundary
    sentence_start: int = 0
    line_start: int = 0
    line_empty: bool = True
    in_item: bool = False  # whether this line began as a list item
    next_items: tuple[str, ...] = ()  # the markers that would continue a list
    codes: tuple[
        str, ...
    ] = ()  # the last that were spelled, so that each is said the same way again
    day_first: bool = False  # the language's
    paused_s: float = 0.0  # the silence that tags have asked for since the last word

    @property
    def last(self) -> str:
        """The word just before, as written, unless punctuation has come between."""
        return self.recent[-1] if self.recent and not self.mark else ""

    @property
    def sentence_so_far(self) -> tuple[str, ...]:
        """The sentence's last words as written, and the mark after them if there is one."""
        return (*self.recent[-self.count :], *(self.mark or "")) if self.count else ()

    def note(self, written: str, spoken: str, kind: Kind) -> None:
        """A word has been read."""
        self.recent = (*self.recent[1 - RECENT_WORDS :], written)
        self.first = self.first if self.count else written
        self.count += 1
        self.spoken, self.kind, self.mark = spoken, kind, None
        self.started, self.line_empty, self.paused_s = True, False, 0.0
        self.words_since_number += 1
        if kind in _CARRIED or (not written.isalpha() and any(map(str.isdigit, written))):
            self.number_kind, self.words_since_number = kind, 0
        if kind is Kind.CODE and written not in self.codes:
            self.codes = (*self.codes[1 - RECENT_CODES :], written)
        if not written.isupper() and written != written.upper():
            self.shouted = 0
        if kind is Kind.CAPITALS:
            self.shouted += 1

    def after(self, words: Container[str]) -> bool:
        """Whether the word just before is one of these lower-case words."""
        return self.last.lower() in words
