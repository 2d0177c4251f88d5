"""The only way in to the phonemizer, which must never see what it cannot survive.

Unguarded, espeak crashes on a long run of dotted letters, silently drops the end of long words,
numbers and clauses, and raises on NUL and lone surrogates; Piper takes [[…]] as raw phonemes.
So words are broken into parts that are safe alone, and parts are sent in bounded calls.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from piper import PiperConfig, PiperVoice
from piper.phonemize_espeak import ESPEAK_DATA_DIR

from voicekit.errors import VoicekitError
from voicekit.language import scripts
from voicekit.model_files import cache
from voicekit.process import host, system
from voicekit.voices.phonemes import other_phonemizers

# Each is about half of where espeak was seen to crash or to drop text.
MAX_PART_BYTES = 60
MAX_PART_PHONEMES = 110
MAX_CALL_DOTS = 16
# About 80 words. This also bounds the encoder, whose cost is quadratic in an utterance's length.
MAX_CALL_PHONEMES = 500
MAX_CALL_BYTES = 600

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]|(?<=\[)(?=\[)")
_NUMBER = re.compile(r"\W*(?:\d[,.]?){1,18}\W*")  # read in groups, so long phonemes are safe
_SIGNS = {"/": "slash", "@": "at", "^": "power", "×": "times", "÷": "divided by", "→": "to"}
_EDGE_MARKS = ".,;:!?\"'()"


@dataclass(frozen=True)
class WordPart:
    """All or part of a word."""

    word: int  # the word's index
    text: str  # with the white space that follows
    alone: list[str]  # its phonemes, out of context


class Espeak:
    """Piper's phonemizer for one voice.

    Going through PiperVoice shares its process-wide lock, and its one set-up of espeak, with any
    other user of Piper. A second set-up frees tables that are still in use, and crashes later.
    """

    def __init__(self, config: PiperConfig) -> None:
        data = system.short_path(ESPEAK_DATA_DIR)
        self._piper = PiperVoice(None, config, espeak_data_dir=data, download_dir=cache.root())
        self._is_espeak = config.phoneme_type == "espeak"
        self._prepared = partial(other_phonemizers.prepared, config)

    def ids(self, phonemes: list[str]) -> list[int]:
        """The model's input for these phonemes."""
        return self._piper.phonemes_to_ids(phonemes)

    def alone(self, word: str) -> str:
        """The phonemes of a short word of letters, out of context."""
        return "".join(phoneme for sentence in self._sentences(word) for phoneme in sentence)

    def read(self, words: Iterable[str]) -> Iterator[tuple[list[WordPart], list[list[str]]]]:
        """For each call: its parts, and the phonemes of each sentence that espeak found."""
        call: list[WordPart] = []
        for part in self._parts(words):
            call.append(part)
            while len(call) > 1 and _too_much(call):
                cut = _best_cut(call)
                yield call[:cut], self._sentences("".join(p.text for p in call[:cut]))
                del call[:cut]
        if call:
            yield call, self._sentences("".join(p.text for p in call))

    def _parts(self, words: Iterable[str]) -> Iterator[WordPart]:
        numbered = enumerate(words)
        if not self._is_espeak:  # these need no guard, and would pause at a cut
            for index, word in numbered:
                for run in other_phonemizers.runs(_UNSAFE.sub(" ", word)):
                    yield WordPart(index, run, [p for each in self._sentences(run) for p in each])
            return
        while batch := list(islice(numbered, 50)):
            runs = [(index, run) for index, word in batch for run in _short_runs(word)]
            # Setting up a call costs as much as twenty words, so plain words share one.
            plain = list({core for _, run in runs if (core := _core(run)).isalpha()})
            found = self._sentences("\n\n".join(plain))
            known = dict(zip(plain, found, strict=True)) if len(found) == len(plain) else {}
            for index, run in runs:
                yield from self._halved(index, run, known.get(_core(run)))

    def _halved(self, word: int, text: str, alone: list[str] | None = None) -> Iterator[WordPart]:
        core = text.rstrip()
        if alone is None:
            alone = [phoneme for sentence in self._sentences(core) for phoneme in sentence]
        if not any(map(str.strip, alone)) and (name := _sign_name(_core(text))):
            yield from self._halved(word, text.replace(_core(text), name))
        elif len(alone) <= MAX_PART_PHONEMES or len(core) == 1 or _NUMBER.fullmatch(core):
            yield WordPart(word, text, alone)
        else:
            yield from self._halved(word, text[: len(core) // 2] + " ")
            yield from self._halved(word, text[len(core) // 2 :])

    def _sentences(self, text: str) -> list[list[str]]:
        if not text:
            return []
        try:
            # Without the final space, espeak carries a last "." over into the next call.
            with host.native_call():
                given = _closed_up(text) + " " if self._is_espeak else self._prepared(text)
                return self._piper.phonemize(given)
        except (ImportError, RuntimeError) as error:
            raise VoicekitError(
                f"Piper cannot phonemize for this voice ({error}): "
                "install the piper-tts extra for its language, or choose another voice"
            ) from error


def _closed_up(text: str) -> str:
    """Without spaces that would hide a word from espeak: inside Chinese, and after "l'"."""
    text = re.sub(r"(?<=\b[lL]['’]) ", "", text.rstrip())
    return text if text.isascii() else "".join(scripts.with_spaces(text.split(" ")))


def _sign_name(text: str) -> str:
    """In English, for a sign that espeak has no word for. That is better than to leave it out."""
    if len(text) != 1 or not (
        unicodedata.category(text) in ("Sm", "Sc", "So") or text in "%‰§#*/^@&"
    ):
        return ""
    return _SIGNS.get(text) or unicodedata.name(text, "").lower().removesuffix(" sign")


def _core(run: str) -> str:
    return run.rstrip().strip(_EDGE_MARKS)


def _short_runs(word: str) -> list[str]:
    """The word in short runs. Each ends in a space, or in the blank line that the word had."""
    runs = []
    for unbroken in _UNSAFE.sub(" ", word).split():
        size = len(unbroken)
        if len(unbroken.encode()) > MAX_PART_BYTES:
            size = MAX_PART_BYTES // len(max(unbroken).encode())
        runs += [unbroken[at : at + size] + " " for at in range(0, len(unbroken), size)]
    if runs and word.count("\n") > 1:
        runs[-1] += "\n\n"
    return runs


def _too_much(call: Sequence[WordPart]) -> bool:
    text = "".join(part.text for part in call)
    return (
        text.count(".") > MAX_CALL_DOTS
        or len(text.encode()) > MAX_CALL_BYTES
        or sum(len(part.alone) + 1 for part in call) > MAX_CALL_PHONEMES
    )


def _best_cut(call: Sequence[WordPart]) -> int:
    """After the last sentence, else the last clause, else just before the part too many."""
    for marks in (r"[.!?。！？।؟][\"'”’)]* $|\n", "[,;:，、] $"):
        for cut in range(len(call) - 1, 0, -1):
            if re.search(marks, call[cut - 1].text):
                return cut
    return len(call) - 1
