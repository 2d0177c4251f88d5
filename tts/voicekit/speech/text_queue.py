"""Text on its way from the caller or the source to the synthesizer."""

import threading
import time
from collections import deque
from enum import Enum

from voicekit.errors import InputError, VoicekitError
from voicekit.speech.state import SpeechState, Stage
from voicekit.text.markup import thinking

TAG_CHARS = 16  # more than the tag that ends thinking has
SLICE_CHARS = 256
READ_AHEAD_CHARS = 100_000  # a source is not read further ahead of the voice than this
MAX_WRITTEN_CHARS = 10_000_000  # `write` cannot wait, so it refuses beyond this


class Control(Enum):
    """What else comes in order with the text."""

    FLUSH = "flush"
    MARK = "a flush, whose end is to be shown in the audio"
    END = "end"


class TextQueue:
    """A bounded queue of text. After an interruption, nothing is taken or accepted."""

    def __init__(self, state: SpeechState) -> None:
        self._state = state
        self._lock = threading.RLock()
        self._queue: deque[tuple[str | Control, float]] = deque()
        self._chars = 0
        self._flushes = 0
        self._tail = ""  # of what has been written
        self._thinking_chars = 0  # of those that wait, how many come before the end of thinking

    def __bool__(self) -> bool:
        return bool(self._queue) and not self._state.interrupted

    @property
    def full(self) -> bool:
        """Whether a source should wait."""
        return self._chars >= READ_AHEAD_CHARS and not self._state.interrupted

    @property
    def may_retract(self) -> bool:
        """Whether the text that waits may show that all before it was thinking."""
        return self._thinking_chars > 0

    @property
    def complete(self) -> bool:
        """Whether waiting for more would be pointless or impossible."""
        return Stage.ENDED in self._state or self.full or self._flushes > 0

    def write(self, text: str | None) -> None:
        """Add a token."""
        if text is not None and not isinstance(text, str):
            raise InputError(f"a token must be a str or None, not {type(text).__name__}")
        with self._lock:
            if not text or self._state.interrupted:
                return
            if Stage.ENDED in self._state:
                raise VoicekitError("this speech has ended: call speak() for the next one")
            if self._chars + len(text) > MAX_WRITTEN_CHARS:
                raise InputError(
                    f"over {MAX_WRITTEN_CHARS:,} characters are waiting to be said: "
                    "give speak() an iterator, which it reads as it needs"
                )
            now_s = time.perf_counter()
            if self._state.reach(Stage.WRITTEN):
                self._state.transcript.log("first_token", now_s, text[:SLICE_CHARS])
            self._chars += len(text)
            recent, self._tail = self._tail + text, (self._tail + text)[-TAG_CHARS:]
            closer = thinking.CLOSER.whole.search(recent)
            if closer and (after := len(recent) - closer.end()) < len(text):
                self._thinking_chars = self._chars - after + TAG_CHARS  # what follows may decide
            slices = range(0, len(text), SLICE_CHARS)
            self._queue.extend((text[at : at + SLICE_CHARS], now_s) for at in slices)
            self._state.synthesis.ring()

    def control(self, control: Control) -> None:
        """Add a flush, a mark or the end."""
        with self._lock:
            repeated = control is Control.FLUSH and self._queue and self._queue[-1][0] is control
            if Stage.ENDED in self._state or self._state.interrupted or repeated:
                return
            self._queue.append((control, now_s := time.perf_counter()))
            if control is Control.FLUSH:
                self._flushes += 1
            if control is Control.END and self._state.reach(Stage.ENDED):
                self._state.transcript.log("source_done", now_s)
            self._state.synthesis.ring()

    def take(self) -> tuple[str | Control, float]:
        """The next thing, which must be there, and when it came."""
        with self._lock:
            was_full, taken = self.full, self._queue.popleft()
            if isinstance(item := taken[0], str):
                self._chars -= len(item)
                self._thinking_chars -= len(item)
            elif item is Control.FLUSH:
                self._flushes -= 1
            if was_full:
                self._state.source.ring()
            return taken
