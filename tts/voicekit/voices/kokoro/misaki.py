"""Mandarin and Japanese phonemes, by misaki, from which Kokoro learned those two languages.

misaki leaves Latin letters as they are, and drops what it does not know. So it is given only the
signs that it can read, with FOREIGN in the place of all else. That is then said as English.
"""

import functools
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Protocol

from anyascii import anyascii
from unicode_rbnf import RbnfEngine

from voicekit.errors import VoicekitError, extra
from voicekit.language.scripts import HAN, KANA, spoken_length
from voicekit.process import host
from voicekit.process.once import LoadedOnce
from voicekit.types import Reading
from voicekit.voices.kokoro.alphabet import IDS, KokoroPhonemizer, written
from voicekit.voices.phonemes.espeak import WordPart
from voicekit.voices.phonemes.other_phonemizers import MAX_DIGITS
from voicekit.voices.phonemes.phonemizer import PAUSES, Phonemes, owners_of

FOREIGN = "X"  # no phoneme
MAX_SENTENCE_LENGTH = 400  # as `spoken_length` counts; it bounds the encoder's work
MAX_RUN_CHARS = 40

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_CARDINAL = ["spellout-cardinal"]
_MARKS = dict(zip("。！？，、；：.!?,;:…—", ".!?,,;:.!?,;:.,", strict=True))
_OWN, _ANY_MARK = HAN + KANA, "".join(_MARKS)
_FOREIGN = rf"(?:[^\s{_OWN}{_ANY_MARK}]|(?<=[A-Za-z\d])[.,:](?=[A-Za-z\d]))+"
_RUN = re.compile(
    rf"(?P<own>[{_OWN}]{{1,{MAX_RUN_CHARS}}})|(?P<foreign>{_FOREIGN})|(?P<mark>[{_ANY_MARK}])|\s+"
)


class Transcriber(Protocol):
    """One language's dictionary."""

    def unknown(self, text: str) -> set[str]:
        """The signs of this text that it has no reading for."""

    def transcribe(self, texts: Sequence[str]) -> list[str]:
        """The phonemes of each of these texts, which follow each other.

        Each is of its own script, or else FOREIGN, a space or an ASCII mark, which are kept.
        """


class Mandarin:
    """jieba finds the words, and pypinyin reads each. A sign is one syllable."""

    def __init__(self) -> None:
        with extra("zh"):
            import jieba
            import pypinyin
            from misaki.zh import ZHG2P

        # Left to itself, jieba would log, and keep a cache in a folder that all users share.
        self._words = words = jieba.Tokenizer()
        words.FREQ, words.total = words.gen_pfdict(words.get_dict_file())
        words.initialized = True
        self._pinyin = functools.partial(
            pypinyin.lazy_pinyin, style=pypinyin.Style.TONE3, neutral_tone_with_five=True
        )
        self._ipa = functools.cache(ZHG2P.py2ipa)

    def unknown(self, text: str) -> set[str]:
        return {char for char in text if not self._pinyin(char)[0].isascii()}

    def transcribe(self, texts: Sequence[str]) -> list[str]:
        sounds: list[str] = []  # one for each character
        for word in self._words.lcut("".join(texts)):
            if word.isascii():
                sounds += word
            else:
                sounds += map(self._ipa, self._pinyin(word))
            sounds[-1] += " "
        edges = accumulate(map(len, texts), initial=0)
        return ["".join(sounds[start:end]) for start, end in pairwise(edges)]


class Japanese:
    """MeCab finds the words and their readings. Those do not follow the signs, so are aligned."""

    def __init__(self) -> None:
        with extra("ja"):
            import unidic_lite  # noqa: F401 - without it, fugashi fails with a page of advice
            from misaki.cutlet import Cutlet

        self._cutlet, self._lock = Cutlet(), threading.Lock()  # MeCab has one buffer
        self._alone = functools.lru_cache(maxsize=4096)(self._read)
        for day in "月火水木金土日":  # the dictionary would end each in "hi"
            self._cutlet.exceptions[f"{day}曜日"] = self._read(f"{day}曜") + "bʲi"

    def unknown(self, text: str) -> set[str]:
        with self._lock:
            unread = "".join(w.surface for w in self._cutlet.tagger(text) if not w.feature.pron)
        return set(re.findall(f"[{HAN}]", unread)) - set("〇々")

    def transcribe(self, texts: Sequence[str]) -> list[str]:
        parts = [WordPart(at, text, [*self._alone(text)]) for at, text in enumerate(texts)]
        symbols, found = [*self._read("".join(texts)), " "], [""] * len(texts)
        for symbol, owner in zip(symbols, owners_of(parts, symbols), strict=True):
            found[owner] += symbol
        return found

    def _read(self, text: str) -> str:
        with self._lock:
            return str(self._cutlet(text.replace("〇", "ゼロ"))[0])


