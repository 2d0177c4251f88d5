"""Numbers that name and do not count: phones, codes, rooms and versions."""

import regex

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, Rule
from voicekit.text.rules.units import NOUN_FOLLOWS, counts
from voicekit.text.vocabulary import words

CODE_WORDS = words("code pin id otp passcode password zip postcode extension ext isbn issn ending")
# These also stand before years: "the Public Order 1986".
FILE_WORDS = words(
    "account order confirmation reference ref tracking ticket invoice serial policy booking "
    "reservation case card error status port"
)
PHONE_WORDS = words("call dial text phone tel fax")
LINKS = words("is was number no #")  # may stand between such a word and the digits
LABEL_WORDS = words(
    "room rm suite ste apt apartment flight route highway gate unit interstate boeing"
)
VERSION_WORDS = words(
    "version v ver release python ios android macos ubuntu windows java php ruby node chrome "
    "firefox http tls section chapter"
)


def _follows(context: Context, cues: frozenset[str], links: str = "") -> bool:
    before = [word.lower() for word in context.recent]
    while before and (before[-1] in LINKS or before[-1] in links.split()):
        before.pop()
    return bool(before) and before[-1] in cues and context.mark in (None, ":")


def _names_a_code(context: Context) -> bool:
    return (
        _follows(context, CODE_WORDS | FILE_WORDS)
        or _follows(context, PHONE_WORDS, "us me at on")
        or _follows(context, words("ending"), "in with")
        or context.rule == "state"
    )


def _is_period(context: Context) -> bool:
    """As in "the war ending in 1945", but not "the card ending in 1945"."""
    before = {word.lower() for word in context.recent}
    return "ending" in before and before.isdisjoint(FILE_WORDS | PHONE_WORDS | {"number", "one"})


def _code(match: Match, context: Context) -> str | None:
    is_year = regex.fullmatch(r"(?:1[5-9]|20)\d\d(?:-\d+)?", match[0]) and (
        context.after(FILE_WORDS) or context.last == "Code" or _is_period(context)
    )
    return None if is_year or counts(match["noun"]) else _groups(match, context)


def _groups(match: Match, context: Context) -> str:
    """Digit by digit, with a pause between the groups."""
    groups = regex.findall(r"\d+", match[0])
    read = [say.digits(group) for group in groups]
    for index, group in enumerate(groups[:2]):
        if group in ("800", "900") and sum(map(len, groups[index:])) <= 10 and len(groups) > 1:
            read[index] = say.cardinal(group)
    return "plus " * match[0].startswith("+") + ", ".join(read)


def _local_phone(match: Match, context: Context) -> str | None:
    """Two round numbers, as in "500-1000", are a range."""
    is_range = match[1].endswith("0") and match[2].endswith("0") and not match[2].startswith("0")
    return None if is_range and not _names_a_code(context) else _groups(match, context)


def _version(match: Match, context: Context) -> str:
    parts = (say.digits(p) if p[0] == "0" else say.cardinal(p) for p in match["parts"].split("."))
    prefixed = not match[0][0].isdigit() and context.last.lower() != "version"
    return "version " * prefixed + " point ".join(parts)


_ALONE = rf"{END}(?![.,:/]\d|%)"
RULES = (
    Rule(
        "phone",
        [DIGIT, *"(+"],
        rf"(?:\+?1[ .-]?)?(?:\(\d{{3}}\) ?|\d{{3}}[ .-])\d{{3}}[ .-]\d{{4}}{END}(?!-\d)",
        _groups,
    ),
    Rule("phone", "+", rf"\+(?=(?:[ ()-]*\d){{8}})\d+(?:[ -]?\(\d+\)|[ -]?\d+)*{END}", _groups),
    Rule("phone", [DIGIT], rf"0\d{{2,4}}(?: \d{{3,6}}){{1,2}}{END}|1-8\d\d(?=-\p{{Lu}})", _groups),
    Rule("card number", [DIGIT], rf"\d{{4}}(?: \d{{4}}){{3}}{END}", _groups),
    Rule("grouped code", [DIGIT], rf"(?=(?:-?\d){{7}})\d+(?:-\d+){{2,}}{END}", _groups),
    Rule("phone", [DIGIT], rf"(\d{{3}})-(\d{{4}}){_ALONE}", _local_phone),
    Rule("zip code", [DIGIT], rf"\d{{5}}-\d{{4}}{_ALONE}", _groups),
    Rule(
        "network address",
        [DIGIT],
        rf"\d{{1,3}}(?:\.\d{{1,3}}){{3}}{END}",
        lambda m, c: " dot ".join(map(say.digits, m[0].split("."))),
    ),
    Rule("version", [DIGIT], r"(?P<parts>\d+(?:\.\d+){2,})", _version),
    Rule("version", "v", rf"(?:v|V(?=\d+\.\d))(?P<parts>\d+(?:\.\d+)*){END}", _version),
    Rule(
        "version", [DIGIT], r"(?P<parts>\d+\.\d+)", _version, when=lambda c: c.after(VERSION_WORDS)
    ),
    Rule("emergency", [DIGIT], rf"9-1-1{END}", "nine one one"),
    Rule(
        "code",
        [DIGIT],
        rf"(?P<code>\d{{3,}}(?:-\d+)*){_ALONE}(?:{NOUN_FOLLOWS})?",
        _code,
        when=_names_a_code,
    ),
    Rule(
        "label",
        [DIGIT],
        rf"\d{{3,4}}(?=[A-Z]?{_ALONE})",
        lambda m, c: say.pairs(m[0]),
        when=lambda c: _follows(c, LABEL_WORDS),
    ),
    Rule(
        "pension plan",
        [DIGIT],
        rf"(40[13])(?:\(([kb])\)|([kbK]){END})",
        lambda m, c: f"{say.pairs(m[1])} {say.letters(m[0])}",
    ),
)
