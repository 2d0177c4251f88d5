"""Audio on its way from the synthesizer to the consumer, and where the listener has got to."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from voicekit.audio.clip import Audio
from voicekit.runtime.doorbell import Doorbell

MAX_QUEUED_S = 5.0  # synthesis waits for a consumer that is further behind than this


class _Level(NamedTuple):
    """It is replaced whole, so it can be read without a lock."""

    emitted_s: float = 0.0
    queued_s: float = 0.0
    dry_at_s: float = 0.0  # on the clock

    def in_hand_s(self, now_s: float) -> float:
        return max(self.dry_at_s - now_s, self.queued_s, 0)


class AudioQueue:
    """A bounded queue of audio, with None where it stops for now. It rings `maker` for more.

    Unless the consumer has one, the playhead is that of a player that starts with the first audio
    and never pauses, but cannot play what has not been collected.
    """

    def __init__(self, maker: Doorbell) -> None:
        self.playhead_s: Callable[[], float] | None = None  # the consumer's own
        self.slack_s = 0.0  # how much the consumer holds back before anything can play it
        self.dropped = False
        self._maker, self._consumer = maker, Doorbell()
        self._wake: Callable[[], object] = self._consumer.ring
        self._lock = threading.Lock()  # for changes to `_level`
        self._queue: deque[Audio | None] = deque()
        self._level = _Level()
        self._finished = False
        self._error: BaseException | None = None
        self._starved = False

    @property
    def emitted_s(self) -> float:
        """How much audio has been put in."""
        return self._level.emitted_s

    @property
    def full(self) -> bool:
        """Whether synthesis should wait."""
        return self._level.queued_s >= MAX_QUEUED_S

    def played_s(self) -> float:
        """The playhead. This takes no lock."""
        if self.playhead_s:
            return self.playhead_s()
        level = self._level
        return level.emitted_s - level.in_hand_s(time.perf_counter())

    def lead_s(self) -> float:
        """How long the listener can go on without more."""
        ahead_s = self.emitted_s - self.played_s()
        return max(0.0, ahead_s - (0 if self._starved else self.slack_s) - 1e-6)

    def put(self, audio: Audio | None) -> None:
        """Add audio, or None."""
        if self.dropped:
            return
        with self._lock:
            level, seconds, now_s = self._level, _seconds(audio), time.perf_counter()
            dry_at_s = now_s + level.in_hand_s(now_s) + seconds
            self._level = _Level(level.emitted_s + seconds, level.queued_s + seconds, dry_at_s)
            self._starved = audio is None
            self._queue.append(audio)
        self.notify()

    def finish(self, error: BaseException | None = None) -> None:
        """End with a None. The error is raised after the audio."""
        self.put(None)
        self._error, self._finished = error, True
        self.notify()

    def drop(self) -> None:
        """Nothing more comes out, not even an error. This takes no lock."""
        self.dropped = True
        self.notify()

    def __bool__(self) -> bool:
        return bool(self._queue)

    def __iter__(self) -> Iterator[Audio | None]:
        while not self.exhausted():
            if self._queue:
                yield self.pop()
            else:
                self.wait_for(self.has_news)

    async def __aiter__(self) -> AsyncIterator[Audio | None]:
        while not self.exhausted():
            if self._queue:
                yield self.pop()
            else:
                await self.async_wait_for(self.has_news)

    def has_news(self) -> bool:
        """Whether there is something to pop, or an end."""
        return bool(self._queue) or self._finished or self.dropped

    def wait_for(self, ready: Callable[[], bool]) -> None:
        """For the consumer. `ready` is asked again after each `notify`."""
        self._consumer.wait_for(ready)

    async def async_wait_for(self, ready: Callable[[], bool]) -> None:
        """As `wait_for`."""
        loop, notified = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(notified.set)
        try:
            while not ready():
                await notified.wait()
                notified.clear()
        finally:
            self._wake = self._consumer.ring

    def exhausted(self) -> bool:
        """Whether all has been popped. If the audio ended with an error, this then raises it."""
        if self.dropped:
            self._queue.clear()
            return True
        # In this order, since the last audio is queued before the end is marked.
        done = self._finished and not self._queue
        if done and self._error:
            raise self._error
        return done

    def pop(self) -> Audio | None:
        """The next item, which must be there."""
        with self._lock:
            level, now_s, audio = self._level, time.perf_counter(), self._queue.popleft()
            queued_s = level.queued_s - _seconds(audio) if self._queue else 0.0
            self._level = _Level(level.emitted_s, queued_s, now_s + level.in_hand_s(now_s))
        if level.queued_s >= MAX_QUEUED_S:
            self._maker.ring()
        return audio

    def notify(self) -> None:
        """Wake the consumer. This takes no lock."""
        with suppress(RuntimeError):  # the consumer's loop has closed
            self._wake()


def _seconds(audio: Audio | None) -> float:
    return len(audio.array) / audio.sample_rate if audio else 0.0
