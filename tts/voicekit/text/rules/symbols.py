"""Signs that are read, and signs whose reading depends on their neighbours."""

import unicodedata

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import ANY_SYMBOL, END, SPACE, Rule
from voicekit.text.vocabulary import WEEKDAYS, table, words

SIGNS = table(
    "&=and, +=plus, ==equals, @=at, %=percent, ×=times, ÷=divided by, ±=plus or minus, −=minus, "
    "≈=approximately, ≠=is not equal to, ≤=is at most, ≥=is at least, √=the square root of, "
    "∞=infinity, °=degrees, §=section, "
    "№=number, →=to, ²=squared, ³=cubed, _=underscore, €=euros, "
    "£=pounds, ¥=yen, <==is at most, >==is at least, !==is not equal to, ===equals, ->=to, =>=to"
)
_NUMERIC = (
    *("number", "year", "decade", "money", "unit", "time", "fraction", "ordinal", "label"),
    *("month first", "day first", "month and year", "version"),
)
_EITHER = words("he him his she her yes true on")
_OPERAND = r"[$€£¥]?\.?\d"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def _after_number(context: Context) -> bool:
    return context.rule in _NUMERIC and bool(context.last)


def _dash(match: Match, context: Context) -> str:
    in_formula = " " in match[0] and not {"=", "+"}.isdisjoint(context.recent)
    return "minus" if match["sum"] or in_formula else "to"


def _power(exponent: str) -> str:
    plain = unicodedata.normalize("NFKC", exponent)
    if plain in ("2", "3"):
        return "squared" if plain == "2" else "cubed"
    return say.phrase(
        "to the power of", "minus" * (not plain[0].isdigit()), say.cardinal(plain.lstrip("-−"))
    )


def _numeral(match: Match, context: Context) -> str:
    value = unicodedata.numeric(match[0], 0.5)
    return say.cardinal(int(value)) if value.is_integer() else ""


RULES = (
    Rule(
        "range",
        "-–—",
        rf"(?:(?<! )[-–]|[-–—]{SPACE}(?<= ..))(?={_OPERAND}(?P<sum>[\d,.]* ?=)?|present{END})",
        _dash,
        when=_after_number,
    ),
    Rule(
        "range",
        "-–",
        r"[-–](?= ?[MTWFS][a-z]{2})",
        "to",
        when=lambda c: c.spoken in WEEKDAYS and c.last,
    ),
    Rule("symbol", "-–", rf"(?<![^\s(\[=,:/×])[-–](?={_OPERAND})", "minus"),
    Rule("symbol", "-", r"(?<=(?<![\p{L}\'’])[b-z] )-(?= (?:\d|[a-z](?!\p{L})))", "minus"),
    Rule(
        "range",
        ":",
        r"(?<=\d):(?=\d\d(?!\d))",
        "",
        when=lambda c: c.recent[-2:-1] and c.recent[-2].istitle(),
    ),
    Rule("range", ":", r"(?<=\d):(?=\d)", "to"),
    Rule("symbol", "x", r"(?<=\d)x(?=\d)", "by", when=_after_number),
    Rule("symbol", "x", rf"(?<= )x(?= {_OPERAND})", "times", when=_after_number),
    Rule("symbol", "/", r"(?<=\S )/(?= [$(]?\d)", "divided by"),
    Rule("range", "/", r"/(?=\d\d(?:\d\d)?(?!\d))", "to", when=lambda c: c.rule == "year"),
    Rule("symbol", "/", r"(?<=\p{L})/(?=\p{L})", "or", when=lambda c: c.after(_EITHER)),
    Rule("symbol", "/", r"(?<=\d)/(?=\d)", "slash"),
    Rule("symbol", "/", r"(?<=\w )/(?= \w)", "slash"),
    Rule("symbol", "^", r"\^\{?(-?\d{1,9})\}?", lambda m, c: _power(m[1])),
    Rule("symbol", "^", r"(?<=[\w)] ?)\^(?= ?[\w({])", "to the power of"),
    Rule("symbol", f"{_SUPERSCRIPTS}⁻", f"⁻?[{_SUPERSCRIPTS}]{{1,9}}", lambda m, c: _power(m[0])),
    Rule("symbol", "<>!=-", r"[<>!=]=|[-=]>", lambda m, c: SIGNS[m[0]]),
    Rule("symbol", "<", rf"(?<!\S)<(?= |{_OPERAND})|(?<=\w)<(?=\w{END}|\d)", "less than"),
    Rule("symbol", ">", rf"(?<!\S)>(?= |{_OPERAND})|(?<=\w)>(?=\w{END}|\d)", "greater than"),
    Rule("symbol", "~", rf"~(?= ?{_OPERAND})", lambda m, c: "to" if _after_number(c) else "about"),
    Rule("symbol", "#", r"#(?= ?\d)", lambda m, c: "" if c.last.lower() == "number" else "number"),
    Rule("symbol", "#", r"(?<!\S)#(?=\p{L})", "hashtag"),
    Rule(
        "symbol", ".", r"(?<=\p{L})\.(?=\p{Ll}|\p{Lu}{2}|_)", "dot", when=lambda c: c.rule == "word"
    ),
    Rule("symbol", ".", r"(?<=\w)\.(?=\d)", "point", when=lambda c: c.last[-1:].isdigit()),
    Rule("symbol", (key for key in SIGNS if len(key) == 1), ".", lambda m, c: SIGNS[m[0]]),
    Rule("symbol", [ANY_SYMBOL], r"\p{N}", _numeral),
)
