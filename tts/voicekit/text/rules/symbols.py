"""Signs. One that has no reading of its own here is read by its name in Unicode."""

import unicodedata

import regex

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match, behind
from voicekit.text.markup.pictures import NO, STARS, YES
from voicekit.text.rules import say, units
from voicekit.text.rules.between import OPERAND, after_number
from voicekit.text.rules.rule import ANY_SYMBOL, NEXT_WORD, Rule
from voicekit.text.vocabulary import FUNCTION_WORDS, table

SIGNS = table(
    "&=and, +=plus, ==equals, @=at, %=percent, ×=times, ⋅=times, ÷=divided by, ±=plus or minus, "
    "∓=minus or plus, −=minus, √=the square root of, ∛=the cube root of, "
    "∞=infinity, °=degrees, §=section, ¶=paragraph, №=number, ©=copyright, ℅=care of, ‰=per mille, "
    "→=to, ←=from, ↔=to and from, ⇒=implies, ⇔=if and only if, ↑=up, ↓=down, ∴=therefore, "
    "∑=the sum of, ∏=the product of, ∫=the integral of, ∂=partial, ∆=delta, ∈=in, ∉=not in, "
    "∪=union, ∩=intersection, ∀=for all, ∃=there exists, ¬=not, ∧=and, ∨=or, ⁄=over, ′=prime, "
    "♯=sharp, ♭=flat, ♮=natural, ♀=female, ♂=male, _=underscore, $=dollar, €=euros, £=pounds, "
    "¥=yen, |=bar, \\=backslash, ^=caret, ~=tilde, *=star, #=hash"
)
# "Is" goes before these, unless the sentence has its verb already.
RELATIONS = table(
    "≈=approximately, ≤=at most, <==at most, ≥=at least, >==at least, ≠=not equal to, "
    "!==not equal to, !===not equal to, ≡=equivalent to, ∝=proportional to, "
    "⊥=perpendicular to, ∥=parallel to, ⊂=a subset of, ⊆=a subset of"
)
OPERATORS = table("===equals, ====equals, ->=to, =>=to, &&=and, ||=or, +/-=plus or minus")
# For a sign that is quoted as code.
NAMES = SIGNS | table(
    "&=ampersand, @=at sign, $=dollar sign, -=dash, .=dot, :=colon, ;=semicolon, /=slash, |=pipe, "
    "!=exclamation mark, ?=question mark, <=less than, >=greater than, '=single quote, "
    '"=double quote, (=open parenthesis, )=close parenthesis, [=open bracket, ]=close bracket, '
    "{=open brace, }=close brace"
)
_CHAINED = {"<", "≤", ">", "≥"}  # as in 0 ≤ p ≤ 1
_BOXES = {"☑": "Done:", "☒": "Done:", "☐": "Not done:", "⚠": "Warning:"}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def _power(exponent: str) -> str:
    plain = unicodedata.normalize("NFKC", exponent)
    if plain in ("2", "3"):
        return "squared" if plain == "2" else "cubed"
    sign = "minus" * (not plain[0].isdigit())
    return say.phrase("to the power of", sign, say.decimal(plain.lstrip("-−")))


def _relation(match: Match, context: Context) -> str:
    """No "is" in "oxygen is ≤92%", nor in "for adults ≥65"."""
    spaced = match.string[match.end() :].startswith(" ")
    variable = len(context.last) < 3 or context.last.isupper() or context.rule != "word"
    subject = context.last and not context.after(FUNCTION_WORDS) and context.rule != "number"
    needs_verb = (
        subject
        and (variable or (spaced and context.count > 1))
        and not _CHAINED & set(context.recent[-2:])
    )
    return "is " * bool(needs_verb) + RELATIONS[match[0]]


def _comparison(match: Match, context: Context) -> str:
    if match[0] == ">" and match["name"] and context.last.istitle() and len(context.last) > 1:
        return ", then"  # a way through menus
    if match["word"] and behind(match)[-1:] in " \n":
        return "below" if match[0] == "<" else "above"
    return "less than" if match[0] == "<" else "greater than"


def _is_key(match: Match, context: Context) -> bool:
    named = (match["next"] or "").lower() in ("key", "button", "sign")
    return named or evidence.mentions(context, classes.KEY_WORDS, classes.PHONE_WORDS)


