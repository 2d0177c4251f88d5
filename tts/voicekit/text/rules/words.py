"""Plain words, initialisms against acronyms, and words with digits in them."""

import regex

from voicekit.text.context import Context
from voicekit.text.cursor import Match
from voicekit.text.rules import say
from voicekit.text.rules.rule import ANY_SYMBOL, ANY_WORD, DIGIT, END, ODD_WORD, Rule
from voicekit.text.vocabulary import FUNCTION_WORDS, OPENERS, words

# Capitals are spelled out if there are up to three, or if they cannot be pronounced; but:
SAID = words("RAM ROM PIN GIF SIM LAN WAN ZIP GUI COD JPEG JSON MPEG NASDAQ SCUBA HVAC")
SPELLED = words(
    "US IT AM WHO USDA UCLA NAACP NCAA ESPN ACLU IEEE ASAP ADHD HDMI USPS USSR UEFI IAEA OECD "
    "EULA UUID IMDB ISBN ISSN  UNHCR USAF EEOC IANA"
)
SHOUTED = (FUNCTION_WORDS | OPENERS) | words(
    "any big bad buy day end few fun get got hot new off old out own pay put red run say set "
    "top too two up way win yes act age air add fix key low man men oh hi hey wow bye"
)

_CLUSTER = regex.compile(
    r"^(?!S?[BCFGKP][LR]|[DT]R|[CPSTW]H|S[CKLMNPQTW]|[DT]W|KN|WR|PS)[^AEIOUY]{2}"
    r"|[^AEIOUYLRNSHG][^AEIOUYHLRSTK]$|[AEIOU]{3}$"
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_LETTER = rf"(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}\u200c\u200d])"


def has_no_vowel(word: str) -> bool:
    """Whether a word of Latin letters cannot be said."""
    return word.isascii() and not regex.search("(?i)[aeiouy]", word)


def _capitals(word: str) -> str:
    if word in SPELLED:
        return say.letters(word)
    if word.lower() in SHOUTED:
        return word.lower()
    said = word in SAID or (len(word) > 3 and not has_no_vowel(word) and not _CLUSTER.search(word))
    return word if said else say.letters(word)


def _part(match: Match) -> str:
    read = _capitals(match[1])
    ending = match[2] or ""
    if ending == "s" and " " in read:
        ending = "'s"
    return read + ending


def _word(match: Match, context: Context) -> str:
    word = match[0].replace("’", "'")
    if word.islower() or word.istitle():
        return word
    if regex.fullmatch(r"[A-Z]+'[A-Z]{1,2}", word):  # "DON'T"
        return word.lower()
    word = regex.sub(r"(?<=\p{Ll}{2})(?=[A-Z]{2})", " ", word)  # "ChatGPT"
    return regex.sub(r"(?<!\p{L})([A-Z]{2,})('?s)?(?!\p{L})", _part, word)


def _mixed(match: Match, context: Context) -> str:
    """A model's name has its numbers in pairs ("A320"); a long code goes sign by sign."""
    parts = regex.findall(r"\d+|\D+", match[0])
    is_code = len(parts) > 3 and any(len(part) > 1 for part in parts if part.isdigit())
    read = []
    for part in parts:
        if part.isdigit():
            read.append(say.digits(part) if is_code or part[0] == "0" else say.pairs(part))
        elif is_code or len(part) == 1 or has_no_vowel(part):
            read.append(say.letters(part))
        else:
            read.append(_capitals(part) if part.isupper() else part)
    return say.phrase(*read)


def _as_written(match: Match, context: Context) -> str:
    return match[0]


_RUN = Rule("word", [ANY_WORD], rf"[{_UNSPACED}]{{1,20}}", _as_written)
RULES = (
    Rule("language", ["c", "f"], r"([CF])#(?!\w)", lambda m, c: f"{m[1]} sharp"),
    Rule("word", [ODD_WORD], r"(\p{Ll}+|\p{Lu}\p{Ll}+)\((e?s)\)", lambda m, c: m[1] + m[2]),
    Rule("mixed", [ODD_WORD], rf"(?!x\d)[A-Za-z]+\d[A-Za-z\d]*+{END}(?![.,]\d)", _mixed),
    Rule("word", [ANY_WORD], rf"{_LETTER}{{1,100}}+(?:['’-]{_LETTER}{{1,100}}+)*", _word),
    _RUN,
)
# Other languages: a number, with its separators, is the phonemizer's to read.
_PART = rf"(?:{_LETTER}|\p{{N}}){{1,100}}+"
_DOTTED_ORDINALS = words("cs da de et fi hr hu is lb lv nb no pl sk sl sr tr")  # "3." is "third"
AS_WRITTEN = (
    Rule(
        "ordinal",
        [DIGIT],
        r"\d\d?\.(?= \p{L})",
        _as_written,
        when=lambda c: c.language in _DOTTED_ORDINALS,
    ),
    Rule(
        "word",
        [ANY_WORD, DIGIT, ANY_SYMBOL],
        rf"(?:(?<!\S)-(?=\d))?\p{{Sc}}?{_PART}(?:(?:['’/@-]|(?<=\d)[.,:](?=\d)|\.(?=\p{{Ll}}|\p{{Lu}}\.)){_PART})*"
        r"[%°\p{Sc}]?",
        _as_written,
    ),
    _RUN,
    Rule("symbol", [ANY_SYMBOL], r"[\p{Sc}%°&+=×÷§@]|(?<=\s)[<>](?=\s)", _as_written),
)
