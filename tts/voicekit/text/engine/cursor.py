"""Matching patterns against text that is still arriving.

A pattern is tried only once no further text could change its answer, which the regex engine can
tell: it reports whether matching looked at the end of what we have. So rules are plain patterns,
with no waiting logic of their own, and every cutting of the input gives the same output.
Patterns must not use \\b or $, which look at the end without reporting it. In a lookbehind,
a repeat must be possessive, or it is reported to look there when it does not.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable

import regex

Match = regex.Match[str]

REACH = 256  # how far ahead a pattern sees, unless it has a reach of its own; it bounds every hold
MEMORY = 16  # no pattern sees further back than this


class Undecided(Exception):
    """The answer depends on text that has not arrived."""


def behind(match: Match) -> str:
    """The text before a match, as far back as is always there however the text was cut."""
    return match.string[max(0, match.start() - MEMORY) : match.start()]


class Pattern:
    """A regular expression, compiled when it is first used.

    Neither `cached_property` nor regex's cache is used: a forked child may find their locks taken.
    """

    def __init__(self, source: str, reach: int = REACH) -> None:
        self._source, self.reach = source, reach
        self._whole: regex.Pattern[str] | None = None
        self._probe: regex.Pattern[str] | None = None

    @property
    def whole(self) -> regex.Pattern[str]:
        if self._whole is None:
            self._whole = regex.compile(self._source, cache_pattern=False)
        return self._whole

    @property
    def probe(self) -> regex.Pattern[str]:
        """Can only match partially, which it does if the first way to match touches the end."""
        if self._probe is None:
            self._probe = regex.compile(f"(?>{self._source})(*FAIL)", cache_pattern=False)
        return self._probe


class Cursor:
    """A place in a growing text. Each character remembers its span in the original."""

    def __init__(self) -> None:
        self.text = ""
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.at = 0
        self.settling = False  # whether to decide as if no more text will come

    def copy(self) -> Cursor:
        twin = Cursor()
        twin.take(self)
        twin.at = self.at
        return twin

    def add(self, text: str, starts: Iterable[int], ends: Iterable[int]) -> None:
        """Append text."""
        self.text += text
        self.starts += starts
        self.ends += ends

    def take(self, other: Cursor, start: int = 0, end: int | None = None) -> None:
        """Append part of another cursor's text."""
        self.add(other.text[start:end], other.starts[start:end], other.ends[start:end])

    def erase(self, offset: int) -> list[tuple[int, int]]:
        """Take back what has not been read, and stands at this offset of the original or later.

        Gives the span of each letter and digit in it.
        """
        keep = max(self.at, bisect_left(self.starts, offset))
        lost = (at for at in range(keep, len(self.text)) if self.text[at].isalnum())
        spans = [(self.starts[at], self.ends[at]) for at in lost]
        self.text = self.text[:keep]
        del self.starts[keep:], self.ends[keep:]
        return spans

    def forget(self) -> None:
        """Drop what no pattern can look back at."""
        if (count := self.at - MEMORY) > 0:
            self.text, self.at = self.text[count:], MEMORY
            del self.starts[:count], self.ends[:count]

    def match(self, pattern: Pattern, at: int | None = None) -> Match | None:
        """The match here, or at a later place. Raises Undecided if it is too early to say."""
        at, limit = self.at if at is None else at, self.at + pattern.reach
        open_ended = not self.settling and len(self.text) < limit
        if open_ended and (
            at >= len(self.text) or pattern.probe.match(self.text, at, partial=True)
        ):
            raise Undecided
        return pattern.whole.match(self.text, at, limit)

    def is_cut(self, pattern: Pattern) -> bool:
        """Whether a match from here depends on text that has not arrived, even when settling."""
        in_reach = len(self.text) < self.at + pattern.reach
        return in_reach and bool(pattern.probe.match(self.text, self.at, partial=True))

    def span(self, match: Match) -> tuple[int, int]:
        """Where a match that is not empty stands in the original."""
        return self.starts[match.start()], self.ends[match.end() - 1]