_transcribers: LoadedOnce[Transcriber] = LoadedOnce()


def _transcriber(language: str) -> Transcriber:
    def load() -> Transcriber:
        if sys.version_info >= (3, 13):
            raise VoicekitError(f"the {language} extra needs Python 3.11 or 3.12, as misaki does")
        with host.native_call():
            return Mandarin() if language == "zh" else Japanese()

    return _transcribers.get(language, load)


class MisakiPhonemizer(KokoroPhonemizer):
    """Gives Kokoro's phoneme ids for "zh" or "ja"."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        self.name, english = "misaki", KokoroPhonemizer("en-us")
        self._foreign = functools.lru_cache(maxsize=4096)(functools.partial(_in_english, english))

    def load(self) -> None:
        _transcriber(self._language)

    def sentences(self, words: Sequence[str]) -> Iterator[Phonemes]:
        runs: list[tuple[int, re.Match[str]]] = []
        for at, word in enumerate(words):
            for run in _RUN.finditer(_NUMBER.sub(self._in_words, word)):
                has_ended = runs and not run["mark"] and _MARKS.get(runs[-1][1][0], ",") in ".!?"
                if has_ended or sum(spoken_length(r[0]) for _, r in runs) > MAX_SENTENCE_LENGTH:
                    yield from self._sentence(runs)
                    runs = []
                runs.append((at, run))
        yield from self._sentence(runs)

    def _in_words(self, number: re.Match[str]) -> str:
        """The text rules leave no digits, but `generate` goes round those."""
        engine = RbnfEngine.for_language(self._language)
        whole, _, decimals = number[0].replace(",", "").partition(".")
        is_amount = len(whole) <= MAX_DIGITS and not whole.startswith("0")
        parts = [[whole] if is_amount else whole, *filter(None, [decimals])]
        return "点".join(
            "".join(engine.format_number(int(n), ruleset_names=_CARDINAL).text for n in part)
            for part in parts
        )

    def _sentence(self, runs: Sequence[tuple[int, re.Match[str]]]) -> Iterator[Phonemes]:
        """Nothing, if it has no sound."""
        transcriber = _transcriber(self._language)
        with host.native_call():
            own = "".join(run["own"] or " " for _, run in runs)
            unknown = transcriber.unknown(own) - {" "}
        owners, texts, foreign = [], [], []
        for at, run in runs:
            for text in _split(run[0], unknown) if run["own"] else [run[0]]:
                if run["foreign"] or text in unknown:
                    foreign.append(self._foreign(text))
                    text = FOREIGN
                owners.append(at)
                texts.append(_MARKS.get(text) or text.strip() or " ")
        with host.native_call():
            transcribed = transcriber.transcribe(texts) if texts else []
        found, in_english = Phonemes([], []), iter(foreign)
        for at, sounds in zip(owners, transcribed, strict=True):
            for symbol in re.sub(FOREIGN, lambda _: f" {next(in_english)} ", sounds):
                _append(found, symbol, at)
        if found.symbols[-1:] == [" "]:
            del found.symbols[-1], found.owners[-1]
        if not PAUSES.issuperset(found.symbols):
            yield found


def _split(text: str, signs: set[str]) -> list[str]:
    """The text, with each of these signs apart."""
    return [*filter(None, re.split(f"([{''.join(signs)}])", text))] if signs else [text]


def _in_english(english: KokoroPhonemizer, text: str) -> str:
    """Signs that the dictionary lacks are put into Latin letters first."""
    text = re.sub(f"[{_OWN}]", lambda sign: anyascii(sign[0]), text)
    return written("".join(english.utterance([Reading(text)]).symbols), "en-us")


def _append(phonemes: Phonemes, symbol: str, owner: int) -> None:
    """Spaces and marks come singly and never first, and no space comes before a mark."""
    symbols, owners = phonemes
    if symbol in PAUSES and symbols[-1:] == [" "]:
        del symbols[-1], owners[-1]
    is_second_mark = symbol != " " and symbols and symbols[-1] in PAUSES
    if symbol in IDS and (symbol not in PAUSES or (symbols and not is_second_mark)):
        symbols.append(symbol)
        owners.append(owner)
