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
from voicekit.listening.murmurs import is_hello, is_murmur
from voicekit.listening.remarks import RemarkCutter
from voicekit.listening.turn_taking import TurnTaking, Verdict
from voicekit.phone.hold_music import HoldMusic
from voicekit.phone.inbox import Inbox
from voicekit.phone.recording import Recording
from voicekit.phone.turn_queue import TurnQueue
from voicekit.speech.playlist import Queued, Turn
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
        self._turn_taking = TurnTaking()
        self._turns = TurnQueue(sample_rate, self._encoding)
        self._overlapped: list[Queued] = []  # the turns that there were when the last remark began
        self._cutter = RemarkCutter(sample_rate)
        self._remarks = Inbox[Audio](UNREAD_REMARKS_S * sample_rate, lambda each: len(each.array))
        self._music: HoldMusic | None = None
        self._before_music: list[Queued] = []
        self._recording: Recording | None = None
        self._starting_to_record = threading.Lock()
        self._recorded_fade_outs = 0
        self._spoke_at_s = 0.0
        self._lock = threading.RLock()
        self._closed = False

    @property
    def fade_outs(self) -> int:
        """How often the sound has been faded out. A transport then drops what it holds."""
        return self._turns.fade_outs

    @property
    def caller_audio(self) -> bytes:
        """The last frame in, in the line's format, without our echo."""
        return self._encode(self._detector.cleaned)

    @property
    def silence_s(self) -> float:
        """Since either side last spoke. Hold music is not speech.

        It is infinite once the line has closed, so that a loop that waits for a silence ends.
        """
        return math.inf if self._closed else max(0.0, self._turns.now_s - self._spoke_at_s)

    @property
    def delay_s(self) -> float:
        """How long a frame takes to reach the caller's ear. A transport that can tell sets it."""
        return self._turns.delay_s

    @delay_s.setter
    def delay_s(self, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
            raise InputError(f"delay_s must be a number of seconds from 0, not {seconds!r}")
        self._turns.delay_s = min(seconds, MAX_DELAY_S)

    def play(self, speech: Speech | Audio, *, interruptible: bool = True) -> Turn:
        """Queue a speech, whose synthesis begins now. An Audio with no words is hold music."""
        with self._lock:
            if isinstance(speech, Audio):
                turn = self._hold(speech)
            else:
                turn = self._turns.add(speech, interruptible)
            if self._closed:
                self._end_all()
        return turn

    def clear(self) -> None:
        """End the interruptible turns, each with what was heard of it, and the hold music."""
        with self._lock:
            self._turns.close_question()
            self._turns.clear()
            self._end_music(interrupted=True)

    def exchange(self, frame: bytes) -> Frame:
        """20 ms from the caller in, and 20 ms for the caller out. It never waits."""
        received = self._checked(frame)
        with self._lock:
            self._check_open()
            out, sent = self._next_frame()
            self._listen(received, sent)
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
        murmur, hello = is_murmur(text), is_hello(text)
        with self._lock:
            now = self._turns.moment()
            then = self._turn_taking.moment or now
            asked, awaiting = then.asked or now.asked, then.awaiting or now.awaiting
            answers = asked or then.yielding or now.yielding
            needs_no_reply = not answers if murmur else hello and (awaiting or not then.speaking)
            if self._turns and needs_no_reply:
                self._turn_taking.murmured()
                return False
            self._turns.close_question()
            if not (murmur and awaiting):  # "Sure." must not cancel the tool call that it agrees to
                self._turns.give_way(self._turns.turns(), asked)
            self._turn_taking.yielded()
            return True

    def record(self, path: str | os.PathLike[str]) -> None:
        """Write both sides to a new WAV file, until the line closes."""
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"record takes a path, not {type(path).__name__}")
        self._check_open()
        with self._starting_to_record:
            if self._recording:
                raise VoicekitError("this line is being recorded already: call record once")
            recording = Recording(Path(path), self._rate)  # no frame must wait for the disk
            with self._lock:
                self._recording = recording
        if self._closed:
            self.close()

    def close(self) -> None:
        """The call is over. Each turn ends with what was heard of it, and later ones at once."""
        with self._lock:
            self._closed = True
            self._end_all()
            self._turns.close()
            unfinished = self._cutter.flush()
            self._remarks.put(*[unfinished] if unfinished else [], last=True)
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
        frame = self._turns.next_frame(self._turn_taking.paused)
        samples = wire_formats.decoded(frame, self._encoding) if frame else self._zeros
        if frame:
            self._spoke_at_s = self._turns.now_s + self.delay_s
        if (music := self._next_music(speaking=bool(frame))) is None:
            return frame or self._silence, samples
        mixed = Frame(self._encode(samples + music))
        mixed.words = frame.words if frame else ()
        return mixed, samples + music

    def _listen(self, received: Samples, sent: Samples) -> None:
        taking, turns = self._turn_taking, self._turns
        for activity in self._detector.hear(received, sent):
            self._overlapped = self._overlapped if taking.in_remark else turns.turns()
            if verdict := taking.step(activity, turns):
                self._follow(verdict)
            if taking.in_remark and (activity.may_talk or activity.voiced):
                self._spoke_at_s = max(self._spoke_at_s, turns.now_s)
        if remark := self._cutter.push(self._detector.cleaned, taking.in_remark):
            self._remarks.put(remark)
        if self._recording:
            if self._recorded_fade_outs < turns.fade_outs:
                self._recording.drop_unheard()
            self._recording.add(self._detector.cleaned, sent, self.delay_s)
        self._recorded_fade_outs = turns.fade_outs

    def _follow(self, verdict: Verdict) -> None:
        turns, moment = self._turns, self._turn_taking.moment
        if verdict is Verdict.INTERRUPTED:
            turns.give_way(turns.turns(), bool(moment and moment.asked))
            return
        turns.close_question()
        if moment and not moment.awaiting:
            turns.give_way(self._overlapped, answered=True)

    def _hold(self, music: Audio) -> Turn:
        if music.words:
            raise InputError("an Audio with words is a prompt, not hold music: play speak(audio)")
        if not len((music := checked_audio(music)).array):
            raise InputError("the hold music is empty")
        self._end_music(interrupted=False)
        self._music = HoldMusic(music, self._rate, self._turns.new_turn())
        self._before_music = self._turns.turns()
        return self._music.turn

    def _next_music(self, speaking: bool) -> Samples | None:
        """It waits for the speech that was queued before it, and gives way to any other."""
        if not (music := self._music):
            return None
        waiting = not speaking and (music.begun or self._turns.is_idle())
        samples = music.next_frame(waiting and not self._turn_taking.in_remark)
        if speaking and (music.begun or not set(self._turns.turns()[:1]) <= {*self._before_music}):
            self._end_music(interrupted=False)
        return samples

    def _end_music(self, interrupted: bool) -> None:
        if music := self._music:
            self._music, self._before_music, music.turn.interrupted = None, [], interrupted
            music.turn.set_result("")

    def _end_all(self) -> None:
        self._turns.interrupt()
        self._end_music(interrupted=True)
