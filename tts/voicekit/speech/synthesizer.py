"""Moves words to a voice and its sound to a listener. It has no thread, and is given its clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from voicekit.audio import tones
from voicekit.audio.clip import Audio, Samples, ToneWord, Word, joined, split
from voicekit.speech import shaping
from voicekit.speech.audio_queue import Gap
from voicekit.speech.scheduler import Push, Scheduler, Stall
from voicekit.speech.transcript import Transcript
from voicekit.text.word_queue import WordQueue
from voicekit.voices.stream import FADE_LEAD_S, VoiceStream, Wait, Window, Work

# On top of the 0.1 to 0.2 s of silence that a voice leaves around a sentence.
PAUSES_S = {"sentence": 0.18, "paragraph": 0.5}
MAX_DECAY_S = 0.1  # before a timed pause, what sounds later than this after a word is a breath
WINDOW_S = 0.5  # of a pause or of tones


class Silence(NamedTuple):
    """A pause that a tag asked for."""

    seconds: float


class Keys(NamedTuple):
    """Keypad tones that a tag asked for."""

    keys: str


class Starved(NamedTuple):
    """Nothing more is coming in time: let the sound end cleanly."""

    our_fault: bool  # the text is there, and synthesis is late


class Done:
    """All has been said."""


Action = Window | Work | Wait | Silence | Keys | Stall | Starved | Done


class Sink(Protocol):
    """Where the audio goes."""

    def lead_s(self) -> float: ...
    def put(self, item: Audio | Gap) -> None: ...
    def take_back(self) -> list[Audio]: ...


@dataclass
class _Utterance:
    stream: VoiceStream
    onset: int  # the sample at which its sound starts
    origin: int  # and from which its times count, which is earlier if silence has been trimmed
    pushed: int = 0  # words that the voice may say
    ended: bool = False
    times_s: list[tuple[float, float]] = field(default_factory=list)  # of the words it has said
    window: Window = field(default_factory=lambda: Window(joined([])))  # the last


class Synthesizer:
    """Feed it text, and call `next` and `do` in turn."""

    def __init__(
        self,
        word_queue: WordQueue,
        scheduler: Scheduler,
        open_stream: Callable[[], VoiceStream],
        sample_rate: int,
        sink: Sink,
        transcript: Transcript,
        clock: Callable[[], float],
    ) -> None:
        self._word_queue, self._scheduler, self._open_stream = word_queue, scheduler, open_stream
        self._rate, self._sink, self._transcript, self._clock = sample_rate, sink, transcript, clock
        self._utterance: _Utterance | None = None
        self._emitted = 0  # samples
        self._quiet = 0  # samples of the voice's own silence at the end of what was emitted
        self._timed_pause = False  # whether a tag's pause is the last thing emitted
        self._sounding = False
        self._expected = False  # whether silence now would be our fault and not the source's

    def feed(self, text: str, at_s: float) -> None:
        """A token came at this time."""
        self._scheduler.token_rate.token(at_s, len(text), self._word_queue.source_paused)
        self._word_queue.feed(text)
        self._leave_out()

    def flush(self) -> None:
        """Say all of the open text now, as an utterance that ends here."""
        self._word_queue.flush()
        self._transcript.log("flushed", self._clock())

    def next(self) -> Action:
        """What to do now. Work may be left undone, and asked for again; anything else may not."""
        word_queue = self._word_queue
        self._leave_out()
        if not self._utterance and word_queue.pause_s:
            return Silence(word_queue.pause_s)
        if not self._utterance and word_queue.items and word_queue.items[0].keys:
            return Keys(word_queue.items[0].keys)
        if not self._utterance and word_queue.ended and not word_queue.items:
            return Done()
        action, lead_s = self._pull()
        utterance = self._utterance
        if not self._sounding or (utterance and utterance.window.mid_word):
            return action
        if isinstance(action, Work) and action.takes_s > lead_s:
            return Starved(our_fault=True)
        if isinstance(action, Wait) and lead_s <= FADE_LEAD_S:
            return Starved(our_fault=bool(utterance and utterance.ended))
        if isinstance(action, Wait):
            return Wait(min(action.seconds, lead_s - FADE_LEAD_S))
        return action

    def do(self, action: Action) -> None:
        """Waiting and finishing are the caller's to do."""
        if isinstance(action, Work | Window):
            start_s = self._clock()
            self._take(action.make() if isinstance(action, Work) else action, start_s)
        elif isinstance(action, Silence):
            self._silence(action.seconds)
        elif isinstance(action, Keys):
            self._dial(action.keys)
        elif isinstance(action, Stall):
            self._word_queue.stall()
            self._transcript.log("flushed", self._clock())
        elif isinstance(action, Starved):
            self.fade_out(Gap.STARVED)
            self._expected = action.our_fault

    def fade_out(self, gap: Gap) -> None:
        """End the sound for now."""
        if (utterance := self._utterance) and len(tail := utterance.window.fade_out()):
            self._emit(self._at_volumes(tail, utterance))
        self._sounding = self._expected = False
        self._sink.put(gap)

    def close(self) -> None:
        """Let go of an utterance that was not finished."""
        if self._utterance:
            self._utterance.stream.close()

    def _leave_out(self) -> None:
        """Act on what the text has shown to be not for the ear."""
        if self._word_queue.thinking is not None:
            self._drop_thinking()
        for text in self._word_queue.take_silenced():
            self._transcript.log("silenced", self._clock(), text)

    def _drop_thinking(self) -> None:
        """All so far was a model's thinking. What the consumer has not collected is not said."""
        if taken := self._sink.take_back():
            self._emitted -= sum(len(audio.array) for audio in taken)
            count = sum(len(audio.words) for audio in taken)
            self._transcript.take_back(count, self._emitted / self._rate)
            self._emit(shaping.faded_out(taken[0].array, self._rate))
            if self._utterance:
                self._utterance.window.fade_out()  # its sound was taken back, so its end is too
        if self._emitted:
            self.fade_out(Gap.STARVED)
        self.close()
        self._utterance, self._timed_pause = None, False
        self._word_queue.drop_thinking()

    def _pull(self) -> tuple[Window | Work | Wait | Stall, float]:
        """Give the voice the words that are due. Gives its answer, and the lead that it had."""
        scheduler, utterance, now_s = self._scheduler, self._utterance, self._clock()
        budget = scheduler.budget(self._sink.lead_s(), bool(utterance and utterance.ended))
        if not (utterance and utterance.ended):
            counts = (len(utterance.times_s), utterance.pushed) if utterance else (0, 0)
            if push := scheduler.push(now_s, budget, *counts):
                utterance = self._push(push)
                budget = scheduler.budget(self._sink.lead_s(), utterance.ended)
        pulled = utterance.stream.pull(budget) if utterance else Wait()
        if not isinstance(pulled, Wait) or (utterance and utterance.ended):
            return pulled, budget.lead_s
        idle = scheduler.idle(now_s, budget)
        return idle if isinstance(idle, Stall) else min(idle, pulled), budget.lead_s

    def _push(self, push: Push) -> _Utterance:
        if not self._utterance:
            # Between sentences, unless waiting for the source has made a pause already.
            previous = self._word_queue.previous
            pause_s = PAUSES_S.get(previous.boundary, 0) if previous else 0
            if pause_s and self._sounding and not self._timed_pause:
                self._emit(np.zeros(round(pause_s * self._rate), np.float32))
            self._utterance = _Utterance(self._open_stream(), self._emitted, self._emitted)
        utterance = self._utterance
        utterance.stream.push(push.words)
        utterance.pushed, utterance.ended = max(utterance.pushed, push.words.safe), push.ends
        if push.ends:
            utterance.stream.end()
        return utterance

    def _silence(self, seconds: float) -> None:
        """The silence that the voice has left after its last word is a part of it."""
        left, size = round(seconds * self._rate) - self._quiet, round(WINDOW_S * self._rate)
        for at in range(0, left, size):
            self._emit(np.zeros(min(size, left - at), np.float32))
        self._word_queue.pause_s, self._quiet, self._timed_pause = 0.0, 0, True

    def _dial(self, keys: str) -> None:
        """The tones are ours and not the voice's, so no speed or volume applies to them."""
        audio = Audio(tones.dialed(keys, self._rate), self._rate)
        start_s = self._emitted / self._rate
        end_s = start_s + len(audio.array) / self._rate - tones.GAP_S / 2  # where the sound ends
        quote = self._word_queue.quote(0)
        word = ToneWord(quote.text, quote.span, start_s, end_s, quote.detached)
        self._transcript.add(quote.passage, word)
        self._transcript.log("chunk", self._clock(), word.text)
        for count, window in enumerate(split(audio, WINDOW_S)):
            self._emit(window.array, () if count else (word,))
        self._quiet, self._timed_pause = 0, False
        self._word_queue.pop(1)

    def _take(self, window: Window, start_s: float) -> None:
        utterance = self._utterance
        assert utterance
        said, samples = len(utterance.times_s), window.samples
        utterance.window = window
        utterance.times_s += window.words
        if len(samples):
            samples = self._at_volumes(self._trimmed(samples, utterance, not said), utterance)
        words = tuple(self._quote(utterance, at) for at in range(said, len(utterance.times_s)))
        if words:
            self._transcript.log("chunk", start_s, " ".join(word.text for word in words))
        if len(samples) or words:
            if (said or self._expected) and self._sink.lead_s() <= 0:
                self._transcript.log("underrun", self._clock())
            self._emit(samples, words)
        if window.last:
            self._word_queue.pop(len(utterance.times_s))
            self._utterance = None

    def _trimmed(self, samples: Samples, utterance: _Utterance, first: bool) -> Samples:
        """With no silence that would add to a wait or to a timed pause."""
        rate, times_s = self._rate, utterance.times_s
        if self._timed_pause or (first and not self._sounding):
            start_s, end_s = times_s[0] if times_s else (math.inf, math.inf)
            latest_s = (start_s + end_s) / 2 if self._timed_pause else start_s
            done = self._emitted - utterance.origin
            at_most = round(min(latest_s * rate - done, len(samples) + 1))
            trimmed = shaping.without_lead(samples, max(0, at_most), rate)
            utterance.origin -= len(samples) - len(trimmed)
            all_quiet = shaping.quiet_end(trimmed) == len(trimmed)
            self._timed_pause &= all_quiet and at_most > len(samples)
            samples = trimmed
        if utterance.window.last and self._word_queue.items[len(times_s) - 1].pause_s:
            end = round(times_s[-1][1] * rate) - (self._emitted - utterance.origin)
            samples = shaping.without_tail(samples, end, end + round(MAX_DECAY_S * rate), rate)
        return samples

    def _at_volumes(self, samples: Samples, utterance: _Utterance) -> Samples:
        at_s = (self._emitted - utterance.origin) / self._rate
        starts_s = [start_s - at_s for start_s, _ in utterance.times_s] or [0.0]
        volumes = [item.word.prosody.volume for item in self._word_queue.items[: len(starts_s)]]
        if all(volume == 1 for volume in volumes):
            return samples
        return shaping.at_volumes(samples, list(zip(starts_s, volumes, strict=True)), self._rate)

    def _quote(self, utterance: _Utterance, index: int) -> Word:
        text, span, detached, passage = self._word_queue.quote(index)
        start_s, end_s = (utterance.origin / self._rate + s for s in utterance.times_s[index])
        word = Word(text, span, max(start_s, utterance.onset / self._rate), end_s, detached)
        self._transcript.add(passage, word)
        return word

    def _emit(self, samples: Samples, words: tuple[Word, ...] = ()) -> None:
        self._emitted += len(samples)
        quiet = shaping.quiet_end(samples)
        self._quiet = quiet + self._quiet * (quiet == len(samples))
        self._sounding = self._expected = True
        self._transcript.log("audio", self._clock())
        self._sink.put(Audio(samples, self._rate, words))
