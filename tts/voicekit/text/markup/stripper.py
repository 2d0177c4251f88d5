"""Copy text without its markup."""

from __future__ import annotations

import copy
import functools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import regex

from voicekit.text.engine.cursor import REACH, Cursor, Match, Pattern, Undecided
from voicekit.text.engine.directives import PLACEHOLDER, Directive, Prosody, Retraction
from voicekit.text.languages.language import Language
from voicekit.text.lexicon import Lexicon
from voicekit.text.markup import (
    asides,
    code,
    debris,
    dtmf,
    latex,
    markdown,
    pictures,
    ssml,
    tables,
    tags,
    thinking,
)
from voicekit.text.markup.markup import BREAK, HIDDEN, Block, Direct, Keep, Markup, Result, State

REMEMBERED_CHARS = 80


class Silenced(NamedTuple):
    """A span of the original that is not said."""

    start: int
    end: int
    is_block: bool = False  # if so, it is no part of the heard text either


def _by_first(all_markup: Iterable[Markup]) -> dict[str, list[Markup]]:
    table: dict[str, list[Markup]] = {}
    for markup in all_markup:
        for first in markup.first:
            table.setdefault(first, []).append(markup)
    return table


_IN_PROSE = _by_first(
    [
        *thinking.OUTSIDE,
        *debris.OUTSIDE,
        *code.OUTSIDE,
        *tables.OUTSIDE,
        *latex.OUTSIDE,
        *dtmf.OUTSIDE,
        *ssml.OUTSIDE,
        *tags.OUTSIDE,
        *markdown.OF_DOCUMENTS,
        *asides.OUTSIDE,
        *markdown.OUTSIDE,
        *pictures.OUTSIDE,
    ]
)
ONLY_THINKING = _by_first(thinking.OUTSIDE)
_IN_CODE = _by_first([*code.INSIDE, *tags.INSIDE_CODE, *pictures.OUTSIDE])
_IN_MATH = _by_first(latex.INSIDE)
# A character that starts markup only at the start of a line or a sentence need not stop a run of
# plain text, since a run stops there anyway.
_SPECIAL = regex.escape("".join(c for c in _IN_PROSE if c not in "-+:=#>–·" and not c.isalpha()))
_PLAIN = regex.compile(rf"[^{_SPECIAL}{pictures.EMOJI}{pictures.INVISIBLE}{BREAK}{HIDDEN}.?…]+")
# A flush does not settle the start of one of these.
_WHOLE = (ssml.WHOLE_TAG, dtmf.WHOLE_TAG)
_NEWLINES = f"\n\r\v\f\x85{BREAK}{HIDDEN}"
_closer = functools.lru_cache(maxsize=64)(Pattern)


