"""Turn stripped text into words and boundaries."""

from __future__ import annotations

import copy
from contextlib import suppress

import regex

from voicekit.text.engine import boundaries, lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match, Pattern, Undecided, behind
from voicekit.text.engine.directives import MAX_PAUSE_S, PLACEHOLDER, Directive, Pause, Prosody, Say
from voicekit.text.engine.elements import Element, SpokenWord, as_text
from voicekit.text.languages.language import Language
from voicekit.text.lexicon import FIRST, Lexicon, is_abbreviation
from voicekit.text.pronunciation import sounds
from voicekit.types import Sound

_STAND_IN = Pattern(r"(?s:.)(?:['’]s(?!\w))?")  # a lexicon's character, or PLACEHOLDER
_STARTS_NUMBER = regex.compile(r"[\p{Sc}.(]?\p{N}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー。！？，、；：」』）]")


class Reader:
    """At each place: a list marker, else the first rule that reads it, else punctuation."""

    def __init__(self, language: Language, lexicon: Lexicon) -> None:
        self._language, self._lexicon, self._context = language, lexicon, Context()
        self._directives: tuple[tuple[int, Directive], ...] = ()  # those not reached yet
        self._prosody = Prosody()

    def copy(self) -> Reader:
        twin = copy.copy(self)
        twin._context = copy.copy(self._context)
        return twin

    def expect(self, directives: list[tuple[int, Directive]]) -> None:
        """These stand at their offsets in text that is yet to be read."""
        self._directives += tuple(directives)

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
        context, language = self._context, self._language
        directive = self._reach(text.starts[text.at]) if self._directives else None
        if isinstance(directive, Pause):
            return self._pause(text, directive)
        if directive and (match := text.match(_STAND_IN)):
            self._directives = self._directives[1:]
            return self._given(text, match, Kind.OTHER, self._as_read(directive), PLACEHOLDER)
        if ord(text.text[text.at]) >= FIRST and (match := text.match(_STAND_IN)):
            key, said = self._lexicon.entry(match[0][0])
            kind = Kind.LEXICON_ABBREVIATION if is_abbreviation(key) else Kind.LEXICON
            written = key[:-1] if is_abbreviation(key) else match[0]
            return self._given(text, match, kind, said, written)
        if match := lists.marker(text, context, language):
            before = boundaries.sentence(context, ".", text.span(match)[0])
            word = self._word(
                text, match, Kind.OTHER, lists.begin(match, context, language), match[0]
            )
            return [*before, *word, *boundaries.clause(context, ",")]
        for each in language.rules.candidates(text):
            if (each.when and not each.when(context)) or not (match := text.match(each.pattern)):
                continue
            if (found := each.read(match, context)) is not None:
                kind, reading = (each.kind, found) if isinstance(found, str) else found
                return self._with_pauses(text, match, kind, reading)
        return boundaries.punctuation(text, context, language, length)

    def _reach(self, offset: int) -> Pause | Say | None:
        """Take up the prosody up to here, and give any other directive that stands just here."""
        while self._directives and self._directives[0][0] <= offset:
            at, directive = self._directives[0]
            if isinstance(directive, Prosody):
                self._prosody = directive
            elif at == offset:
                return directive
            self._directives = self._directives[1:]
        return None

    def _pause(self, text: Cursor, pause: Pause) -> list[Element]:
        context, self._directives = self._context, self._directives[1:]
        seconds = min(pause.seconds, MAX_PAUSE_S - context.paused_s)
        context.paused_s += seconds
        text.at += 1
        return [*boundaries.clause(context, ","), *[Pause(seconds)] * (seconds > 0)]

    def _as_read(self, said: Say) -> Say:
        if not said.by_rules:
            return said
        alias, size = Cursor(), len(said.text)
        alias.add(said.text, range(size), range(1, size + 1))
        alias.settling = True
        elements = Reader(self._language, self._lexicon).run(alias, size)
        return Say(as_text(elements).rstrip(".,"))

    def _given(
        self, text: Cursor, match: Match, kind: Kind, said: Say, written: str
    ) -> list[Element]:
        """A word that the user has said how to read. The match may have a possessive ending."""
        ending = match[0][1:]
        reading = said.text and said.text + ending
        if said.ipa:
            given = (Sound(0, len(reading), sounds.with_s(said.ipa) if ending else said.ipa),)
            return self._word(text, match, kind, reading, written, given)
        found = self._language.given_sounds(reading, said.spelled)
        return self._word(text, match, kind, reading, written, found)

    def _with_pauses(self, text: Cursor, match: Match, kind: Kind, reading: str) -> list[Element]:
        context, written, elements = self._context, match[0], []
        if reading.startswith(",") or self._two_numbers(match):
            elements += boundaries.clause(context, ",")
        elif written in self._language.clause_openers:
            elements += boundaries.clause(context, "")
        elements += self._word(text, match, kind, reading.strip(" ,:"), written)
        if reading.endswith((",", ":")):
            elements += boundaries.clause(context, reading[-1])
        return elements

    def _word(
        self,
        text: Cursor,
        match: Match,
        kind: Kind,
        reading: str,
        written: str,
        given: tuple[Sound, ...] | None = None,
    ) -> list[Element]:
        context, text.at = self._context, match.end()
        if not reading:
            return []
        before = text.text[match.start() - 1 : match.start()]
        spaced = before.isascii() or not (_UNSPACED.match(before) and _UNSPACED.match(written))
        opens = None if context.count else context.sentence_start
        leading = None
        if given is None:
            given = self._language.sounds(reading, kind)
            if self._language.has_homograph(reading, kind):
                leading = context.sentence_so_far
        context.note(written, reading, kind)
        span = text.span(match)
        return [SpokenWord(reading, span, spaced, opens, given, leading, self._prosody)]

    def _two_numbers(self, match: Match) -> bool:
        """Without a pause, "2 100 mg" would be heard as two hundred."""
        last, written, words = self._context.last, match[0], self._language.number_words
        if not (last and self._language.reads_numbers) or behind(match)[-1:] not in " \xa0\n":
            return False
        ends, starts = last.removesuffix("%")[-1:].isdigit(), bool(_STARTS_NUMBER.match(written))
        return (ends and (starts or written in words)) or (starts and last.lower() in words)
