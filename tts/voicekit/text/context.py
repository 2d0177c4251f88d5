"""What the reader remembers of the text behind it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voicekit.text.languages.pack import Pack

RECENT_WORDS = 10
_CARRIED = ("weekday", "test result", "code")  # these are evidence for the next one, as numbers are


@dataclass
class Context:
    """Every field is immutable, so a shallow copy is a snapshot."""

    language: str
    pack: "Pack | None" = None  # its words and grammar, if it is not English and has them
    recent: tuple[str, ...] = ()  # the sentence's last words, as written; they outlast a colon
    first: str = ""  # the sentence's first word
    count: int = 0  # of the sentence's words
    spoken: str = ""  # the last word
    rule: str = ""  # the name of the rule that read it
    number_rule: str = ""  # the name of the rule that read the sentence's last number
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
    paused_s: float = 0.0  # the silence that tags have asked for since the last word

    @property
    def last(self) -> str:
        """The word just before, as written, unless punctuation has come between."""
        return self.recent[-1] if self.recent and not self.mark else ""

    @property
    def sentence_so_far(self) -> tuple[str, ...]:
        """Its last words as written, and the mark after them if there is one."""
        return (*self.recent[-self.count :], *(self.mark or "")) if self.count else ()

    def note(self, written: str, spoken: str, rule: str) -> None:
        """A word has been read."""
        self.recent = (*self.recent[1 - RECENT_WORDS :], written)
        self.first = self.first if self.count else written
        self.count += 1
        self.spoken, self.rule, self.mark = spoken, rule, None
        self.started, self.line_empty, self.paused_s = True, False, 0.0
        self.words_since_number += 1
        if rule in _CARRIED or (not written.isalpha() and any(map(str.isdigit, written))):
            self.number_rule, self.words_since_number = rule, 0
        if not written.isupper() and written != written.upper():
            self.shouted = 0
        self.shouted += rule == "capitals"

    def after(self, words: frozenset[str]) -> bool:
        """Whether the word just before is one of these lower-case words."""
        return self.last.lower() in words
