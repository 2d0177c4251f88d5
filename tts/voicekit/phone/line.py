"""One call's audio, both ways."""

import math
import threading
from collections import deque

import numpy as np

from voicekit.audio import wire_formats
from voicekit.audio.clip import Samples
from voicekit.audio.framer import FRAME_S, Frame, frame_samples
from voicekit.errors import InputError, VoicekitError
from voicekit.listening.detector import Listener
from voicekit.listening.turn_taking import TurnTaking, Verdict, is_murmur
from voicekit.phone.turn import MAX_DELAY_S, Heard, Turn
from voicekit.speech.speech import Speech

BETWEEN_TURNS_S = 0.2


class Line:
    """One for each call, across its turns. Any thread may use it.

    The caller's frames are its only clock, so it does not matter when they come.
    """

    def __init__(self, sample_rate: int = 8000, encoding: str = "mulaw") -> None:
        size, self._encoding = frame_samples(sample_rate), wire_formats.checked(encoding)
        if sample_rate % 100:
            raise InputError(f"a line's sample_rate must be a multiple of 100, not {sample_rate}")
        self._rate, self._encode = sample_rate, wire_formats.PLAIN[self._encoding]
        self._silence = Frame(self._encode(np.zeros(size, np.float32)))
        self._listener = Listener(sample_rate)
        self._turn_taking = TurnTaking()
        self._lock = threading.RLock()
        self._turns: deque[Turn] = deque()
        self._fade: Frame | None = None
        self._rest_frames = 0
        self._delay_s = 0.0
        self._closed = False
        self.cuts = 0  # how often the sound has been cut off; a transport then drops what it holds

    @property
    def caller_audio(self) -> bytes:
        """The last frame in, in the line's format, without our echo."""
        return self._encode(self._listener.cleaned)

    @property
    def delay_s(self) -> float:
        """How long a frame takes to reach the caller's ear. A transport that can tell sets it."""
        return self._delay_s

    @delay_s.setter
    def delay_s(self, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
            raise InputError(f"delay_s must be a number of seconds from 0, not {seconds!r}")
        self._delay_s = min(seconds, MAX_DELAY_S)

    def play(self, speech: Speech) -> Heard:
        """Queue a speech. Its synthesis begins now."""
        if not isinstance(speech, Speech):
            raise InputError(f"play takes the result of speak(), not {type(speech).__name__}")
        turn = Turn(speech.frames(self._rate, self._encoding).feed())
        with self._lock:
            self._turns.append(turn)
            if self._closed:
                self._end_turns()
        return turn.heard

    def exchange(self, frame: bytes) -> Frame:
        """20 ms from the caller in, and 20 ms for the caller out. It never waits."""
        received = self._checked(frame)
        with self._lock:
            if self._closed:
                raise VoicekitError("this line is closed: make a new Line for the next call")
            out = self._next_frame()
            sent = wire_formats.decoded(out, self._encoding)
            for caller in self._listener.hear(received, sent):
                verdict = self._turn_taking.step(caller, ours=bool(self._turns))
                if verdict is Verdict.PAUSE:
                    self._cut_sound()
                elif verdict is Verdict.END:
                    self._end_turns()
            return out

    def caller_said(self, text: str) -> bool:
        """Take a recognizer's word on a remark. False if it was only a murmur while we spoke."""
        if not isinstance(text, str):
            raise InputError(f"text must be a str, not {type(text).__name__}")
        if not any(map(str.isalnum, text)):
            return False
        with self._lock:
            if self._turns and is_murmur(text):
                self._turn_taking.murmured()
                return False
            self._end_turns()
            return True

    def close(self) -> None:
        """The call is over. Each turn ends with what was heard of it, and later ones at once."""
        with self._lock:
            self._closed = True
            self._end_turns()

    def _checked(self, frame: bytes) -> Samples:
        wanted = f"{len(self._silence)} bytes (20 ms of {self._encoding} at {self._rate} Hz)"
        if not isinstance(frame, bytes | bytearray | memoryview):
            raise InputError(f"a frame must be {wanted}, not {type(frame).__name__}")
        if len(frame := bytes(frame)) != len(self._silence):
            raise InputError(f"a frame must be {wanted}, not {len(frame)}")
        return wire_formats.decoded(frame, self._encoding)

    def _next_frame(self) -> Frame:
        while self._turns and self._turns[0].interrupted:
            self._cut_sound()
            self._turns.popleft().cut()
        fade, self._fade = self._fade, None
        self._rest_frames = max(0, self._rest_frames - 1)
        if fade or not self._turns or self._turn_taking.paused or self._rest_frames:
            return fade or self._silence
        frame = self._turns[0].next_frame()
        if self._turns[0].has_arrived(self._delay_s):
            self._rest_frames = round(max(0, BETWEEN_TURNS_S - self._delay_s) / FRAME_S)
            self._turns.popleft().finish()
        return frame or self._silence

    def _cut_sound(self) -> None:
        if fade := self._turns[0].pause(self._delay_s):
            self._fade, self.cuts = fade, self.cuts + 1

    def _end_turns(self) -> None:
        if self._turns:
            self._cut_sound()
        self._turn_taking.reset()
        turns, self._turns = self._turns, deque()  # first, as a waiter's callback may play another
        for turn in turns:
            turn.cut()
