"""What has been said, and what of it has been heard."""

import io
import threading
from array import array
from bisect import bisect_right
from dataclasses import dataclass

from voicekit.audio.clip import Word

MAX_EVENTS = 10_000  # after this many, only the last few kinds are still recorded
_FINAL_EVENTS = ("source_done", "interrupted", "done")


@dataclass(frozen=True)
class Event:
    """Something that happened, `t_ms` after `speak` was called."""

    name: str
    t_ms: float
    text: str = ""


class Transcript:
    """Any thread may use it."""

    def __init__(self, origin_s: float) -> None:
        self._origin_s = origin_s
        self._lock = threading.Lock()
        self._events: list[Event] = []
        self._text = io.StringIO(newline="")
        self._middles_s, self._ends = array("d"), array("q")

    @property
    def events(self) -> list[Event]:
        """In time order."""
        with self._lock:
            return sorted(self._events, key=lambda event: event.t_ms)

    def log(self, name: str, at_s: float, text: str = "") -> None:
        """Record an event."""
        with self._lock:
            if len(self._events) < MAX_EVENTS or name in _FINAL_EVENTS:
                self._events.append(Event(name, 1000 * (at_s - self._origin_s), text))

    def add(self, lead_in: str, word: Word) -> None:
        """Record a word, and the text between it and the one before."""
        with self._lock:
            self._text.write(lead_in + word.text)
            self._middles_s.append((word.start_s + word.end_s) / 2)
            self._ends.append(self._text.tell())

    def heard(self, played_s: float) -> str:
        """The text up to the last word of which half has been played."""
        with self._lock:
            count = bisect_right(self._middles_s, played_s) if played_s > 0 else 0
            return self._text.getvalue()[: self._ends[count - 1]].strip() if count else ""
