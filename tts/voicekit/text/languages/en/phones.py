"""Phone numbers that their shape gives away. codes.py has those that a word announces."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import DIGIT, END, NEXT_WORD, Rule
from voicekit.text.languages import tagged
from voicekit.text.languages.en import evidence, say
from voicekit.text.languages.en.vocabulary import tables


def in_groups(number: str, part: str | None = None) -> str:
    """Digit by digit, with a pause between the groups. With `part`, only that start of it."""
    groups = regex.findall(r"\d+", number)
    if len(groups) == 1 and number.isdigit():
        groups, part = tagged.in_groups(number), None
    read = [say.digits(group) for group in groups]
    for index, group in enumerate(groups[:2]):
        if (
            group in tables.free_phones
            and len(groups) > index + 1
            and sum(map(len, groups[index:])) <= 11
        ):
            read[index] = tables.free_phones[group]
    count = len(regex.findall(r"\d+", part)) if part else len(read)
    said = ", ".join(read[:count])
    return f"plus {said}" if number.startswith("+") else said


def _phone(match: Match, context: Context) -> str:
    return in_groups(match[0])


def _local(match: Match, context: Context) -> str | None:
    """Two round numbers, as in "500-1000", are a range; so are any two that count something."""
    is_range = match[1].endswith("0") and match[2].endswith("0") and not match[2].startswith("0")
    is_range = is_range or (evidence.counts(match["next"]) and not match[2].startswith("0"))
    return None if is_range and not evidence.identifier(context) else in_groups(match[0])


def _emergency(match: Match, context: Context) -> str | None:
    counted = evidence.counts(match["next"]) or evidence.in_formula(context)
    return None if counted else "nine one one"


_ENDS = rf"(?:{END}|(?=x\d))"
_ALONE = rf"{_ENDS}(?![-.,:/]\d|%)"
RULES = (
    Rule(
        Kind.PHONE,
        rf"(?:\+?1[ .-]?)?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}{_ENDS}(?!-\d)",
        _phone,
        at=[DIGIT, *"(+"],
    ),
    Rule(
        Kind.PHONE, rf"\+(?=(?:[ ()-]*\d){{8}})\d+(?:[ -]?\(\d+\)|[ -]?\d+)*{_ENDS}", _phone, at="+"
    ),
    Rule(
        Kind.PHONE,
        rf"(?:0\d{{1,4}}|\(0\d{{1,4}}\)|1[38]00(?= \d{{3}} ))(?: \d{{2,6}}){{2,4}}{END}"
        rf"|0\d{{2,4}} \d{{3,7}}{END}",
        _phone,
        at=[DIGIT, "("],
    ),
    Rule(
        Kind.PHONE,
        r"1-(8\d\d)(?=-\p{Lu})",
        lambda m, c: f"one, {tables.free_phones.get(m[1]) or say.digits(m[1])},",
    ),
    Rule(Kind.PHONE, rf"(?<!\w-)(\d{{3}})-(\d{{4}}){_ALONE}{NEXT_WORD}", _local),
    Rule(Kind.PHONE, rf"9-1-1{_ALONE}", "nine one one"),
    Rule(
        Kind.CODE,
        rf"(?i:x|ext\.?) ?(\d{{1,6}}){END}",
        lambda m, c: f"{',' if c.kind is Kind.PHONE else ''} extension {say.digits(m[1])}",
        at=["x", "ext"],
        when=lambda c: c.kind is Kind.PHONE or evidence.identifier(c) is Kind.PHONE,
    ),
)
EMERGENCY = Rule(Kind.PHONE, rf"(?<![-−])911{_ALONE}{NEXT_WORD}", _emergency)
