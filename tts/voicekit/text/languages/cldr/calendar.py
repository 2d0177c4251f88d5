"""Dates, weekdays and times."""

from functools import partial

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import END, GAP, NEXT_WORD, SPACE, Rule, RuleResult, any_of
from voicekit.text.languages.cldr.pack import Pack

_DAY, _MONTH = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?P<year>[12]\d{3})(?![.,:]?\d)"
_HOUR = r"(?:2[0-4]|[01]?\d)"
_DONE = r"(?![\p{L}\p{N}]|[-./,:]\d)"


def date(pack: Pack, context: Context, day: str | None, month: int, year: str | None) -> str:
    """Read a date from its parts as written."""
    said = year and (pack.year(int(year)) if len(year) == 4 else pack.whole(year))
    day = pack.day(int(day), context) if day else ""
    return " ".join(pack.date(day, pack.months[month], said or "").split())


def _in_figures(pack: Pack, match: Match, context: Context) -> RuleResult | None:
    """Day first, unless it cannot be. In the United States either order is usual."""
    day, month = int(match["day"]), int(match["month"])
    if month > 12:
        day, month = month, day
    elif pack.region == "US" and day <= 12 and day != month and match["sign"] == "/":
        parts = (str(day), str(month), match["year"])
        return f" {pack.names['/']} ".join(pack.whole(part) for part in parts if part)
    if month > 12:
        return None
    return Kind.ABBREVIATION, date(pack, context, str(day), month, match["year"])


def _short(pack: Pack, match: Match, context: Context) -> RuleResult | None:
    """Without a year it needs evidence: "3/4" may be a fraction, and "3.4" a decimal."""
    announced = context.after(pack.words.date) or context.last.lower() in pack.weekday_numbers
    if match["sign"] == ".":
        has_evidence = announced or match["day"][0] == "0"
        is_date = pack.dotted_ordinals and match["dot"] and has_evidence
        return _in_figures(pack, match, context) if is_date else None
    is_padded = "0" in (match["day"][0], match["month"][0])  # no fraction is
    if not is_padded and (not announced or pack.is_noun(match["next"])):
        return None
    # In "el 3/4 de…" it may be either.
    is_proper = int(match["day"]) < int(match["month"])
    if match["next"] in pack.words.of and is_proper and not is_padded:
        return f"{pack.whole(match['day'])} {pack.names['/']} {pack.whole(match['month'])}"
    return _in_figures(pack, match, context)


def _named(pack: Pack, months: dict[str, int], match: Match, context: Context) -> RuleResult:
    month = months[match["month"].lower()]
    said = date(pack, context, match["day"], month, match["year"])
    if match["first"]:
        link = pack.names["and"] if context.after(pack.words.between) else pack.names["to"]
        said = f"{pack.day(int(match['first']), context)} {link} {said}"
    in_full = match["year"] or match["month"].lower() == pack.months[month].lower()
    return (Kind.DATE if in_full else Kind.ABBREVIATION), said


def _clock(pack: Pack, match: Match, context: Context) -> RuleResult | None:
    written = {name: match.captures(name) for name in ("hour", "minute")}
    is_announced = match["word"] or match["half"] or context.after(pack.words.time)
    if "." in match.captures("colon") and not is_announced:
        return None
    if not (any(written["minute"]) or match["half"] or len(match.captures("colon")) > 1):
        return None  # a bare hour is a number, with its unit
    half = (match["half"] or "").lower()
    times = [
        pack.time(int(hour), int(minute or 0), half if at == len(written["hour"]) - 1 else "")
        for at, (hour, minute) in enumerate(zip(*written.values(), strict=True))
    ]
    link = pack.names["and" if context.after(pack.words.between) else "to"]
    said = f" {link} ".join(times)
    if seconds := int(match["second"] or 0):
        name = pack.unit("duration-second", seconds > 1)
        said += f" {pack.names['and']} {pack.counting(seconds, name, context)} {name}"
    return (Kind.ABBREVIATION if half else Kind.TIME), " ".join(said.split())


def _hours_and_minutes(pack: Pack, match: Match, context: Context) -> str:
    said = []
    for count, unit in zip(map(int, match.groups()), ("hour", "minute"), strict=True):
        name = pack.unit(f"duration-{unit}", pack.is_plural(count))
        said.append(f"{pack.counting(count, name, context)} {name}".replace("' ", "'"))
    return f" {pack.names['and']} ".join(said)


