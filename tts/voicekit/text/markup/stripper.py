"""Copy text without its markup."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress

import regex

from voicekit.text.engine.cursor import Cursor, Match, Undecided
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
)
from voicekit.text.markup.markup import BREAK, HIDDEN, Direct, Keep, Markup, Result, Skip, State
from voicekit.text.markup.skipping import Skipping, is_closed

REMEMBERED_CHARS = 80


def _by_first(all_markup: Iterable[Markup]) -> dict[str, list[Markup]]:
    table: dict[str, list[Markup]] = {}
    for markup in all_markup:
        for first in markup.first:
            table.setdefault(first, []).append(markup)
    return table


_IN_PROSE = _by_first(
    [
        *debris.OUTSIDE,
        *code.OUTSIDE,
        *tables.OUTSIDE,
        *latex.OUTSIDE,
        *dtmf.OUTSIDE,
        *ssml.OUTSIDE,
        *tags.OUTSIDE,
        *asides.OUTSIDE,
        *markdown.OUTSIDE,
        *pictures.OUTSIDE,
    ]
)
_IN_CODE = _by_first([*code.INSIDE, *tags.INSIDE_CODE, *pictures.OUTSIDE])
_IN_MATH = _by_first(latex.INSIDE)
# A character that starts markup only at the start of a line or a sentence need not stop a run of
# plain text, since a run stops there anyway.
_SPECIAL = regex.escape("".join(c for c in _IN_PROSE if c not in "-+:=#>–·" and not c.isalpha()))
_PLAIN = regex.compile(rf"[^{_SPECIAL}{pictures.EMOJI}{pictures.INVISIBLE}{BREAK}{HIDDEN}.?…]+")
# A flush does not settle the start of one of these.
_WHOLE = (ssml.WHOLE_TAG, dtmf.WHOLE_TAG, debris.WHOLE_OPENER)
_NEWLINES = f"\n\r\v\f\x85{BREAK}{HIDDEN}"


class Stripper:
    """Takes markup out of a stream. At each place, the first kind that applies wins."""

    def __init__(self, language: Language, lexicon: Lexicon) -> None:
        self.ended = False  # whether the text has, so that no tag can be completed any more
        self.silenced: list[tuple[int, int]] = []  # the spans of blocks that were left out
        self._state, self._lexicon = State(language), lexicon
        self._skipping: Skipping | None = None
        self._directives: list[tuple[int, Directive]] = []

    def copy(self) -> Stripper:
        twin = copy.copy(self)
        twin._state, twin._skipping = copy.copy(self._state), copy.copy(self._skipping)
        twin.silenced = []
        return twin

    def run(self, source: Cursor, out: Cursor) -> list[tuple[int, Directive]]:
        """Go as far as can be decided. Gives the directives found, with their offsets."""
        self._directives = []
        with suppress(Undecided):
            while source.at < len(source.text):
                if not self._skipping:
                    self._step(source, out)
                elif (end := self._skipping.end(source)) is not None:
                    self._end_skip(self._skipping, source, out, end)
        if self._skipping and self.ended:
            self._end_skip(self._skipping, source, out, len(source.text))
        return self._directives

    def _end_skip(self, skipping: Skipping, source: Cursor, out: Cursor, end: int) -> None:
        if skipping.skip.is_block:
            self.silenced.append((skipping.start, source.ends[end - 1]))
        self._skipping, self._state.parted = None, True
        self._put(source, out, skipping.skip.edge, end)

    def _step(self, source: Cursor, out: Cursor) -> None:
        state, at = self._state, source.at
        char = source.text[at]
        if source.settling and not self.ended and char in "<[{" and any(map(source.is_cut, _WHOLE)):
            raise Undecided
        if self._lexicon.has_markup and (
            entry := self._lexicon.entry_at(source, at, state.language.is_common_word, True)
        ):
            return self._copy(source, out, entry.end)  # for the reader to find, as in M*A*S*H
        for markup in self._markups(char):
            if (markup.when and not markup.when(state)) or not (
                match := source.match(markup.pattern)
            ):
                continue
            result = markup.becomes(match, state)
            if isinstance(result, Skip) and result.must_close:
                result = result if is_closed(source, match, result, self.ended) else None
            if result is not None:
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
        found = (_IN_CODE if state.code else _IN_MATH if state.math else _IN_PROSE).get(char, ())
        return (*ssml.INSIDE_SPELLING, *found) if state.spelling else found

    def _end_line(self, source: Cursor, out: Cursor) -> None:
        state = self._state
        tables.end_line(state)
        self._put(source, out, state.line_end, source.at + 1)
        state.line_start, state.line_end, state.code, state.cell = True, "\n", "", ""

    def _apply(self, result: Result, match: Match, source: Cursor, out: Cursor) -> None:
        if isinstance(result, Keep):
            self._put(source, out, result.before, match.start("kept"))
            self._copy(source, out, match.end("kept"))
            self._put(source, out, result.after, match.end())
        elif isinstance(result, Skip):
            self._put(source, out, result.edge, match.end())
            self._skipping = Skipping.after(match, result, source.starts[match.start()])
            if not result.until:
                self._end_skip(self._skipping, source, out, match.end())
        elif isinstance(result, Direct):
            self._direct(result, match, source, out)
        else:
            self._put(source, out, result, match.end())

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
            self.silenced.append((0, directive.end))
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
        if state.parted and state.before[-1:].isalnum() and (text[0].isalnum() or text[0] == "$"):
            out.add(" ", [source.starts[source.at]], [source.ends[source.at]])
            text = " " + text
        state.before = (state.before + text)[-REMEMBERED_CHARS:]
        state.cell = (state.cell + text)[-REMEMBERED_CHARS:]
        state.parted, state.line_start = False, state.line_start and text.isspace()