class Stripper:
    """Takes markup out of a stream. At each place, the first kind that applies wins."""

    def __init__(
        self, language: Language, lexicon: Lexicon, kinds: dict[str, list[Markup]] = _IN_PROSE
    ) -> None:
        self.ended = False  # whether the text has, so that no tag can be completed any more
        self.peeking = False  # if so, a long block that is open is left undecided, and unread
        self.silenced: list[Silenced] = []
        self._state, self._lexicon, self._kinds = State(language), lexicon, kinds
        self._hiding: tuple[Block, int] | None = None  # a block that is open, and its start
        self._directives: list[tuple[int, Directive]] = []

    @property
    def is_hiding(self) -> bool:
        """Whether a block has been opened, and its end has not come."""
        return self._hiding is not None

    def copy(self) -> Stripper:
        twin = copy.copy(self)
        twin._state, twin.silenced = copy.copy(self._state), []
        return twin

    def run(self, source: Cursor, out: Cursor) -> list[tuple[int, Directive]]:
        """Go as far as can be decided. Gives the directives found, with their offsets."""
        self._directives = []
        with suppress(Undecided):
            while source.at < len(source.text):
                if not self._hiding:
                    self._step(source, out)
                elif closer := self._match(source, _closer(self._hiding[0].until), patient=True):
                    self._end_block(*self._hiding, source, out, closer.end())
                else:
                    source.at += 1
        if self._hiding and self.ended:
            self._end_block(*self._hiding, source, out, len(source.text))
        return self._directives

    def _match(self, source: Cursor, pattern: Pattern, patient: bool) -> Match | None:
        patient = patient or (self.peeking and len(source.text) > source.at + REACH)
        if patient and source.settling and not self.ended and source.is_cut(pattern):
            raise Undecided
        return source.match(pattern)

    def _end_block(self, block: Block, start: int, source: Cursor, out: Cursor, end: int) -> None:
        self.silenced.append(Silenced(start, source.ends[end - 1], is_block=True))
        self._hiding, self._state.parted = None, True
        self._put(source, out, block.edge, end)

    def _step(self, source: Cursor, out: Cursor) -> None:
        state, at = self._state, source.at
        char = source.text[at]
        if source.settling and not self.ended and char in "<[" and any(map(source.is_cut, _WHOLE)):
            raise Undecided
        if self._lexicon.has_markup and (
            entry := self._lexicon.entry_at(source, at, state.language.is_common_word, True)
        ):
            return self._copy(source, out, entry.end)  # for the reader to find, as in M*A*S*H
        for markup in self._markups(char):
            if markup.when and not markup.when(state):
                continue
            match = self._match(source, markup.pattern, markup.patient)
            if match and (result := markup.becomes(match, state)) is not None:
                return self._apply(result, match, source, out)
        if char in _NEWLINES:
            if char == "\n" and source.text[at - 1 : at] == "\r":
                source.at += 1
            else:
                self._end_line(source, out)
        elif char == "\t" or (char == " " and state.line_start) or pictures.is_emoji(char):
            self._put(source, out, " ", at + 1)
        elif pictures.is_invisible(char):
            source.at += 1
        else:
            stepwise = state.math or state.code or state.spelling or self._lexicon.has_markup
            run = None if stepwise or char == " " else _PLAIN.match(source.text, at)
            self._copy(source, out, run.end() if run else at + 1)

    def _markups(self, char: str) -> Sequence[Markup]:
        state = self._state
        found = (_IN_CODE if state.code else _IN_MATH if state.math else self._kinds).get(char, ())
        return (*ssml.INSIDE_SPELLING, *found) if state.spelling else found

    def _end_line(self, source: Cursor, out: Cursor) -> None:
        state = self._state
        tables.end_line(state)
        state.after_quote, state.in_quote, state.stars = state.in_quote, False, 0
        self._put(source, out, state.line_end, source.at + 1)
        state.line_start, state.line_end, state.code, state.cell = True, "\n", "", ""

    def _apply(self, result: Result, match: Match, source: Cursor, out: Cursor) -> None:
        if isinstance(result, Keep):
            self._replace(source, out, result.before, match.start("kept"))
            self._copy(source, out, match.end("kept"))
            self._replace(source, out, result.after, match.end())
        elif isinstance(result, Block):
            self._hiding = result, source.starts[match.start()]
            self._put(source, out, result.edge, match.end())
            if not result.until:
                self._end_block(*self._hiding, source, out, match.end())
        elif isinstance(result, Direct):
            self._direct(result, match, source, out)
        else:
            self._replace(source, out, result, match.end())

    def _replace(self, source: Cursor, out: Cursor, text: str, end: int) -> None:
        """Report letters and digits for which nothing is said, unless they are LaTeX's layout."""
        had_words = any(map(str.isalnum, source.text[source.at : end]))
        if had_words and not text.strip(f", {BREAK}") and not self._state.math:
            self.silenced.append(Silenced(source.starts[source.at], source.ends[end - 1]))
        self._put(source, out, text, end)

    def _direct(self, result: Direct, match: Match, source: Cursor, out: Cursor) -> None:
        source.at, end = result.written or match.span()
        directive = result.directive
        if isinstance(directive, Retraction):
            directive = Retraction(source.ends[end - 1])
        self._directives.append((source.starts[source.at], directive))
        if isinstance(directive, Prosody):
            self._state.parted = True
        else:
            self._put(source, out, PLACEHOLDER, end)
        if isinstance(directive, Retraction):
            self.silenced.append(Silenced(0, directive.end, is_block=True))
            self._state = State(self._state.language, thought=True)
        source.at = match.end()

    def _copy(self, source: Cursor, out: Cursor, end: int) -> None:
        self._note(source.text[source.at : end], source, out)
        out.take(source, source.at, end)
        source.at = end

    def _put(self, source: Cursor, out: Cursor, text: str, end: int) -> None:
        """Replace the source up to `end` with `text`."""
        if text:
            self._note(text, source, out)
            at = min(source.at, end - 1)
            out.add(text, [source.starts[at]] * len(text), [source.ends[end - 1]] * len(text))
        source.at = end

    def _note(self, text: str, source: Cursor, out: Cursor) -> None:
        state = self._state
        joins_two_words = state.before[-1:].isalnum() and (text[0].isalnum() or text[0] == "$")
        if state.parted and joins_two_words:
            out.add(" ", [source.starts[source.at]], [source.ends[source.at]])
            text = " " + text
        state.before = (state.before + text)[-REMEMBERED_CHARS:]
        state.cell = (state.cell + text)[-REMEMBERED_CHARS:]
        state.parted, state.line_start = False, state.line_start and text.isspace()
