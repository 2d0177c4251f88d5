"""Respellings such as "ELL-ih-kwiss": syllables between hyphens, the stressed one in capitals."""

import regex

from voicekit.text.rules.capitals import MOSTLY_LETTERS
from voicekit.text.rules.rule import either
from voicekit.text.vocabulary import table

_VOWELS = table(
    "a=æ, ah=ɑː, aa=ɑː, ar=ɑːr, ahr=ɑːr, air=ɛər, aw=ɔː, au=ɔː, ay=eɪ, ai=eɪ, ey=eɪ, e=ɛ, eh=ɛ, "
    "ee=iː, ea=iː, eer=ɪər, ear=ɪər, er=ɜːr, ir=ɜːr, ur=ɜːr, ew=juː, eye=aɪ, i=ɪ, ih=ɪ, igh=aɪ, "
    "ie=aɪ, y=aɪ, ye=aɪ, o=ɒ, oh=oʊ, oa=oʊ, oe=oʊ, oo=uː, oor=ʊər, or=ɔːr, ow=aʊ, ou=aʊ, oy=ɔɪ, "
    "oi=ɔɪ, u=ʌ, uh=ʌ, uu=ʊ, ue=uː, ə=ə"
)
_BEFORE_SILENT_E = table("a=eɪ, e=iː, i=aɪ, y=aɪ, o=oʊ, u=uː")
_OPEN = table("a=ə, e=iː, o=oʊ, u=uː")  # with no consonant after
_UNSTRESSED = table("ʌ=ə, ɜːr=ər")
_CONSONANTS = table(
    "ch=tʃ, tch=tʃ, sh=ʃ, th=θ, dh=ð, zh=ʒ, ng=ŋ, nk=ŋk, kh=x, ph=f, wh=w, gh=ɡ, ck=k, qu=kw, "
    "c=k, g=ɡ, j=dʒ, x=ks, y=j"
) | {letter: letter for letter in "bdfhklmnprstvwz"}
_CONSONANT = either(_CONSONANTS)
_CODA = either(set(_CONSONANTS) - {"y", "h", "w"})
_SYLLABLE = regex.compile(
    rf"(?P<onset>{_CONSONANT})*?"
    rf"(?:(?P<long>[aeiouy])(?P<coda>{_CODA})e|(?P<vowel>{either(_VOWELS)})(?P<coda>{_CODA})*)"
)


def ipa(word: str) -> str | None:
    """None if it is no respelling. One in lower case is known by a syllable such as "ih"."""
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
        vowel = _BEFORE_SILENT_E[match["long"]]
    else:
        vowel = (not match["coda"] and _OPEN.get(match["vowel"])) or _VOWELS[match["vowel"]]
    onset, coda = ("".join(_CONSONANTS[c] for c in match.captures(n)) for n in ("onset", "coda"))
    if match["long"] and match["coda"] == "c":
        coda = "s"
    return "ˈ" * stressed + onset + (vowel if stressed else _UNSTRESSED.get(vowel, vowel)) + coda
