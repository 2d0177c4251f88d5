"""What the words on either side say about a number. With no evidence, a rule reads it neutrally."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.languages.en.vocabulary import words

_STAND_INS = words.cards | {"number", "one", "four"}  # for a card or an account
_NOT_NOUNS = words.function | words.openers | words.not_nouns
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
    return next((word for word in recent if word not in words.before_identifier), "")


def carried(context: Context) -> Kind | None:
    """The kind of the last number, if only a comma, "or" or the like has come since."""
    since = context.recent[len(context.recent) - context.words_since_number :]
    joined = context.words_since_number <= 2 and all(
        word.lower() in words.joiners for word in since
    )
    return context.number_kind if joined else None


def identifier(context: Context) -> Kind | None:
    """Which identifier the words before announce, if any: a code, a record or a phone number."""
    word, recent = introducer(context), [word.lower().rstrip(".") for word in context.recent]
    numbered = not {"number", "no", "#"}.isdisjoint(recent[-3:]) and word not in words.function
    if carried(context) in (Kind.CODE, Kind.PHONE):
        return carried(context)
    if word in words.phone or (word in ("at", "on", "to", "or") and mentions(context, words.phone)):
        return Kind.PHONE
    in_commas = context.mark == "," and recent[-1:] == ["code"]  # "the door code, 4417, is"
    if word in words.code or in_commas or context.kind is Kind.STATE:
        return Kind.CODE
    if word in words.record:
        return Kind.CODE if numbered else Kind.RECORD
    # "The last four of your card are", "the account ending in", "the PIN for the door is"
    part = "ending" in recent[-2:] or "ends" in recent[-2:] or "last four" in " ".join(recent)
    if part and mentions(context, words.record, words.code, _STAND_INS):
        return Kind.CODE
    stated = recent[-1:] in (["is"], ["are"], ["was"]) or context.mark == ":"
    if stated and word and word not in words.quantities | words.labels:
        named = recent[-2:-1] == ["number"] and recent[-3:-2] not in (["the"], ["a"])
        if (named and word not in words.math) or mentions(context, words.code):
            return Kind.RECORD
    return None


def counts(word: str | None) -> bool:
    """Whether the number before this word is likely a count of it."""
    if word is None or not word.islower() or word in words.not_plurals or word in _NOT_NOUNS:
        return False
    plural = word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3
    return plural or word in words.irregular_plurals or word in ("million", "billion")


def is_noun(word: str | None) -> bool:
    """A guess, for a word that follows a number or a measure."""
    return word is not None and len(word) > 1 and word.lower() not in _NOT_NOUNS


def modifies(context: Context, following: str | None) -> bool:
    """Whether an amount here is an adjective: "a 5 km run", "two $50 cards", "a 5-10 min walk"."""
    before = context.recent if context.last else ()
    while before and before[-1] in ("-", "–", "x", "×"):  # back over a range or dimensions
        before = before[:-2]
    word = "".join(before[-1:]).lower()
    counted = word[-1:].isdigit() or word in words.numbers
    return (word in words.determiners or counted) and is_noun(following)


def after_name(context: Context) -> bool:
    """Whether the word just before looks like the name of a person, a book or a product."""
    last = context.last.lower()
    common = last in words.openers or last in words.calendar or last in words.time
    return context.last.istitle() and last.isalpha() and context.kind is Kind.WORD and not common


def after_drug(context: Context) -> bool:
    """Whether the word just before may be a medicine: a name, or a word with a drug's ending."""
    return after_name(context) or context.last.isupper() or looks_like_drug(context.last)


def looks_like_drug(word: str) -> bool:
    """Whether it has the ending of a medicine's name."""
    return bool(_DRUG.search(word))


def in_formula(context: Context) -> bool:
    """Whether the sentence is doing arithmetic."""
    return not words.operators.isdisjoint(context.recent) or mentions(context, words.arithmetic)


def is_dosing(context: Context) -> bool:
    """Whether the sentence is about how to take a medicine."""
    return mentions(context, words.dosing)
