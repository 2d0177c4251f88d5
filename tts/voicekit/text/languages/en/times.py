"""Times of day, and lengths of time written like them."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, NEXT_WORD, SPACE, Rule
from voicekit.text.languages.en import evidence, say
from voicekit.text.languages.en.vocabulary import words

_HALF = rf"{SPACE}?(?P<half>(?i:[ap])(?:\. ?|)(?i:m)){END}"
_AT = words.time_prepositions - {"for"} | {"at", "around", "it's", "now"}


def _is_clock(match: Match, context: Context) -> bool:
    """Whether this is surely a time of day, and not a verse, a score or a length of time."""
    if match["half"] or not context.count or evidence.carried(context) in (Kind.TIME, Kind.DATE):
        return True
    if evidence.mentions(context, words.duration):
        return False
    if context.after(_AT) or match["zone"]:
        return True
    timely = evidence.mentions(context, words.time) or evidence.carried(context) is Kind.WEEKDAY
    return timely and not evidence.after_name(context)


def _time(match: Match, context: Context) -> str | None:
    hour, minute, half = int(match["hour"]), match["minute"] or "00", match["half"]
    ratio = (match["next"] or "").lower() in words.ratio
    if not half and (ratio or evidence.introducer(context) in words.ratio):
        return None
    if not half and (hour > 12 or match["hour"].startswith("0")):
        if match["hour"] == "0" or not _is_clock(match, context):
            return f"{say.cardinal(hour)} {say.pairs(minute) if int(minute) else 'hundred'}"
        half = "a" if hour % 24 < 12 else "p"
    minutes = say.pairs(minute) if int(minute) else "" if half else "o'clock"
    return say.phrase(say.cardinal(hour % 12 or 12), minutes, half and f"{half[0].lower()} m")


def _time_with_seconds(match: Match, context: Context) -> str | None:
    if not (match["half"] or (context.count and _is_clock(match, context))):
        return None
    seconds = int(match["second"])
    and_seconds = f"and {_count(seconds, 'second')}" if seconds else ""
    return say.phrase(_time(match, context), and_seconds)


def _duration(match: Match, context: Context) -> str:
    hours, minutes, seconds = (int(part) for part in match.groups())
    return f"{_count(hours, 'hour')} {_count(minutes, 'minute')} and {_count(seconds, 'second')}"


def _race_time(match: Match, context: Context) -> str:
    return f"{_count(int(match[1]), 'minute')} {say.decimal(match[2])} seconds"


def _follows_a_time(context: Context) -> bool:
    """As timetables mark an arrival: 03:00+1. After UTC or GMT, the number is an offset."""
    zoned = context.last.endswith(("ST", "DT")) and context.words_since_number == 1
    return context.kind is Kind.TIME or (zoned and context.number_kind is Kind.TIME)


def _count(number: int, unit: str) -> str:
    return f"{say.cardinal(number)} {unit if number == 1 else unit + 's'}"


_CLOCK = r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)"
_AFTER = rf"(?=(?: ?(?P<zone>UTC|GMT|[A-Z]{{1,2}}[SD]?T|Z|local){END})?)" + NEXT_WORD
RULES = (
    Rule(
        Kind.TIME,
        rf"{_CLOCK}:(?P<second>[0-5]\d)(?!\d|\.\d)(?:{_HALF})?{_AFTER}",
        _time_with_seconds,
    ),
    # "At 7:30." is said at once, so a digit after its dot must only add to it.
    Rule(Kind.TIME, rf"{_CLOCK}(?=\.\d)(?:{_HALF})?{_AFTER}", _time, when=lambda c: c.after(_AT)),
    Rule(Kind.OTHER, r"(\d\d?):([0-5]\d\.\d+)", _race_time),
    Rule(Kind.OTHER, r"(\d{1,3}):([0-5]\d):([0-5]\d)(?!\d)", _duration),
    Rule(Kind.TIME, rf"{_CLOCK}(?!\d|[.,]\d)(?:{_HALF})?{_AFTER}", _time),
    Rule(Kind.TIME, rf"(?P<hour>1[0-2]|0?[1-9])(?:\.(?P<minute>[0-5]\d))?{_HALF}{_AFTER}", _time),
    Rule(
        Kind.OTHER,
        rf"(\d{{1,3}}) ?h ?([0-5]?\d) ?m(?:ins?)?{END}",
        lambda m, c: f"{_count(int(m[1]), 'hour')} {_count(int(m[2]), 'minute')}",
    ),
    Rule(
        Kind.TIME,
        rf"(?P<hour>1[0-2]|[1-9])(?::(?P<minute>[0-5]\d))?(?P<half>[ap]){END}"
        rf"(?:(?=[-–]\d[\d:]*[ap]{END})|(?<=[ap][-–][\d:]+.)){_AFTER}",
        _time,
    ),
    Rule(
        Kind.OTHER,
        rf"(\d{{1,3}})m ?([0-5]?\d)s{END}",
        lambda m, c: f"{_count(int(m[1]), 'minute')} {_count(int(m[2]), 'second')}",
    ),
    Rule(
        Kind.OTHER,
        rf"(?:(?P<open>\()?\+([12])(?: days?)?|⁺([¹²])){END}(?(open)\))(?![.,:]\d|[ (-]+\d{{3}})",
        lambda m, c: "the next day" if (m[2] or m[3]) in "1¹" else "two days later",
        at="+(⁺",
        when=_follows_a_time,
    ),
    Rule(Kind.OTHER, rf"(?i:([ap])\.m){END}", lambda m, c: f"{m[1].lower()} m", at="ap"),
)