def rules(pack: Pack) -> list[Rule]:
    """The rules for dates and times, which go before those for other numbers."""
    months, days = pack.month_numbers, pack.weekday_numbers
    month, of = rf"(?P<month>(?i:{any_of(months)})){END}(?!\p{{M}})", rf"(?:{GAP}{pack.date_of})?"
    mark = r"(?:\.?[º°]|\.|er)?"
    named = (
        rf"(?:(?P<first>{_DAY})\.?{SPACE}?[-–]{SPACE}?)?(?P<day>{_DAY}){mark}"
        rf"(?:{of}{GAP}|(?<=\.)|-){month}"
        rf"(?:\.?(?:,?{of}{GAP}|-){_YEAR})?"
    )
    month_first = rf"(?P<first>){month}\.?{of}{GAP}(?P<day>){_YEAR}"
    pair = rf"(?P<day>{_DAY})(?P<sign>[-./])(?P<month>{_DAY})"
    minute = r"(?P<minute>[0-5]\d)"
    one = (
        rf"(?P<hour>{_HOUR})(?:{SPACE}?(?P<colon>h){SPACE}?{minute}(?!{SPACE}?min)"
        rf"|(?P<colon>[:.]){minute}|(?P<colon>h)?(?P<minute>))"
    )
    durations = any_of(
        {"min", "s", *(w for w, name in pack.tables.units.items() if "duration" in name)}
    )
    clock = (
        rf"{one}(?::(?P<second>[0-5]\d))?(?:{SPACE}?[-–]{SPACE}?{one})?"
        rf"(?:{SPACE}?{pack.half_of_day}|{SPACE}?(?P<word>{pack.clock_word}))?"
        rf"(?![\p{{L}}\p{{N}}]|[.,:]\d|(?<=\d){SPACE}{durations}{END})"
    )
    full = pack.locale.days["format"]["wide"]
    short = {name: full[number] for name, number in days.items() if name != full[number].lower()}
    weekday = rf"(?i:{any_of(short)})"

    def weekdays(match: Match, context: Context) -> RuleResult:
        found = [short[name.lower()] for name in match.captures("day")]
        kind = Kind.LEADING if len(found) == 1 else Kind.ABBREVIATION  # a range may end a sentence
        return kind, f" {pack.names['to']} ".join(found)

    return [
        Rule(
            Kind.DATE,
            r"(?P<year>[12]\d{3})(?P<sign>-)(?P<month>0[1-9]|1[0-2])"
            r"-(?P<day>[0-2][1-9]|[1-3]0|31)(?![-\d])",
            lambda m, c: date(pack, c, m["day"], int(m["month"]), m["year"]),
        ),
        Rule(
            Kind.DATE,
            rf"{pair}(?P=sign)(?P<year>[12]\d{{3}}|(?<!-|\.\d\.)\d\d){_DONE}",
            partial(_in_figures, pack),
        ),
        Rule(Kind.DATE, named, partial(_named, pack, months)),
        Rule(Kind.DATE, month_first, partial(_named, pack, months), at=months),
        Rule(
            Kind.ABBREVIATION,
            rf"(\d\d?)h{SPACE}?([0-5]?\d){SPACE}?min{END}",
            partial(_hours_and_minutes, pack),
        ),
        Rule(Kind.TIME, clock, partial(_clock, pack)),
        Rule(
            Kind.DATE,
            rf"(?P<day>{_DAY})(?P<sign>[./])(?P<month>{_MONTH})(?P<year>){_DONE}"
            rf"(?!{SPACE}?[%°€$])(?=(?P<dot>\.)?){NEXT_WORD}",
            partial(_short, pack),
        ),
        Rule(
            Kind.WEEKDAY,
            rf"(?P<day>{weekday})"
            rf"(?:\.?(?:{SPACE}?[-–]{SPACE}?| {pack.names['to']} )"
            rf"(?P<day>{weekday}){END}(?!\p{{M}})"
            rf"|(?=\.,? (?:den )?{_DAY}(?:\.{_MONTH}\.|/\d|{mark}{of}{GAP}{month})))",
            weekdays,
            at=short,
        ),
        Rule(
            Kind.WEEKDAY,
            rf"(?=\p{{Lu}})(?P<day>{weekday})(?=\.{SPACE}[\p{{Ll}}\d])",
            weekdays,
            at=short,
            when=lambda context: context.after(pack.words.date),
        ),
    ]
