"""Audio on its way from the synthesizer to the consumer, and where the listener has got to."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress

from voicekit.audio.clip import Audio

MAX_QUEUED_S = 5.0  # synthesis waits for a consumer that is further behind than this


class AudioQueue:
    """A bounded queue of audio, and None where it stops for now. `changed` guards it.

    Unless a device reports it, the playhead is that of a player that starts with the first audio
    and never pauses, but cannot play what has not been collected.
    """

    def __init__(self, changed: threading.Condition) -> None:
        self.device_s: Callable[[], float] | None = None  # how much a device has taken
        self.slack_s = 0.0  # how much the consumer holds back before anything can play it
        self._changed = changed
        self._queue: deque[Audio | None] = deque()
        self._queued_s = 0.0
        self.emitted_s = 0.0
        self._dry_at_s = 0.0
        self._finished = False
        self._error: BaseException | None = None
        self._wake: Callable[[], object] | None = None
        self._starved = False

    @property
    def full(self) -> bool:
        """Whether synthesis should wait."""
        return self._queued_s >= MAX_QUEUED_S

    def played_s(self) -> float:
        """The playhead."""
        with self._changed:
            return self.device_s() if self.device_s else self.emitted_s - self._in_hand_s()

    def lead_s(self) -> float:
        """How long the listener can go on without more."""
        with self._changed:
            ahead_s = self.emitted_s - self.played_s()
            return max(0.0, ahead_s - (0 if self._starved else self.slack_s) - 1e-6)

    def _in_hand_s(self) -> float:
        return max(self._dry_at_s - time.perf_counter(), self._queued_s, 0)

    def put(self, audio: Audio | None) -> None:
        """Add audio, or None."""
        with self._changed:
            if self._finished:
                return
            seconds = _seconds(audio)
            self._dry_at_s = time.perf_counter() + self._in_hand_s() + seconds
            self._queued_s += seconds
            self.emitted_s += seconds
            self._starved = audio is None
            self._queue.append(audio)
            self._notify()

    def finish(self, error: BaseException | None = None, drop: bool = False) -> None:
        """End with a None. The error is raised after the audio; `drop` drops both."""
        with self._changed:
            self.put(None)
            if drop:
                self._queue.clear()
            if drop or not self._finished:
                self._finished, self._error = True, error
            self._notify()

    def __iter__(self) -> Iterator[Audio | None]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._finished)
                if not self._queue:
                    break
                item = self._pop()
            yield item
        self._raise()

    async def __aiter__(self) -> AsyncIterator[Audio | None]:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(ready.set)
        while True:
            with self._changed:
                items, finished = [self._pop()] if self._queue else [], self._finished
                ready.clear()
            if items:
                yield items[0]
            elif finished:
                break
            else:
                await ready.wait()
        self._raise()

    def _pop(self) -> Audio | None:
        self._dry_at_s = time.perf_counter() + self._in_hand_s()
        was_full, item = self.full, self._queue.popleft()
        self._queued_s = self._queued_s - _seconds(item) if self._queue else 0.0
        if was_full:
            self._changed.notify_all()
        return item

    def _notify(self) -> None:
        self._changed.notify_all()
        if self._wake:
            with suppress(RuntimeError):  # the consumer's loop has closed
                self._wake()

    def _raise(self) -> None:
        if self._error:
            raise self._error


def _seconds(audio: Audio | None) -> float:
    return len(audio.array) / audio.sample_rate if audio else 0.0
