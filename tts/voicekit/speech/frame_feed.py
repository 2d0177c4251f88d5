"""A speech's frames for a consumer that must never wait, and its playhead."""

import time

from voicekit.audio.framer import FRAME_S, Frame, Framer
from voicekit.speech.pipeline import Pipeline


class FrameFeed:
    """Making one starts the speech. One thread at a time uses it."""

    def __init__(self, pipeline: Pipeline, framer: Framer, blocking: bool) -> None:
        self.pipeline, self.framer = pipeline, framer
        self.ended = False  # whether the last `poll` found no more to come
        self._saw_pause = False
        self._playhead = framer.playhead
        self._handed = 0.0, 0.0  # the position, and when a player would get there
        self._queue = pipeline.start(framer.holds_s, blocking, self._played_s)

    def poll(self) -> Frame | None:
        """The next frame, if one is ready. The speech's error is raised after the last."""
        self.pipeline.check_process()
        self.ended = self.pipeline.interrupted
        if self.ended:
            return None
        self._saw_pause = self.pipeline.paused
        if self._saw_pause:
            return self.fade_out()
        while not (frame := self.framer.pop()) and self._queue:
            self.framer.push(self._queue.pop())
        if frame:
            dry_at_s = max(self._handed[1], time.perf_counter()) + FRAME_S
            self._handed = self._playhead.position_s, dry_at_s
        elif self._queue.exhausted():
            self.ended = self.pipeline.collected = True
        return frame

    def fade_out(self, unplayed_s: float = 0) -> Frame | None:
        """The last frame before a pause, if there was sound. The next `poll` goes back a little."""
        samples = self._playhead.pause(unplayed_s)
        return self.framer.frame(samples) if len(samples) else None

    def wait(self) -> None:
        """After a `poll` that gave nothing, until another may."""
        self._queue.wait_for(self._ready)

    async def async_wait(self) -> None:
        """As `wait`."""
        await self._queue.async_wait_for(self._ready)

    def _ready(self) -> bool:
        changed = self.pipeline.interrupted or self.pipeline.paused != self._saw_pause
        return changed or (not self._saw_pause and self._queue.has_news())

    def _played_s(self) -> float:
        """That of a player that starts with the first frame, and plays only what it has got."""
        position_s, dry_at_s = self._handed
        return max(self._playhead.reached_s, position_s - max(0, dry_at_s - time.perf_counter()))
