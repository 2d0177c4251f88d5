"""A pack behind the interface of a language, and the rules for its words and signs."""

from collections.abc import Iterable

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match, Pattern, behind
from voicekit.text.engine.rule import (
    ANY_SYMBOL,
    ANY_WORD,
    END,
    SPACE,
    Read,
    Rule,
    RuleResult,
    Table,
)
from voicekit.text.engine.stops import next_word
from voicekit.text.languages import other_scripts, plain, tagged
from voicekit.text.languages.cldr import calendar, codes, figures, quantities
from voicekit.text.languages.cldr.pack import Pack
from voicekit.text.languages.language import Language
from voicekit.text.markup.pictures import STARS

_SHORTENED = Kind.ABBREVIATION, Kind.LEXICON_ABBREVIATION
_TIMES = rf"(?<=\d{SPACE}?)[x*·](?={SPACE}?\d)|(?<=\d)x{END}|(?<=\d ?[cm]?m )x(?= \d)"
_NEXT_WORD = Pattern(r"\s+(\p{L}+)")


class CldrLanguage(Language):
    """The shared rules, in one pack's words."""

    def __init__(self, pack: Pack) -> None:
        self.pack, self.rules = pack, _table(pack)
        self.clause_openers, self.linking_words = pack.words.clause_openers, pack.words.linking
        self.footnote = pack.names["footnote"]
        self.before_number = pack.words.linking | pack.words.labels
        self.number_words = set(map(pack.spelled, range(2, 21)))

    def leads_on(self, context: Context) -> bool:
        return context.kind is Kind.LEADING and not context.mark

    def is_abbreviation(self, context: Context) -> bool:
        labelled = not self.pack.words.labels.isdisjoint(map(str.lower, context.recent[-2:-1]))
        initial = len(context.last) == 1 and context.last.isupper() and not labelled
        return initial or context.kind in _SHORTENED

    def dot_ends_sentence(self, text: Cursor, stop: Match, context: Context) -> bool:
        if stop["next"].islower() or not self.is_abbreviation(context):
            return not stop["next"].islower()
        opens = next_word(text, stop)[0].lower() in self.pack.words.function
        may_end = context.kind in _SHORTENED and not self.pack.capital_nouns
        starts_sentence = opens or may_end or text.text.startswith(("¿", "¡"), stop.end())
        return stop["next"].isupper() and starts_sentence

    def is_ordinal(self, text: Cursor, marker: Match, expected: bool) -> bool:
        """Whether a dot makes this number an ordinal, as in "1. Mai"."""
        if not (self.pack.dotted_ordinals and marker[1].isdigit() and marker[0][-1] == "."):
            return False
        word = text.match(_NEXT_WORD, marker.end())
        dated = bool(word and word[1].lower() in self.pack.month_numbers)
        return dated or not (expected or marker[1] == "1")

    def list_number(self, digits: str) -> str:
        return self.pack.list_number(int(digits))

    def say_as(self, kind: str, form: str, text: str) -> str | None:
        pack, context = self.pack, Context()
        number = regex.fullmatch(rf"([-−])?({figures.NUMBER})", text)
        if kind in ("cardinal", "number") and number:
            said = figures.said(figures.parse(number[2], pack), "", pack, context)
            minus = [pack.names["−"]] if number[1] else []
            return " ".join([*minus, *said.split()])
        if kind == "ordinal" and (match := regex.fullmatch(r"([1-9]\d{0,2})\.?(\p{L}{0,4})", text)):
            return pack.ordinal(int(match[1]), match[2] or ".", "", context)
        if kind == "telephone":
            return (
                codes.in_groups(text, pack) if regex.fullmatch(r"\+?[\d\s()./-]*\d", text) else None
            )
        if kind == "time" and (match := tagged.CLOCK.fullmatch(text)):
            return pack.time(int(match[1]), int(match[2]), "").strip()
        if kind == "date" and (parts := tagged.date_fields(text, form, "dmy")) and parts[1]:
            return calendar.date(pack, context, parts[0], int(parts[1]), parts[2])
        return super().say_as(kind, form, text)

    def character(self, char: str) -> str:
        return codes.character(char, self.pack)


