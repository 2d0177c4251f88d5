"""A speech as frames, sync or async, and paced if wanted."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from voicekit.audio.clip import Audio
from voicekit.audio.framer import FRAME_S, Framer
from voicekit.speech.audio_queue import AudioQueue

CATCH_UP_S = 0.1  # later than this, the clock starts again rather than send a burst


class Pacer:
    """Each frame is due at the start plus the frames sent, so errors do not add up."""

    def __init__(self) -> None:
        self._start_s = -float("inf")
        self._sent = 0

    def delay_s(self, now_s: float) -> float:
        """How long to hold the next frame."""
        if now_s - (self._start_s + self._sent * FRAME_S) > CATCH_UP_S:
            self._start_s, self._sent = now_s, 0
        self._sent += 1
        return max(0, self._start_s + (self._sent - 1) * FRAME_S - now_s)


@dataclass
class _Source:
    audio_queue: AudioQueue
    running: Callable[[bool], AbstractContextManager[None]]
    framer: Framer
    pacer: Pacer | None
    stopped: threading.Event

    def frames(self) -> Iterator[bytes]:
        with self.running(True):
            for audio in self.audio_queue:
                for frame in self._framed(audio):
                    if self.stopped.wait(self._delay_s()):
                        return
                    yield frame

    async def async_frames(self) -> AsyncIterator[bytes]:
        with self.running(False):
            async for audio in self.audio_queue:
                for frame in self._framed(audio):
                    if seconds := self._delay_s():
                        await asyncio.sleep(seconds)
                    if self.stopped.is_set():
                        return
                    yield frame

    def _framed(self, audio: Audio | None) -> list[bytes]:
        return self.framer.push(audio.array) if audio else self.framer.drain()

    def _delay_s(self) -> float:
        return self.pacer.delay_s(time.perf_counter()) if self.pacer else 0


class Frames:
    """An iterator and an async iterator of bytes; use it as one or the other."""

    def __init__(
        self,
        audio_queue: AudioQueue,
        running: Callable[[bool], AbstractContextManager[None]],
        framer: Framer,
        paced: bool,
        stopped: threading.Event,
    ) -> None:
        # The generators do not refer back to this object, so dropping it closes them at once.
        source = _Source(audio_queue, running, framer, Pacer() if paced else None, stopped)
        self._sync, self._async = source.frames(), source.async_frames()

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        return next(self._sync)

    def __aiter__(self) -> "Frames":
        return self

    async def __anext__(self) -> bytes:
        return await anext(self._async)
