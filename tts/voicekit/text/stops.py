"""Whether a full stop, a question or exclamation mark or an ellipsis ends its sentence."""

import regex

from voicekit.text.context import Context
from voicekit.text.cursor import Cursor, Match, Pattern
from voicekit.text.directives import PLACEHOLDER
from voicekit.text.lexicon import is_capital
from voicekit.text.rules.abbreviations import PHRASES, TITLES
from voicekit.text.rules.addresses import BUILDINGS, STREETS
from voicekit.text.rules.rule import SPACE
from voicekit.text.vocabulary import CALENDAR, LABELS, OPENERS, PREPOSITIONS, words

CERTAIN = "。！？｡।॥؟۔"  # these have no other use
MARKS = f".!?…{CERTAIN}"
_CLOSERS = r"\"'”’»)\]」』）"
STOP = Pattern(
    rf"(?P<marks>[{MARKS}](?:[{MARKS}]| \.(?!\w))*)"
    rf"(?P<closers>(?:[{_CLOSERS}](?!(?<=[\"'])\w)|[“‘«](?![\w¿¡])|{SPACE}»(?!\w))*){SPACE}*"
    rf"(?=(?:[\"'“‘„»(\[¿¡]|«{SPACE}?)*(?P<next>(?s:.))?)"
)
_NEXT_WORD = Pattern(r"\W*(\p{L}*)(\.?)")
_DOTTED = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}")

# What follows these belongs to them.
LEADING = frozenset(TITLES) | words(
    "st mt ft dr vs v cf viz e.g i.e eg ie approx ca z.b bzw sra mme"
)
# A name may go on after these: "Acme Inc. Chairman".
IN_NAMES = words("jr sr co corp inc ltd bros dept univ assn intl natl al esq ph.d")
# These are often the last word of a sentence.
TRAILING = (
    frozenset(PHRASES)
    | frozenset(STREETS)
    | words(
        "etc lb lbs oz hr hrs min mins sec secs yr yrs mo mos wk wks "
        "tsp tbsp qt pt gal sq cu ft in mi "
        "jan feb mar apr jun jul aug sep sept oct nov dec "
        "mon tue tues wed thu thur thurs fri sat sun "
        "est max avg incl esp usw ibid"
    )
)
_TRAILING_RULES = ("street", "schedule", "building")
# After a time or a street, these are more of the same.
_CONTINUING = (
    CALENDAR | words("eastern central mountain pacific suite apartment unit") | set(BUILDINGS)
)


def voiced(stop: Match) -> str:
    """The one mark that stands for a run of them."""
    marks = stop["marks"]
    return "?" if "?" in marks else "!" if "!" in marks else marks[0].replace("…", ".")


def after_title(context: Context) -> bool:
    """Whether the last word leads into what follows, as "Dr." does unless it was a street."""
    if context.pack:
        return context.rule == "leading" and not context.mark
    if context.rule in ("street", "unit", "weekday"):
        return False
    last = context.last
    if last.lower() in TITLES:
        return last.istitle() or last in ("DR", "MR", "MRS")
    return last.lower() in LEADING and not last.isupper()


def ends_sentence(text: Cursor, stop: Match, context: Context) -> bool:
    """`stop` is a match of STOP."""
    marks, following = stop["marks"], stop["next"]
    if any(mark in CERTAIN for mark in marks):
        return True
    if marks == "." and not stop["closers"] and after_title(context):
        return False
    if following is None or following.isspace():
        return following != "\n" or marks != "." or not _wrapped_abbreviation(text, stop, context)
    if following in ",;:":
        return False
    if marks == "." and not stop["closers"]:
        return _full_stop(text, stop, context)
    if marks.replace(" ", "") in ("...", "…") and _next_word(text, stop)[0] == "I":
        return False
    return not following.islower()


def _full_stop(text: Cursor, stop: Match, context: Context) -> bool:
    following, last = stop["next"], _last_word(context)
    if context.rule == "numbered":
        return False
    kind = _abbreviation(last, context)
    if pack := context.pack:
        if following.islower() or kind is None:
            return not following.islower()
        opens = _next_word(text, stop)[0].lower() in pack.function_words
        may_end = kind == "trailing" and not pack.capital_nouns
        return is_capital(following) and (opens or may_end or text.text[stop.end()] in "¿¡")
    if kind is None:
        return stop[0] != "." or not following.islower()
    if following == PLACEHOLDER:
        return kind == "trailing"
    if not is_capital(following):
        return False
    word, dotted = _next_word(text, stop)
    if word.lower() in OPENERS and not (dotted and len(word) == 1):
        return True
    # "At 5 p.m. Mr. Lee left": a sentence is more than its opening phrase.
    only_a_phrase = context.count <= 3 and context.first.lower() in PREPOSITIONS
    goes_on = only_a_phrase or word.isupper() or word.lower() in _CONTINUING
    return kind == "trailing" and not goes_on


def _wrapped_abbreviation(text: Cursor, stop: Match, context: Context) -> bool:
    if _abbreviation(_last_word(context), context) is None:
        return False
    return _next_word(text, stop)[0].islower()


def _last_word(context: Context) -> str:
    return regex.sub(r"^.*[\s\d](?=\p{L})", "", context.last)


def _abbreviation(word: str, context: Context) -> str | None:
    """The kind of abbreviation that the word before a stop is: "name", "trailing" or None."""
    if context.pack:
        if context.rule in ("abbreviation", "lexicon abbreviation"):
            return "trailing"
        labelled = not context.pack.labels.isdisjoint(map(str.lower, context.recent[-2:-1]))
        return (
            "name" if len(context.last) == 1 and context.last.isupper() and not labelled else None
        )
    if (
        word.lower() in TRAILING
        or word.lower() in ("a.m", "p.m")
        or context.rule in _TRAILING_RULES
    ):
        return "trailing"
    if (
        word.lower() in IN_NAMES
        or _DOTTED.fullmatch(word)
        or context.rule == "lexicon abbreviation"
    ):
        return "trailing" if word.islower() and word not in IN_NAMES else "name"
    if word == context.last and len(word) == 1 and word.isupper():
        labelled = len(context.recent) > 1 and context.recent[-2].lower() in LABELS
        return "trailing" if labelled else "name"
    return None


def _next_word(text: Cursor, stop: Match) -> tuple[str, bool]:
    match = text.match(_NEXT_WORD, stop.end())
    assert match
    return match[1], bool(match[2])
