"""Dates, times, codes and quantities, in that order of priority."""

from functools import partial

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match, behind
from voicekit.text.engine.rule import DIGIT, ODD_WORD, Rule, RuleResult, any_of, starts_of
from voicekit.text.languages.cjk.pack import CjkPack
from voicekit.text.languages.cldr import quantities
from voicekit.text.languages.tagged import in_groups

_DAY, _MONTH = r"(?P<day>3[01]|[12]\d|0?[1-9])", r"(?P<month>1[0-2]|0?[1-9])"
_NUMBER = r"(?>(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)"
_ENDS = r"(?![A-Za-z\d]|[.:/]\d)"
_DASH = r" ?[-–—~〜] ?"
_PART = r"(?:\(\d{1,5}\)|\d+)"
MIN_PHONE_DIGITS = 7
MAX_PLAIN_DIGITS = 8  # a longer run with no counter is a code


def date(pack: CjkPack, year: str | None, month: str, day: str | None) -> str:
    """Read a date from its parts as written."""
    parts = year and pack.counting(int(year), "年"), pack.counting(int(month), "月")
    return "".join(filter(None, [*parts, day and pack.day(int(day))]))


def clock(pack: CjkPack, hour: str, minute: str, second: str | None = None) -> str:
    """Read a time of day from its parts as written."""
    said = pack.counting(int(hour), pack.hour)
    if int(minute) or int(second or 0):
        said += pack.minutes(int(minute))
    return said + pack.counting(int(second), "秒") if second and int(second) else said


def code(pack: CjkPack, text: str) -> str:
    """Read the digits, with a pause between groups. A long run is grouped here."""
    groups = [group for run in regex.findall(r"\d+", text) for group in in_groups(run)]
    said = ", ".join(map(pack.digits, groups))
    return f"{pack.names['+']} {said}" if text.startswith("+") else said


def _clock(pack: CjkPack, match: Match, context: Context) -> str:
    half = pack.names[f"{match['half'].lower()}m"] if match["half"] else ""
    return half + clock(pack, match["hour"], match["minute"], match["second"])


def _slashed(pack: CjkPack, match: Match, context: Context) -> RuleResult:
    """Two numbers with a slash are a date, or a fraction, or else read as written."""
    over, under = int(match["over"]), int(match["under"])
    may_be_date = 0 < over <= 12 and 0 < under <= 31
    is_padded = "0" in (match["over"][0], match["under"][0])
    if may_be_date and (match["dated"] or is_padded or under > 12):
        return Kind.DATE, date(pack, None, match["over"], match["under"])
    if 0 < over < under <= 10:
        return pack.names["fraction"].format(under=pack.spelled(under), over=pack.spelled(over))
    return f"{pack.number(match['over'])} {pack.names['/']} {pack.number(match['under'])}"


def _is_announced(pack: CjkPack, context: Context) -> bool:
    """Whether a word such as "code" leads to here."""
    before, links = "".join(context.recent).lower(), tuple(pack.words.links)
    while not before.endswith(tuple(pack.words.code)):
        if not (link := max(filter(before.endswith, links), key=len, default="")):
            return context.kind is Kind.CODE and not context.mark
        before = before.removesuffix(link)
    return True


def _digits(pack: CjkPack, match: Match, context: Context) -> str | None:
    text = match[0]
    groups = regex.findall(r"\d+", text)
    count, is_counted = sum(map(len, groups)), bool(match["counter"])
    is_rising_pair = len(groups) == 2 and "-" in text and int(groups[0][:20]) < int(groups[1][:20])
    is_round = text.endswith("00")
    is_range = is_rising_pair and (is_counted or is_round or len(groups[0]) == len(groups[1]))
    is_grouped = len(groups) > 1 and count >= MIN_PHONE_DIGITS and not is_range
    has_leading_zero = text[0] == "0" and count > 2
    is_long = len(groups) == 1 and count > MAX_PLAIN_DIGITS and not (is_counted or is_round)
    is_announced = count >= 3 and not is_counted and _is_announced(pack, context)
    if is_grouped or has_leading_zero or is_long or is_announced:
        return code(pack, text)
    is_address = text.count("-") > 1  # as in 4-2-8
    return pack.names["-"].join(map(pack.number, groups)) if is_address else None


def _mixed(pack: CjkPack, match: Match, context: Context) -> RuleResult:
    """A short one is a name, such as B12. In a long one each digit counts."""
    parts = regex.findall(r"\d+|[A-Za-z]+", match[0])
    is_name = sum(map(str.isdecimal, match[0])) < 3 and len(parts) < 3 and parts[-1][0] != "0"

    def said(part: str) -> str:
        if part.isdecimal():
            return pack.number(part) if is_name else code(pack, part)
        return " ".join(map(pack.character, part)) if part.isupper() else part

    return (Kind.WORD if is_name else Kind.CODE), " ".join(map(said, parts))


