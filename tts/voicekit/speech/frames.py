"""A speech as frames of 20 ms: sync or async, paced if wanted, or without ever waiting."""

import asyncio
import time
from collections.abc import Callable
from typing import Self

from voicekit.audio.clip import Audio, joined
from voicekit.audio.framer import FRAME_S, Frame, Framer
from voicekit.speech.audio_queue import AudioQueue
from voicekit.speech.state import SpeechState, Stage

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


class Frames:
    """Iterate over it, sync or async, or `poll` it. One thread at a time uses it.

    Dropping it, or an exception while it waits, interrupts the speech.
    """

    def __init__(
        self,
        state: SpeechState,
        queue: AudioQueue,
        start: Callable[[float, bool], None],
        framer: Framer,
        paced: bool,
    ) -> None:
        self.state, self._queue, self._start, self._framer = state, queue, start, framer
        self.ended = False  # whether the last `poll` found no more to come
        self._pacer = Pacer() if paced else None
        self._started = self._saw_pause = False

    def start(self, blocking: bool = False) -> None:
        """Start the speech, if these frames have not done so yet."""
        if not self._started:
            self._start(self._framer.holds_s, blocking)
            self._started = True

    def poll(self) -> Frame | None:
        """The next frame, if one is ready. The speech's error is raised after the last."""
        state, framer = self.state, self._framer
        state.check_process()
        self.ended, self._saw_pause = state.interrupted, self._paused()
        if self.ended:
            return None
        if self._saw_pause:
            # Paced frames go on, as silence. Others could not: they would never end.
            fade = self.fade_out(framer.buffer.position_s)
            return framer.frame(joined([])) if self._pacer and not fade else fade
        while not (frame := framer.pop()) and self._queue:
            framer.push(item if isinstance(item := self._queue.pop(), Audio) else None)
        if frame:
            state.playhead.advance(framer.buffer.position_s, FRAME_S)
        elif self._queue.exhausted():
            self.ended = True
            state.reach(Stage.COLLECTED)
        return frame

    @property
    def made_s(self) -> float:
        """How much audio there has been so far, with what has not been taken yet."""
        return self._queue.emitted_s

    def must_play_on(self, cut_s: float) -> bool:
        """Whether an uninterruptible word has been taken that is not over by this place."""
        return self._framer.buffer.must_play_on(cut_s)

    def fade_out(self, cut_s: float) -> Frame | None:
        """The last frame before a pause here, if there was sound. The next goes back a little."""
        samples = self._framer.buffer.pause(cut_s)
        self.state.playhead.rewind(cut_s, self._framer.buffer.position_s)
        return self._framer.frame(samples) if len(samples) else None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        self.start(blocking=True)
        try:
            while not (frame := None if self.ended else self.poll()) and not self.ended:
                self.state.consumer.wait_for(self._has_news)
            if frame and self._pacer:
                time.sleep(self._pacer.delay_s(time.perf_counter()))
            if not frame or self.state.interrupted:
                raise StopIteration
        except BaseException:
            self.close()
            raise
        return frame

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Frame:
        self.start()
        try:
            while not (frame := None if self.ended else self.poll()) and not self.ended:
                await self.state.consumer.async_wait_for(self._has_news)
            if frame and self._pacer and (seconds := self._pacer.delay_s(time.perf_counter())):
                await asyncio.sleep(seconds)
            if not frame or self.state.interrupted:
                raise StopAsyncIteration
        except BaseException:
            self.close()
            raise
        return frame

    def close(self) -> None:
        """Interrupt the speech, unless all of its frames have been taken. From any thread."""
        self.state.close()

    async def aclose(self) -> None:
        """Like `close`, for a task."""
        self.close()

    def __del__(self) -> None:
        if self._started:
            self.close()

    def _paused(self) -> bool:
        return self.state.paused and not self.must_play_on(self._framer.buffer.position_s)

    def _has_news(self) -> bool:
        changed = self.state.interrupted or self._paused() != self._saw_pause
        return changed or (not self._saw_pause and self._queue.has_news())
