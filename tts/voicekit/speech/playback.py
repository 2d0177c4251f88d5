"""A speech that is played a frame at a time, as on a phone line or a WebRTC track."""

import asyncio
import logging
import math
from collections.abc import Callable, Generator
from concurrent.futures import Executor, Future
from typing import Any

from voicekit.audio.framer import FRAME_S, Frame
from voicekit.errors import InputError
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
        except RuntimeError:  # it was added just as the line closed
            self._call(fn)

    def _call(self, fn: Callable[[Future[str]], object]) -> None:
        try:
            fn(self)
        except Exception:
            _log.exception("a turn's callback failed")


class Playback:
    """Ends its turn with what was heard. The `clock` is that of the frames that go out.

    One thread at a time uses it. `delay_s` is always how long a frame takes to reach the ear.
    """

    def __init__(
        self,
        speech: Speech,
        sample_rate: int,
        encoding: str,
        turn: Turn,
        clock: Callable[[], float],
    ) -> None:
        if not isinstance(speech, Speech):
            raise InputError(f"play takes the result of speak(), not {type(speech).__name__}")
        self.turn = turn
        self.begun = False  # whether any of it has gone out
        self._frames, self._clock = speech.frames(sample_rate, encoding), clock
        self._state = self._frames.state
        self._frames_since_end = 0

    def start(self) -> None:
        """Begin its synthesis, if that has not been done."""
        self._frames.start()
        self._state.playhead.clock = self._clock

    def next_frame(self, delay_s: float = 0) -> Frame | None:
        """None is silence. The turn ends once the last frame has reached the ear."""
        self._state.playhead.delay_s, frame, error = delay_s, None, None
        try:
            self.start()
            frame = self._frames.poll()
        except BaseException as caught:  # the speech's own, which its waiter must get
            error = caught
        self.begun |= bool(frame)
        self._frames_since_end = self._frames_since_end + 1 if error or self._frames.ended else 0
        all_heard = self._frames_since_end * FRAME_S > delay_s
        if self._state.interrupted:
            self.cut()
        elif all_heard and error:
            self._frames.close()
            self.turn.set_exception(error)
        elif all_heard:
            self.turn.set_result(self._state.transcript.heard(math.inf))
        return frame

    def fade_out(self, delay_s: float) -> Frame | None:
        """The last frame before a pause or a cut. What is still on its way counts as not heard."""
        self._state.playhead.delay_s, self._frames_since_end = delay_s, 0
        return self._frames.fade_out(self._state.playhead.at_ear_s())

    def cut(self, understood_s: float = 0) -> None:
        """End it now. If the listener has answered it up to a place, that counts as its end."""
        self._state.interrupt()
        heard_s = max(self._state.playhead.heard_s(), understood_s)
        self.turn.interrupted = not understood_s
        self.turn.set_result(self._state.transcript.heard(heard_s))
