"""Times of day, and lengths of time written like them."""

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, SPACE, Rule
from voicekit.text.vocabulary import words

_HALF = rf"{SPACE}?(?P<half>(?i:[ap])(?:\. ?|)(?i:m)){END}"
_NOT_CLOCKS = words("ratio scale john genesis psalm psalms matthew luke romans verse")


def _time(match: Match, context: Context) -> str:
    hour, minute, half = int(match["hour"]), match["minute"] or "00", match["half"]
    if not half and hour != 12 and (hour > 12 or match["hour"].startswith("0")):
        half = "a" if hour % 24 < 12 else "p"
    minutes = say.pairs(minute) if int(minute) else "" if half else "o'clock"
    return say.phrase(say.cardinal(hour % 12 or 12), minutes, half and f"{half[0].lower()} m")


def _time_with_seconds(match: Match, context: Context) -> str:
    seconds = int(match["second"])
    return say.phrase(_time(match, context), f"and {_count(seconds, 'second')}" * bool(seconds))


def _duration(match: Match, context: Context) -> str:
    hours, minutes, seconds = (int(part) for part in match.groups())
    return f"{_count(hours, 'hour')} {_count(minutes, 'minute')} and {_count(seconds, 'second')}"


def _race_time(match: Match, context: Context) -> str:
    return f"{_count(int(match[1]), 'minute')} {say.decimal(match[2])} seconds"


def _count(number: int, unit: str) -> str:
    return f"{say.cardinal(number)} {unit}{'s' * (number != 1)}"


_CLOCK = r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)"
RULES = (
    Rule("time", [DIGIT], rf"{_CLOCK}:(?P<second>[0-5]\d){_HALF}", _time_with_seconds),
    Rule("duration", [DIGIT], r"(\d\d?):([0-5]\d\.\d+)", _race_time),
    Rule("duration", [DIGIT], r"(\d{1,3}):([0-5]\d):([0-5]\d)(?!\d)", _duration),
    Rule(
        "time",
        [DIGIT],
        rf"{_CLOCK}(?!\d|[.,]\d)(?:{_HALF})?",
        _time,
        when=lambda c: not c.after(_NOT_CLOCKS),
    ),
    Rule("time", [DIGIT], rf"(?P<hour>1[0-2]|0?[1-9])(?:\.(?P<minute>[0-5]\d))?{_HALF}", _time),
    Rule("half of day", "ap", rf"(?i:([ap])\.m){END}", lambda m, c: f"{m[1].lower()} m"),
)
