"""Speeches that are played in turn, a frame at a time, as on a phone line or a WebRTC track."""

import asyncio
import math
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from typing import Any

from voicekit.audio.framer import FRAME_S, Frame
from voicekit.errors import InputError
from voicekit.speech.frames import Frames
from voicekit.speech.speech import Speech


class Turn(Future[str]):
    """The text that was heard of a speech: await it, or call `result`. It cannot be cancelled."""

    def __await__(self) -> Generator[Any, None, str]:
        return asyncio.wrap_future(self).__await__()


class Playlist:
    """Its frames are its only clock. One thread at a time uses it.

    A `live` one is for a phone line: each speech is made ahead of its turn, and fades out if it is
    interrupted.
    """

    def __init__(
        self, sample_rate: int, encoding: str, gap_s: float = 0, live: bool = False
    ) -> None:
        self.delay_s = 0.0  # how long a frame takes to reach the ear
        self.fade_outs = 0  # how often the sound has been faded out, and what was on its way lost
        self._format, self._gap_s, self._live = (sample_rate, encoding), gap_s, live
        self._turns: deque[tuple[Turn, Frames]] = deque()
        self._fade: Frame | None = None
        self._now_s = 0.0
        self._rest_frames = self._frames_since_end = 0

    def __bool__(self) -> bool:
        return bool(self._turns)

    def add(self, speech: Speech) -> Turn:
        """Queue a speech."""
        if not isinstance(speech, Speech):
            raise InputError(f"play takes the result of speak(), not {type(speech).__name__}")
        turn, frames = Turn(), speech.frames(*self._format)
        if self._live or not self._turns:
            self._start(frames)
        turn.set_running_or_notify_cancel()
        self._turns.append((turn, frames))
        return turn

    def next_frame(self, paused: bool = False) -> Frame | None:
        """Call this once for each frame that goes out. None is silence."""
        while self._turns and self._turns[0][1].state.interrupted:
            if self._live:
                self.fade_out()
            _interrupt(*self._pop())
        frame, self._fade = self._fade, None
        self._rest_frames = max(0, self._rest_frames - 1)
        if self._turns and not (frame or paused or self._rest_frames):
            frame = self._poll(*self._turns[0])
        self._now_s += FRAME_S
        return frame

    def fade_out(self) -> None:
        """Before a pause or an interruption. What is still on its way counts as not heard."""
        frames, self._frames_since_end = self._turns[0][1], 0
        frames.state.playhead.delay_s = self.delay_s
        if fade := frames.fade_out(frames.state.playhead.at_ear_s()):
            self._fade, self.fade_outs = fade, self.fade_outs + 1

    def interrupt(self) -> None:
        """End each turn with what was heard of it."""
        if self._turns:
            self.fade_out()
        turns, self._turns = self._turns, deque()  # first, as a waiter's callback may add another
        for turn, frames in turns:
            _interrupt(turn, frames)

    def _start(self, frames: Frames) -> None:
        frames.start()
        frames.state.playhead.clock = lambda: self._now_s
        frames.state.playhead.delay_s = self.delay_s

    def _poll(self, turn: Turn, frames: Frames) -> Frame | None:
        frame, error = None, None
        try:
            self._start(frames)
            frame = frames.poll()
        except BaseException as caught:  # the speech's own, which its waiter must get
            error = caught
        self._frames_since_end = self._frames_since_end + 1 if error or frames.ended else 0
        if self._frames_since_end * FRAME_S > self.delay_s and not frames.state.interrupted:
            self._rest_frames = round(max(0, self._gap_s - self.delay_s) / FRAME_S)
            self._pop()
            if error:
                frames.close()
                turn.set_exception(error)
            else:
                turn.set_result(frames.state.transcript.heard(math.inf))
        return frame

    def _pop(self) -> tuple[Turn, Frames]:
        self._frames_since_end = 0
        return self._turns.popleft()


def _interrupt(turn: Turn, frames: Frames) -> None:
    (state := frames.state).interrupt()
    turn.set_result(state.transcript.heard(state.playhead.heard_s()))
