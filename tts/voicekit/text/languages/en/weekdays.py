"""The days of the week, cut short."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, Rule, either
from voicekit.text.languages.en import evidence
from voicekit.text.languages.en.dates import MONTH_NAMES
from voicekit.text.languages.en.vocabulary import WEEKDAYS, tables, words

NAMES = {name[:3].lower(): name for name in WEEKDAYS}
NAMES |= tables.short_weekdays
_BEFORE = words.time_prepositions | words.time | {"every", "next", "last", "this", "except"}
_DAY = rf"(?i:{either(NAMES)}|{either(WEEKDAYS)}){END}"
_LETTER = rf"(?P<day>{either(tables.weekday_letters)})"


def _day(match: Match, context: Context) -> str | None:
    """Sat, Sun and Wed are also words."""
    word = match[0].lower()
    before = context.after(_BEFORE) or evidence.carried(context) is Kind.WEEKDAY
    after = match["dated"] and (not context.after(words.determiners) or before)
    if match[0].isupper():
        return NAMES[word] if match["day"] or evidence.carried(context) is Kind.WEEKDAY else None
    return (
        NAMES[word]
        if word not in words.weekday_lookalikes or before or after or match["day"]
        else None
    )


def _letters(match: Match, context: Context) -> str:
    names = [tables.weekday_letters[letters] for letters in match.captures("day")]
    return " to ".join(names) if match.groupdict().get("dash") else ", ".join(names)


RULES = (
    Rule(
        Kind.WEEKDAY,
        rf"\p{{Lu}}\p{{L}}+{END}(?!['’])"
        rf"(?=\.?(?:(?P<day>(?: ?[-–/&,] ?| (?:and|or|to|through) ){_DAY})"
        rf"|(?P<dated>[,:]? (?:\d|(?i:{either(MONTH_NAMES)})\.? \d|at \d|closed|morning|night))|))",
        _day,
        at=NAMES,
    ),
    Rule(
        Kind.WEEKDAY,
        rf"(?P<day>M|Tu)(?P<dash>[-–])(?P<day>Th|F|Sa|Su){END}",
        _letters,
        at=["m", "tu"],
    ),
    Rule(
        Kind.WEEKDAY,
        rf"(?:(?=\w+/\w+/|\w\w/|\w/\w\w){_LETTER}(?:/{_LETTER})+"
        rf"|(?=MWF|TTh){_LETTER}+){END}",
        _letters,
        at=[*map(str.lower, tables.weekday_letters), "mwf", "tth"],
    ),
)
