"""What may be said while the source stalls, though the front end has not given it out yet.

In "Let me check that." the last word is held, since ".com" might follow. It can be said all the
same, because "that dot com" starts with it. The front end is never changed by a stall. So what it
gives out later is what it would have given anyway, and only has to lose the words that went ahead.
"""

from typing import NamedTuple

import regex

from voicekit.text.characters import normalized
from voicekit.text.engine.context import Kind
from voicekit.text.engine.directives import Retraction
from voicekit.text.engine.elements import Boundary, Element, SpokenWord
from voicekit.text.engine.stops import MARKS
from voicekit.text.frontend import FrontEnd

TAIL_CHARS = 40  # enough for a mark, and the number before it
# A mark is no stop if one of these comes right after it: a number, an address, "p.m.", "://".
CONTINUATIONS = ("5", "com", "m.", "//x.com")
_ENDS_IN_MARK = regex.compile(rf"(?r)[{MARKS},;:][\s\"'”’»)\]*_`\p{{So}}\ufe0f]*\Z")
_OPEN_AMOUNT = regex.compile(r"(?r)\d(?<!\.\d+)[.,]\Z")  # "$18." may be $18.5 million
_OPEN_TIME = regex.compile(r"\d:\Z")
_NOT_AMOUNTS = (Kind.CODE, Kind.PHONE, Kind.DATE, Kind.TIME, Kind.LABEL)


class SaidAhead(NamedTuple):
    """The words that went ahead of the front end, and where they end in the original."""

    words: tuple[str, ...] = ()
    end: int = 0

    def without(self, elements: list[Element]) -> tuple["SaidAhead", list[Element]]:
        """The words that these elements have not caught up with, and the elements that are new."""
        ahead, new = self.words, list[Element]()
        for element in elements:
            if not ahead or isinstance(element, Retraction):
                ahead = ()
                new.append(element)
            elif isinstance(element, SpokenWord):
                own = _words([element])
                if own == ahead[: len(own)]:
                    ahead = ahead[len(own) :]
                else:
                    new.append(self._rest_of(element, ahead))
                    ahead = ()
        return self._replace(words=ahead), new

    def _rest_of(self, word: SpokenWord, ahead: tuple[str, ...]) -> SpokenWord:
        """If it does not start with what was said, all of it is said, so that nothing is lost."""
        rest, (start, end) = word.spoken, word.span
        if _words([word])[: len(ahead)] == ahead:
            rest = rest.split(maxsplit=len(ahead))[-1]
        span = max(start, min(self.end, end - 1)), end
        return SpokenWord(rest, span, prosody=word.prosody, kind=word.kind)


def up_to_last_stop(front: FrontEnd, text: str) -> tuple[SaidAhead, list[Element]]:
    """What is still open, up to the last punctuation that is surely that. `text` has been fed."""
    likely, text = front.peek(), normalized(text[-TAIL_CHARS:])
    stops = [at for at, each in enumerate(likely) if isinstance(each, Boundary) and each.mark]
    for at in reversed(stops):
        elements = likely[: at + 1]
        if _is_certain(elements, front, text):
            spans = [each.span for each in elements if isinstance(each, SpokenWord)]
            return SaidAhead(_words(elements), spans[-1][1] if spans else 0), elements
    return SaidAhead(), []


def _is_certain(elements: list[Element], front: FrontEnd, text: str) -> bool:
    """Whether the reading starts with these words, however the text goes on."""
    if not all(isinstance(each, SpokenWord | Boundary) for each in elements):
        return False
    if not (words := _words(elements)):
        return True
    kind = [each.kind for each in elements if isinstance(each, SpokenWord)][-1]
    is_open_amount = _OPEN_AMOUNT.search(text) and kind not in _NOT_AMOUNTS
    if is_open_amount or _OPEN_TIME.search(text) or not _ENDS_IN_MARK.search(text):
        return False
    # What is given out after white space is final, which settles all continuations that have some.
    spaces = [""] if text[-1].isspace() else [" ", "\n"]
    readings = [front.copy().feed(space) for space in spaces]
    readings += [front.peek(more) for more in CONTINUATIONS]
    return all(_words(reading)[: len(words)] == words for reading in readings)


def _words(elements: list[Element]) -> tuple[str, ...]:
    spoken = (each.spoken for each in elements if isinstance(each, SpokenWord))
    return tuple(word.rstrip(",") for each in spoken for word in each.split())
