"""What the front end gives out. Spans are offsets into everything that it has been fed."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from voicekit.text.engine.context import Kind
from voicekit.text.engine.directives import Interlude, Prosody, Retraction
from voicekit.types import Sound


class SpokenWord(NamedTuple):
    """A word, or words that are read as one ("March 5"). It comes before its punctuation."""

    spoken: str
    span: tuple[int, int]
    spaced: bool = True  # False inside Chinese or Japanese, which put no space between words
    opens: int | None = None  # where its sentence starts, if it is the first word of one
    sounds: tuple[Sound, ...] = ()  # the parts of `spoken` whose pronunciation is known
    before: tuple[str, ...] | None = None  # if it has a homograph: the words that lead up to it
    prosody: Prosody = Prosody()
    kind: Kind = Kind.WORD
    given_by: str = ""  # "lexicon" or "tag", if the user has said how to read it


class Boundary(NamedTuple):
    """A pause after the last word. A stronger one may follow, and then takes its place."""

    kind: Literal["clause", "sentence", "paragraph"]
    mark: str  # the punctuation to voice; empty if there is none
    closes: tuple[int, int] | None = None  # the sentence that ends here, if one was open


Element = SpokenWord | Boundary | Interlude | Retraction


def as_text(elements: Iterable[Element]) -> str:
    """The words, and the punctuation that shapes them."""
    parts: list[str] = []
    for element in elements:
        if isinstance(element, SpokenWord):
            parts += [" " if parts and element.spaced else "", element.spoken, ""]
        elif isinstance(element, Boundary) and element.mark:
            parts[-1] = element.mark
        elif isinstance(element, Retraction):
            parts.clear()
    return "".join(parts)
