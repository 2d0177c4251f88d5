"""Speeches that are played in turn, a frame at a time, as on a phone line or a WebRTC track."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from voicekit.audio.framer import FRAME_S, Frame
from voicekit.errors import InputError
from voicekit.speech.frames import Frames
from voicekit.speech.speech import Speech

_log = logging.getLogger("voicekit")


class Turn(Future[str]):
    """The text that was heard of a speech: await it, or call `result`. It cannot be cancelled.

    Its callbacks run on `callbacks`, if given, so that they cannot hold up whoever ends it.
    """

    def __init__(self, callbacks: Executor | None) -> None:
        super().__init__()
        self.interrupted = False  # whether it was cut short; set before it is done
        self._callbacks = callbacks
        self.set_running_or_notify_cancel()

    def add_done_callback(self, fn: Callable[[Future[str]], object]) -> None:
        if (callbacks := self._callbacks) and not self.done():
            super().add_done_callback(lambda _: self._submit(callbacks, fn))
        else:
            super().add_done_callback(fn)

    def __await__(self) -> Generator[Any, None, str]:
        ended = Turn(None)  # it is told at once, and not after a slow callback
        super().add_done_callback(lambda _: ended.set_result(""))
        yield from asyncio.wrap_future(ended).__await__()
        return self.result()

    def _submit(self, callbacks: Executor, fn: Callable[[Future[str]], object]) -> None:
        try:
            callbacks.submit(self._call, fn)
        except RuntimeError:  # it was added just as the playlist closed
            self._call(fn)

    def _call(self, fn: Callable[[Future[str]], object]) -> None:
        try:
            fn(self)
        except Exception:
            _log.exception("a turn's callback failed")


@dataclass(eq=False)
class Queued:
    """A speech in a playlist."""

    turn: Turn
    frames: Frames
    interruptible: bool = True
    begun: bool = False  # whether any of it has gone out
    frames_since_end: int = 0
    counts_as_heard_s: float = 0.0  # a caller who answers it has understood it up to here


class Playlist:
    """Plays turns in order. Its frames are its only clock. One thread at a time uses it.

    A `live` one is for a phone line: each speech is made ahead of its turn, and fades out if it is
    cut. Callbacks then run in order, on a thread of their own.
    """

    def __init__(
        self, sample_rate: int, encoding: str, gap_s: float = 0, live: bool = False
    ) -> None:
        self.delay_s = 0.0  # how long a frame takes to reach the ear
        self.fade_outs = 0  # how often the sound has been faded out, and what was on its way lost
        self.now_s = 0.0
        self._format, self._gap_s, self._live = (sample_rate, encoding), gap_s, live
        self._callbacks = ThreadPoolExecutor(1, "voicekit-callbacks") if live else None
        self._queue: deque[Queued] = deque()
        self._fade: Frame | None = None
        self._rest_frames = 0

    def __bool__(self) -> bool:
        return bool(self._queue)

    def new_turn(self) -> Turn:
        """A turn whose callbacks run on this playlist's thread for them."""
        return Turn(self._callbacks)

    def add(self, speech: Speech, interruptible: bool = True) -> Turn:
        """Queue a speech."""
        if not isinstance(speech, Speech):
            raise InputError(f"play takes the result of speak(), not {type(speech).__name__}")
        queued = Queued(self.new_turn(), speech.frames(*self._format), interruptible)
        if self._live or not self._queue:
            self._start(queued.frames)
        self._queue.append(queued)
        return queued.turn

    def next_frame(self, paused: bool = False) -> Frame | None:
        """Call this once for each frame that goes out. None is silence."""
        while self._queue and self._queue[0].frames.state.interrupted:
            self._cut(self._queue[0])
        frame, self._fade = self._fade, None
        self._rest_frames = max(0, self._rest_frames - 1)
        if self._queue and not (frame or paused or self._rest_frames):
            frame = self._poll(self._queue[0])
        self.now_s += FRAME_S
        return frame

    def interrupt(self) -> None:
        """End each turn now, with what was heard of it."""
        for queued in list(self._queue):
            self._cut(queued)

    def close(self) -> None:
        """End the callbacks' thread once those that are due have run. All turns must have ended."""
        if self._callbacks:
            self._callbacks.shutdown(wait=False)

    def _fade_out(self) -> None:
        """Before a pause or a cut. What is still on its way counts as not heard."""
        frames, self._queue[0].frames_since_end = self._queue[0].frames, 0
        frames.state.playhead.delay_s = self.delay_s
        if fade := frames.fade_out(frames.state.playhead.at_ear_s()):
            self._fade, self.fade_outs = fade, self.fade_outs + 1

    def _cut(self, queued: Queued) -> None:
        if self._live and queued is self._queue[0]:
            self._fade_out()
        self._queue.remove(queued)
        (state := queued.frames.state).interrupt()
        heard_s = max(state.playhead.heard_s(), queued.counts_as_heard_s)
        queued.turn.interrupted = not queued.counts_as_heard_s
        queued.turn.set_result(state.transcript.heard(heard_s))

    def _start(self, frames: Frames) -> None:
        frames.start()
        frames.state.playhead.clock = lambda: self.now_s
        frames.state.playhead.delay_s = self.delay_s

    def _poll(self, queued: Queued) -> Frame | None:
        frames, frame, error = queued.frames, None, None
        try:
            self._start(frames)
            frame = frames.poll()
        except BaseException as caught:  # the speech's own, which its waiter must get
            error = caught
        queued.begun |= bool(frame)
        queued.frames_since_end = queued.frames_since_end + 1 if error or frames.ended else 0
        if queued.frames_since_end * FRAME_S > self.delay_s and not frames.state.interrupted:
            self._rest_frames = round(max(0, self._gap_s - self.delay_s) / FRAME_S)
            self._queue.popleft()
            if error:
                frames.close()
                queued.turn.set_exception(error)
            else:
                queued.turn.set_result(frames.state.transcript.heard(math.inf))
        return frame
