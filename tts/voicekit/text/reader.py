"""Turn stripped text into words and boundaries."""

from __future__ import annotations

import copy
from contextlib import suppress

import regex

from voicekit.text import boundaries, lists
from voicekit.text.context import Context
from voicekit.text.cursor import Cursor, Match, Pattern, Undecided
from voicekit.text.elements import Element, SpokenWord
from voicekit.text.lexicon import ENTRY, FIRST, Lexicon
from voicekit.text.rules import ENGLISH, OTHER_LANGUAGES
from voicekit.text.vocabulary import words

CLAUSE_OPENERS = words("and but however because")
_ENTRY = Pattern(rf"{ENTRY}(?:['’]s(?!\w))?")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー。！？，、；：」』）]")


class Reader:
    """At each place: a list marker, else the first rule that reads it, else punctuation."""

    def __init__(self, language: str, lexicon: Lexicon) -> None:
        self._context = Context(language)
        self._rules = ENGLISH if language == "en" else OTHER_LANGUAGES
        self._lexicon = lexicon

    def copy(self) -> Reader:
        twin = copy.copy(self)
        twin._context = copy.copy(self._context)
        return twin

    def run(self, text: Cursor, length: int) -> list[Element]:
        """Go as far as can be decided. `length` is that of the original so far."""
        elements: list[Element] = []
        with suppress(Undecided):
            while text.at < len(text.text):
                if text.text[text.at] == " ":
                    text.at += 1
                else:
                    elements += self._step(text, length)
        return elements

    def close(self, length: int) -> list[Element]:
        """End the open sentence, if there is one."""
        return boundaries.sentence(self._context, "", length)

    def _step(self, text: Cursor, length: int) -> list[Element]:
        """Nothing changes before the last match is made, so a step can be tried again."""
        context = self._context
        if ord(text.text[text.at]) >= FIRST and (match := text.match(_ENTRY)):
            entry = self._lexicon.reading(match[0][0])
            return self._word(text, match, "lexicon", entry and entry + match[0][1:])
        if match := lists.marker(text, context):
            before = boundaries.sentence(context, ".", text.span(match)[0])
            word = self._word(text, match, "list marker", lists.begin(match, context))
            return [*before, *word, *boundaries.clause(context, ",")]
        for rule in self._rules.candidates(text):
            if (rule.when and not rule.when(context)) or not (match := text.match(rule.pattern)):
                continue
            if (reading := rule.read(match, context)) is not None:
                return self._word(text, match, rule.name, reading)
        return boundaries.punctuation(text, context, length)

    def _word(self, text: Cursor, match: Match, rule: str, reading: str) -> list[Element]:
        context, written, text.at = self._context, match[0], match.end()
        if not reading:
            return []
        opens_clause = context.language == "en" and written in CLAUSE_OPENERS
        elements = boundaries.clause(context, "") if opens_clause else []
        before = text.text[match.start() - 1 : match.start()]
        spaced = before.isascii() or not (_UNSPACED.match(before) and _UNSPACED.match(written))
        opens = None if context.count else context.sentence_start
        context.recent = (*context.recent[-3:], written)
        context.first = context.first if context.count else written
        context.count += 1
        context.spoken, context.rule, context.mark = reading, rule, None
        context.started, context.line_empty = True, False
        return [*elements, SpokenWord(reading, text.span(match), spaced, opens)]
