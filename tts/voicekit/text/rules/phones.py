"""Phone numbers that their shape gives away. codes.py has those that a word announces."""

import regex

from voicekit.text import evidence
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, NEXT_WORD, Rule

_FREE = {"800": "eight hundred", "900": "nine hundred", "1800": "one eight hundred"}
_FREE |= {"0800": "zero eight hundred", "1300": "one three hundred"}


def in_groups(number: str, part: str | None = None) -> str:
    """Digit by digit, with a pause between the groups. With `part`, only that start of it."""
    groups = regex.findall(r"\d+", number)
    if len(groups) == 1 and len(number) == 10:
        groups, part = [number[:3], number[3:6], number[6:]], None
    read = [say.digits(group) for group in groups]
    for index, group in enumerate(groups[:2]):
        if group in _FREE and len(groups) > index + 1 and sum(map(len, groups[index:])) <= 11:
            read[index] = _FREE[group]
    count = len(regex.findall(r"\d+", part)) if part else len(read)
    return "plus " * number.startswith("+") + ", ".join(read[:count])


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
        "phone",
        [DIGIT, *"(+"],
        rf"(?:\+?1[ .-]?)?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}{_ENDS}(?!-\d)",
        _phone,
    ),
    Rule("phone", "+", rf"\+(?=(?:[ ()-]*\d){{8}})\d+(?:[ -]?\(\d+\)|[ -]?\d+)*{_ENDS}", _phone),
    Rule(
        "phone",
        [DIGIT, "("],
        rf"(?:0\d{{1,4}}|\(0\d{{1,4}}\)|1[38]00(?= \d{{3}} ))(?: \d{{2,6}}){{2,4}}{END}"
        rf"|0\d{{2,4}} \d{{3,7}}{END}",
        _phone,
    ),
    Rule(
        "phone",
        [DIGIT],
        r"1-(8\d\d)(?=-\p{Lu})",
        lambda m, c: f"one, {_FREE.get(m[1]) or say.digits(m[1])},",
    ),
    Rule("phone", [DIGIT], rf"(?<!\w-)(\d{{3}})-(\d{{4}}){_ALONE}{NEXT_WORD}", _local),
    Rule("phone", [DIGIT], rf"9-1-1{_ALONE}", "nine one one"),
    Rule(
        "code",
        ["x", "ext"],
        rf"(?i:x|ext\.?) ?(\d{{1,6}}){END}",
        lambda m, c: f"{',' * (c.rule == 'phone')} extension {say.digits(m[1])}",
        when=lambda c: c.rule == "phone" or evidence.identifier(c) == "phone",
    ),
)
EMERGENCY = Rule("phone", [DIGIT], rf"(?<![-−])911{_ALONE}{NEXT_WORD}", _emergency)
