"""Does what the scheduler says. It has no thread, and its clock is given to it."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from voicekit.audio.clip import Audio, Samples, Word
from voicekit.speech import shaping
from voicekit.speech.scheduler import Action, Flush, Render, Scheduler, Silence, Starved
from voicekit.speech.transcript import Transcript
from voicekit.text.word_queue import WordQueue
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.stream import Encode, VoiceStream

# On top of the 0.1 to 0.2 s of silence that a voice leaves around a sentence.
PAUSES_S = {"sentence": 0.18, "paragraph": 0.5}
MAX_DECAY_S = 0.1  # before a timed pause, what sounds later than this after a word is a breath
SILENCE_WINDOW_S = 0.5


class Listener(Protocol):
    """Where the audio goes."""

    def lead_s(self) -> float:
        """The audio that it has in hand."""

    def put(self, audio: Audio | None) -> None:
        """Take audio, or None when nothing more is coming for now."""


class Synthesizer:
    """Feed it text, and call `next` and `do` in turn."""

    def __init__(
        self,
        word_queue: WordQueue,
        scheduler: Scheduler,
        open_stream: Callable[[], VoiceStream],
        sample_rate: int,
        cost: CostModel,
        listener: Listener,
        transcript: Transcript,
        clock: Callable[[], float],
    ) -> None:
        self._word_queue, self._scheduler, self._open_stream = word_queue, scheduler, open_stream
        self._rate, self._cost, self._listener = sample_rate, cost, listener
        self._transcript, self._clock = transcript, clock
        self._stream: VoiceStream | None = None
        self._order = Encode((), 0)  # the last
        self._quoted = 0  # words of the utterance
        self._emitted = 0  # samples
        self._origin = 0  # the sample at which the utterance starts
        self._onset = 0  # the sample at which its sound starts
        self._quiet = 0  # samples of the voice's own silence at the end of what was emitted
        self._timed_pause = False  # whether a tag's pause is the last thing emitted
        self._sounding = False
        self._expected = False  # whether silence now would be our fault and not the source's
        self._paused = False  # whether the source has been silent for long enough to flush

    def feed(self, text: str, at_s: float) -> None:
        """A token came at this time."""
        self._scheduler.token_rate.token(at_s, len(text), self._paused)
        self._paused = False
        self._word_queue.feed(text)

    def flush(self, cut: bool) -> None:
        """Settle the open text. With `cut`, it is said now, as an utterance that ends here."""
        self._word_queue.flush(cut)
        self._paused = True
        self._transcript.log("flushed", self._clock())

    def next(self) -> Action:
        """What to do now."""
        state = self._stream.state if self._stream else None
        return self._scheduler.next(self._clock(), self._listener.lead_s(), self._sounding, state)

    def do(self, action: Action) -> None:
        """Waiting and finishing are the caller's to do."""
        if isinstance(action, Encode):
            self._encode(action)
        elif isinstance(action, Render):
            self._render(action)
        elif isinstance(action, Silence):
            self._silence(action.seconds)
        elif isinstance(action, Flush):
            self.flush(cut=False)
        elif isinstance(action, Starved):
            self._starve(action)

    def close(self) -> None:
        """Let go of an utterance that was not finished."""
        if self._stream:
            self._stream.close()

    def _encode(self, order: Encode) -> None:
        if self._stream is None:
            self._stream, self._quoted, self._order = self._open_stream(), 0, Encode((), 0)
            self._pause()
        start_s = self._clock()
        self._stream.encode(order)
        if not order.sounds_like(self._order):  # which may have taken no time
            self._cost.encoded(order.chars, self._clock() - start_s)
        self._order = order
        self._finish_utterance(self._stream)

    def _pause(self) -> None:
        """Between sentences, unless waiting for the source has made a pause already."""
        previous = self._word_queue.previous
        pause_s = PAUSES_S.get(previous.boundary, 0) if previous else 0
        if pause_s and self._sounding and not self._timed_pause:
            self._emit(np.zeros(round(pause_s * self._rate), np.float32))
        self._origin = self._onset = self._emitted

    def _silence(self, seconds: float) -> None:
        """The silence that the voice has left after its last word is a part of it."""
        left, size = round(seconds * self._rate) - self._quiet, round(SILENCE_WINDOW_S * self._rate)
        for at in range(0, left, size):
            self._emit(np.zeros(min(size, left - at), np.float32))
        self._word_queue.pause_s, self._quiet, self._timed_pause = 0.0, 0, True

    def _render(self, order: Render) -> None:
        stream = self._stream
        assert stream
        first, start_s = stream.state.fresh, self._clock()
        samples = stream.render(order.seconds)
        if len(samples):
            self._cost.rendered(order.seconds, first, self._clock() - start_s)
            samples = self._shaped(samples, stream)
        mid_utterance = bool(self._quoted)
        words = tuple(self._quote(stream, i) for i in range(self._quoted, stream.state.committed))
        self._quoted += len(words)
        if words:
            self._transcript.log("chunk", start_s, " ".join(word.text for word in words))
        if len(samples) or words:
            if (mid_utterance or self._expected) and self._listener.lead_s() <= 0:
                self._transcript.log("underrun", self._clock())
            self._emit(samples, words)
        self._finish_utterance(stream)

    def _shaped(self, samples: Samples, stream: VoiceStream) -> Samples:
        """At the words' volumes, and with no silence that would add to a wait or a timed pause."""
        rate, items = self._rate, self._word_queue.items[: max(1, stream.state.committed)]
        if self._timed_pause or not (self._sounding or self._quoted):
            start_s, end_s = stream.times_s(0)
            latest_s = (start_s + end_s) / 2 if self._timed_pause else start_s
            at_most = round(latest_s * rate) - (self._emitted - self._origin)
            trimmed = shaping.without_lead(samples, max(0, at_most), rate)
            self._origin -= len(samples) - len(trimmed)
            self._timed_pause &= shaping.quiet_end(trimmed) == len(trimmed) and at_most > len(
                samples
            )
            samples = trimmed
        at_s = (self._emitted - self._origin) / rate  # within the utterance
        if stream.finished and items[-1].pause_s:
            end = round((stream.times_s(len(items) - 1)[1] - at_s) * rate)
            samples = shaping.without_tail(samples, end, end + round(MAX_DECAY_S * rate), rate)
        volumes = [item.word.prosody.volume for item in items]
        if any(volume != 1 for volume in volumes):
            levels = [(stream.times_s(at)[0] - at_s, volume) for at, volume in enumerate(volumes)]
            samples = shaping.at_volumes(samples, levels, rate)
        return samples

    def _quote(self, stream: VoiceStream, index: int) -> Word:
        lead_in, text, span = self._word_queue.quote(index)
        start_s, end_s = (self._origin / self._rate + at_s for at_s in stream.times_s(index))
        word = Word(text, span, max(start_s, self._onset / self._rate), end_s)
        self._transcript.add(lead_in, word)
        return word

    def _finish_utterance(self, stream: VoiceStream) -> None:
        if stream.finished:
            self._word_queue.pop(stream.state.committed)
            self._stream = None

    def _starve(self, starved: Starved) -> None:
        if self._stream and len(tail := self._stream.release()):
            self._emit(tail)
        self._sounding, self._expected = False, starved.our_fault
        self._listener.put(None)

    def _emit(self, samples: Samples, words: tuple[Word, ...] = ()) -> None:
        self._emitted += len(samples)
        quiet = shaping.quiet_end(samples)
        self._quiet = quiet + self._quiet * (quiet == len(samples))
        self._sounding = self._expected = True
        self._transcript.log("audio", self._clock())
        self._listener.put(Audio(samples, self._rate, words))
