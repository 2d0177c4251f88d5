"""A pack behind the interface of a language, and the rules for its words and signs."""

from functools import partial

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import (
    ANY_SYMBOL,
    ANY_WORD,
    ODD_WORD,
    PAUSE,
    Read,
    Rule,
    Table,
    as_written,
)
from voicekit.text.languages import other_scripts, plain, tagged, web
from voicekit.text.languages.cjk import numbers
from voicekit.text.languages.cjk.pack import CjkPack
from voicekit.text.languages.cldr import quantities
from voicekit.text.languages.en.stops import EnglishStops

_LATIN = r"[\p{Latin}\p{Greek}]{1,100}+"


class CjkLanguage(EnglishStops):
    """Its own stops always end a sentence. A dot is judged as in the English that it comes with."""

    def __init__(self, pack: CjkPack) -> None:
        self.pack, self.rules = pack, _table(pack)
        self.footnote = pack.names["footnote"]

    def list_number(self, digits: str) -> str:
        return self.pack.number(digits)

    def say_as(self, kind: str, form: str, text: str) -> str | None:
        pack = self.pack
        if kind in ("cardinal", "number") and regex.fullmatch(r"\d[\d,]*(?:\.\d+)?", text):
            return pack.number(text)
        if kind == "ordinal" and regex.fullmatch(r"\d{1,8}", text):
            return f"第{pack.ordinal(int(text), '')}"
        if kind == "telephone" and regex.fullmatch(r"\+?[\d\s()./-]*\d", text):
            return numbers.code(pack, text)
        if kind == "time" and (match := tagged.CLOCK.fullmatch(text)):
            return numbers.clock(pack, match[1], match[2])
        if kind == "date" and (parts := tagged.date_fields(text, form, "mdy")) and parts[1]:
            return numbers.date(pack, *parts[::-1])
        return super().say_as(kind, form, text)

    def character(self, char: str) -> str:
        return self.pack.character(char)


def _table(pack: CjkPack) -> Table:
    """The first rule that reads a place wins."""
    return Table(
        [
            *web.rules(
                partial(web.sign_by_sign, pack.character),
                web.words.domains | web.words.other_domains,
            ),
            *pack.own_rules(),
            *numbers.rules(pack),
            Rule(Kind.WORD, pack.word, as_written, at=[ANY_WORD]),
            Rule(
                Kind.CAPITALS,
                r"[A-Z]{1,4}(?![\p{Latin}'’])",
                lambda match, context: " ".join(map(pack.character, match[0])),
                at=[ODD_WORD],
            ),
            other_scripts.rule(own=pack.script),
            Rule(Kind.WORD, rf"{_LATIN}(?:['’-]{_LATIN})*", as_written, at=[ANY_WORD]),
            *_signs(pack),
        ]
    )


def _signs(pack: CjkPack) -> list[Rule]:
    names = pack.names

    def named(match: Match, context: Context) -> str | None:
        if match[0] in quantities.tables.signs:
            return pack.currency(match[0])
        return names.get(plain.SAME_SIGN.get(match[0], match[0]))

    def rule(at: str, pattern: str, read: Read | str) -> Rule:
        return Rule(Kind.SYMBOL, pattern, read, at=at)

    def after_number(context: Context) -> bool:
        return context.kind in (Kind.NUMBER, Kind.DATE, Kind.TIME) and not context.mark

    dashes = "-–—~〜"
    return [
        plain.tick_rule(names["yes"], names["no"]),
        Rule(
            Kind.SYMBOL, rf"[{dashes}](?= ?\p{{Sc}}?\d)", names["to"], at=dashes, when=after_number
        ),
        Rule(Kind.SYMBOL, r"/(?= ?\p{L})", names["per"], at="/", when=after_number),
        rule("~〜", r"(?<=\p{L})[~〜](?=\p{L})", names["to"]),  # as between two weekdays
        rule("~〜", r"[~〜]+(?! ?\p{Sc}?\d)", PAUSE),  # a friendly flourish
        rule("・·", ".", PAUSE),
        rule("/", r"(?<=\p{L})/(?=\p{L})", PAUSE),
        rule("x*", r"(?<=\d ?)[x*](?= ?\d)", names["×"]),
        rule(":", r"(?<=\d):(?=\d)", names["ratio"]),
        rule("/", plain.OUT_OF, names["out of"]),
        plain.inch_rule(names["inch"]),
        rule("#", r"#(?=\d)", names["number"]),
        Rule(Kind.SYMBOL, r"[<>!=]=|[-=]>|[\p{S}\p{No}%‰&@§#*/_]", named, at=[ANY_SYMBOL]),
        plain.sign_rule(),
    ]
