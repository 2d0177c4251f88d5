"""The table of rules for a pack, and the rules for words and signs."""

from functools import partial

import regex

from voicekit.text.context import Context
from voicekit.text.cursor import Match, behind
from voicekit.text.languages import calendar, codes, quantities
from voicekit.text.languages.pack import Pack
from voicekit.text.markup.pictures import NO, STARS, YES
from voicekit.text.rules import other_languages
from voicekit.text.rules.rule import ANY_SYMBOL, ANY_WORD, END, SPACE, Rule, RuleResult, Table

_SAME = {"<=": "≤", ">=": "≥", "!=": "≠", "+/-": "±", "->": "→", "=>": "→", "==": "=", "⁄": "/"}
_TIMES = rf"(?<=\d{SPACE}?)[x*·](?={SPACE}?\d)|(?<=\d)x{END}"


def table(pack: Pack) -> Table:
    """The first rule that reads a place wins."""
    word = r"[\p{L}\p{M}]{1,100}+"
    return Table(
        [
            *codes.address_rules(pack),
            *calendar.rules(pack),
            *codes.rules(pack),
            *quantities.rules(pack),
            _abbreviations(pack),
            *pack.own_rules(),
            Rule("symbol", "x*·", _TIMES, pack.names["×"]),
            Rule("word", [ANY_WORD], rf"{word}(?:['’-]{word})*", lambda match, context: match[0]),
            *_signs(pack),
        ]
    )


def _abbreviations(pack: Pack) -> Rule:
    """The last dot is left for the sentence rules. A form that has none needs none."""
    forms = {**pack.abbreviations, **pack.leading}
    known = {regex.sub(r"\s", "", form): form for form in forms}
    known |= {key[0].upper() + key[1:]: form for key, form in known.items() if len(key) > 2}

    def pattern(key: str) -> str:
        inner = regex.escape(key.removesuffix(".")).replace(r"\.", rf"\.{SPACE}?")
        return inner + (r"(?=\.)" if key.endswith(".") else r"(?![\p{L}'’])")

    def read(match: Match, context: Context) -> RuleResult | None:
        key = regex.sub(r"\s", "", match[0])
        if len(key) == 1 and ((context.last.istitle() and context.count > 1) or not match["name"]):
            return None  # an initial
        form = known.get(f"{key}.") or known[key]
        return ("leading" if form in pack.leading else "abbreviation"), forms[form]

    either = "|".join(map(pattern, sorted(known, key=len, reverse=True)))
    starts = {regex.split(r"\P{L}", key)[0].lower() for key in known}
    return Rule("abbreviation", starts, rf"(?:{either})(?=(?P<name>\.{SPACE}\S)?)", read)


def _signs(pack: Pack) -> list[Rule]:
    names = pack.names

    def named(match: Match, context: Context) -> str | None:
        if match[0] in quantities.SIGNS:
            return pack.currency(quantities.SIGNS[match[0]].replace("$", "USD"), True, True)
        return names.get(_SAME.get(match[0], match[0]))

    def answer(match: Match, context: Context) -> str:
        """A tick after a finished sentence is decoration."""
        if match[0][0] in YES and not context.count and not context.line_empty:
            return ""
        return f", {names['yes' if match[0][0] in YES else 'no']},"

    def stars(match: Match, context: Context) -> str:
        full, empty = sum(char in STARS for char in match[0]), match[0].count("☆")
        if full + empty == 1:
            return names["stars"] * behind(match).rstrip()[-1:].isdigit()
        out_of = f" {names['out of']} {pack.spelled(full + empty)}" * bool(empty)
        return f"{pack.spelled(full)}{out_of} {names['stars']}"

    rule = partial(Rule, "symbol")
    return [
        rule(YES + NO, r"(.)\1*", answer),
        rule(f"{STARS}☆", f"[{STARS}☆]+", stars),
        rule("-–", rf"(?<=\d{SPACE})[-–](?={SPACE}\d)", names["-"]),
        rule("-–", r"(?<=GMT|UTC)[-–](?=\d)", names["−"]),
        rule("-–", r"(?<=[\d%€$°]|°[CF])[-–](?=\p{Sc}?\d)", names["to"]),
        rule("#", r"#(?=\d)", names["number"]),
        rule(":", r"(?<=\d):(?=\d(?!\d))", names["ratio"]),
        rule(".", r"(?<=\w)\.(?=\d)", names["."], lambda context: context.last[-1:].isdigit()),
        rule([ANY_SYMBOL], r"[<>!=]=|[-=]>|\+/-|[\p{S}\p{No}%‰&@§#*/_]", named),
        other_languages.SIGN,
    ]
