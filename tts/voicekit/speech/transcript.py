"""What has been said, and what of it has been heard."""

import io
from array import array
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

from voicekit.audio.clip import Word
from voicekit.text.markup.excerpt import closed

MAX_EVENTS = 10_000  # after this many, only the last few kinds are still recorded
_FINAL_EVENTS = ("source_done", "interrupted", "done")


@dataclass(frozen=True)
class Event:
    """Something that happened, `t_ms` after `speak` was called."""

    name: str
    t_ms: float
    text: str = ""


class Transcript:
    """One thread adds words. Anything else may be done from anywhere, as nothing takes a lock.

    It only grows, by appends, each of which is atomic.
    """

    def __init__(self, origin_s: float) -> None:
        self.on_word: Callable[[Word], object] = lambda word: None
        self._origin_s = origin_s
        self._events: list[Event] = []
        self._text = io.StringIO(newline="")
        self._middles_s, self._ends = array("d"), array("q")

    @property
    def events(self) -> list[Event]:
        """In time order."""
        return sorted(self._events.copy(), key=lambda event: event.t_ms)

    def log(self, name: str, at_s: float, text: str = "") -> None:
        """Record an event."""
        if len(self._events) < MAX_EVENTS or name in _FINAL_EVENTS:
            self._events.append(Event(name, 1000 * (at_s - self._origin_s), text))

    def add(self, lead_in: str, word: Word) -> None:
        """Record a word, and the text between it and the one before."""
        self.on_word(word)
        self._text.write(lead_in + word.text)
        self._ends.append(self._text.tell())
        self._middles_s.append((word.start_s + word.end_s) / 2)  # last: `heard` counts these

    def heard(self, played_s: float) -> str:
        """The text up to the last word of which half has been played."""
        count = bisect_right(self._middles_s, played_s) if played_s > 0 else 0
        return closed(self._text.getvalue()[: self._ends[count - 1]].strip()) if count else ""
