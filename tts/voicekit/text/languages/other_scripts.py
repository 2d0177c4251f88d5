"""Words in other scripts are put into Latin letters. espeak would name each sign."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import ANY_WORD, Rule

# In the others, the commonest vowel or all of them are not written.
_WRITES_VOWELS = regex.compile(
    r"[\p{Cyrillic}\p{Greek}\p{Armenian}\p{Georgian}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
)
_CONSONANT = "(?>[cdgkpstz]h|[^aeiou])"


def _transliterated(match: Match, context: Context) -> str | None:
    """A Greek letter or two is a symbol, as in 2πr, and keeps its name."""
    from anyascii import anyascii  # few texts need it

    if regex.fullmatch(r"\p{Greek}{1,2}", match[0]):
        return None
    found = []
    for part in regex.findall(r"\p{Han}|\P{Han}+", match[0]):  # each Han sign is a syllable
        latin = regex.sub("[^a-z]", "", anyascii(part).lower())
        if not _WRITES_VOWELS.match(part):
            latin = regex.sub(f"{_CONSONANT}(?={_CONSONANT})|^{_CONSONANT}$", r"\g<0>a", latin)
        found.append(latin if part.islower() else latin.title())
    return " ".join(filter(None, found)) or None


def rule(own: str = "") -> Rule:
    """`own` has the scripts that the voice speaks besides Latin, for a pattern's brackets."""
    foreign = rf"(?![\p{{Latin}}{own}])(?:(?!\p{{Common}})\p{{L}}|ー)[\p{{M}}\u200c\u200d]*+"
    return Rule(Kind.OTHER, f"(?:{foreign}){{1,40}}", _transliterated, at=[ANY_WORD])
