"""IPA as dictionaries print it, turned into IPA as espeak writes it, which is what voices learned.

English is first read into sounds that serve both accents, and then written in the voice's own. So
one transcription, from a British or an American dictionary, does for either.
"""

import re
import unicodedata
from collections.abc import Container

STRESSES = ("ˈ", "ˌ")


def _table(text: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in text.split())


_NOTATION = str.maketrans(
    _table("'=ˈ ’=ˈ ´=ˈ ,=ˌ :=ː ˑ=ː g=ɡ ʧ=tʃ ʤ=dʒ ʦ=ts ʣ=dz ᵊ=ə ʳ=r ɩ=ɪ ε=ɛ ǝ=ə ә=ə")
    | dict.fromkeys("/[]()⟨⟩\\.·‧‿|-\u035c\u0361\u032f\u200b\u200d", "")
)
_ENGLISH_VOWELS = _table(
    "iː=iː i=i ɪ=ɪ ɨ=ɪ ᵻ=ɪ ʏ=ɪ e=ɛ ɛ=ɛ æ=æ a=æ aː=ɑː ɑː=ɑː ɑ=ɑ ɒ=ɒ ɔː=ɔː ɔ=ɔː ʊ=ʊ ᵿ=ʊ uː=uː u=uː "
    "ʉː=uː ʉ=uː ɯ=uː y=uː ʌ=ʌ ɤ=ʌ ɐ=ə ə=ə ɘ=ə ɵ=ə ɜː=ɜː ɜ=ɜː əː=ɜː ø=ɜː œ=ɜː eɪ=eɪ eː=eɪ ɛɪ=eɪ "
    "æɪ=eɪ aɪ=aɪ ʌɪ=aɪ ɑɪ=aɪ ɔɪ=ɔɪ oɪ=ɔɪ oʊ=oʊ əʊ=oʊ oː=oʊ o=oʊ aʊ=aʊ ɑʊ=aʊ ɪə=ɪə eə=ɛə ɛə=ɛə "
    "ɛː=ɛə ʊə=ʊə"
)
_ENGLISH_CONSONANTS = {same: same for same in "pbtdkɡfvθðszʃʒhmnŋlwjxʔ"} | _table(
    "r=r ɹ=r ɻ=r ʁ=r ʀ=r ɾ=t ɫ=l ɭ=l ɬ=l ʍ=w ɥ=w ʋ=v β=b ɸ=f ɣ=ɡ χ=x ɦ=h ħ=h c=k q=k ʈ=t ɖ=d ɳ=n "
    "ɴ=n ɱ=m ɕ=ʃ ʂ=ʃ ʑ=ʒ ʐ=ʒ ʝ=j"
)
_SPELLED_OUT = _table("ɚ=ər ɝ=ɜːr ˞=r ɲ=nj ʎ=lj ɟ=dʒ c\u0327=h ʲ= ʰ= ʷ= ˠ= \u0303=n")
_PHONES = _ENGLISH_VOWELS | _ENGLISH_CONSONANTS | {mark: mark for mark in STRESSES}
_PHONE = re.compile("|".join(sorted(_PHONES, key=len, reverse=True)))
_VOWELS = frozenset(_ENGLISH_VOWELS.values())
_ANY_VOWEL = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɤɨɪɯɵʉʊʌʏᵻ"

_BEFORE_R = _table("ɪ=ɪə i=ɪə iː=ɪə ɛ=ɛə eɪ=ɛə ʊ=ʊə uː=ʊə oʊ=ɔː ɒ=ɑː ɑ=ɑː æ=ɑː ʌ=ɜː")
_BRITISH = _table("æ=a ɑ=ɒ oʊ=əʊ ɪə=iə ɛə=eə r=ɹ")
_AMERICAN = _table("ɑ=ɑː ɒ=ɑː ɪə=ɪ ɛə=ɛ ʊə=ʊ r=ɹ")


