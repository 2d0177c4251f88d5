"""Text on its way from the caller or the source to the synthesizer."""

import threading
import time
from collections import deque
from enum import Enum

from voicekit.errors import InputError, VoicekitError
from voicekit.runtime.doorbell import Doorbell
from voicekit.speech.transcript import Transcript

SLICE_CHARS = 256
READ_AHEAD_CHARS = 100_000  # a source is not read further ahead of the voice than this
MAX_WRITTEN_CHARS = 10_000_000  # `write` cannot wait, so it refuses beyond this


class Signal(Enum):
    """What else comes in order with the text."""

    FLUSH = "flush"
    END = "end"


class TextQueue:
    """A bounded queue of text. It rings `taker` when there is something new."""

    def __init__(self, taker: Doorbell, transcript: Transcript) -> None:
        self.ended = False
        self.closed = False
        self.error: BaseException | None = None
        self._taker, self._room = taker, Doorbell()
        self._lock = threading.RLock()
        self._transcript = transcript
        self._queue: deque[tuple[str | Signal, float]] = deque()
        self._chars = 0
        self._flushes = 0
        self._written = False

    def __bool__(self) -> bool:
        return bool(self._queue) and not self.closed

    @property
    def full(self) -> bool:
        """Whether a source should wait."""
        return self._chars >= READ_AHEAD_CHARS and not self.closed

    @property
    def complete(self) -> bool:
        """Whether waiting for more would be pointless or impossible."""
        return self.ended or self.full or self._flushes > 0

    def write(self, text: str | None) -> None:
        """Add a token."""
        if text is not None and not isinstance(text, str):
            raise InputError(f"a token must be a str or None, not {type(text).__name__}")
        with self._lock:
            if not text or self.closed:
                return
            if self.ended:
                raise VoicekitError("this speech has ended: call speak() for the next one")
            if self._chars + len(text) > MAX_WRITTEN_CHARS:
                raise InputError(
                    f"over {MAX_WRITTEN_CHARS:,} characters are waiting to be said: "
                    "give speak() an iterator, which it reads as it needs"
                )
            now_s = time.perf_counter()
            if not self._written:
                self._transcript.log("first_token", now_s, text[:SLICE_CHARS])
            self._written = True
            self._chars += len(text)
            slices = range(0, len(text), SLICE_CHARS)
            self._queue.extend((text[at : at + SLICE_CHARS], now_s) for at in slices)
            self._taker.ring()

    def signal(self, signal: Signal, error: BaseException | None = None) -> None:
        """Add a flush, or the end."""
        with self._lock:
            repeated = bool(self._queue) and self._queue[-1][0] is signal
            if self.ended or self.closed or repeated:
                return
            self._queue.append((signal, now_s := time.perf_counter()))
            self._flushes += signal is Signal.FLUSH
            if signal is Signal.END:
                self.ended, self.error = True, error
                self._transcript.log("source_done", now_s)
            self._taker.ring()

    def take(self) -> tuple[str | Signal, float] | None:
        """The next thing, and when it came."""
        with self._lock:
            if not self._queue:
                return None
            was_full, taken = self.full, self._queue.popleft()
            self._chars -= len(taken[0]) if isinstance(taken[0], str) else 0
            self._flushes -= taken[0] is Signal.FLUSH
            if was_full:
                self._room.ring()
            return taken

    def wait_for_room(self) -> None:
        """Block while it is full."""
        self._room.wait_for(lambda: not self.full)

    def close(self) -> None:
        """Nothing more is taken or accepted. This takes no lock."""
        self.closed = True
        self._taker.ring()
        self._room.ring()
