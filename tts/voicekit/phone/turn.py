"""One speech on a line."""

import asyncio
import math
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from typing import Any

from voicekit.audio.framer import FRAME_S, FRAMES_PER_S, Frame
from voicekit.speech.frame_feed import FrameFeed

MAX_DELAY_S = 5


class Heard(Future[str]):
    """The text that the caller heard: await it, or call `result`. A waiter cannot cancel it."""

    def __await__(self) -> Generator[Any, None, str]:
        return asyncio.wrap_future(self).__await__()


class Turn:
    """It remembers how far into the speech each frame was, since the caller's ear is behind."""

    def __init__(self, feed: FrameFeed) -> None:
        self.heard = Heard()
        self.heard.set_running_or_notify_cancel()
        self._feed, self._playhead = feed, feed.framer.playhead
        self._positions_s = deque([0.0], maxlen=MAX_DELAY_S * FRAMES_PER_S)
        self._frames_since_end = 0
        self._error: BaseException | None = None

    @property
    def interrupted(self) -> bool:
        """Whether the speech's owner has stopped it."""
        return self._feed.pipeline.interrupted

    def next_frame(self) -> Frame | None:
        """Call this once for each frame of the line, unless the turn is paused."""
        try:
            frame = self._feed.poll()
            ended = self._feed.ended
        except BaseException as error:  # the speech's own, which its waiter must get
            frame, ended, self._error = None, True, error
        self._frames_since_end = self._frames_since_end + 1 if ended else 0
        self._positions_s.append(self._playhead.position_s)
        return frame

    def has_arrived(self, delay_s: float) -> bool:
        """Whether its last frame has reached the caller's ear."""
        return self._frames_since_end * FRAME_S > delay_s

    def pause(self, delay_s: float) -> Frame | None:
        """The frame that fades it out. What is still on its way counts as not heard."""
        frame = self._feed.fade_out(max(0, self._playhead.position_s - self._at_ear_s(delay_s)))
        self._positions_s.clear()
        self._positions_s.append(self._playhead.position_s)
        self._frames_since_end = 0
        return frame

    def finish(self) -> None:
        """All of it was heard."""
        text = self._feed.pipeline.heard(math.inf)
        self._feed.pipeline.close()
        self.heard.set_exception(self._error) if self._error else self.heard.set_result(text)

    def cut(self) -> None:
        """Stop it where `pause` left it, or before it began."""
        self.heard.set_result(self._feed.pipeline.interrupt(self._playhead.reached_s))

    def _at_ear_s(self, delay_s: float) -> float:
        return self._positions_s[max(-1 - round(delay_s / FRAME_S), -len(self._positions_s))]
