"""The thread that runs a synthesizer between a queue of text and a queue of audio."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext

from voicekit.process.slots import CORE_SLOTS, URGENT_S, Deadline
from voicekit.speech.audio_queue import AudioQueue, Gap
from voicekit.speech.options import Options
from voicekit.speech.state import SpeechState, Stage
from voicekit.speech.synthesizer import Synthesizer
from voicekit.speech.text_queue import Control, TextQueue
from voicekit.voices.names import DEFAULT_VOICE
from voicekit.voices.stream import Wait, Work

READ_AHEAD_WORDS = 200  # more than any utterance has
SPARE_S = 0.05  # several times what the largest rule takes to compile
TOO_SLOW_AFTER_S = 3.0  # of audio, so that a cold start does not count
STALE_S = 0.005  # after a longer wait for a core, the choice is made again

_log = logging.getLogger("voicekit")
_warned: set[str] = set()  # the voices that have been too slow


class SynthesisThread:
    """Makes one speech's audio. An interruption ends it after the window that is being made."""

    def __init__(
        self, options: Options, state: SpeechState, text: TextQueue, audio: AudioQueue
    ) -> None:
        self.voice = voice = options.loaded_voice()
        self.too_slow = False  # whether the work so far took longer than its audio lasts
        self.on_idle: Callable[[], None] = lambda: None
        self._state, self._text, self._audio = state, text, audio
        self._first_asked_s = 0.0
        self._made_all = self._at_mark = False
        style, self._policy = voice.style(options.sid, options.speed), options.policy_for(voice)
        self._word_queue = words = voice.word_queue(options.lexicon)
        clock, wake = time.perf_counter, state.synthesis.ring
        self._synthesizer = Synthesizer(
            voice, style, self._policy, words, audio, state.transcript, clock, wake
        )

    @property
    def idle(self) -> bool:
        """Whether all that was written has been made, up to a flush, a stall or the end."""
        return self._made_all and not self._text

    def start(self) -> None:
        if not self._text:
            self._state.first_text_read.set()
        threading.Thread(target=self._run, name="voicekit-speech", daemon=True).start()

    def _run(self) -> None:
        state, gpu = self._state, self.voice.gpu
        try:
            self.voice.load()  # here, where it holds up neither the caller nor a core slot
            with gpu.room_for_stream() if gpu else nullcontext():
                while self._step():
                    pass
            if not state.interrupted:
                state.transcript.log("done", time.perf_counter())
        except BaseException as error:
            state.error = error
        finally:
            state.transcript.uninterruptible_ahead = False
            state.first_text_read.set()
            self._audio.finish()
            self._synthesizer.close()

    def _step(self) -> bool:
        """Do one thing, and say whether there is more."""
        self._state.synthesis.clear()
        if self._state.interrupted:
            return False
        self._read()
        self._made_all = self._word_queue.source_paused and not self._word_queue.items
        if self._made_all:
            self.on_idle()
        if self._made_all and self._at_mark:
            self._synthesizer.fade_out(Gap.MARK)
            self._at_mark = False
        elif self._synthesizer.done:
            return False
        else:
            step = Wait() if self._audio.full else self._synthesizer.next(CORE_SLOTS.queue_s)
            self._work(step) if isinstance(step, Work) else self._wait(step.seconds)
        return True

    def _read(self) -> None:
        """The end of a model's thinking is read at once, however far behind the voice is."""
        items = self._word_queue.items
        while self._has_text() and (len(items) < READ_AHEAD_WORDS or self._text.may_retract):
            self._made_all = False
            match self._text.take():
                case (str(text), at_s):
                    self._synthesizer.feed(text, at_s)
                case (Control.END, _):
                    self._synthesizer.end()
                case (control, _):
                    self._synthesizer.flush()
                    self._at_mark = control is Control.MARK
        self._state.first_text_read.set()

    def _has_text(self) -> bool:
        waits_for_the_rest = self._policy == "whole" and not self._text.complete
        return bool(self._text) and not self._at_mark and not waits_for_the_rest

    def _work(self, step: Work | Wait) -> None:
        state, asked_s = self._state, time.perf_counter()
        self._first_asked_s = self._first_asked_s or asked_s
        deadline = Deadline(asked_s + self._audio.lead_s())
        if not self._audio.emitted_s:
            deadline = Deadline(self._first_asked_s, opening=True)
        with CORE_SLOTS.take(deadline) as slot:
            start_s = CORE_SLOTS.work_clock()
            if slot.queued_s > STALE_S and not state.interrupted:
                self._read()
                step = self._synthesizer.next(CORE_SLOTS.queue_s)
            if isinstance(step, Work) and not state.interrupted:
                self._synthesizer.make(step)
            state.work_s += CORE_SLOTS.work_clock() - start_s
        self.too_slow = state.work_s > self._audio.emitted_s >= TOO_SLOW_AFTER_S
        if self.too_slow and self.voice.name not in _warned:
            self._warn_too_slow(state.work_s / self._audio.emitted_s)

    def _warn_too_slow(self, rtf: float) -> None:
        name, cheaper = self.voice.name, self.voice.cheaper_precision
        cure = (
            f'the precision "{cheaper}"' if cheaper else f"a faster voice, such as {DEFAULT_VOICE}"
        )
        _warned.add(name)
        _log.warning(
            "%s takes %.1f s here to make a second of speech, so each sentence starts late: "
            "give it more threads, or choose %s",
            *(name, rtf, cure),
        )

    def _wait(self, seconds: float) -> None:
        """Spare time goes to compiling the text rules, so that a first number need not wait."""
        is_urgent = Stage.WRITTEN in self._state and self._audio.lead_s() <= URGENT_S
        has_spare_time = seconds > SPARE_S and not is_urgent and not self._has_text()
        if not (has_spare_time and self._word_queue.rules.compile_one()):
            self._state.synthesis.wait(seconds)
