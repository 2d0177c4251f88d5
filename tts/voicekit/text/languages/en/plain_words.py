"""Plain words, initialisms against acronyms, and words with digits in them."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match, behind
from voicekit.text.engine.rule import ANY_WORD, END, NEXT_WORD, ODD_WORD, Rule, as_written
from voicekit.text.languages.en import capitals, say
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.pronunciation import dictionary

_DRAWN_OUT = regex.compile(r"(?<=\p{L})(\p{Ll})\1{2,}")


def _part(match: Match) -> str:
    read = capitals.read(match[1])
    ending = match[2] or ""
    if (
        ending == "s" and " " in read and read[-1] in "AIU"
    ):  # lest it be taken for "as", "is" or "us"
        ending = "'s"
    return read + ending


def _not_drawn_out(word: str) -> str:
    """ "Nooooo" is "no", and "goooood" is "good"."""
    if not (run := _DRAWN_OUT.search(word)) or regex.fullmatch("(?i)[ivxlc]+", word):
        return word
    once, twice = (_DRAWN_OUT.sub(r"\1" * count, word) for count in (1, 2))
    forms = (once, twice) if run.end() == len(word) and run[1] in "aiouy" else (twice, once)
    return next((form for form in forms if len(form) > 1 and dictionary.is_word(form)), word)


def _hyphenated(match: Match, context: Context) -> str | None:
    """A word that was broken at the end of a line."""
    return match[1] + match[2] if dictionary.is_word(match[1] + match[2]) else None


def _word(match: Match, context: Context) -> str:
    word = match[0].replace("’", "'")
    if word.islower() or word.istitle():
        return _not_drawn_out(word)
    word = regex.sub(r"(?<=\p{Ll}{2})(?=[A-Z]{2})", " ", word)  # "ChatGPT"
    return regex.sub(r"(?<!\p{L})([A-Z]{2,})('?s)?(?!\p{L})", _part, word)


def _is_symbol(letters: str) -> bool:
    """As the HbA of HbA1c."""
    return (
        len(letters) < 4
        and letters[0].isupper()
        and letters[-1].isupper()
        and not letters.isupper()
    )


def _mixed(match: Match, context: Context) -> str:
    """A model's name has its numbers in pairs ("A320"); a long code goes sign by sign."""
    parts = regex.findall(r"\d+|\D+", match[0])
    is_code = len(parts) > 3 and any(len(part) > 1 for part in parts if part.isdigit())
    read = []
    for part in parts:
        if part.isdigit():
            read.append(say.digits(part) if is_code or part[0] == "0" else say.pairs(part))
        elif is_code or len(part) == 1 or capitals.has_no_vowel(part) or _is_symbol(part):
            read.append(say.letters(part))
        else:
            read.append(capitals.read(part) if part.isupper() else part)
    return say.phrase(*read)


def _letter_a(match: Match, context: Context) -> str | None:
    """Within a sentence only the letter has a capital, but for headings and quotations."""
    following = match["next"] or ""
    if behind(match)[-1:] in ('"', "“", "‘", "'") and following.islower():
        return None
    in_heading = context.last[:1].isupper() and following[:1].isupper() and len(following) > 1
    return None if in_heading and not context.after(words.letter_labels) else "A"


_LATIN = r"(?:(?=[\p{Latin}\p{Greek}\p{Common}\p{Inherited}])[\p{L}\p{M}])"
_ALONE = r"A(?![\p{L}\p{N}#]|['’.-]\p{L})"
RULES = (
    *capitals.RULES,
    Rule(
        Kind.LETTER,
        rf"(?:[A-Za-z](?:-[A-Za-z]){{2,}}+|[A-Z]-[A-Z]){END}(?!-\p{{L}})",
        lambda m, c: say.letters(m[0]),
        at=[ODD_WORD],
    ),
    Rule(
        Kind.LETTER,
        rf"{_ALONE}(?=[,.;:!?)+-]| (?:is|and|or|was|to|through|vs|as|for|[B-HJ-Z]){END}(?!-))",
        "A",
        at="a",
    ),
    Rule(Kind.LETTER, rf"{_ALONE}{NEXT_WORD}", _letter_a, at="a", when=lambda c: c.last),
    Rule(Kind.OTHER, r"([A-G])#(?![\d\p{Lu}])", lambda m, c: f"{m[1]} sharp", at="abcdefg"),
    Rule(
        Kind.WORD,
        r"(\p{Ll}+|\p{Lu}\p{Ll}+)\((e?s)\)(?! ?[-+*/=<>])",
        lambda m, c: None if m[1] in words.code_functions else m[1] + m[2],
        at=[ODD_WORD],
    ),
    Rule(Kind.WORD, rf"(\p{{L}}{{2,}}+)- *\n *(\p{{Ll}}{{2,}}+){END}", _hyphenated, at=[ODD_WORD]),
    Rule(Kind.WORD, r"([Tt])h['’](?= )", lambda m, c: f"{m[1]}he", at=["th"]),
    Rule(Kind.MIXED, rf"(?!x\d)[A-Za-z]+\d[A-Za-z\d]*+{END}(?![.,]\d)", _mixed, at=[ODD_WORD]),
    Rule(Kind.WORD, rf"{_LATIN}{{1,100}}+(?:['’-]{_LATIN}{{1,100}}+)*", _word, at=[ANY_WORD]),
    Rule(Kind.WORD, r"\p{L}", as_written, at=[ANY_WORD]),
)
