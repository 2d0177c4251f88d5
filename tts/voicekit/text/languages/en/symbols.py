"""Signs. One that has no reading of its own here is read by its name in Unicode."""

import unicodedata

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match, behind
from voicekit.text.engine.rule import ANY_SYMBOL, NEXT_WORD, Rule
from voicekit.text.languages.en import evidence, say, units
from voicekit.text.languages.en.between import OPERAND, after_number
from voicekit.text.languages.en.vocabulary import tables, words
from voicekit.text.markup.pictures import NO, STARS, YES

# For a sign that is quoted as code.
NAMES = tables.signs | tables.quoted_signs
_CHAINED = {"<", "≤", ">", "≥"}  # as in 0 ≤ p ≤ 1
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def _power(exponent: str) -> str:
    plain = unicodedata.normalize("NFKC", exponent)
    if plain in ("2", "3"):
        return "squared" if plain == "2" else "cubed"
    sign = "" if plain[0].isdigit() else "minus"
    return say.phrase("to the power of", sign, say.decimal(plain.lstrip("-−")))


def _relation(match: Match, context: Context) -> str:
    """No "is" in "oxygen is ≤92%", nor in "for adults ≥65"."""
    spaced = match.string[match.end() :].startswith(" ")
    variable = len(context.last) < 3 or context.last.isupper() or context.kind is not Kind.WORD
    subject = context.last and not context.after(words.function) and context.kind is not Kind.NUMBER
    is_statement = variable or (spaced and context.count > 1)
    is_chained = not _CHAINED.isdisjoint(context.recent[-2:])
    relation = tables.relations[match[0]]
    return f"is {relation}" if subject and is_statement and not is_chained else relation


def _comparison(match: Match, context: Context) -> str:
    if match[0] == ">" and match["name"] and context.last.istitle() and len(context.last) > 1:
        return ", then"  # a way through menus
    if match["word"] and behind(match)[-1:] in " \n":
        return "below" if match[0] == "<" else "above"
    return "less than" if match[0] == "<" else "greater than"


def _is_key(match: Match, context: Context) -> bool:
    named = (match["next"] or "").lower() in ("key", "button", "sign")
    return named or evidence.mentions(context, words.keys, words.phone)


def _star(match: Match, context: Context) -> str:
    glued = not behind(match)[-1:].isspace() and bool(context.last)
    in_code = glued and (context.kind is Kind.CODE or evidence.mentions(context, words.code))
    if in_code or _is_key(match, context):
        return "star"
    if glued and not match["operand"] and not match["inside"]:
        is_rating = context.last in set("1234567") and evidence.is_noun(match["next"])
        return "star" if is_rating else ""  # else a footnote's mark
    has_a_use = context.last.isalpha() if glued else match["inside"]
    if has_a_use:
        return "times" if glued and evidence.in_formula(context) else "star"  # "a*b", "use *67"
    left = context.last and not context.after(words.function) and not context.last.isupper()
    right = match["operand"] or evidence.is_noun(match["next"]) or len(match["next"] or "") == 1
    closes = behind(match).rstrip().endswith(")") and match["operand"]
    return "times" if closes or (left and right) else "star"


def _hash(match: Match, context: Context) -> str:
    keyed = _is_key(match, context) or context.kind is Kind.CODE
    pressed = context.after(words.keys) or (keyed and not match["digit"])
    if pressed:
        return "pound"
    if match["digit"] or context.after(words.record | words.code | words.labels):
        return "" if context.last.lower() == "number" else "number"
    if match["tag"] and behind(match)[-1:] in " \n":
        return "hashtag"
    return "number" if match["next"] == "of" else "hash"


def _answer(match: Match, context: Context) -> str:
    """A tick after a finished sentence, as in "Booked! ✅", is decoration."""
    if match[0][0] in YES and not context.count and not context.line_empty and context.mark != "?":
        return ""
    word = "Yes" if match[0][0] in YES else "No"
    return f", {word.lower()}," if context.last else f"{word}:" if match["next"] else word


def _stars(match: Match, context: Context) -> str:
    full, empty = sum(char in STARS for char in match[0]), match[0].count("☆")
    if empty:
        return f"{say.cardinal(full)} out of {say.cardinal(full + empty)} stars,"
    if after_number(context):
        return "stars"
    return f"{say.cardinal(full)} stars" if full > 1 else ""