class Accent:
    """The way of writing of one espeak voice. `inventory` has the symbols that a model takes."""

    def __init__(self, language: str, inventory: Container[str]) -> None:
        self._english = language.startswith("en")
        self._american = language.lower().startswith("en-us")
        self._inventory = inventory

    def can_say(self, ipa: str) -> bool:
        """Whether every symbol has a sound here, or is notation that needs none."""
        text = _plain(ipa)
        if self._english:
            return not _PHONE.sub("", _english_letters(text)).strip("ː ")
        return all(char in self._inventory or _is_detail(char) for char in text)

    def written(self, ipa: str, before_vowel: bool = False) -> str:
        """What `can_say` accepts. An American form may come first, and a British one after `~`."""
        forms = ipa.split("~")
        words = _plain(forms[0] if self._american else forms[-1]).split()
        if not self._english:
            moved = (re.sub(f"([ˈˌ])([^{_ANY_VOWEL}]*)", r"\2\1", word) for word in words)
            return "".join(char for char in " ".join(moved) if char in self._inventory)
        links = [*map(starts_with_vowel, words[1:]), before_vowel]
        return " ".join(map(self._english_word, words, links))

    def _english_word(self, word: str, before_vowel: bool) -> str:
        found = _PHONE.findall(_english_letters(word))
        phones = _with_stress([_PHONES[phone] for phone in found])
        if found[-1:] in (["e"], ["a"]):  # no English word ends in a short one
            phones[-1] = phones[-1][0], "eɪ" if found[-1] == "e" else "ɑː"
        sounds = [phone for _, phone in phones]
        padded = ["", *sounds, "ə" * before_vowel, ""]
        written = ""
        for at, (stress, phone) in enumerate(phones):
            before, _, after, later = padded[at : at + 4]
            weak_after = at + 1 < len(phones) and not phones[at + 1][0]
            if phone == "ə" and stress:
                phone = "ɜː" if after == "r" else "ʌ"
            elif phone == "i" and (stress or (at + 1 < len(phones) and after not in _VOWELS)):
                phone = "iː"
            elif phone == "ɑ" and at + 1 == len(phones):
                phone = "ɑː"
            if after == "r" and (later not in _VOWELS or at + 2 == len(phones)):
                phone = _BEFORE_R.get(phone, phone)
            if self._american:
                written += stress + _american(phone, before, after, weak_after, written)
            elif phone != "r" or after in _VOWELS:
                written += stress + _BRITISH.get(phone, phone)
        return written


def starts_with_vowel(ipa: str) -> bool:
    """Whether a word does."""
    return _plain(ipa).lstrip("ˈˌ ")[:1] in set(_ANY_VOWEL)


def _american(phone: str, before: str, after: str, weak_after: bool, written: str) -> str:
    """espeak's ɚ and ɜː have their r in them."""
    if phone == "ə" and after == "r":
        return "ɚ"
    if phone == "r" and written.endswith(("ɚ", "ɜː")) and after not in _VOWELS:
        return ""
    if phone == "t" and (before in _VOWELS or before == "r") and weak_after:
        return "ɾ" if after in ("ə", "ɪ", "i") else "t"
    if phone in ("ɪə", "ɛə", "ʊə") and after != "r":
        return {"ɪə": "iə", "ɛə": "ɛɹ", "ʊə": "ʊɹ"}[phone]
    return _AMERICAN.get(phone, phone)


def _with_stress(phones: list[str]) -> list[tuple[str, str]]:
    """Each mark goes to its vowel. With no main stress, the first full vowel takes it."""
    found, stress = [], ""
    for at, phone in enumerate(phones):
        if phone in STRESSES:
            stress = phone
        elif phone in _VOWELS or _VOWELS.isdisjoint(phones[at:]):
            found.append((stress, phone))
            stress = ""
        else:
            found.append(("", phone))
    vowels = [at for at, (_, phone) in enumerate(found) if phone in _VOWELS and phone != "ə"]
    if vowels and "ˈ" not in phones:
        found[vowels[0]] = "ˈ", found[vowels[0]][1]
    return found


def _plain(ipa: str) -> str:
    return unicodedata.normalize("NFD", " ".join(ipa.split())).translate(_NOTATION).replace("~", "")


def _english_letters(text: str) -> str:
    text = re.sub("(.)[\u0329\u030d]", r"ə\1", text)  # a consonant that is a syllable
    for symbol, letters in _SPELLED_OUT.items():
        text = text.replace(symbol, letters)
    return "".join(char for char in text if not unicodedata.combining(char))


def _is_detail(char: str) -> bool:
    return bool(unicodedata.combining(char)) or char in "ʰʲʷˠːˈˌ "
