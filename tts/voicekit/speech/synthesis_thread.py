"""The thread that runs a synthesizer between a queue of text and a queue of audio."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable

from voicekit.process.slots import CORE_SLOTS, URGENT_S
from voicekit.speech.audio_queue import AudioQueue, Gap
from voicekit.speech.options import Options
from voicekit.speech.scheduler import Scheduler
from voicekit.speech.state import SpeechState, Stage
from voicekit.speech.synthesizer import Action, Done, Synthesizer
from voicekit.speech.text_queue import Control, TextQueue
from voicekit.voices.names import DEFAULT_VOICE
from voicekit.voices.stream import Wait, Work

READ_AHEAD_WORDS = 200  # more than any utterance has
SPARE_S = 0.05  # several times what the largest rule takes to compile
TOO_SLOW_AFTER_S = 3.0  # of audio, so that a cold start does not count
STALE_S = 0.005  # after a longer wait for a core, the choice is made again

_log = logging.getLogger("voicekit")
_warned: set[str] = set()  # the voices that have been too slow
_running: defaultdict[Hashable, set["SynthesisThread"]] = defaultdict(set)  # by model


class SynthesisThread:
    """Makes one speech's audio.

    It ends with the text, or after an interruption with the window that is being made.
    """

    def __init__(
        self, options: Options, state: SpeechState, text: TextQueue, audio: AudioQueue
    ) -> None:
        self.voice = voice = options.loaded_voice()
        self.on_idle: Callable[[], None] = lambda: None
        self._state, self._text, self._audio = state, text, audio
        self._first_asked_s = 0.0
        self._made_all = self._at_mark = False
        style, policy = voice.style(options.sid, options.speed), options.policy_for(voice)
        self._word_queue = voice.word_queue(options.lexicon)
        tempo = voice.tempo(style.speed)

        def delay_s(chars: int, audio_s: float) -> float:
            return voice.delay_s(chars, audio_s * tempo)

        self._scheduler = Scheduler(policy, self._word_queue, delay_s, style.speed)
        self._synthesizer = Synthesizer(
            self._word_queue,
            self._scheduler,
            lambda: voice.open_stream(style, state.synthesis.ring),
            voice.sample_rate,
            audio,
            state.transcript,
            time.perf_counter,
        )

    def start(self) -> None:
        """Begin."""
        self._scheduler.slack_s = self._audio.slack_s
        threading.Thread(target=self._run, name="voicekit-speech", daemon=True).start()

    @property
    def idle(self) -> bool:
        """Whether all that was written has been made, up to a flush, a stall or the end."""
        return self._made_all and not self._text

    def _run(self) -> None:
        state, running = self._state, _running[self.voice.model]
        running.add(self)
        try:
            # On a full GPU a new speech fails here, and takes nothing from one that has begun.
            self.voice.reserve(len(running))
            while not state.interrupted and self._step():
                pass
            if not state.interrupted:
                state.transcript.log("done", time.perf_counter())
        except BaseException as error:
            state.error = error
        finally:
            self._audio.finish()
            self._synthesizer.close()
            running.remove(self)

    def _step(self) -> bool:
        """Do one thing, and say whether there is more."""
        state, words = self._state, self._word_queue
        state.synthesis.clear()
        state.synthesis.wait_for(
            lambda: not self._audio.full or self._must_read() or state.interrupted
        )
        if state.interrupted:
            return False
        action = self._next()
        all_taken = words.source_paused and not words.items
        self._made_all = all_taken and isinstance(action, Wait | Done)
        if self._made_all:
            self.on_idle()
        if self._made_all and self._at_mark:
            self._synthesizer.fade_out(Gap.MARK)
            self._at_mark = False
        elif isinstance(action, Wait):
            self._wait(action.seconds)
        elif isinstance(action, Work):
            self._work(action)
        else:
            self._synthesizer.do(action)
        return not isinstance(action, Done)

    def _next(self) -> Action:
        """Read the text that has come, and decide."""
        items, tone_tags = self._word_queue.items, self._state.tone_tags
        while self._must_read() or (self._wants_text() and len(items) < READ_AHEAD_WORDS):
            self._made_all = False
            match self._text.take():
                case (str(text), at_s):
                    self._synthesizer.feed(text, at_s)
                case (Control.END, _):
                    self._word_queue.end()
                case (control, _):
                    self._synthesizer.flush()
                    self._at_mark = control is Control.MARK
        if tone_tags and not self._text and not any(item.keys for item in items):
            self._state.tone_tags_made = tone_tags
        self._scheduler.queue_s = CORE_SLOTS.wait_s
        return self._synthesizer.next()

    def _wants_text(self) -> bool:
        whole = self._scheduler.policy == "whole"
        return bool(self._text) and not self._at_mark and (self._text.complete or not whole)

    def _must_read(self) -> bool:
        """The end of a model's thinking is read at once, however far behind the voice is."""
        return self._text.may_retract and self._wants_text()

    def _work(self, action: Action) -> None:
        state, asked_s, lead_s = self._state, time.perf_counter(), self._audio.lead_s()
        opening = not self._audio.emitted_s
        self._first_asked_s = self._first_asked_s or asked_s
        with CORE_SLOTS.take(self._first_asked_s if opening else asked_s + lead_s, opening):
            start_s = time.perf_counter()
            if lead_s < URGENT_S:
                CORE_SLOTS.waited(start_s - asked_s)
            if not state.interrupted:
                self._synthesizer.do(self._next() if start_s - asked_s > STALE_S else action)
            state.work_s += time.perf_counter() - start_s
        name, audio_s = self.voice.name, self._audio.emitted_s
        if state.work_s > audio_s >= TOO_SLOW_AFTER_S and name not in _warned:
            _warned.add(name)
            cheaper = self.voice.cheaper_precision
            choice = (
                f'the precision "{cheaper}"'
                if cheaper
                else f"a faster voice, such as {DEFAULT_VOICE}"
            )
            _log.warning(
                "%s takes %.1f s here to make a second of speech, so each sentence starts late: "
                "give it more threads, or choose %s",
                *(name, state.work_s / audio_s, choice),
            )

    def _wait(self, seconds: float) -> None:
        """Spare time goes to compiling the text rules, so that a first number need not wait."""
        spare = self._audio.lead_s() > URGENT_S or Stage.WRITTEN not in self._state
        rules = self._word_queue.rules
        if not (spare and seconds > SPARE_S and not self._wants_text() and rules.compile_one()):
            self._state.synthesis.wait(seconds)
