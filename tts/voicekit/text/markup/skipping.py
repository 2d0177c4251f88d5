"""Passing over text that is silent, while its end may not have arrived."""

import functools
from dataclasses import dataclass

from voicekit.text.engine.cursor import Cursor, Match, Pattern, Undecided
from voicekit.text.markup.markup import BRACKETS_CLOSE, Skip

MAX_CLOSED_CHARS = 20_000  # an opener that must be closed has its end within this many

_BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_closer = functools.lru_cache(maxsize=64)(Pattern)


@dataclass
class Skipping:
    """A skip that has begun. Every field is immutable, so a shallow copy is a snapshot."""

    skip: Skip
    start: int  # in the original
    closer: Pattern
    depth: int  # of the brackets that are open
    quote: str = ""  # what will close the open string, in which brackets do not count
    escaped: bool = False

    @classmethod
    def after(cls, opener: Match, skip: Skip, start: int) -> "Skipping":
        return cls(skip, start, _closer(skip.until), int(opener[0][-1] in "([{"))

    def end(self, source: Cursor) -> int | None:
        """Where it ends, if its end is at the cursor. Otherwise one character is passed."""
        if self.skip.until == BRACKETS_CLOSE:
            end = source.at + 1 if self._closes(source.text[source.at]) else None
        else:
            # A flush in the middle of "</think>" must not hide the rest of the reply.
            settling, source.settling = source.settling, False
            try:
                end = match.end() if (match := source.match(self.closer)) else None
            finally:
                source.settling = settling
        source.at += end is None
        return end

    def _closes(self, char: str) -> bool:
        if self.escaped or char == "\\":
            self.escaped = not self.escaped
        elif self.quote or char in "\"'":
            self.quote = "" if char == self.quote else self.quote or char
        elif char in _BRACKETS:
            self.depth += _BRACKETS[char]
            return self.depth <= 0
        return False


def is_closed(source: Cursor, opener: Match, skip: Skip, ended: bool) -> bool:
    """Raises Undecided until the end has come, or can no longer come."""
    limit = opener.end() + MAX_CLOSED_CHARS
    if _closer(skip.until).whole.search(source.text, opener.end(), limit):
        return True
    if not ended and len(source.text) < limit:
        raise Undecided
    return False
