"""One call's audio, both ways."""

import math
import threading

import numpy as np

from voicekit.audio import wire_formats
from voicekit.audio.clip import Samples
from voicekit.audio.framer import Frame, frame_samples
from voicekit.errors import InputError, VoicekitError
from voicekit.listening.detector import TalkDetector
from voicekit.listening.turn_taking import TurnTaking, Verdict, is_murmur
from voicekit.speech.playlist import Playlist, Turn
from voicekit.speech.speech import Speech

BETWEEN_TURNS_S = 0.2
MAX_DELAY_S = 5
ECHO_GAIN = 0.125  # -9 dB: the loudest echo that a phone line has
ONSET_MS = 90  # less than BargeIn's, since a pause that was not needed costs little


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
        self._detector = TalkDetector(sample_rate, ONSET_MS, ECHO_GAIN)
        self._turn_taking = TurnTaking()
        self._lock = threading.RLock()
        self._playlist = Playlist(sample_rate, self._encoding, BETWEEN_TURNS_S, live=True)
        self._closed = False

    @property
    def fade_outs(self) -> int:
        """How often the sound has been faded out. A transport then drops what it holds."""
        return self._playlist.fade_outs

    @property
    def caller_audio(self) -> bytes:
        """The last frame in, in the line's format, without our echo."""
        return self._encode(self._detector.cleaned)

    @property
    def delay_s(self) -> float:
        """How long a frame takes to reach the caller's ear. A transport that can tell sets it."""
        return self._playlist.delay_s

    @delay_s.setter
    def delay_s(self, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
            raise InputError(f"delay_s must be a number of seconds from 0, not {seconds!r}")
        self._playlist.delay_s = min(seconds, MAX_DELAY_S)

    def play(self, speech: Speech) -> Turn:
        """Queue a speech. Its synthesis begins now."""
        with self._lock:
            turn = self._playlist.add(speech)
            if self._closed:
                self._interrupt()
        return turn

    def exchange(self, frame: bytes) -> Frame:
        """20 ms from the caller in, and 20 ms for the caller out. It never waits."""
        received = self._checked(frame)
        with self._lock:
            if self._closed:
                raise VoicekitError("this line is closed: make a new Line for the next call")
            out = self._playlist.next_frame(self._turn_taking.paused) or self._silence
            sent = wire_formats.decoded(out, self._encoding)
            for activity in self._detector.hear(received, sent):
                verdict = self._turn_taking.step(activity, ours=bool(self._playlist))
                if verdict is Verdict.PAUSE:
                    self._playlist.fade_out()
                elif verdict is Verdict.INTERRUPT:
                    self._interrupt()
            return out

    def caller_said(self, text: str) -> bool:
        """Take a recognizer's word on a remark. False if it was only a murmur while we spoke."""
        if not isinstance(text, str):
            raise InputError(f"text must be a str, not {type(text).__name__}")
        if not any(map(str.isalnum, text)):
            return False
        with self._lock:
            if self._playlist and is_murmur(text):
                self._turn_taking.murmured()
                return False
            self._interrupt()
            return True

    def close(self) -> None:
        """The call is over. Each turn ends with what was heard of it, and later ones at once."""
        with self._lock:
            self._closed = True
            self._interrupt()

    def _checked(self, frame: bytes) -> Samples:
        wanted = f"{len(self._silence)} bytes (20 ms of {self._encoding} at {self._rate} Hz)"
        if not isinstance(frame, bytes | bytearray | memoryview):
            raise InputError(f"a frame must be {wanted}, not {type(frame).__name__}")
        if len(frame := bytes(frame)) != len(self._silence):
            raise InputError(f"a frame must be {wanted}, not {len(frame)}")
        return wire_formats.decoded(frame, self._encoding)

    def _interrupt(self) -> None:
        self._turn_taking.reset()
        self._playlist.interrupt()