def _by_name(match: Match, context: Context) -> str:
    value = unicodedata.numeric(match[0], 0.5)
    if value.is_integer():
        return say.cardinal(int(value))
    if (letters := unicodedata.normalize("NFKC", match[0])).isalpha():  # as in ㎏
        return units.name(letters, plural=True) or letters
    name = unicodedata.name(match[0], "symbol").lower().replace("-", " ")
    return regex.sub(r"\d| sign$|^(?:vulgar )?fraction ", "", name) or "symbol"


RULES = (
    Rule(
        Kind.SYMBOL,
        r"`([^\w\s`]{1,8}|_+)`",
        lambda m, c: " ".join(NAMES.get(s, "comma") for s in m[1]),
        at="`",
    ),
    Rule(Kind.POWER, r"\^\{?([-−]?\d{1,9}(?:\.\d{1,9})?)\}?", lambda m, c: _power(m[1]), at="^"),
    Rule(
        Kind.SYMBOL,
        r"(?<=[\w)] ?)\^(?= ?[-\w({])(?!(?<=\p{L}{3} .) \p{L}{2})",
        "to the power of",
        at="^",
    ),
    Rule(
        Kind.POWER, f"⁻?[{_SUPERSCRIPTS}]{{1,9}}", lambda m, c: _power(m[0]), at=f"{_SUPERSCRIPTS}⁻"
    ),
    Rule(
        Kind.SYMBOL, r"={2,3}|\|\||[-=]>|&&|\+/-", lambda m, c: tables.operators[m[0]], at="=-&+|"
    ),
    Rule(
        Kind.SYMBOL,
        r"(?:!==?|[<>]=|[^<>!])(?=.?)",
        _relation,
        at={key[0] for key in tables.relations},
    ),
    Rule(
        Kind.SYMBOL, r"[<>](?=(?P<name> \p{Lu}\p{Ll})|(?P<word>\p{Ll}{3})|)", _comparison, at="<>"
    ),
    Rule(
        Kind.SYMBOL,
        rf"(?<!\p{{L}})~(?= ?-?{OPERAND})",
        lambda m, c: "to" if after_number(c) else "about",
        at="~",
    ),
    Rule(
        Kind.SYMBOL,
        rf"\*(?=(?P<inside>\w)?)(?=(?P<operand> ?[(\d]| {OPERAND})?){NEXT_WORD}",
        _star,
        at="*",
    ),
    Rule(
        Kind.SYMBOL, rf"#(?=(?P<digit> ?\d|[A-Z]+-?\d)|(?P<tag>\p{{L}})|){NEXT_WORD}", _hash, at="#"
    ),
    Rule(Kind.SYMBOL, r"(?<=[\w)])·(?=[\w(])|(?<=\d )·(?= \d)", "times", at="·"),
    Rule(
        Kind.SYMBOL,
        r"(?<=\p{L})\.(?=\p{Ll}|\p{Lu}{2}|_)",
        "dot",
        at=".",
        when=lambda c: c.kind is Kind.WORD,
    ),
    Rule(Kind.SYMBOL, r"(?<=\w)\.(?=\d)", "point", at=".", when=lambda c: c.last[-1:].isdigit()),
    Rule(Kind.SYMBOL, r"(?<![^\s*])\.(?=\p{Ll}{2})", "dot", at="."),
    Rule(Kind.SYMBOL, r"(.)\1*(?= *(?P<next>[\w$])?)", _answer, at=YES + NO),
    Rule(Kind.SYMBOL, ".", lambda m, c: tables.boxes[m[0]], at=tables.boxes),
    Rule(Kind.SYMBOL, f"[{STARS}☆]+", _stars, at=f"{STARS}☆"),
    Rule(Kind.SYMBOL, r"(?<=\d|(?<!\w)[kn])!(?= ?[=×÷/+])", "factorial", at="!"),
    Rule(Kind.SYMBOL, r"(?<= )\|(?= )", "pipe", at="|"),
    Rule(Kind.SYMBOL, "__(?!_)", "double underscore", at="_"),
    Rule(Kind.SYMBOL, r"([~^_\\|=])\1*|.", lambda m, c: tables.signs[m[0][0]], at=tables.signs),
    Rule(Kind.SYMBOL, r"[\p{N}\p{Sm}\p{Sc}\p{So}]", _by_name, at=[ANY_SYMBOL]),
)
