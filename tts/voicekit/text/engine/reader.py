"""Turn stripped text into words and boundaries."""

from __future__ import annotations

import copy
from contextlib import suppress

import regex

from voicekit.text.engine import boundaries, lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match, Pattern, Undecided, behind
from voicekit.text.engine.directives import (
    MAX_PAUSE_S,
    Directive,
    Pause,
    Prosody,
    Retraction,
    Say,
    Tones,
)
from voicekit.text.engine.elements import Element, SpokenWord, as_text
from voicekit.text.engine.rule import UNSPACED, Rule
from voicekit.text.languages.language import Language
from voicekit.text.lexicon import Entry, Lexicon
from voicekit.text.pronunciation import sounds
from voicekit.types import Sound

_POSSESSIVE = Pattern(r"['’]s(?!\w)")
_STARTS_NUMBER = regex.compile(r"[\p{Sc}.(]?\p{N}")
_UNSPACED = regex.compile(rf"[{UNSPACED}\p{{Mn}}]")


class Reader:
    """Turns stripped text into words.

    At each place it tries a tag's directive, a lexicon's entry, a list marker, a rule and
    punctuation.
    """

    def __init__(self, language: Language, lexicon: Lexicon) -> None:
        self._language, self._lexicon = language, lexicon
        self._context = Context(day_first=language.day_first)
        self._directives: tuple[tuple[int, Directive], ...] = ()  # those not reached yet
        self._prosody = Prosody()

    def copy(self) -> Reader:
        twin = copy.copy(self)
        twin._context = copy.copy(self._context)
        return twin

    def expect(self, directives: list[tuple[int, Directive]]) -> None:
        """Note directives that stand at their offsets in text that is yet to be read."""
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
        if self._directives and (directive := self._reach(text.starts[text.at])):
            elements = self._follow(text, directive)
            self._directives = self._directives[1:]
            return elements
        if entry := self._entry_at(text, text.at):
            return self._given(text, entry.end, self._kind_of(text, entry), entry.said, "lexicon")
        if match := lists.marker(text, context, language):
            before = boundaries.sentence(context, ".", text.span(match)[0])
            word = self._word(text, match.end(), Kind.OTHER, lists.begin(match, context, language))
            return [*before, *word, *boundaries.clause(context, ",")]
        if found := self._by_rule(text):
            return self._with_pauses(text, *found)
        return boundaries.punctuation(text, context, language, length)

    def _by_rule(self, text: Cursor) -> tuple[Match, Kind, str] | None:
        """What the first rule that reads this place makes of it, short of the next entry."""
        context = self._context
        for rule in self._language.rules.candidates(text):
            if (rule.when and not rule.when(context)) or not (match := text.match(rule.pattern)):
                continue
            inside = range(text.at + 1, match.end()) if self._lexicon else ()
            if limit := next((at for at in inside if self._entry_at(text, at)), None):
                if rule.kind is Kind.MONEY and (said := self._amount(text, rule, match, limit)):
                    return match, rule.kind, said
                match = rule.pattern.whole.match(text.text, text.at, limit)
            if match and (found := rule.read(match, context)) is not None:
                return (match, rule.kind, found) if isinstance(found, str) else (match, *found)
        return None

    def _amount(self, text: Cursor, rule: Rule, match: Match, at: int) -> str | None:
        """An amount whose word at this place has an entry. Cut there, it is "$5" and "million"."""
        entry, said = self._entry_at(text, at), rule.read(match, self._context)
        assert entry
        written = f" {text.text[at : entry.end].lower()} "
        if isinstance(said, str) and written in said:
            return " ".join(said.replace(written, f" {entry.said.text} ").split())
        return None

    def _entry_at(self, text: Cursor, at: int) -> Entry | None:
        is_common = self._language.is_common_word
        return self._lexicon.entry_at(text, at, is_common) if self._lexicon else None

    def _kind_of(self, text: Cursor, entry: Entry) -> Kind:
        """What it would have been read as, which is evidence for the words after it."""
        if entry.is_abbreviation:
            return Kind.LEXICON_ABBREVIATION
        found = self._by_rule(text)
        return found[1] if found and found[0].end() == entry.end else Kind.WORD

    def _reach(self, offset: int) -> Pause | Say | Tones | Retraction | None:
        """Take up the prosody up to here, and give any other directive that stands just here."""
        while self._directives and self._directives[0][0] <= offset:
            at, directive = self._directives[0]
            if isinstance(directive, Prosody):
                self._prosody = directive
            elif at == offset:
                return directive
            self._directives = self._directives[1:]
        return None

    def _follow(self, text: Cursor, directive: Pause | Say | Tones | Retraction) -> list[Element]:
        """Pass the placeholder of a directive."""
        if isinstance(directive, Say):
            return self._given(text, text.at + 1, Kind.OTHER, self._as_read(directive), "tag")
        context = self._context
        span, text.at = (text.starts[text.at], text.ends[text.at]), text.at + 1
        if isinstance(directive, Tones):
            context.paused_s = 0.0
            return [*boundaries.clause(context, ","), directive._replace(span=span)]
        if isinstance(directive, Retraction):
            start, self._prosody = directive.end, Prosody()
            self._context = Context(
                sentence_start=start, line_start=start, day_first=context.day_first
            )
            return [directive]
        seconds = min(directive.seconds, MAX_PAUSE_S - context.paused_s)
        context.paused_s += seconds
        pauses = [Pause(seconds)] if seconds > 0 else []
        return [*boundaries.clause(context, ","), *pauses]

    def _as_read(self, said: Say) -> Say:
        if not said.by_rules:
            return said
        alias, size = Cursor(), len(said.text)
        alias.add(said.text, range(size), range(1, size + 1))
        alias.settling = True
        elements = Reader(self._language, self._lexicon).run(alias, size)
        return Say(as_text(elements).rstrip(".,"))

    def _given(self, text: Cursor, end: int, kind: Kind, said: Say, by: str) -> list[Element]:
        """A word that the user has said how to read. It may have a possessive ending."""
        ending = "'s" if text.match(_POSSESSIVE, end) else ""
        reading = said.text and said.text + ending
        if said.ipa:
            ipa = sounds.with_s(said.ipa) if ending else said.ipa
            given: tuple[Sound, ...] = (Sound(0, len(reading), ipa),)
        else:
            given = self._language.given_sounds(reading, said.spelled)
        pauses = reading and self._two_numbers(text, end)
        pause = boundaries.clause(self._context, ",") if pauses else []
        words = self._word(text, end + len(ending), kind, reading, given)
        kind = Kind.CODE if said.is_code else Kind.OTHER
        return [*pause, *(word._replace(kind=kind, given_by=by) for word in words)]

    def _with_pauses(self, text: Cursor, match: Match, kind: Kind, reading: str) -> list[Element]:
        context, elements = self._context, []
        two_codes = kind is Kind.CODE and context.kind is Kind.CODE and behind(match).endswith(" ")
        if reading.startswith(",") or two_codes or self._two_numbers(text, match.end()):
            elements += boundaries.clause(context, ",")
        elif match[0] in self._language.clause_openers:
            elements += boundaries.clause(context, "")
        elements += self._word(text, match.end(), kind, reading.strip(" ,:"))
        if reading.endswith((",", ":")):
            elements += boundaries.clause(context, reading[-1])
        return elements

    def _word(
        self,
        text: Cursor,
        end: int,
        kind: Kind,
        reading: str,
        given: tuple[Sound, ...] | None = None,
    ) -> list[SpokenWord]:
        """Pass the text up to `end`."""
        context, start, text.at = self._context, text.at, end
        if not reading:
            return []
        before, written = text.text[start - 1 : start], text.text[start:end]
        runs_on = all(map(_UNSPACED.match, (context.spoken[-1:], reading)))
        spaced = before.isspace() or not runs_on
        opens = None if context.count else context.sentence_start
        leading = None
        if given is None:
            given = self._language.sounds(reading, kind)
            if self._language.has_homograph(reading, kind):
                leading = context.sentence_so_far
        context.note(written, reading, kind)
        span = text.starts[start], text.ends[end - 1]
        return [SpokenWord(reading, span, spaced, opens, given, leading, self._prosody, kind)]

    def _two_numbers(self, text: Cursor, end: int) -> bool:
        """Without a pause, "2 100 mg" would be heard as two hundred."""
        last, words = self._context.last, self._language.number_words
        before, written = text.text[text.at - 1 : text.at], text.text[text.at : end]
        if not (last and self._language.reads_numbers) or before not in " \xa0\n":
            return False
        ends, starts = last.removesuffix("%")[-1:].isdigit(), bool(_STARTS_NUMBER.match(written))
        if ends:
            return starts or written in words
        return starts and last.lower() in words
