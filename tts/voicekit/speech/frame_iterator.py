"""A speech as frames, sync or async, and paced if wanted."""

import asyncio
import time
from collections.abc import AsyncGenerator, Generator
from contextlib import closing, suppress
from typing import Self

from voicekit.audio.clip import joined
from voicekit.audio.framer import FRAME_S, Frame, Framer
from voicekit.speech.frame_feed import FrameFeed
from voicekit.speech.pipeline import Pipeline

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


class FrameIterator:
    """An iterator and an async iterator of frames; use it as one or the other."""

    def __init__(self, pipeline: Pipeline, framer: Framer, paced: bool) -> None:
        self._pipeline, self._framer = pipeline, framer
        # The generators do not refer back to this object, so dropping it closes them at once.
        self._sync = _frames(pipeline, framer, paced)
        self._async = _async_frames(pipeline, framer, paced)

    @property
    def interrupted(self) -> bool:
        """Whether a frame that has been taken but not yet sent should be dropped."""
        return self._pipeline.interrupted

    def feed(self) -> FrameFeed:
        """In place of iterating, for a consumer that must never wait."""
        return FrameFeed(self._pipeline, self._framer, blocking=False)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        return next(self._sync)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Frame:
        return await anext(self._async)

    def close(self) -> None:
        """Interrupt the speech, unless all of its frames have been taken. From any thread."""
        self._pipeline.close()

    async def aclose(self) -> None:
        """As `close`."""
        self.close()
        with suppress(RuntimeError):  # another task is waiting for a frame, and is woken
            await self._async.aclose()


def _frames(pipeline: Pipeline, framer: Framer, paced: bool) -> Generator[Frame, None, None]:
    feed, pacer = FrameFeed(pipeline, framer, blocking=True), Pacer()
    with closing(pipeline):
        while (frame := _next(feed, paced)) or not feed.ended:
            if not frame:
                feed.wait()
                continue
            if paced:
                time.sleep(pacer.delay_s(time.perf_counter()))
            if not pipeline.interrupted:
                yield frame


async def _async_frames(
    pipeline: Pipeline, framer: Framer, paced: bool
) -> AsyncGenerator[Frame, None]:
    feed, pacer = FrameFeed(pipeline, framer, blocking=False), Pacer()
    with closing(pipeline):
        while (frame := _next(feed, paced)) or not feed.ended:
            if not frame:
                await feed.async_wait()
                continue
            if paced and (seconds := pacer.delay_s(time.perf_counter())):
                await asyncio.sleep(seconds)
            if not pipeline.interrupted:
                yield frame


def _next(feed: FrameFeed, paced: bool) -> Frame | None:
    """Paced frames go on through a pause, as silence. Others could not: they would never end."""
    frame = feed.poll()
    silent = not frame and paced and feed.pipeline.paused and not feed.ended
    return feed.framer.frame(joined([])) if silent else frame
