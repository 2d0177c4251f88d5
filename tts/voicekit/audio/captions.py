"""Timed words as WebVTT or SubRip captions."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from voicekit.audio.clip import Word
from voicekit.files import writing

SUFFIXES = (".vtt", ".srt")
MAX_CUE_CHARS = 74  # two lines on a narrow player
MAX_PAUSE_S = 1.0  # within a cue
MAX_CUE_S = 7.0
# What may stand inside a word's text, as when "**5** kg" is read as one.
_MARKUP = re.compile(
    r"</?[a-zA-Z][^<>]*>|\]\([^()\s]*\)|\*\*|__|~~|`|(?<=\S)[*_](?=\s)|(?<=\s)[*_\[](?=\S)|\^(?=\w+\])"
)


def check(path: Path) -> None:
    """Refuse a path that cannot be written, before any work is done for it."""
    writing.check(path, SUFFIXES)


def save(path: Path, words: Sequence[Word]) -> None:
    """A cue for each sentence or block, or each part of a long one."""
    is_vtt = path.suffix.lower() == ".vtt"
    blocks = ["WEBVTT\n"] if is_vtt else []
    for number, cue in enumerate(_cues(words), 1):
        start_s = cue[0].start_s
        end_s = min(max(cue[-1].end_s, start_s + 0.001), start_s + MAX_CUE_S)
        times = f"{_stamp(start_s)} --> {_stamp(end_s)}"
        # Some players take {…} for a style, as all take <…>.
        text = html.escape(_text(cue), quote=False).replace("{", "&#123;")
        blocks.append(f"{number}\n{times if is_vtt else times.replace('.', ',')}\n{text}\n")
    writing.write_bytes(path, "\n".join(blocks).encode(errors="replace"))


def _cues(words: Sequence[Word]) -> Iterator[list[Word]]:
    cue: list[Word] = []
    for word in words:
        if cue and _starts_a_cue(word, cue):
            yield cue
            cue = []
        cue.append(word)
    if cue:
        yield cue


def _starts_a_cue(word: Word, cue: Sequence[Word]) -> bool:
    is_too_long = (
        word.end_s - cue[0].start_s > MAX_CUE_S or len(_text([*cue, word])) > MAX_CUE_CHARS
    )
    return word.opens or is_too_long or word.start_s - cue[-1].end_s > MAX_PAUSE_S


def _text(cue: Sequence[Word]) -> str:
    """On one line, with spaces where the source had anything between two words."""
    text = _plain(cue[0])
    for last, word in pairwise(cue):
        text += f" {_plain(word)}" if word.span[0] > last.span[1] else _plain(word)
    return " ".join(text.split())


def _plain(word: Word) -> str:
    return html.unescape(_MARKUP.sub("", word.text)) + word.detached


def _stamp(seconds: float) -> str:
    minutes, ms = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms / 1000:06.3f}"
