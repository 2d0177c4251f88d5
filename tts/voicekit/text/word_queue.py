"""The words that are waiting to be said."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import regex

from voicekit.text.elements import Element, SpokenWord
from voicekit.text.frontend import FrontEnd

MAX_UTTERANCE_CHARS = 320  # as spoken, about 55 words; the encoder's cost is quadratic

_OPENING = regex.compile(r"(?r)[\"'“‘«(¿¡]*")
_CLOSING = regex.compile(r"[.,;:!?…\"'”’»)。！？，、；：।؟،]*")


@dataclass
class QueuedWord:
    """A word of the front end, and the boundary after it."""

    spoken: str
    span: tuple[int, int]
    opens: int | None = None
    mark: str = ""
    boundary: str = ""  # "", "clause", "sentence" or "paragraph"
    cut: bool = False  # whether the caller flushed here

    @property
    def reading(self) -> str:
        return self.spoken + self.mark

    @property
    def ends_utterance(self) -> bool:
        return self.cut or self.boundary in ("sentence", "paragraph")


class WordQueue:
    """Settled items, from the start of the utterance that is being said."""

    def __init__(self, language: str, lexicon: Mapping[str, str] | None) -> None:
        self.items: list[QueuedWord] = []
        self.previous: QueuedWord | None = None  # the last item of the utterance before
        self.ended = False
        self.flushed = True  # whether nothing has been fed since the last flush
        self._front = FrontEnd(language, lexicon)
        self._open: list[Element] | None = []
        self._source, self._origin = "", 0  # what has not been quoted yet, and where it starts

    def feed(self, text: str) -> None:
        """Add text."""
        self._source += text
        self.flushed, self._open = False, None
        _apply(self._front.feed(text), self.items, self.previous)

    def flush(self, cut: bool = False) -> None:
        """Settle what is open. With `cut`, the utterance ends here too."""
        self.flushed, self._open = True, []
        _apply(self._front.flush(), self.items, self.previous)
        if cut and self.items:
            self.items[-1].cut = True

    def end(self) -> None:
        """No more text will come."""
        self.flushed, self.ended, self._open = True, True, []
        _apply(self._front.end(), self.items, self.previous)

    def likely(self) -> list[QueuedWord]:
        """The items as they would be after a flush."""
        if self._open is None:
            self._open = self._front.peek()
        items = [*self.items[:-1], *map(replace, self.items[-1:])]
        _apply(self._open, items, None)
        return items

    def closed(self, at_least: int = 0) -> int:
        """How many items make the first sentence, or 0 while it is open.

        One that is too long is cut at its last clause after `at_least` items, if it has one.
        """
        chars = clause = 0
        for count, item in enumerate(self.items, 1):
            chars += len(item.spoken) + 1
            if chars > MAX_UTTERANCE_CHARS and count > at_least + 1:
                return clause or count - 1
            if item.ends_utterance:
                return count
            if item.boundary and count > at_least:
                clause = count
        return 0

    def pop(self, count: int) -> None:
        """These items have been said."""
        self.previous = self.items[count - 1]
        del self.items[:count]

    def quote(self, index: int) -> tuple[str, str, tuple[int, int]]:
        """An item as written: what leads up to it, its text with its punctuation, and that span.

        Each item is quoted once, in order. Blocks that were hidden are not in the lead-in.
        """
        item, text, origin = self.items[index], self._source, self._origin
        start, end = (max(0, offset - origin) for offset in item.span)
        following = self.items[index + 1 : index + 2]
        limit = max(end, following[0].span[0] - origin) if following else len(text)
        opening, closing = _OPENING.match(text, 0, start), _CLOSING.match(text, end, limit)
        assert opening and closing
        start, end = opening.start(), closing.end()
        lead_in = text[:start]
        if item.opens and regex.search(
            r"<\w|```|~~~|done thinking", text[: max(0, item.opens - origin)]
        ):
            lead_in = " " + lead_in[item.opens - origin :].lstrip()
        self._source, self._origin = text[end:], origin + end
        return lead_in, text[start:end], (origin + start, origin + end)


def _apply(elements: list[Element], items: list[QueuedWord], previous: QueuedWord | None) -> None:
    for element in elements:
        if isinstance(element, SpokenWord):
            items.append(QueuedWord(element.spoken, element.span, element.opens))
        elif item := items[-1] if items else previous:
            item.boundary, item.mark = element.kind, element.mark or item.mark