def _table(pack: Pack) -> Table:
    """The first rule that reads a place wins."""
    letter = rf"(?=\p{{L}})[\p{{Latin}}\p{{Common}}\p{{{pack.script}}}]"
    word = rf"(?:{letter}|[\p{{M}}\u200c\u200d]){{1,100}}+"
    return Table(
        [
            *codes.address_rules(pack),
            *pack.own_rules(),
            *calendar.rules(pack),
            Rule(Kind.SYMBOL, _TIMES, pack.names["×"], at="x*·"),
            *codes.rules(pack),
            *quantities.rules(pack),
            _abbreviations(pack),
            other_scripts.rule(own=rf"\p{{{pack.script}}}"),
            Rule(
                Kind.WORD,
                rf"(?:{word}|\p{{L}})(?:['’-]{word})*",
                lambda match, context: match[0],
                at=[ANY_WORD],
            ),
            *_signs(pack),
        ]
    )


def _abbreviations(pack: Pack) -> Rule:
    """The last dot is left for the sentence rules. A form that has none needs none."""
    forms = {**pack.tables.abbreviations, **pack.tables.leading}
    known = {regex.sub(r"\s", "", form): form for form in forms}
    known |= {key[0].upper() + key[1:]: form for key, form in known.items() if len(key) > 2}

    def pattern(key: str) -> str:
        inner = regex.escape(key.removesuffix(".")).replace(r"\.", rf"\.{SPACE}?")
        return inner + (r"(?=\.)" if key.endswith(".") else r"(?![\p{L}'’])")

    def read(match: Match, context: Context) -> RuleResult | None:
        key = regex.sub(r"\s", "", match[0])
        after_name = context.last.istitle() and context.count > 1
        if len(key) == 1 and (after_name or not match["name"]):
            return None  # an initial
        form = known.get(f"{key}.") or known[key]
        return (Kind.LEADING if form in pack.tables.leading else Kind.ABBREVIATION), forms[form]

    either = "|".join(map(pattern, sorted(known, key=len, reverse=True)))
    starts = {regex.split(r"\P{L}", key)[0].lower() for key in known}
    return Rule(Kind.ABBREVIATION, rf"(?:{either})(?=(?P<name>\.{SPACE}\S)?)", read, at=starts)


def _signs(pack: Pack) -> list[Rule]:
    names = pack.names

    def named(match: Match, context: Context) -> str | None:
        if match[0] in quantities.tables.signs:
            return pack.currency(quantities.tables.signs[match[0]].replace("$", "USD"), True, True)
        return names.get(plain.SAME_SIGN.get(match[0], match[0]))

    def stars(match: Match, context: Context) -> str:
        full, empty = sum(char in STARS for char in match[0]), match[0].count("☆")
        if full + empty == 1:
            return names["stars"] if behind(match).rstrip()[-1:].isdigit() else ""
        out_of = f" {names['out of']} {pack.spelled(full + empty)}" if empty else ""
        return f"{pack.spelled(full)}{out_of} {names['stars']}"

    def rule(at: Iterable[str], pattern: str, read: Read | str) -> Rule:
        return Rule(Kind.SYMBOL, pattern, read, at=at)

    return [
        plain.tick_rule(names["yes"], names["no"]),
        rule(f"{STARS}☆", f"[{STARS}☆]+", stars),
        rule("-–", rf"(?<=\d{SPACE})[-–](?={SPACE}\d)", names["-"]),
        rule("-–", r"(?<=GMT|UTC)[-–](?=\d)", names["−"]),
        rule("-–", r"(?<=[\d%€$°]|°[CF])[-–](?=\p{Sc}?\d)", names["to"]),
        rule("/", plain.OUT_OF, names["out of"]),
        plain.inch_rule(pack.unit("length-inch", plural=True)),
        rule("#", r"#(?=\d)", names["number"]),
        rule(":", r"(?<=\d):(?=\d(?!\d))", names["ratio"]),
        Rule(
            Kind.SYMBOL,
            r"(?<=\w)\.(?=\d)",
            names["."],
            at=".",
            when=lambda c: c.last[-1:].isdigit(),
        ),
        rule([ANY_SYMBOL], r"[<>!=]=|[-=]>|\+/-|[\p{S}\p{No}%‰&@§#*/_]", named),
        plain.sign_rule(),
    ]
