"""Street addresses."""

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import DIGIT, END, Rule, either
from voicekit.text.vocabulary import OPENERS, table, words

STREETS = table(
    "st=Street, dr=Drive, ave=Avenue, blvd=Boulevard, rd=Road, ln=Lane, ct=Court, pl=Place, "
    "hwy=Highway, pkwy=Parkway, expy=Expressway, sq=Square, ter=Terrace, cir=Circle"
)
DIRECTIONS = table(
    "n=North, s=South, e=East, w=West, ne=Northeast, nw=Northwest, se=Southeast, sw=Southwest"
)
STATES = table(
    "AL=Alabama, AK=Alaska, AZ=Arizona, AR=Arkansas, CA=California, CO=Colorado, CT=Connecticut, "
    "DE=Delaware, FL=Florida, GA=Georgia, HI=Hawaii, ID=Idaho, IL=Illinois, IN=Indiana, IA=Iowa, "
    "KS=Kansas, KY=Kentucky, LA=Louisiana, ME=Maine, MD=Maryland, MA=Massachusetts, MI=Michigan, "
    "MN=Minnesota, MS=Mississippi, MO=Missouri, MT=Montana, NE=Nebraska, NV=Nevada, "
    "NH=New Hampshire, NJ=New Jersey, NM=New Mexico, NY=New York, NC=North Carolina, "
    "ND=North Dakota, OH=Ohio, OK=Oklahoma, OR=Oregon, PA=Pennsylvania, RI=Rhode Island, "
    "SC=South Carolina, SD=South Dakota, TN=Tennessee, TX=Texas, UT=Utah, VT=Vermont, "
    "VA=Virginia, WA=Washington, WV=West Virginia, WI=Wisconsin, WY=Wyoming, DC=D C"
)
# With no ZIP code after them, these are more likely something else.
_AMBIGUOUS = ("ID", "IN", "OK", "OR", "ME", "MD", "MA", "MS", "HI", "LA", "PA", "CT")

_ROADS = words("i us interstate route highway hwy")
_KINDS = either({*(key.title() for key in STREETS), *STREETS.values(), "Way", "st"})
_NAME = r"(?:\p{Lu}[\p{L}'’]*\.?|\d{1,3}(?:st|nd|rd|th))"


def _named(context: Context) -> bool:
    """Whether the word before could be a street's name."""
    last = context.last
    is_name = last[:1].isupper() and last.lower() not in OPENERS
    return is_name or context.rule in ("ordinal", "lexicon")


def _street(match: Match, context: Context) -> str | None:
    """Between two names, "St." and "Dr." belong to the second, unless a house number led here."""
    word, name = match[0].lower(), match["name"]
    if word == "st" and name and context.rule == "direction":
        return None
    leads = word in ("st", "dr") and name and name.lower() not in OPENERS | DIRECTIONS.keys()
    if leads and not any(word[0].isdigit() for word in context.recent[-3:]):
        return None
    is_street = match[0].istitle() or context.rule == "ordinal"
    return STREETS[word] if is_street else None


def _heads_somewhere(context: Context) -> bool:
    """After a house number, a street, or a road's number."""
    road = "".join(context.recent[-2:-1]).lower() in _ROADS and context.last.isdigit()
    return bool(context.last) and (context.rule in ("house number", "street") or road)


def _state(match: Match, context: Context) -> str | None:
    after_place = context.mark == "," and context.recent[-1].istitle()
    plain = after_place and match[0] not in _AMBIGUOUS and context.recent[-1].lower() not in OPENERS
    in_list = match["more"] is not None
    return STATES.get(match[0]) if match["zip"] or (plain and not in_list) else None


BUILDINGS = table("bldg=Building, fl=floor, flr=floor, rm=room, apt=apartment, ste=suite")


def _building(match: Match, context: Context) -> str | None:
    """FL is also a state, and apt a word."""
    word = match[0].lower()
    if word in ("bldg", "flr") or (word == "fl" and context.rule == "ordinal"):
        return BUILDINGS[word]
    return BUILDINGS[word] if match["label"] and match[0] not in ("FL", "fl", "apt") else None


RULES = (
    Rule(
        "building",
        BUILDINGS,
        rf"\p{{L}}+{END}(?=(?P<label>\.? #?(?:\d|\p{{Lu}}\d*{END}))?)",
        _building,
    ),
    Rule(
        "house number",
        [DIGIT],
        rf"\d{{1,5}}(?= (?:{_NAME} ){{1,3}}{_KINDS}{END})",
        lambda m, c: say.pairs(m[0]),
    ),
    Rule(
        "direction",
        DIRECTIONS,
        rf"([NSEW]{{1,2}})(?:\.(?= \w))?{END}(?!['’])",
        lambda m, c: DIRECTIONS.get(m[1].lower()),
        when=_heads_somewhere,
    ),
    Rule(
        "street",
        STREETS,
        rf"\p{{L}}+{END}(?=(?:\.? (?P<name>\p{{Lu}}\p{{L}}*))?)",
        _street,
        when=_named,
    ),
    Rule(
        "state",
        (state.lower() for state in STATES),
        rf"[A-Z]{{2}}{END}(?=(?P<zip> \d{{5}}{END})|(?P<more> \p{{L}}|[-/]|, \p{{Lu}}{{2}})|)",
        _state,
        when=lambda c: c.recent and c.recent[-1].istitle(),
    ),
)
