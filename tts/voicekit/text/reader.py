"""Turn stripped text into words and boundaries."""

from __future__ import annotations

import copy
from contextlib import suppress

import regex

from voicekit.text import boundaries, lists
from voicekit.text.context import Context
from voicekit.text.cursor import Cursor, Match, Pattern, Undecided, behind
from voicekit.text.elements import Element, SpokenWord
from voicekit.text.lexicon import ENTRY, FIRST, Lexicon, is_abbreviation
from voicekit.text.rules import ENGLISH, OTHER_LANGUAGES
from voicekit.text.vocabulary import words
from voicekit.text.word_classes import NUMBER_WORDS

CLAUSE_OPENERS = words("and but however because")
_ENTRY = Pattern(rf"{ENTRY}(?:['’]s(?!\w))?")
_STARTS_NUMBER = regex.compile(r"[\p{Sc}.(]?\p{N}")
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
            key, reading = self._lexicon.entry(match[0][0])
            rule = "lexicon abbreviation" if is_abbreviation(key) else "lexicon"
            written = key[:-1] if is_abbreviation(key) else match[0]
            return self._word(text, match, rule, reading and reading + match[0][1:], written)
        if match := lists.marker(text, context):
            before = boundaries.sentence(context, ".", text.span(match)[0])
            word = self._word(text, match, "list marker", lists.begin(match, context), match[0])
            return [*before, *word, *boundaries.clause(context, ",")]
        for each in self._rules.candidates(text):
            if (each.when and not each.when(context)) or not (match := text.match(each.pattern)):
                continue
            if (found := each.read(match, context)) is not None:
                rule, reading = (each.name, found) if isinstance(found, str) else found
                return self._with_pauses(text, match, rule, reading)
        return boundaries.punctuation(text, context, length)

    def _with_pauses(self, text: Cursor, match: Match, rule: str, reading: str) -> list[Element]:
        context, written, elements = self._context, match[0], []
        english = context.language == "en"
        if reading.startswith(",") or (english and _two_numbers(context, match)):
            elements += boundaries.clause(context, ",")
        elif english and written in CLAUSE_OPENERS:
            elements += boundaries.clause(context, "")
        elements += self._word(text, match, rule, reading.strip(" ,:"), written)
        if reading.endswith((",", ":")):
            elements += boundaries.clause(context, reading[-1])
        return elements

    def _word(
        self, text: Cursor, match: Match, rule: str, reading: str, written: str
    ) -> list[Element]:
        context, text.at = self._context, match.end()
        if not reading:
            return []
        before = text.text[match.start() - 1 : match.start()]
        spaced = before.isascii() or not (_UNSPACED.match(before) and _UNSPACED.match(written))
        opens = None if context.count else context.sentence_start
        context.note(written, reading, rule)
        return [SpokenWord(reading, text.span(match), spaced, opens)]


def _two_numbers(context: Context, match: Match) -> bool:
    """Without a pause, "2 100 mg" would be heard as two hundred."""
    last, written = context.last, match[0]
    if not last or behind(match)[-1:] not in " \xa0\n":
        return False
    ends, starts = last.removesuffix("%")[-1:].isdigit(), bool(_STARTS_NUMBER.match(written))
    return (ends and (starts or written in NUMBER_WORDS)) or (
        starts and last.lower() in NUMBER_WORDS
    )
