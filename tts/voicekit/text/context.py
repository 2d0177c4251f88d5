"""What the reader remembers of the text behind it."""

from dataclasses import dataclass


@dataclass
class Context:
    """Every field is immutable, so a shallow copy is a snapshot."""

    language: str
    recent: tuple[str, ...] = ()  # the sentence's last few words, as written
    first: str = ""  # the sentence's first word
    count: int = 0  # of the sentence's words
    spoken: str = ""  # the last word
    rule: str = ""  # the name of the rule that read it
    mark: str | None = None  # the punctuation voiced since then; None if there was no boundary
    started: bool = False  # whether there has been a word since the last paragraph boundary
    sentence_start: int = 0
    line_start: int = 0
    line_empty: bool = True
    in_item: bool = False  # whether this line began as a list item
    next_items: tuple[str, ...] = ()  # the markers that would continue a list

    @property
    def last(self) -> str:
        """The word just before, as written, unless punctuation has come between."""
        return self.recent[-1] if self.recent and not self.mark else ""

    def after(self, words: frozenset[str]) -> bool:
        """Whether the word just before is one of these lower-case words."""
        return self.last.lower() in words
