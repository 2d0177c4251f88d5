"""Finding each word again in the text as it was written, for word times and the heard text."""

from typing import NamedTuple

import regex

from voicekit.text.engine.cursor import Pattern
from voicekit.text.markup.ssml import PAUSE_IN_BRACKETS
from voicekit.text.markup.stripper import Silenced

_HIDDEN = "\0"  # stands for each character of a block that was left out
_OPENING = regex.compile(r"(?r)[\"'“‘«(¿¡]*")
_MARK = r"[.,;:!?…\"'”’»)。！？，、；：।؟،]"
_CLOSING = regex.compile(f"{_MARK}*")
# Punctuation after closing markup, or after a space as in French.
_DETACHED = Pattern(
    rf"(?:</[\w:-]+\s*>|\]\([^\s()]*\)|[*_`~])*+(?:[ \xa0\u202f](?=[?!]))?"
    rf"(?=[^\"'])(?P<marks>{_MARK}+)"
)
_TAG = r"</?\p{L}[\w:-]*+[^<>]*+"
_TAG_IN_WORD = Pattern(f"{_TAG}>")
# Nothing between two words was said. So there a tag may lack its end, and takes its content along.
_TAGS_BETWEEN_WORDS = Pattern(
    rf"(?:[ \t]*(?:<(?P<name>\w+)[^<>]*>[^<>]*</(?P=name)>|{_TAG}>?|{PAUSE_IN_BRACKETS}))+[ \t]*"
)


class Quote(NamedTuple):
    """A word as it was written."""

    text: str  # with its punctuation
    span: tuple[int, int]
    detached: str  # its punctuation that is not next to it
    passage: str  # all since the last quote, to the end of this one, with no tag or hidden block
    opens: bool  # whether it is the first of its sentence


class Quoter:
    """Keeps the text that has not been quoted yet. Each word is quoted once, in order."""

    def __init__(self) -> None:
        self.text, self._origin = "", 0  # and where that text starts

    def written(self, start: int, end: int) -> str:
        """A span that has not been quoted yet."""
        return self.text[max(0, start - self._origin) : max(0, end - self._origin)]

    def silenced(self, span: Silenced) -> str:
        """Give what was left out. A block is never quoted."""
        text, (start, end) = self.text, (max(0, at - self._origin) for at in span[:2])
        if span.is_block:
            self.text = text[:start] + _HIDDEN * (end - start) + text[end:]
        return _shown(text[start:end])

    def quote(self, span: tuple[int, int], opens: int | None, next_start: int | None) -> Quote:
        """A span with its punctuation, which cannot reach into the next word.

        `opens` is where its sentence starts, if it is the first word of one.
        """
        text, origin = self.text, self._origin
        start, end = (max(0, offset - origin) for offset in span)
        limit = len(text) if next_start is None else max(end, next_start - origin)
        opening, closing = _OPENING.match(text, 0, start), _CLOSING.match(text, end, limit)
        assert opening and closing
        start, end = opening.start(), closing.end()
        lead_in = text[:start]
        if opens and regex.search(rf"<\w|{_HIDDEN}", text[: max(0, opens - origin)]):
            lead_in = " " + lead_in[opens - origin :].lstrip()
        detached = _DETACHED.whole.match(text, end, limit)
        stop = detached.end() if detached else end
        self.text, self._origin = text[stop:], origin + stop
        written = _shown(text[start:stop])
        passage = _between_words(_shown(lead_in)) + (
            _TAG_IN_WORD.whole.sub("", written) if "<" in written else written
        )
        marks = detached["marks"] if detached else ""
        span = origin + start, origin + end
        return Quote(_shown(text[start:end]), span, marks, passage, opens is not None)


def _shown(text: str) -> str:
    return text.replace(_HIDDEN, "")


def _between_words(text: str) -> str:
    """Without its tags. A space stays where they had one beside them, or alone parted two words."""

    def in_place(tags: regex.Match[str]) -> str:
        before, after = text[: tags.start()][-1:], text[tags.end() :][:1]
        spaced = tags[0] != tags[0].strip() or tags[0] == text
        is_parted_anyway = "\n" in before + after or regex.match(_MARK, after)
        return " " if spaced and not is_parted_anyway else ""

    return _TAGS_BETWEEN_WORDS.whole.sub(in_place, text) if set(text) & set("<[(") else text
