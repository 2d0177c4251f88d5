"""What has been said, and what of it has been heard."""

import io
from array import array
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass

from voicekit.audio.clip import Word, ends_with
from voicekit.text.markup.excerpt import closed

MAX_EVENTS = 10_000  # the last are kept
_QUESTION_MARKS = "?？؟"


@dataclass(frozen=True)
class Event:
    """Something that happened, `t_ms` after `speak` was called."""

    name: str
    t_ms: float
    text: str = ""


class Transcript:
    """A speech's words and events.

    One thread adds words. All else may be done from anywhere, since nothing takes a lock.

    It grows by appends, and shrinks by putting a copy in its place. Each of those is atomic.
    """

    def __init__(self, origin_s: float) -> None:
        self.words: list[Word] | None = None  # they are kept only for one who puts a list here
        self.questions_s = array("d")  # when each ends
        self.words_end_s = self.uninterruptible_end_s = 0.0  # of the last word, and the last such
        self.uninterruptible_ahead = False  # whether another has been read, and is yet to be made
        self._origin_s = origin_s
        self._events: deque[Event] = deque(maxlen=MAX_EVENTS)
        # The text, where each word ends in it, and when half of each has been played.
        self._said = io.StringIO(newline=""), array("q"), array("d")

    @property
    def events(self) -> list[Event]:
        """The events, in time order."""
        return sorted(self._events.copy(), key=lambda event: event.t_ms)

    def log(self, name: str, at_s: float, text: str = "") -> None:
        """Record an event."""
        self._events.append(Event(name, 1000 * (at_s - self._origin_s), text))

    def add(self, passage: str, word: Word) -> None:
        """Record a word, and the text from the end of the one before to the end of this one."""
        text, ends, middles_s = self._said
        if self.words is not None:
            self.words.append(word)
        if word.uninterruptible:
            self.uninterruptible_end_s = word.end_s
        elif ends_with(word, _QUESTION_MARKS):
            self.questions_s.append(word.end_s)
        self.words_end_s = word.end_s
        text.write(passage)
        ends.append(text.tell())
        middles_s.append((word.start_s + word.end_s) / 2)  # last: `heard` counts these

    def take_back(self, count: int, end_s: float) -> None:
        """The last words will not be said after all, and the audio now ends at `end_s`."""
        self.questions_s = self.questions_s[: bisect_right(self.questions_s, end_s)]
        self.words_end_s = min(self.words_end_s, end_s)
        self.uninterruptible_end_s = min(self.uninterruptible_end_s, end_s)
        (text, ends, middles_s), kept = self._said, io.StringIO(newline="")
        left = len(ends) - count
        kept.write(text.getvalue()[: ends[left - 1] if left else 0])
        self._said = kept, ends[:left], middles_s[:left]
        if self.words is not None:
            del self.words[left:]

    def heard(self, played_s: float) -> str:
        """The text up to the last word of which half has been played."""
        text, ends, middles_s = self._said
        count = bisect_right(middles_s, played_s) if played_s > 0 else 0
        return closed(text.getvalue()[: ends[count - 1]].strip()) if count else ""
