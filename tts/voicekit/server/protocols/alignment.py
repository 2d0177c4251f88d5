"""Times for the characters and the space-separated parts of words, spread evenly over each word."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from voicekit.audio.clip import Word
from voicekit.server.job import Chunk


class Timed(NamedTuple):
    """A piece of text, with times that count from the start of the turn."""

    text: str
    start_ms: int
    end_ms: int


def parts(word: Word, pattern: str = r"\S+") -> Iterator[Timed]:
    """ "March 5" is one word to us, and two to a client."""
    text = " ".join(word.text.split())
    each_s = (word.end_s - word.start_s) / max(1, len(text))
    for match in re.finditer(pattern, text):
        start_ms, end_ms = (round(1000 * (word.start_s + at * each_s)) for at in match.span())
        yield Timed(match.group(), start_ms, end_ms)


class Characters:
    """Deals characters to the chunks in which they start. A space follows each word.

    A chunk's characters end exactly where it does: clients add those ends up to keep time.
    """

    def __init__(self) -> None:
        self._waiting: deque[Timed] = deque()

    def of(self, chunk: Chunk) -> list[Timed]:
        """Call this for each chunk in turn."""
        waiting = self._waiting
        for word in chunk.words:
            end_ms = round(1000 * word.end_s)
            waiting += [*parts(word, "."), Timed(" ", end_ms, end_ms)]
        first_ms, last_ms = round(1000 * chunk.start_s), round(1000 * chunk.end_s)
        dealt: list[Timed] = []
        while waiting:
            is_due = waiting[0].start_ms < last_ms or chunk.starved
            if dealt and not is_due:
                break
            dealt.append(waiting.popleft())
        if not dealt and last_ms > first_ms:
            dealt = [Timed(" ", first_ms, last_ms)]  # a pause
        starts = [min(max(char.start_ms, first_ms), last_ms) for char in dealt]
        ends = [*starts[1:], last_ms]
        return list(map(Timed, (char.text for char in dealt), starts, ends))
