"""Numbers that name and do not count: identifiers, rooms and versions."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import DIGIT, END, GAP, NEXT_WORD, ODD_WORD, Rule, RuleResult
from voicekit.text.languages import tagged
from voicekit.text.languages.en import capitals, dates, evidence, phones, say, units
from voicekit.text.languages.en.vocabulary import words

MAX_BARE_DIGITS = 6  # with no commas, a longer number is a code unless it is round
MIN_CODE_CHARS = 5  # of letters and digits with nothing to announce them
_NAMED = r"(?:\p{Ll}{2,}+_)++\d{3,}+"  # as gift_card_7815826
_ISO_DATE = regex.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d")
_NOT_PREFIXES = capitals.ORDINARY | words.code | words.record


def spelled(code: str) -> str:
    """Sign by sign, with a pause between the groups."""
    return tagged.spelled(code.replace("_", " "), _name)


def _name(char: str) -> str:
    return "point" if char == "." else say.digits(char) or char.upper()


def _is_quantity(match: Match) -> bool:
    following = match["next"] or ""
    unit = len(following) > 1 and (units.is_unit(following) or following in ("sq", "cu", "square"))
    return unit or evidence.counts(following) or following.lower() in words.measures - words.periods


def _announced(match: Match, context: Context) -> RuleResult | None:
    """After a word that introduces an identifier, unless it is plainly something else."""
    kind, code = evidence.identifier(context), match[0]
    if code in context.codes and not code.isdigit():
        return spelled(code)
    if regex.fullmatch(_NAMED, code):
        return None
    if code.isalpha():
        return spelled(code) if kind is Kind.CODE and code.lower() not in _NOT_PREFIXES else None
    if regex.search(r"\p{L}", code):
        measure = regex.fullmatch(r"[\d.-]*\d\p{L}{1,3}|[\d-]+-\p{Ll}+|\d\d?-\p{L}+", code)
        measure = None if regex.fullmatch(r"\d{4}[A-Z]{2}", code) else measure  # a booking's shape
        has_record_shape = len(code) > 3 and (code.isupper() or code[-3:].isdigit())
        fits = kind is Kind.CODE or (kind is Kind.RECORD and has_record_shape)
        is_measure = measure and (kind is not Kind.CODE or code.islower())
        return spelled(code) if fits and not is_measure else None
    digits, groups = sum(map(str.isdigit, code)), len(regex.split("[-–_]", code))
    continues = evidence.carried(context) is Kind.CODE or match["more"]
    dated = (match["next"] or "").lower() in dates.MONTH_NAMES or _ISO_DATE.fullmatch(code)
    if dated and evidence.carried(context) is Kind.CODE:  # as in "ZOTRAM, 12 March"
        return None
    is_long = digits >= 5 if kind is Kind.CODE else code.find(".") >= 5
    is_decimal, is_short = "." in code and not is_long, digits < 3 and not continues
    if is_decimal or _is_quantity(match) or is_short:
        return None
    if kind is Kind.PHONE:
        is_round = code.endswith("00") and not context.after(words.phone)
        is_part_of_more = groups > 1 or match["more"] or context.kind is Kind.PHONE
        may_be_amount = digits == 4 or is_round
        usual = is_part_of_more or not may_be_amount
        return (kind, phones.in_groups(code + (match["more"] or ""), code)) if usual else None
    if kind is Kind.RECORD:
        # "The Education Order 1986" is a title; "the loan is 5000" is a sum.
        title = len(context.recent) > 1 and all(map(str.istitle, context.recent[-2:]))
        year = regex.match(r"(?:1[5-9]|20)\d\d(?!\d)", code) and (groups > 1 or title)
        stated = code.endswith("00") and not context.after(words.record)
        is_short_range = groups == 2 and digits < 5
        if (year and context.count > 2) or stated or is_short_range:
            return None
    return spelled(code)


def _unannounced(match: Match, context: Context) -> str | None:
    """Letters and digits that are too mixed or too long to be the name of a model."""
    code = match[0]
    runs = regex.findall(r"\d+|\p{L}+", code)
    numbers = [run for run in runs if run.isdigit()]
    if len(numbers) in (0, len(runs)):
        return None
    longest, hyphens = max(map(len, numbers)), code.count("-")
    if not code.isupper():
        is_hexadecimal = len(runs) > 2 and bool(regex.fullmatch(r"[\da-f-]{7,}", code))
        is_mixed = len(runs) > 3 and not hyphens and "x" not in runs
        is_code = is_hexadecimal or is_mixed
    elif hyphens:
        many = len(runs) > 3 and (hyphens > 1 or longest > 1)
        has_long_number = longest > (2 if hyphens > 1 else 4)
        is_code = many or has_long_number or hyphens > 2
        is_code = is_code or any(map(_is_code, code.split("-")))
    else:
        is_code = _is_code(code)
    return spelled(code) if is_code or code in context.codes else None


def _is_code(text: str) -> bool:
    """For capitals and digits. A320, UA1234, 500MG and COVID19 are no codes."""
    runs = regex.findall(r"\d+|\D+", text)
    if len(runs) != 2 or len(text) < MIN_CODE_CHARS:
        return len(runs) > 3 or (len(runs) == 3 and len(text) >= MIN_CODE_CHARS)
    digits, letters = sorted(runs)
    if len(digits) > 4:
        return True
    if text[0].isdigit():
        is_measure = units.is_unit(letters) or units.is_unit(letters.lower()) or len(letters) < 3
        return not is_measure
    if len(letters) < 3 or letters in words.acronyms:
        return False
    return len(text) == 6 or digits[0] == "0" or " " not in capitals.read(letters)


def _named(match: Match, context: Context) -> str:
    *names, digits = match[0].split("_")
    return f"{' '.join(names)}, {spelled(digits)}"


def _series(match: Match, context: Context) -> str:
    """Three numbers or more, joined by hyphens, are never a range."""
    groups = match[0].split("-")
    short = all(len(group) < 3 and group[0] != "0" for group in groups) and len("".join(groups)) < 7
    return ", ".join(map(say.cardinal, groups)) if short else spelled(match[0])


def _long(match: Match, context: Context) -> RuleResult:
    number = match[0]
    labelled = evidence.introducer(context) in words.labels
    after_capitals = context.last.isupper() and context.last.isalpha() and len(context.last) > 1
    named = labelled or evidence.mentions(context, words.code) or after_capitals
    is_sum = evidence.introducer(context) in words.quantities or evidence.in_formula(context)
    counted = _is_quantity(match) or number.endswith("000") or is_sum
    if counted or (len(number) <= MAX_BARE_DIGITS and not named):
        return Kind.NUMBER, say.cardinal(number)
    return spelled(number)


def _label(match: Match, context: Context) -> str | None:
    return None if _is_quantity(match) else say.pairs(match[0])


def _is_labelled(context: Context) -> bool:
    initials = context.kind is Kind.WORD and context.last.isupper() and len(context.spoken) > 2
    airline = context.kind is Kind.MIXED and len(context.last) == 2  # as in "B6 615"
    return (
        initials
        or airline
        or evidence.introducer(context) in words.labels
        or evidence.carried(context) is Kind.LABEL
    )


def _version(match: Match, context: Context) -> str:
    parts = (say.digits(p) if p[0] == "0" else say.cardinal(p) for p in match["parts"].split("."))
    prefixed = not match[0][0].isdigit() and context.last.lower() != "version"
    said = " point ".join(parts)
    return f"version {said}" if prefixed else said


_ALONE = rf"{END}(?![.,:/]\d|[%°])"
_CODE = r"[A-Za-z\d]++(?:[-–_][A-Za-z\d]++|\.\d++)*+"
ANNOUNCED = Rule(
    Kind.CODE,
    rf"(?=[\w-]*\d|[A-Z]{{2,5}} \d\d){_CODE}{_ALONE}(?!{GAP}?[ap]\.?m{END})"
    rf"(?=(?P<more>(?: \d{{2,}}+)+(?![:/%]|[.,]\d))?){NEXT_WORD}",
    _announced,
    at=[DIGIT, ODD_WORD],
    when=evidence.identifier,
)
RULES = (
    Rule(Kind.CODE, rf"(?<!\w){_NAMED}{_ALONE}(?!_)", _named, at=[ODD_WORD]),
    Rule(
        Kind.CODE,
        rf"\d{{4}}(?: \d{{4}}){{2,}}(?<!(?:(?:19|20)\d\d ?){{3}}){END}",
        lambda m, c: spelled(m[0]),
    ),
    Rule(Kind.CODE, rf"\d+(?:-\d+){{2,}}+{END}(?!-\w)", _series),
    Rule(
        Kind.CODE, rf"(?:\d{{5}}-\d{{4}}|\d+-\d{{7,}}(?<!000)){_ALONE}", lambda m, c: spelled(m[0])
    ),
    Rule(
        Kind.CODE,
        rf"(?<=[*#])\d+{END}",
        lambda m, c: spelled(m[0]),
        when=lambda c: c.spoken in ("star", "pound"),
    ),
    Rule(
        Kind.LABEL,
        rf"(\d{{1,3}})([A-Z])[-–](\1)([A-Z]){END}(?!-)",
        lambda m, c: f"{say.pairs(m[1])} {m[2]} to {say.pairs(m[3])} {m[4]}",
    ),
    Rule(
        Kind.CODE,
        rf"(?<!\w)(?:…|\.\.\.|(?i:x{{4,}})|x(?=\d))[ -]?(\d{{4}}){_ALONE}",
        lambda m, c: ("" if "ending" in c.recent[-2:] else "ending in ") + say.digits(m[1]),
        at=["…", ".", "xxxx", "x"],
        when=lambda c: c.count and evidence.mentions(c, words.record, words.cards),
    ),
    Rule(Kind.CODE, rf"0x[\da-fA-F]+{END}", lambda m, c: spelled(m[0])),
    Rule(
        Kind.CODE,
        rf"#(?=\d*[a-fA-F])[\da-fA-F]{{6}}(?<=\d\w*|[A-F]){END}",
        lambda m, c: f"hash {spelled(m[0][1:])}",
        at="#",
    ),
    Rule(
        Kind.CODE,
        rf"(?=[\w-]*\d)[A-Za-z\d]++(?:-[A-Za-z\d]++)*+{END}",
        _unannounced,
        at=[DIGIT, ODD_WORD],
    ),
    Rule(
        Kind.OTHER,
        rf"\d{{1,3}}(?:\.\d{{1,3}}){{3}}{END}",
        lambda m, c: " dot ".join(map(say.digits, m[0].split("."))),
    ),
    Rule(Kind.VERSION, r"(?P<parts>\d+(?:\.\d+){2,})(?!\d|,\d)", _version),
    Rule(Kind.VERSION, rf"(?:v|V(?=\d+\.\d))(?P<parts>\d+(?:\.\d+)*){END}", _version, at="v"),
    Rule(
        Kind.VERSION,
        r"(?P<parts>\d+\.\d+)",
        _version,
        when=lambda c: c.after(words.version) or evidence.carried(c) is Kind.VERSION,
    ),
    Rule(
        Kind.LABEL,
        rf"(\d{{1,4}})([A-Z]){END}",
        lambda m, c: f"{say.pairs(m[1])} {m[2]}",
        when=lambda c: evidence.introducer(c) in words.labels or evidence.carried(c) is Kind.LABEL,
    ),
    Rule(Kind.LABEL, rf"\d{{3,4}}{_ALONE}{NEXT_WORD}", _label, when=_is_labelled),
    Rule(Kind.LABEL, rf"(?<=\p{{Lu}}-)\d{{3,4}}{_ALONE}{NEXT_WORD}", _label),
    Rule(
        Kind.LABEL,
        rf"\d{{3}}(?= (?:error|status|response|area code){END})",
        lambda m, c: say.pairs(m[0]),
    ),
    Rule(
        Kind.OTHER,
        rf"(40[13])(?:\(([kb])\)|([kbK]){END})",
        lambda m, c: f"{say.pairs(m[1])} {say.letters(m[0])}",
    ),
)
LONG = Rule(Kind.CODE, rf"\d{{5,}}(?!\d|[.,]\d){NEXT_WORD}", _long)
