"""Street addresses."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, NEXT_WORD, Rule, either
from voicekit.text.languages.en import codes, evidence, say
from voicekit.text.languages.en.vocabulary import tables, words

_KINDS = either({*(key.title() for key in tables.streets), *tables.streets.values(), "Way", "st"})
_NAME = r"(?:\p{Lu}[\p{L}'’]*\.?|\d{1,3}(?:st|nd|rd|th))"
_HOUSE = rf"\d{{1,5}}(?= (?:{_NAME} ){{1,3}}{_KINDS}{END})"


def _in_address(context: Context) -> bool:
    """After the name of a street or a town, in a sentence that gives an address."""
    named = bool(context.recent) and context.recent[-1][0].isupper()
    street = context.number_kind is Kind.HOUSE_NUMBER or evidence.mentions(context, words.address)
    return named and street and not context.after(words.labels | words.calendar)


def _postcode(match: Match, context: Context) -> str | None:
    counted = evidence.counts(match["next"]) or regex.fullmatch(r"(?:19|20)\d\d", match[0])
    return None if counted else codes.spelled(match[0])


def _named(context: Context) -> bool:
    """Whether the word before could be a street's name."""
    last = context.last
    is_name = last[:1].isupper() and last.lower() not in words.openers
    return is_name or context.kind is Kind.ORDINAL


def _street(match: Match, context: Context) -> str | None:
    """Between two names, "St." and "Dr." belong to the second, unless a house number led here."""
    word, name = match[0].lower(), match["name"]
    if word == "st" and name and context.kind is Kind.DIRECTION:
        return None
    leads = (
        word in ("st", "dr")
        and name
        and name.lower() not in words.openers | tables.directions.keys()
    )
    if leads and not any(word[0].isdigit() for word in context.recent[-3:]):
        return None
    is_street = match[0].istitle() or context.kind is Kind.ORDINAL
    return tables.streets[word] if is_street else None


def _heads_somewhere(context: Context) -> bool:
    """After a house number, a street, or a road's number."""
    road = "".join(context.recent[-2:-1]).lower() in words.roads and context.last.isdigit()
    return bool(context.last) and (context.kind in (Kind.HOUSE_NUMBER, Kind.STREET) or road)


def _state(match: Match, context: Context) -> str | None:
    after_place = context.mark == "," and context.recent[-1].istitle()
    plain = (
        after_place
        and match[0] not in words.doubtful_states
        and context.recent[-1].lower() not in words.openers
    )
    in_list = match["more"] is not None
    return tables.states.get(match[0]) if match["zip"] or (plain and not in_list) else None


def _building(match: Match, context: Context) -> str | None:
    """FL is also a state, and apt a word."""
    word = match[0].lower()
    if word in ("bldg", "flr") or (word == "fl" and context.kind is Kind.ORDINAL):
        return tables.buildings[word]
    return (
        tables.buildings[word] if match["label"] and match[0] not in ("FL", "fl", "apt") else None
    )


RULES = (
    Rule(
        Kind.BUILDING,
        rf"\p{{L}}+{END}(?=(?P<label>\.? #?(?:\d|\p{{Lu}}\d*{END}))?)",
        _building,
        at=tables.buildings,
    ),
    Rule(
        Kind.HOUSE_NUMBER,
        _HOUSE,
        lambda m, c: say.pairs(m[0]),
    ),
    Rule(
        Kind.OTHER,
        rf"to(?= {_HOUSE})",
        ", to",
        at=["to"],
        when=lambda c: c.last.isdigit() and c.kind is not Kind.HOUSE_NUMBER,
    ),
    Rule(Kind.CODE, rf"\d{{4,6}}{END}(?![.,:/-]\d|%){NEXT_WORD}", _postcode, when=_in_address),
    Rule(
        Kind.DIRECTION,
        rf"([NSEW]{{1,2}})(?:\.(?= \w))?{END}(?!['’])",
        lambda m, c: tables.directions.get(m[1].lower()),
        at=tables.directions,
        when=_heads_somewhere,
    ),
    Rule(
        Kind.STREET,
        rf"\p{{L}}+{END}(?=(?:\.? (?P<name>\p{{Lu}}\p{{L}}*))?)",
        _street,
        at=tables.streets,
        when=_named,
    ),
    Rule(
        Kind.STATE,
        rf"[A-Z]{{2}}{END}(?=(?P<zip> \d{{5}}{END})|(?P<more> \p{{L}}|[-/]|, \p{{Lu}}{{2}})|)",
        _state,
        at=(state.lower() for state in tables.states),
        when=lambda c: c.recent and c.recent[-1].istitle(),
    ),
)
