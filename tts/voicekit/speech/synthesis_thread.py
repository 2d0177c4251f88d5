"""The thread that runs a synthesizer between a queue of text and a queue of audio."""

import threading
import time

from voicekit.runtime.doorbell import Doorbell
from voicekit.runtime.slots import URGENT_S
from voicekit.speech.audio_queue import AudioQueue
from voicekit.speech.scheduler import Action, Done, Render, Scheduler, Wait
from voicekit.speech.synthesizer import Synthesizer
from voicekit.speech.text_queue import Signal, TextQueue
from voicekit.speech.transcript import Transcript
from voicekit.text.lexicon import Entries
from voicekit.voices.stream import Encode
from voicekit.voices.voice import Style, Voice

READ_AHEAD_WORDS = 200  # more than any utterance has
SPARE_S = 0.05  # several times what the largest rule takes to compile
TOO_SLOW_AFTER_S = 3.0  # of audio, so that a cold start does not count
STALE_S = 0.005  # after a longer wait for a core, the choice is made again


class SynthesisThread:
    """It ends with its text, or with the window that is being made when `text_queue` is closed."""

    def __init__(self, voice: Voice, style: Style, policy: str, lexicon: Entries | None) -> None:
        self._doorbell = Doorbell()
        self.voice = voice
        self.work_s = 0.0
        self._first_asked_s = 0.0
        self._made_all = False
        self.transcript = Transcript(time.perf_counter())
        self.text_queue = TextQueue(self._doorbell, self.transcript)
        self.audio_queue = AudioQueue(self._doorbell)
        self._word_queue = voice.word_queue(lexicon)
        self.scheduler = Scheduler(policy, self._word_queue, voice.cost, style.speed)
        self._synthesizer = Synthesizer(
            self._word_queue,
            self.scheduler,
            lambda: voice.open_stream(style, lambda: self.text_queue.closed),
            voice.sample_rate,
            voice.cost,
            self.audio_queue,
            self.transcript,
            time.perf_counter,
        )

    def start(self, slack_s: float) -> None:
        """Begin, for a consumer that holds this much back in a resampler or a partial frame."""
        self.audio_queue.slack_s = self.scheduler.slack_s = slack_s
        threading.Thread(target=self._run, name="voicekit-speech", daemon=True).start()

    @property
    def idle(self) -> bool:
        """Whether all that was written has been made, up to a flush or the end."""
        return self._made_all and not self.text_queue

    def _run(self) -> None:
        try:
            while not self.text_queue.closed and self._step():
                pass
            if not self.text_queue.closed:
                self.transcript.log("done", time.perf_counter())
            self.audio_queue.finish(self.text_queue.error)
        except BaseException as error:
            self.audio_queue.finish(error)
        finally:
            self._synthesizer.close()

    def _step(self) -> bool:
        """Do one thing, and say whether there is more."""
        if self.audio_queue.full:
            self._doorbell.wait_for(lambda: not self.audio_queue.full or self.text_queue.closed)
            return True
        self._read()
        action, words = self._synthesizer.next(), self._word_queue
        settled = words.flushed or words.ended
        self._made_all = settled and not words.items and isinstance(action, Wait | Done)
        if isinstance(action, Wait):
            self._idle(action.seconds)
        elif isinstance(action, Encode | Render):
            self._work(action)
        else:
            self._synthesizer.do(action)
        return not isinstance(action, Done)

    def _work(self, action: Action) -> None:
        asked_s, lead_s = time.perf_counter(), self.audio_queue.lead_s()
        opening = not self.audio_queue.emitted_s
        self._first_asked_s = self._first_asked_s or asked_s
        with self.voice.slots.take(self._first_asked_s if opening else asked_s + lead_s, opening):
            start_s = time.perf_counter()
            if lead_s < URGENT_S:
                self.voice.cost.queued(start_s - asked_s)
            if start_s - asked_s > STALE_S:
                self._read()
                action = self._synthesizer.next()
            if not self.text_queue.closed:
                self._synthesizer.do(action)
            self.work_s += time.perf_counter() - start_s
        if self.work_s > self.audio_queue.emitted_s >= TOO_SLOW_AFTER_S:
            self.voice.too_slow(self.work_s / self.audio_queue.emitted_s)

    def _wants_text(self) -> bool:
        whole = self.scheduler.policy == "whole"
        return bool(self.text_queue) and (self.text_queue.complete or not whole)

    def _idle(self, seconds: float) -> None:
        """Spare time goes to compiling the text rules, so that a first number need not wait."""
        spare = self.audio_queue.lead_s() > URGENT_S or not self.transcript.begun
        rules = self._word_queue.rules
        if not (spare and seconds > SPARE_S and not self._woken() and rules.compile_one()):
            self._doorbell.wait_for(self._woken, seconds)

    def _woken(self) -> bool:
        return self._wants_text() or self.text_queue.closed

    def _read(self) -> None:
        while self._wants_text() and len(self._word_queue.items) < READ_AHEAD_WORDS:
            self._made_all = False
            match self.text_queue.take():
                case (str(text), at_s):
                    self._synthesizer.feed(text, at_s)
                case (Signal.FLUSH, _):
                    self._synthesizer.flush(cut=True)
                case (Signal.END, _):
                    self._word_queue.end()
