"""The thread that runs a performer between an inbox and an outbox."""

import atexit
import functools
import math
import threading
import time
from collections.abc import Mapping

from voicekit.speech.audio_queue import Outbox
from voicekit.speech.scheduler import Action, Done, Encode, Render, Scheduler, Wait
from voicekit.speech.synthesizer import Performer, Sound
from voicekit.speech.text_queue import Inbox, Signal
from voicekit.speech.transcript import Transcript
from voicekit.speech.word_queue import Script
from voicekit.voices.cost import URGENT_S
from voicekit.voices.piper.engine import Style
from voicekit.voices.piper.splicer import Splicer
from voicekit.voices.piper.voice import Voice
from voicekit.voices.remote.stream import Relay
from voicekit.voices.remote.voice import RemoteVoice
from voicekit.voices.voice import BaseVoice

READ_AHEAD_ITEMS = 200  # more than any piece has
STALE_S = 0.005  # after a longer wait for a core, the choice is made again


class Worker:
    """Everything of one speech but its source and its consumer."""

    def __init__(
        self, voice: BaseVoice, style: Style, policy: str, lexicon: Mapping[str, str] | None
    ) -> None:
        self._changed = threading.Condition()
        self.voice = voice
        self.work_s = 0.0
        self._first_asked_s = 0.0
        self.transcript = Transcript(time.perf_counter())
        self.inbox = Inbox(self._changed, self.transcript)
        self.outbox = Outbox(self._changed)
        self._script = Script(voice.language, lexicon)
        self.scheduler = Scheduler(policy, self._script, voice.pace, style.speed)
        self._performer = Performer(
            self._script,
            self.scheduler,
            functools.partial(_sound, voice, style, self.inbox),
            voice.sample_rate,
            voice.pace,
            self.outbox,
            self.transcript,
            time.perf_counter,
        )
        self._thread = threading.Thread(target=self._run, name="voicekit-speech", daemon=True)

    def allow_for(self, slack_s: float) -> None:
        """The consumer holds this much audio back, in a resampler or a partial frame."""
        self.outbox.slack_s = self.scheduler.slack_s = slack_s

    def start(self) -> None:
        """Begin."""
        _running.add(self)
        self._thread.start()

    def stop(self) -> None:
        """No more audio will come out, and work ends with the window that is being made."""
        with self._changed:
            self.outbox.finish(drop=True)
            self.inbox.close()

    def join(self) -> None:
        """Wait for the thread to end."""
        self._thread.join()

    def _run(self) -> None:
        try:
            while not self.inbox.closed and self._step():
                pass
            if not self.inbox.closed:
                self.transcript.log("done", time.perf_counter())
            self.outbox.finish(self.inbox.error)
        except BaseException as error:
            self.outbox.finish(error)
        finally:
            self._performer.close()
            _running.discard(self)

    def _step(self) -> bool:
        """Do one thing, and say whether there is more."""
        if self.outbox.full:
            with self._changed:
                self._changed.wait_for(lambda: not self.outbox.full or self.inbox.closed)
            return True
        self._read()
        action = self._performer.next()
        if isinstance(action, Wait):
            self._wait(action.seconds)
        elif isinstance(action, Encode | Render):
            self._work(action)
        else:
            self._performer.do(action)
        return not isinstance(action, Done)

    def _work(self, action: Action) -> None:
        asked_s, lead_s = time.perf_counter(), self.outbox.lead_s()
        opening = not self.outbox.emitted_s
        self._first_asked_s = self._first_asked_s or asked_s
        with self.voice.turns.take(self._first_asked_s if opening else asked_s + lead_s, opening):
            start_s = time.perf_counter()
            if lead_s < URGENT_S:
                self.voice.pace.queued(start_s - asked_s)
            if start_s - asked_s > STALE_S:
                self._read()
                action = self._performer.next()
            if not self.inbox.closed:
                self._performer.do(action)
            self.work_s += time.perf_counter() - start_s

    def _wants_text(self) -> bool:
        whole = self.scheduler.policy == "whole"
        return bool(self.inbox) and (self.inbox.complete or not whole)

    def _read(self) -> None:
        while self._wants_text() and len(self._script.items) < READ_AHEAD_ITEMS:
            match self.inbox.take():
                case (str(text), at_s):
                    self._performer.feed(text, at_s)
                case (Signal.FLUSH, _):
                    self._performer.flush(cut=True)
                case (Signal.END, _):
                    self._script.end()

    def _wait(self, seconds: float) -> None:
        def woken() -> bool:
            return self._wants_text() or self.inbox.closed

        with self._changed:
            self._changed.wait_for(woken, None if seconds == math.inf else seconds)


def _sound(voice: BaseVoice, style: Style, inbox: Inbox) -> Sound:
    if isinstance(voice, RemoteVoice):
        return Relay(voice, style, lambda: inbox.closed)
    assert isinstance(voice, Voice)
    return Splicer(voice, style)


_running: set[Worker] = set()


@atexit.register
def _stop_all() -> None:
    """A thread that is inside the runtime when the interpreter goes down aborts the process."""
    workers = list(_running)
    for worker in workers:
        worker.stop()
    for worker in workers:
        worker.join()
