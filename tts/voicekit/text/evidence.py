"""What the words on either side say about a number. With no evidence, a rule reads it neutrally."""

import regex

from voicekit.text import word_classes as classes
from voicekit.text.context import Context
from voicekit.text.vocabulary import CALENDAR, DETERMINERS, FUNCTION_WORDS, OPENERS, words

# These may stand between a word and the number that it introduces.
_LINKS = words(
    "is are was were be been will should must # no number numbers now still of your my us me again "
    "reads"
)
_STAND_INS = classes.CARDS | words("number one four")  # for a card or an account
_JOINERS = words("or and to through thru - – / & then not vs versus")
_NOT_NOUNS = (
    FUNCTION_WORDS
    | OPENERS
    | words(
        "ago away long wide tall high deep apart left remaining needed required more less daily "
        "twice weekly monthly nightly again back early late extra off up down out"
    )
)
_NOT_PLURALS = words(
    "always perhaps series sometimes onwards afterwards towards expires ships works means says "
    "shows looks seems needs ends starts departs arrives leaves includes covers belongs remains "
    "gets goes gives takes makes comes matches contains applies requires returns indicates "
    "appears occurs happens opens closes costs saves connects reaches unlocks lands boards"
)
_OPERATORS = words("= + − × ÷ * ^ √")
_DRUG = regex.compile(
    r"(?i)(?:pril|olol|sartan|statin|formin|azole|cillin|mycin|codone|pine|pam|xetine|ophen|ide)\Z"
)
_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)*")


def mentions(context: Context, *kinds: frozenset[str]) -> bool:
    """Whether one of the sentence's last few words is of one of these kinds."""
    found = _WORD.findall(" ".join(context.recent).lower())
    return any(not kind.isdisjoint(found) for kind in kinds)


def introducer(context: Context) -> str:
    """The word that introduces what stands here, in lower case: "code" in "your code is …"."""
    if context.mark not in (None, "", ":"):
        return ""
    recent = (word.lower().removesuffix("'s").rstrip(".") for word in reversed(context.recent))
    return next((word for word in recent if word not in _LINKS), "")


def carried(context: Context) -> str:
    """The rule that read the last number, if only a comma or "or" and the like has come since."""
    since = context.recent[len(context.recent) - context.words_since_number :]
    joined = context.words_since_number <= 2 and all(word.lower() in _JOINERS for word in since)
    return context.number_rule if joined else ""


def identifier(context: Context) -> str:
    """What kind of identifier the words before announce: "code", "record", "phone", or none."""
    word, recent = introducer(context), [word.lower().rstrip(".") for word in context.recent]
    numbered = not {"number", "no", "#"}.isdisjoint(recent[-3:]) and word not in FUNCTION_WORDS
    if carried(context) in ("code", "phone"):
        return carried(context)
    if word in classes.PHONE_WORDS or (
        word in ("at", "on", "to", "or") and mentions(context, classes.PHONE_WORDS)
    ):
        return "phone"
    if word in classes.CODE_WORDS or context.rule == "state":
        return "code"
    if word in classes.RECORD_WORDS:
        return "code" if numbered else "record"
    # "The last four of your card are", "the account ending in", "the PIN for the door is"
    part = "ending" in recent[-2:] or "ends" in recent[-2:] or "last four" in " ".join(recent)
    if part and mentions(context, classes.RECORD_WORDS, classes.CODE_WORDS, _STAND_INS):
        return "code"
    stated = recent[-1:] in (["is"], ["are"], ["was"]) or context.mark == ":"
    if stated and word and word not in classes.QUANTITIES | classes.LABEL_WORDS:
        named = recent[-2:-1] == ["number"] and recent[-3:-2] not in (["the"], ["a"])
        if (named and word not in classes.MATH_WORDS) or mentions(context, classes.CODE_WORDS):
            return "record"
    return ""


def counts(word: str | None) -> bool:
    """Whether the number before this word is likely a count of it."""
    if word is None or not word.islower() or word in _NOT_PLURALS or word in _NOT_NOUNS:
        return False
    plural = word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3
    return plural or word in classes.IRREGULAR_PLURALS or word in ("million", "billion")


def is_noun(word: str | None) -> bool:
    """A guess, for a word that follows a number or a measure."""
    return word is not None and len(word) > 1 and word.lower() not in _NOT_NOUNS


def modifies(context: Context, following: str | None) -> bool:
    """Whether an amount here is an adjective: "a 5 km run", "two $50 cards", "a 5-10 min walk"."""
    before = context.recent if context.last else ()
    while before and before[-1] in ("-", "–", "x", "×"):  # back over a range or dimensions
        before = before[:-2]
    word = "".join(before[-1:]).lower()
    counted = word[-1:].isdigit() or word in classes.NUMBER_WORDS
    return (word in DETERMINERS or counted) and is_noun(following)


def after_name(context: Context) -> bool:
    """Whether the word just before looks like the name of a person, a book or a product."""
    last = context.last.lower()
    common = last in OPENERS or last in CALENDAR or last in classes.TIME_WORDS
    return context.last.istitle() and last.isalpha() and context.rule == "word" and not common


def after_drug(context: Context) -> bool:
    """Whether the word just before may be a medicine: a name, or a word with a drug's ending."""
    return after_name(context) or context.last.isupper() or bool(_DRUG.search(context.last))


def in_formula(context: Context) -> bool:
    """Whether the sentence is doing arithmetic."""
    return not _OPERATORS.isdisjoint(context.recent) or mentions(context, classes.ARITHMETIC)


def is_dosing(context: Context) -> bool:
    """Whether the sentence is about how to take a medicine."""
    return mentions(context, classes.DOSING_WORDS)
