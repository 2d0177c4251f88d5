"""IPA as dictionaries print it, turned into IPA as espeak writes it, which is what voices learned.

English is first read into sounds that serve both accents, and then written in the voice's own. So
one transcription, from a British or an American dictionary, does for either.
"""

import re
import unicodedata
from collections.abc import Container

from voicekit.language import word_lists

tables = word_lists.beside(__file__).tables

STRESSES = ("ˈ", "ˌ")
_UNSOUNDED = dict.fromkeys("/[]()⟨⟩\\.·‧‿|-\u035c\u0361\u032f\u200b\u200d", "")
_NOTATION = str.maketrans(tables.notation | _UNSOUNDED)
_PHONES = {same: same for same in "pbtdkɡfvθðszʃʒhmnŋlwjxʔˈˌ"} | tables.vowels | tables.consonants
_PHONE = re.compile("|".join(sorted(_PHONES, key=len, reverse=True)))
_VOWELS = frozenset(tables.vowels.values())
_ANY_VOWEL = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɤɨɪɯɵʉʊʌʏᵻ"


class Accent:
    """The way of writing of one espeak voice. `inventory` has the symbols that a model takes.

    `locale` is the speaker's. Some American voices learned from espeak's British phonemes.
    """

    def __init__(self, language: str, inventory: Container[str], locale: str = "") -> None:
        self._english = language.startswith("en")
        self.writes_american = language.lower().startswith("en-us")
        self.speaks_american = self.writes_american or locale == "en_US"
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
        words = _plain(forms[0] if self.speaks_american else forms[-1]).split()
        if not self._english:
            moved = (re.sub(f"([ˈˌ])([^{_ANY_VOWEL}]*)", r"\2\1", word) for word in words)
            return "".join(char for char in " ".join(moved) if char in self._inventory)
        links = [*map(starts_with_vowel, words[1:]), before_vowel]
        return " ".join(map(self._english_word, words, links))

    def _english_word(self, word: str, before_vowel: bool) -> str:
        phones = english_phones(word)
        sounds = [phone for _, phone in phones]
        padded = ["", *sounds, "ə" if before_vowel else "", ""]
        written = ""
        for at, (stress, phone) in enumerate(phones):
            before, _, after, later = padded[at : at + 4]
            weak_after = at + 1 < len(phones) and not phones[at + 1][0]
            before_consonant = at + 1 < len(phones) and after not in _VOWELS
            if phone == "ə" and stress:
                phone = "ɜː" if after == "r" else "ʌ"
            elif phone == "i" and (stress or before_consonant):
                phone = "iː"
            elif phone == "ɑ" and at + 1 == len(phones):
                phone = "ɑː"
            if after == "r" and (later not in _VOWELS or at + 2 == len(phones)):
                phone = tables.before_r.get(phone, phone)
            if self.writes_american:
                written += stress + _american(phone, before, after, weak_after, written)
            elif phone != "r" or after in _VOWELS:
                written += stress + tables.british.get(phone, phone)
        return written


def english_phones(word: str) -> list[tuple[str, str]]:
    """Each sound, in the notation that serves both accents, after its stress mark or ""."""
    found = _PHONE.findall(_english_letters(_plain(word)))
    phones = _with_stress([_PHONES[phone] for phone in found])
    if found[-1:] in (["e"], ["a"]):  # no English word ends in a short one
        phones[-1] = phones[-1][0], "eɪ" if found[-1] == "e" else "ɑː"
    return phones


def starts_with_vowel(ipa: str) -> bool:
    """Whether a word does."""
    return _plain(ipa).lstrip("ˈˌ ")[:1] in set(_ANY_VOWEL)


def _american(phone: str, before: str, after: str, weak_after: bool, written: str) -> str:
    """espeak's ɚ and ɜː have their r in them."""
    if phone == "ə" and after == "r":
        return "ɚ"
    if phone == "r" and written.endswith(("ɚ", "ɜː")) and after not in _VOWELS:
        return ""
    is_flapped = (before in _VOWELS or before == "r") and weak_after
    if phone == "t" and is_flapped:
        return "ɾ" if after in ("ə", "ɪ", "i") else "t"
    if phone in ("ɪə", "ɛə", "ʊə") and after != "r":
        return {"ɪə": "iə", "ɛə": "ɛɹ", "ʊə": "ʊɹ"}[phone]
    return tables.american.get(phone, phone)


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
    for symbol, letters in tables.spelled_out.items():
        text = text.replace(symbol, letters)
    return "".join(char for char in text if not unicodedata.combining(char))


def _is_detail(char: str) -> bool:
    return bool(unicodedata.combining(char)) or char in "ʰʲʷˠːˈˌ "