def _quantity(pack: CjkPack, match: Match, context: Context) -> str:
    currency, unit = match["before"] or match["currency"], match["unit"] or ""
    template = pack.unit(unit) if unit else "{}"
    prefix, suffix = template.split("{}")
    counter = match["counter"] or (pack.currency(currency) if currency else suffix)
    is_money = currency or counter in pack.tables.money.values()
    amounts = [_without_zeros(each) if is_money else each for each in match.captures("amount")]
    *first, last = amounts
    if match["scale"]:
        said = pack.number(last, match["scale"]) + counter
    elif behind(match).rstrip().endswith("第") and last.isdecimal() and len(last) < 9:
        said = pack.ordinal(int(last), counter)
    elif counter == "日" and last.isdecimal() and context.last.endswith("月"):
        said = pack.day(int(last[:9]))
    else:
        said = pack.number(last, counter)
    if first:
        is_rising = float(first[0].replace(",", "")) < float(last.replace(",", ""))
        link = pack.names["to" if is_rising or counter or match["sign"] else "-"]
        link = pack.names["minus"] if match["equals"] else link
        said = pack.number(first[0], counter if counter in ("年", "月", "日") else "") + link + said
    sign = pack.signed(match["sign"], unit) if match["sign"] else ""
    per = match["per"] and pack.names["per"] + pack.unit(match["per"]).format("")
    in_order = (sign, prefix) if unit == "%" else (prefix, sign)
    return "".join([*in_order, said, per or ""])


def _without_zeros(amount: str) -> str:
    return amount.rstrip("0").removesuffix(".") if "." in amount else amount


def rules(pack: CjkPack) -> list[Rule]:
    """The first that reads a place wins."""
    units = any_of({*quantities.tables.units, *pack.tables.units})
    money = any_of(currencies := {*quantities.tables.signs, *quantities.words.codes})
    counters, scales = any_of(pack.words.counters), any_of(pack.words.scales)
    measure = rf"{counters}|{scales}|(?:{units}|{money})(?![A-Za-z\d])"
    # After a letter or a number's unit, a dash makes a range or a compound.
    sign = rf"(?<![A-Za-z\d%°℃)]|\d ?(?:{counters}|{scales}))(?P<sign>[-−–+±])"
    quantity = (
        rf"(?:{sign})?(?:(?P<before>{money}) ?(?P<sign>[-−])?)?(?P<amount>{_NUMBER})"
        rf"(?:{_DASH}(?(before){money}?)(?P<amount>{_NUMBER})(?!:\d))?(?: ?(?P<scale>{scales}))?"
        rf"(?(before)(?: ?[元円])?|(?: ?(?:(?P<counter>{counters})"
        rf"|(?:(?P<currency>{money})|(?P<unit>{units}))(?![A-Za-z])))?)"
        rf"(?:/(?P<per>{units})(?![A-Za-z]))?(?=(?P<equals> ?=)?)"
    )
    starts = {DIGIT, *"-−–+±", *starts_of(currencies)}

    def dated(match: Match, context: Context) -> str:
        return date(pack, match["year"], match["month"], match["day"])

    return [
        Rule(Kind.DATE, rf"(?P<year>[12]\d{{3}})([-/.]){_MONTH}\2{_DAY}(?!\d|\2\d)", dated),
        Rule(Kind.DATE, rf"(?P<year>){_MONTH} ?月 ?{_DAY} ?日", dated),
        Rule(
            Kind.TIME,
            r"(?P<hour>2[0-4]|[01]?\d)[:：](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?!\d)"
            r"(?: ?(?P<half>[AaPp])[Mm](?![A-Za-z]))?",
            partial(_clock, pack),
        ),
        Rule(
            Kind.FRACTION,
            r"(?P<over>\d{1,3})/(?P<under>\d{1,3})(?![\d/]|\.\d)"
            rf"(?=(?P<dated> ?{any_of(pack.words.date)})?)",
            partial(_slashed, pack),
        ),
        Rule(
            Kind.VERSION,
            r"\d{1,4}(?:\.\d{1,4}){2,}+(?!\d)",
            lambda m, c: "点".join(map(pack.number, m[0].split("."))),
        ),
        Rule(
            Kind.CODE,
            rf"(?>\+?{_PART}(?:(?:[- ]|(?<=\)) ?){_PART})*)(?![.,:]\d)"
            rf"(?:(?=(?P<counter> ?(?:{measure})))|(?![A-Za-z]))",
            partial(_digits, pack),
            at=[DIGIT, "+", "("],
        ),
        Rule(
            Kind.CODE,
            rf"(?!{money}\d)(?:[A-Za-z]{{1,20}}+(?:-(?=\d{{3}}))?\d|\d{{1,20}}+[A-Z]++\d)"
            rf"[A-Z\d]{{0,40}}+{_ENDS}",
            partial(_mixed, pack),
            at=[DIGIT, ODD_WORD],
        ),
        Rule(Kind.NUMBER, quantity, partial(_quantity, pack), at=starts),
    ]
