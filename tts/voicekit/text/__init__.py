"""Text for the ear, from a whole text or from a live stream of tokens."""

from collections.abc import Iterable, Iterator

from voicekit.errors import InputError
from voicekit.text.engine.directives import Retraction
from voicekit.text.engine.elements import Boundary, Element, as_text
from voicekit.text.frontend import FrontEnd
from voicekit.text.lexicon import Entries

__all__ = ["sentences", "spoken"]

Source = str | Iterable[str | None]


def sentences(text_or_tokens: Source, *, language: str = "en") -> Iterator[str]:
    """Each sentence as soon as it is known to have ended, trimmed, in its original spelling."""
    front, text, origin = FrontEnd(language), "", 0
    for token, elements in _read(front, text_or_tokens):
        text += token
        done = origin
        thought = (at for at, element in enumerate(elements) if isinstance(element, Retraction))
        for element in elements[max(thought, default=0) :]:
            if isinstance(element, Boundary) and element.closes:
                start, done = element.closes
                yield text[start - origin : done - origin].strip()
        text, origin = text[done - origin :], done


def spoken(text_or_tokens: Source, *, language: str = "en", lexicon: Entries | None = None) -> str:
    """The text as a person would read it aloud: words, and the punctuation that shapes them."""
    found = _read(FrontEnd(language, lexicon), text_or_tokens)
    return as_text(element for _, elements in found for element in elements)


def _read(front: FrontEnd, source: Source) -> Iterator[tuple[str, list[Element]]]:
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputError(f"text must be a str or an iterable of str, not {type(source).__name__}")
    for token in [source] if isinstance(source, str) else source:
        if token is not None:
            yield token, front.feed(token)
    yield "", front.end()