def _star(match: Match, context: Context) -> str:
    if behind(match)[-1:].isdigit() and not match["operand"]:
        return "star" * (context.rule == "code" or _is_key(match, context))  # else a footnote
    left = context.last and not context.after(FUNCTION_WORDS) and not context.last.isupper()
    right = match["operand"] or evidence.is_noun(match["next"]) or len(match["next"] or "") == 1
    operands = left and right
    closes = behind(match).rstrip().endswith(")") and match["operand"]
    return "times" if closes or (operands and not _is_key(match, context)) else "star"


def _hash(match: Match, context: Context) -> str:
    keyed = _is_key(match, context) or context.rule == "code"
    pressed = context.after(classes.KEY_WORDS) or (keyed and not match["digit"])
    if pressed:
        return "pound"
    if match["digit"] or context.after(
        classes.RECORD_WORDS | classes.CODE_WORDS | classes.LABEL_WORDS
    ):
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
    return "stars" if after_number(context) else f"{say.cardinal(full)} stars" * (full > 1)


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
        "symbol",
        "`",
        r"`([^\w\s`]{1,8}|_+)`",
        lambda m, c: " ".join(NAMES.get(s, "comma") for s in m[1]),
    ),
    Rule("power", "^", r"\^\{?([-−]?\d{1,9}(?:\.\d{1,9})?)\}?", lambda m, c: _power(m[1])),
    Rule("symbol", "^", r"(?<=[\w)] ?)\^(?= ?[-\w({])", "to the power of"),
    Rule("power", f"{_SUPERSCRIPTS}⁻", f"⁻?[{_SUPERSCRIPTS}]{{1,9}}", lambda m, c: _power(m[0])),
    Rule("symbol", "=-&+|", r"={2,3}|\|\||[-=]>|&&|\+/-", lambda m, c: OPERATORS[m[0]]),
    Rule("symbol", {key[0] for key in RELATIONS}, r"(?:!==?|[<>]=|[^<>!])(?=.?)", _relation),
    Rule("symbol", "<>", r"[<>](?=(?P<name> \p{Lu}\p{Ll})|(?P<word>\p{Ll}{3})|)", _comparison),
    Rule(
        "symbol",
        "~",
        rf"(?<!\p{{L}})~(?= ?-?{OPERAND})",
        lambda m, c: "to" if after_number(c) else "about",
    ),
    Rule("symbol", "*", rf"\*(?=(?P<operand> ?[(\d]| {OPERAND})?){NEXT_WORD}", _star),
    Rule("symbol", "#", rf"#(?=(?P<digit> ?\d|[A-Z]+-?\d)|(?P<tag>\p{{L}})|){NEXT_WORD}", _hash),
    Rule("symbol", "·", r"(?<=[\w)])·(?=[\w(])|(?<=\d )·(?= \d)", "times"),
    Rule(
        "symbol", ".", r"(?<=\p{L})\.(?=\p{Ll}|\p{Lu}{2}|_)", "dot", when=lambda c: c.rule == "word"
    ),
    Rule("symbol", ".", r"(?<=\w)\.(?=\d)", "point", when=lambda c: c.last[-1:].isdigit()),
    Rule("symbol", ".", r"(?<![^\s*])\.(?=\p{Ll}{2})", "dot"),
    Rule("symbol", YES + NO, r"(.)\1*(?= *(?P<next>[\w$])?)", _answer),
    Rule("symbol", _BOXES, ".", lambda m, c: _BOXES[m[0]]),
    Rule("symbol", f"{STARS}☆", f"[{STARS}☆]+", _stars),
    Rule("symbol", "!", r"(?<=\d|(?<!\w)[kn])!(?= ?[=×÷/+])", "factorial"),
    Rule("symbol", "|", r"(?<= )\|(?= )", "pipe"),
    Rule("symbol", "_", "__(?!_)", "double underscore"),
    Rule("symbol", SIGNS, r"([~^_\\|=])\1*|.", lambda m, c: SIGNS[m[0][0]]),
    Rule("symbol", [ANY_SYMBOL], r"[\p{N}\p{Sm}\p{Sc}\p{So}]", _by_name),
)
