"""Whether two transcriptions of an English word differ only in accent and detail.

The voices learned from espeak's way of writing a word. So only what a listener would call a
mistake counts: a consonant, a whole syllable, or a stressed vowel.
"""

import re

from voicekit.voices.phonemes.ipa import english_phones

# One letter for each kind of vowel. A capital is a diphthong.
_KINDS = {"iː": "i", "eɪ": "e", "ɑː": "ɑ", "ɒ": "ɑ", "ɔː": "ɑ", "oʊ": "o", "uː": "u", "ʊ": "u"}
_KINDS |= {"ʌ": "ə", "ɜː": "ər", "aɪ": "I", "aʊ": "W", "ɔɪ": "Y"}
_KINDS |= {"ɪə": "iə", "ɛə": "ɛə", "ʊə": "uə"}
_VOWELS = "iɪeɛæɑouəIWY"
_VOWEL = f"[ˈˌ]?[{_VOWELS}]"
# What accents and transcribers differ in, and what stands for it, in order.
_LEVELLED = {
    "ʔ": "t",
    "t(?=ʃ)|d(?=ʒ)|(?<=n)[td](?=[sz])|(?<=[ŋm])[ɡkp](?=[stθʃ])|(?<=[nŋ])ɡ|h(?=w)": "",
    "[ts]j(?=[əu])": "ʃ",
    "[dz]j(?=[əu])": "ʒ",
    "(?<=[tdszθnl])j(?=[ˈˌ]?u)|(?<=[iɪeI])j|(?<=[uoW])w": "",
    f"(?<=[^{_VOWELS}ˈˌ]ə)w(?={_VOWEL})|(?<=[ʃʒ])w(?=ə)": "u",
    "(?<=[^ˈˌ])əu": "u",
    f"(?<=[^{_VOWELS}])j(?={_VOWEL})": "i",
    "ŋ": "n",
    "x": "k",
    "ð": "θ",
    "(?<=[ptkfsʃ])d$": "t",
    f"z(?!{_VOWEL})|(?<=[nb])z": "s",
    "(?<=[ˈˌ])(?:ɪ(?=r)|iə(?=r.))": "i",
    "[æe](?=r)|ɛə": "ɛ",
    "(?<=[ˈˌ])(?:[uo](?=r)|uə(?=r.))": "ɑ",
    f"r+(?!{_VOWEL})": "",
    r"([^ˈˌ])\1": r"\1",
}
_WEAK = f"(?:ˌ?[{_VOWELS}])"
_BRITISH = {"æ": "æɑ", "ɑ": "ɑu", "ə": "əɑ"}  # as in "bath", "poor" and "none"


def agree(guessed: str, listed: str, british: bool) -> bool:
    """`listed` is American. `british` says that `guessed` is written as for that accent."""
    guessed, listed = _outline(guessed), _outline(listed)
    return guessed == listed or bool(re.fullmatch(_allowed(listed, british), guessed))


def _allowed(outline: str, british: bool) -> str:
    """A pattern for the outlines that are as good as this one."""
    sounds, pattern = re.findall("([ˈˌ]?)([^ˈˌ])", outline), ""
    for at, (stress, sound) in enumerate(sounds):
        same = f"[ˈˌ]?[{_BRITISH.get(sound, sound) if british else sound}]"
        following = sounds[at + 1][1] if sounds[at + 1 :] else ""
        if sound not in _VOWELS:
            # A weak vowel comes and goes before these: "family", "several".
            may_be_syllabic = sound in "lmnr" and at > 0
            pattern += f"[əɪ]?{sound}" if may_be_syllabic else sound
        elif stress == "ˈ":
            pattern += same + "ə?"
        elif not following and sound != "ə":
            pattern += "[ˈˌ]?[iɪ]ə?" if sound in "iɪ" else same
        else:
            optional = following and following in f"lmnr{_VOWELS}"
            pattern += f"(?:{same}|{_WEAK}){'?' if optional else 'ə?'}"
    return pattern


def _outline(ipa: str) -> str:
    text = "".join(stress + _KINDS.get(phone, phone) for stress, phone in english_phones(ipa))
    for pattern, levelled in _LEVELLED.items():
        text = re.sub(pattern, levelled, text)
    return text
