"""What the front end gives out. Spans are offsets into everything that it has been fed."""

from typing import Literal, NamedTuple


class SpokenWord(NamedTuple):
    """A word, or words that are read as one ("March 5"). It comes before its punctuation."""

    spoken: str
    span: tuple[int, int]
    spaced: bool = True  # False inside Chinese or Japanese, which put no space between words
    opens: int | None = None  # where its sentence starts, if it is the first word of one


class Boundary(NamedTuple):
    """A pause after the last word. A stronger one may follow, and then takes its place."""

    kind: Literal["clause", "sentence", "paragraph"]
    mark: str  # the punctuation to voice; empty if there is none
    closes: tuple[int, int] | None = None  # the sentence that ends here, if one was open


Element = SpokenWord | Boundary
