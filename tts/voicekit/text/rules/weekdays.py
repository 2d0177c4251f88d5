"""The days of the week, cut short."""

from voicekit.text import evidence
from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules.dates import MONTH_NAMES
from voicekit.text.rules.rule import END, Rule, either
from voicekit.text.vocabulary import DETERMINERS, WEEKDAYS, table, words

NAMES = {name[:3].lower(): name for name in WEEKDAYS}
NAMES |= table("tues=Tuesday, weds=Wednesday, thur=Thursday, thurs=Thursday")
LETTERS = table("M=Monday, T=Tuesday, Tu=Tuesday, W=Wednesday, Th=Thursday, F=Friday, Sa=Saturday")
LETTERS["Su"] = "Sunday"
_ALSO_WORDS = words("sat sun wed")
_BEFORE = classes.TIME_PREPOSITIONS | classes.TIME_WORDS | words("every next last this except")
_DAY = rf"(?i:{either(NAMES)}|{either(WEEKDAYS)}){END}"
_LETTER = rf"(?P<day>{either(LETTERS)})"


def _day(match: Match, context: Context) -> str | None:
    """Sat, Sun and Wed are also words."""
    word = match[0].lower()
    before = context.after(_BEFORE) or evidence.carried(context) == "weekday"
    after = match["dated"] and (not context.after(DETERMINERS) or before)
    if match[0].isupper():
        return NAMES[word] if match["day"] or evidence.carried(context) == "weekday" else None
    return NAMES[word] if word not in _ALSO_WORDS or before or after or match["day"] else None


def _letters(match: Match, context: Context) -> str:
    names = [LETTERS[letters] for letters in match.captures("day")]
    return " to ".join(names) if match.groupdict().get("dash") else ", ".join(names)


RULES = (
    Rule(
        "weekday",
        NAMES,
        rf"\p{{Lu}}\p{{L}}+{END}(?!['’])"
        rf"(?=\.?(?:(?P<day>(?: ?[-–/&,] ?| (?:and|or|to|through) ){_DAY})"
        rf"|(?P<dated>[,:]? (?:\d|(?i:{either(MONTH_NAMES)})\.? \d|at \d|closed|morning|night))|))",
        _day,
    ),
    Rule(
        "weekday",
        ["m", "tu"],
        rf"(?P<day>M|Tu)(?P<dash>[-–])(?P<day>Th|F|Sa|Su){END}",
        _letters,
    ),
    Rule(
        "weekday",
        [*map(str.lower, LETTERS), "mwf", "tth"],
        rf"(?:(?=\w+/\w+/|\w\w/|\w/\w\w){_LETTER}(?:/{_LETTER})+"
        rf"|(?=MWF|TTh){_LETTER}+){END}",
        _letters,
    ),
)
