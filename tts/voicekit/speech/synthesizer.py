"""Moves words to a voice and its sound to a listener. It has no thread, and is given its clock."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from voicekit.audio import shaping, tones
from voicekit.audio.clip import Audio, Samples, Word, joined, split
from voicekit.language.scripts import spoken_length
from voicekit.speech.audio_queue import AudioQueue, Gap
from voicekit.speech.policy import Policy
from voicekit.speech.token_rate import TokenRate
from voicekit.speech.transcript import Transcript
from voicekit.text.engine.directives import Pause, Tones
from voicekit.text.word_queue import WordQueue, chars
from voicekit.voices.budget import FADE_LEAD_S, SPOKEN_CHARS_PER_S, Budget
from voicekit.voices.stream import VoiceStream, Wait, Window, Work
from voicekit.voices.voice import Style, Voice

# On top of the 0.1 to 0.2 s of silence that a voice leaves around a sentence.
PAUSES_S = {"sentence": 0.18, "paragraph": 0.5}
MAX_DECAY_S = 0.1  # before a timed pause, what sounds later than this after a word is a breath
WINDOW_S = 0.5  # of a pause or of tones
ASK_AGAIN = Wait(0)


@dataclass
class _Utterance:
    stream: VoiceStream
    onset: int  # the sample at which its sound starts
    origin: int  # and from which its times count, which is earlier if silence has been trimmed
    pushed: int = 0  # words that the voice may say
    ended: bool = False  # whether those are all
    times_s: list[tuple[float, float]] = field(default_factory=list)  # of the words it has said
    volumes: list[float] = field(default_factory=list)  # of those, or at least of the first
    window: Window = field(default_factory=lambda: Window(joined([])))  # the last


class Synthesizer:
    """Give it text, and call `next` until it is `done`. Give each Work back to `make`."""

    def __init__(
        self,
        voice: Voice,
        style: Style,
        policy: str,
        word_queue: WordQueue,
        audio: AudioQueue,
        transcript: Transcript,
        clock: Callable[[], float],
        wake: Callable[[], None],
    ) -> None:
        self._voice, self._style, self._rate = voice, style, voice.sample_rate
        self._word_queue, self._audio, self._transcript = word_queue, audio, transcript
        self._clock, self._wake = clock, wake
        self._policy, self._token_rate = Policy(policy, word_queue), TokenRate()
        self._utterance: _Utterance | None = None
        self._emitted = 0  # samples
        self._quiet = 0  # samples of the voice's own silence at the end of what was emitted
        self._timed_pause = False  # whether a tag's pause is the last thing emitted
        self._sounding = False
        self._late = False  # whether silence now would be our fault and not the source's

    @property
    def done(self) -> bool:
        """Whether the text has ended, and all of it has been made."""
        return self._word_queue.ended and not self._word_queue.items

    def feed(self, text: str, at_s: float) -> None:
        """A token came at this time."""
        self._token_rate.token(at_s, spoken_length(text), self._word_queue.source_paused)
        self._word_queue.feed(text)
        self._follow_text()

    def flush(self) -> None:
        """Say all of the open text now, as an utterance that ends here."""
        self._word_queue.flush()
        self._transcript.log("flushed", self._clock())
        self._follow_text()

    def end(self) -> None:
        """No more text will come."""
        self._word_queue.end()
        self._follow_text()

    def next(self, queue_s: float) -> Work | Wait:
        """Do one step that needs no core, or give the work or the wait that comes next.

        Work changes nothing until it is made. So if the wait for a core was longer than the usual
        `queue_s`, it can be dropped for a newer answer.
        """
        first = next(iter(self._word_queue.items), None)
        if isinstance(first, Pause | Tones):
            self._pause(first) if isinstance(first, Pause) else self._dial(first)
            return ASK_AGAIN
        self._push(self._budget(queue_s))
        budget, utterance = self._budget(queue_s), self._utterance
        step = utterance.stream.pull(budget) if utterance else Wait()
        if isinstance(step, Window):
            self._take(step, self._clock())
            return ASK_AGAIN
        has_all_words = bool(utterance and utterance.ended)
        if isinstance(step, Wait) and not has_all_words:
            step = min(step, self._wait_for_words(budget))
        may_fade_out = self._sounding and not (utterance and utterance.window.mid_word)
        if not may_fade_out or step is ASK_AGAIN:
            return step
        needs_s = step.takes_s if isinstance(step, Work) else FADE_LEAD_S
        if needs_s >= budget.lead_s:  # the listener will run dry, so end the sound cleanly first
            self.fade_out(Gap.STARVED)
            self._late = isinstance(step, Work) or has_all_words
            return ASK_AGAIN
        return step if isinstance(step, Work) else min(step, Wait(budget.lead_s - FADE_LEAD_S))

    def make(self, work: Work) -> None:
        """Do work that `next` has just given."""
        start_s = self._clock()
        self._take(work.make(), start_s)

    def fade_out(self, gap: Gap) -> None:
        """End the sound for now."""
        if (utterance := self._utterance) and len(tail := utterance.window.fade_out()):
            self._emit(self._at_volumes(tail, utterance))
        self._sounding = self._late = False
        self._audio.put(gap)

    def close(self) -> None:
        """Let go of an utterance that was not finished."""
        if self._utterance:
            self._utterance.stream.close()

    def _follow_text(self) -> None:
        """Act on what newly read text has shown."""
        if self._word_queue.take_retraction():
            self._drop_thinking()
        for text in self._word_queue.take_silenced():
            self._transcript.log("silenced", self._clock(), text)
        has_tones = any(isinstance(item, Tones) for item in self._word_queue.items)
        self._transcript.uninterruptible_ahead = has_tones

    def _drop_thinking(self) -> None:
        """All so far was a model's thinking. What the consumer has not collected is not said."""
        if taken := self._audio.take_back():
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

    def _budget(self, queue_s: float) -> Budget:
        tempo, utterance = self._voice.tempo(self._style.speed), self._utterance
        return Budget(
            lead_s=self._audio.lead_s(),
            delay_s=lambda chars, audio_s: self._voice.delay_s(chars, audio_s * tempo),
            spoken_chars_per_s=SPOKEN_CHARS_PER_S * self._style.speed,
            written_chars_per_s=self._token_rate.chars_per_s,
            next_word_s=self._token_rate.next_word_s,
            waiting_chars=chars(self._word_queue.words),
            stalled=self._word_queue.source_paused and not (utterance and utterance.ended),
            slack_s=self._audio.slack_s,
            queue_s=queue_s,
        )

    def _push(self, budget: Budget) -> None:
        """Give the voice the words that are due."""
        utterance = self._utterance
        if utterance and utterance.ended:
            return
        said, pushed = (len(utterance.times_s), utterance.pushed) if utterance else (0, 0)
        whole = self._policy.whole_utterance(self._clock(), budget, pushed)
        if words := whole or self._policy.open_utterance(budget, said):
            utterance = self._utterance = utterance or self._open_utterance()
            utterance.stream.push(words)
            utterance.pushed = max(pushed, words.safe)
            if whole:
                utterance.ended = True
                utterance.stream.end()

    def _open_utterance(self) -> _Utterance:
        """After a pause between sentences, unless waiting for the source has made one already."""
        previous = self._word_queue.previous
        pause_s = PAUSES_S.get(previous.boundary, 0) if previous else 0
        if pause_s and self._sounding and not self._timed_pause:
            self._emit(np.zeros(round(pause_s * self._rate), np.float32))
        stream = self._voice.open_stream(self._style, self._wake)
        return _Utterance(stream, self._emitted, self._emitted)

    def _wait_for_words(self, budget: Budget) -> Wait:
        """If the audio runs low and none come, say what no later text could change."""
        if budget.lead_s > budget.reserve_s:
            return Wait(budget.lead_s - budget.reserve_s)
        now_s, stall_s = self._clock(), self._policy.stall_due_s(self._token_rate)
        if now_s < stall_s:
            return Wait(min(stall_s, self._policy.clause_due_s) - now_s)
        self._word_queue.stall()
        self._transcript.log("flushed", now_s)
        return ASK_AGAIN

    def _pause(self, pause: Pause) -> None:
        """The silence that the voice has left after its last word counts towards it."""
        missing = round(pause.seconds * self._rate) - self._quiet
        if missing > 0:
            for window in split(Audio(np.zeros(missing, np.float32), self._rate), WINDOW_S):
                self._emit(window.array)
        self._quiet, self._timed_pause = max(0, -missing), True
        self._word_queue.pop(1)

    def _dial(self, item: Tones) -> None:
        """The tones are ours and not the voice's, so no speed or volume applies to them.

        Half of them, or some twice, would dial another number. So they cannot be interrupted.
        """
        samples, start_s = tones.dialed(item.keys, self._rate), self._emitted / self._rate
        end_s = start_s + len(samples) / self._rate - tones.GAP_S / 2  # where the sound ends
        word = self._quote(0, start_s, end_s, uninterruptible=True)
        self._transcript.log("chunk", self._clock(), word.text)
        for window in split(Audio(samples, self._rate, (word,)), WINDOW_S, start_s):
            self._emit(window.array, window.words)
        self._quiet, self._timed_pause = 0, False
        self._word_queue.pop(1)
        self._follow_text()

    def _take(self, window: Window, start_s: float) -> None:
        """Pass on a window of the voice's, which was begun at this time."""
        utterance = self._utterance
        assert utterance
        said, samples, words = len(utterance.times_s), window.samples, []
        utterance.window = window
        utterance.times_s += window.words
        begun = self._word_queue.words[: max(1, len(utterance.times_s))]
        utterance.volumes = [queued.word.prosody.volume for queued in begun]
        if len(samples):
            samples = self._at_volumes(self._trimmed(samples, utterance, not said), utterance)
        origin_s, onset_s = utterance.origin / self._rate, utterance.onset / self._rate
        for index, (from_s, to_s) in enumerate(window.words, said):
            words.append(self._quote(index, max(origin_s + from_s, onset_s), origin_s + to_s))
        if words:
            self._transcript.log("chunk", start_s, " ".join(word.text for word in words))
        if len(samples) or words:
            if (said or self._late) and self._audio.lead_s() <= 0:
                self._transcript.log("underrun", self._clock())
            self._emit(samples, tuple(words))
        if window.last:
            self._word_queue.pop(len(utterance.times_s))
            self._utterance = None

    def _trimmed(self, samples: Samples, utterance: _Utterance, first: bool) -> Samples:
        """With no silence that would add to a wait or to a timed pause."""
        rate, times_s = self._rate, utterance.times_s
        breaks_silence = first and not self._sounding
        if self._timed_pause or breaks_silence:
            start_s, end_s = times_s[0] if times_s else (math.inf, math.inf)
            latest_s = (start_s + end_s) / 2 if self._timed_pause else start_s
            limit = latest_s * rate - (self._emitted - utterance.origin)
            trimmed = shaping.without_lead(samples, round(np.clip(limit, 0, len(samples))), rate)
            if shaping.quiet_end(trimmed) < len(trimmed) or limit <= len(samples):
                self._timed_pause = False  # the first word has begun
            utterance.origin -= len(samples) - len(trimmed)
            samples = trimmed
        following = self._word_queue.items[len(times_s) :]
        if utterance.window.last and following and isinstance(following[0], Pause):
            end = round(times_s[-1][1] * rate) - (self._emitted - utterance.origin)
            samples = shaping.without_tail(samples, end, end + round(MAX_DECAY_S * rate), rate)
        return samples

    def _at_volumes(self, samples: Samples, utterance: _Utterance) -> Samples:
        if all(volume == 1 for volume in utterance.volumes):
            return samples
        at_s = (self._emitted - utterance.origin) / self._rate
        starts_s = [start_s - at_s for start_s, _ in utterance.times_s] or [0.0]
        levels = list(zip(starts_s, utterance.volumes, strict=True))
        return shaping.at_volumes(samples, levels, self._rate)

    def _quote(self, at: int, start_s: float, end_s: float, uninterruptible: bool = False) -> Word:
        """Report the item at this place in the word queue as said."""
        text, span, detached, passage, opens = self._word_queue.quote(at)
        word = Word(text, span, start_s, end_s, detached, uninterruptible, opens)
        self._transcript.add(passage, word)
        return word

    def _emit(self, samples: Samples, words: tuple[Word, ...] = ()) -> None:
        self._emitted += len(samples)
        quiet = shaping.quiet_end(samples)
        self._quiet = self._quiet + quiet if quiet == len(samples) else quiet
        self._sounding = self._late = True
        self._transcript.log("audio", self._clock())
        self._audio.put(Audio(samples, self._rate, words))
