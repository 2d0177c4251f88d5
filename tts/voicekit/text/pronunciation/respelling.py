"""Respellings such as "ELL-ih-kwiss": syllables between hyphens, the stressed one in capitals."""

import regex

from voicekit.language import word_lists
from voicekit.text.engine.rule import either
from voicekit.text.languages.en.capitals import MOSTLY_LETTERS

tables = word_lists.beside(__file__).tables

_CONSONANT = either(tables.consonants)
_CODA = either(set(tables.consonants) - {"y", "h", "w"})
_SYLLABLE = regex.compile(
    rf"(?P<onset>{_CONSONANT})*?"
    rf"(?:(?P<long>[aeiouy])(?P<coda>{_CODA})e|(?P<vowel>{either(tables.vowels)})(?P<coda>{_CODA})*)"
)


def ipa(word: str) -> str | None:
    """A respelling's IPA, or None if the text is no respelling.

    One in lower case is known by a syllable such as "ih".
    """
    syllables = word.split("-")
    stressed = [syllable.isupper() and len(syllable) > 1 for syllable in syllables]
    if all(stressed) and len(syllables) > 1:
        return None
    if stressed[-1] and syllables[-1].lower() in MOSTLY_LETTERS:  # "non-US"
        return None
    if not any(stressed):
        if not regex.search(r"[aeiou]h(?:-|\Z)", word):
            return None
        full = (at for at, each in enumerate(syllables) if not each.endswith(("ih", "uh")))
        stressed[next(full, 0)] = True
    found = [_syllable(*each) for each in zip(syllables, stressed, strict=True)]
    return ".".join(found) if all(found) else None


def _syllable(written: str, stressed: bool) -> str:
    if not (match := _SYLLABLE.fullmatch(regex.sub(r"([^aeiou])\1", r"\1", written.lower()))):
        return ""
    if match["long"]:
        vowel = tables.before_silent_e[match["long"]]
    else:
        vowel = (not match["coda"] and tables.open_vowels.get(match["vowel"])) or tables.vowels[
            match["vowel"]
        ]
    onset, coda = (
        "".join(tables.consonants[c] for c in match.captures(n)) for n in ("onset", "coda")
    )
    if match["long"] and match["coda"] == "c":
        coda = "s"
    if stressed:
        return f"ˈ{onset}{vowel}{coda}"
    return onset + tables.unstressed_vowels.get(vowel, vowel) + coda
