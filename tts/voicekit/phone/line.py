"""One call's audio, both ways."""

import math
import os
import threading
from collections.abc import AsyncIterator
from pathlib import Path

import numpy as np

from voicekit.audio import wire_formats
from voicekit.audio.clip import Audio, Samples
from voicekit.audio.framer import Frame, frame_samples
from voicekit.errors import InputError, VoicekitError
from voicekit.listening.detector import TalkDetector
from voicekit.listening.greeting import Greeting
from voicekit.listening.remarks import RemarkCutter
from voicekit.phone.hold_music import HoldMusic
from voicekit.phone.recording import Recording
from voicekit.phone.turn_queue import QueuedTurn, TurnQueue
from voicekit.phone.turn_taking import TurnTaking
from voicekit.process.inbox import Inbox
from voicekit.speech.playback import Turn
from voicekit.speech.speech import Speech, checked_audio

MAX_DELAY_S = 5
ECHO_GAIN = 0.125  # -9 dB: the loudest echo that a phone line has
ONSET_MS = 90  # less than BargeIn's, since a pause that was not needed costs little
UNREAD_REMARKS_S = 120


class Line:
    """The audio of one phone call, both ways. Any thread may use it.

    The caller's frames are its only clock, so it does not matter when they come.
    """

    def __init__(self, sample_rate: int = 8000, encoding: str = "mulaw") -> None:
        size, self._encoding = frame_samples(sample_rate), wire_formats.checked(encoding)
        if sample_rate % 100:
            raise InputError(f"a line's sample_rate must be a multiple of 100, not {sample_rate}")
        self._rate, self._encode = sample_rate, wire_formats.PLAIN[self._encoding]
        self._zeros = np.zeros(size, np.float32)
        self._silence = Frame(self._encode(self._zeros))
        self._detector = TalkDetector(sample_rate, ONSET_MS, ECHO_GAIN)
        self._queue = TurnQueue(sample_rate, self._encoding)
        self._turn_taking = TurnTaking(self._queue)
        self._greeting = Greeting(sample_rate)
        self._answered_by: Turn | None = None
        self._cutter = RemarkCutter(sample_rate)
        self._remarks = Inbox[Audio](UNREAD_REMARKS_S * sample_rate, lambda each: len(each.array))
        self._music: HoldMusic | None = None
        self._before_music: list[QueuedTurn] = []
        self._recording: Recording | None = None
        self._starting_to_record = threading.Lock()
        self._spoke_at_s = 0.0
        self._lock = threading.RLock()
        self._closed = False

    @property
    def fade_outs(self) -> int:
        """How often the sound has been faded out. A transport then drops what it holds."""
        return self._queue.fade_outs

    @property
    def caller_audio(self) -> bytes:
        """The last frame in, in the line's format, without our echo."""
        return self._encode(self._detector.cleaned)

    @property
    def silence_s(self) -> float:
        """Since either side last spoke. Hold music is not speech.

        It is infinite once the line has closed, so that a loop that waits for a silence ends.
        """
        return math.inf if self._closed else max(0.0, self._queue.now_s - self._spoke_at_s)

    @property
    def delay_s(self) -> float:
        """How long a frame takes to reach the caller's ear. A transport that can tell sets it."""
        return self._queue.delay_s

    @delay_s.setter
    def delay_s(self, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
            raise InputError(f"delay_s must be a number of seconds from 0, not {seconds!r}")
        self._queue.delay_s = min(seconds, MAX_DELAY_S)

    def play(self, speech: Speech | Audio, *, interruptible: bool = True) -> Turn:
        """Queue a speech, whose synthesis begins now. An Audio with no words is hold music."""
        with self._lock:
            if isinstance(speech, Audio):
                turn = self._hold(speech)
            else:
                turn = self._queue.add(speech, interruptible)
            if self._closed:
                self._end_all()
        return turn

    def answered_by(self) -> Turn:
        """Gives "person" or "machine" once the greeting is over. Until then, we say nothing."""
        with self._lock:
            if not self._answered_by:
                self._answered_by = self._queue.new_turn()
                self._turn_taking.await_greeting()
                self._remarks.clear()
                self._tell_who_answered()
            return self._answered_by

    def clear(self) -> None:
        """End the interruptible turns, each with what was heard of it, and the hold music."""
        with self._lock:
            self._queue.close_question()
            self._queue.clear()
            self._end_music(interrupted=True)

    def exchange(self, frame: bytes | None) -> Frame:
        """20 ms from the caller in, or None if nothing came; and 20 ms out. It never waits."""
        received = self._zeros if frame is None else self._checked(frame)
        with self._lock:
            self._check_open()
            out, sent = self._next_frame()
            self._listen(received, sent)
            if self._recording:
                self._recording.add(self._detector.cleaned, sent, self.delay_s, self.fade_outs)
            return out

    def remarks(self) -> AsyncIterator[Audio]:
        """What the caller has said, without our echo, each time that they have stopped."""
        return self._remarks

    def caller_said(self, text: str) -> bool:
        """Take a recognizer's word on the last remark. True if it calls for a reply."""
        if not isinstance(text, str):
            raise InputError(f"text must be a str, not {type(text).__name__}")
        if not any(map(str.isalnum, text)):
            return False
        for queued in self._queue.turns:
            queued.wait_until_read()
        with self._lock:
            return self._turn_taking.caller_said(text)

    def key_pressed(self) -> None:
        """For a transport. A key is no speech, but it ends a silence and answers a question."""
        with self._lock:
            self._spoke_at_s = max(self._spoke_at_s, self._queue.now_s)
            self._queue.close_question()

    def record(self, path: str | os.PathLike[str]) -> None:
        """Write both sides to a new WAV file, until the line closes."""
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"record takes a path, not {type(path).__name__}")
        self._check_open()
        with self._starting_to_record:
            if self._recording:
                raise VoicekitError("this line is being recorded already: call record once")
            recording = Recording(Path(path), self._rate)  # frames must not wait for the disk
            with self._lock:
                self._recording = recording
        if self._closed:
            self.close()

    def close(self) -> None:
        """The call is over. Each turn ends with what was heard of it, and later ones at once."""
        with self._lock:
            self._closed = True
            self._end_all()
            self._tell_who_answered()
            self._queue.close()
            if unfinished := self._cutter.flush():
                self._remarks.put(unfinished)
            self._remarks.put(last=True)
            recording, self._recording = self._recording, None
        if recording:
            recording.close()

    def _check_open(self) -> None:
        if self._closed:
            raise VoicekitError("this line is closed: make a new Line for the next call")

    def _checked(self, frame: bytes) -> Samples:
        is_bytes = isinstance(frame, bytes | bytearray | memoryview)
        if is_bytes and len(frame := bytes(frame)) == len(self._silence):
            return wire_formats.decoded(frame, self._encoding)
        raise InputError(
            f"a frame must be {len(self._silence)} bytes (20 ms of {self._encoding} at "
            f"{self._rate} Hz), not {len(frame) if is_bytes else type(frame).__name__}"
        )

    def _next_frame(self) -> tuple[Frame, Samples]:
        """As bytes and as samples."""
        frame = self._queue.next_frame(self._turn_taking.paused, self._turn_taking.in_greeting)
        samples = wire_formats.decoded(frame, self._encoding) if frame else self._zeros
        if frame:
            self._spoke_at_s = self._queue.now_s + self.delay_s
        if (music := self._next_music(speaking=bool(frame))) is None:
            return frame or self._silence, samples
        mixed = Frame(self._encode(samples + music))
        mixed.words = frame.words if frame else ()
        return mixed, samples + music

    def _listen(self, received: Samples, sent: Samples) -> None:
        turn_taking, has_voice = self._turn_taking, False
        for activity in self._detector.hear(received, sent):
            turn_taking.hear(activity)
            has_voice |= turn_taking.in_remark and (activity.may_talk or activity.voiced)
        if has_voice:
            self._spoke_at_s = max(self._spoke_at_s, self._queue.now_s)
        remark = self._cutter.push(self._detector.cleaned, turn_taking.in_remark)
        if remark and not turn_taking.in_greeting:
            self._remarks.put(remark)
        self._greeting.hear(self._detector.cleaned, has_voice)
        self._tell_who_answered()

    def _tell_who_answered(self) -> None:
        """The greeting is no remark: a program that replied to it would cancel its own message."""
        turn = self._answered_by
        is_decided = self._greeting.is_over or self._closed
        if turn and is_decided and not turn.done():
            self._turn_taking.greeting_ended()
            self._cutter.flush()
            turn.interrupted = not self._greeting.is_over
            turn.set_result(self._greeting.answered_by)

    def _hold(self, music: Audio) -> Turn:
        if music.words:
            raise InputError("an Audio with words is a prompt, not hold music: play speak(audio)")
        if not len((music := checked_audio(music)).array):
            raise InputError("the hold music is empty")
        self._end_music(interrupted=False)
        self._music = HoldMusic(music, self._rate, self._queue.new_turn())
        self._before_music = self._queue.turns
        return self._music.turn

    def _next_music(self, speaking: bool) -> Samples | None:
        """It waits for the speech that was queued before it, and gives way to any other."""
        if not (music := self._music):
            return None
        is_callers_turn = self._turn_taking.in_remark or self._turn_taking.in_greeting
        line_is_free = not speaking and not is_callers_turn
        samples = music.next_frame(line_is_free and (music.begun or self._queue.is_idle()))
        is_later_speech = any(turn not in self._before_music for turn in self._queue.turns[:1])
        if speaking and (music.begun or is_later_speech):
            self._end_music(interrupted=False)
        return samples

    def _end_music(self, interrupted: bool) -> None:
        if music := self._music:
            self._music, self._before_music, music.turn.interrupted = None, [], interrupted
            music.turn.set_result("")

    def _end_all(self) -> None:
        self._queue.hang_up()
        self._end_music(interrupted=True)
