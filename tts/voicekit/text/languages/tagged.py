"""What `<say-as>` and `<spell>` need in any language."""

from collections.abc import Callable
from itertools import pairwise

import regex

MAX_UNGROUPED = 5  # as in a ZIP code
SPELLING = ("characters", "character", "spell-out", "spell", "letters", "verbatim")
SIGN_BY_SIGN = (*SPELLING, "nato", "digits", "telephone")
CLOCK = regex.compile(r"(?P<hour>[01]?\d|2[0-4])[:.h]?(?P<minute>[0-5]\d)")
DAYS_IN = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def in_groups(code: str) -> list[str]:
    """A run of signs, cut so that a listener can hold each part in mind while writing it."""
    if len(code) <= MAX_UNGROUPED:
        return [code]
    if halves := regex.fullmatch(r"(\p{L}{2,})(\d{2,})|(\d{2,})(\p{L}{2,})", code):
        return [group for half in filter(None, halves.groups()) for group in in_groups(half)]
    fours = len(code) // 4 if len(code) % 4 == 0 else len(code) % 3
    threes_end = len(code) - 4 * fours
    starts = [*range(0, threes_end, 3), *range(threes_end, len(code), 4), len(code)]
    return [code[start:end] for start, end in pairwise(starts)]


def spelled(text: str, name: Callable[[str], str], joiner: str = " ") -> str:
    """A gap is a short pause. So is a hyphen or a bracket, but not in an address."""
    gaps = r"[\s,]+" if "@" in text else r"(?:[\s,()]|(?<=\w)[-–](?=\w))+"
    parts = [part for part in regex.split(gaps, text) if part]
    groups = [group for part in parts for group in (in_groups(part) if part.isalnum() else [part])]
    return ", ".join(joiner.join(filter(None, map(name, group))) for group in groups)


def date_fields(text: str, form: str, usual: str) -> tuple[str, str, str] | None:
    """The day, month and year. `form` gives the order, as "dmy" or "dd/mm/yyyy" does."""
    if not regex.fullmatch(r"\d{8}|\d{1,4}(?:[-/. ]\d{1,4}){0,2}", text):
        return None
    order, parts = "".join(dict.fromkeys(regex.findall("[dmy]", form))), regex.findall(r"\d+", text)
    if len(parts[0]) == 8:
        sizes = [4 if field == "y" else 2 for field in order or "ymd"]
        parts = [text[sum(sizes[:at]) :][:size] for at, size in enumerate(sizes)]
    order = order or _likely_order(parts, usual)
    if len(order) != len(parts) or "".join(parts) != regex.sub(r"\D", "", text):
        return None
    day, month, year = (dict(zip(order, parts, strict=True)).get(field, "") for field in "dmy")
    if not (0 < int(month or 1) <= 12 and 0 < int(day or 1) <= DAYS_IN[int(month or 1) - 1]):
        return None
    return day, month, year


def _likely_order(parts: list[str], usual: str) -> str:
    if len(parts[0]) == 4:
        return "ymd"[: len(parts)]
    if len(parts) == 2 and len(parts[1]) == 4:
        return "my"
    return ("dmy" if int(parts[0]) > 12 else usual)[: max(2, len(parts))]
