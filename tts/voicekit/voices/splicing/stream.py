"""One utterance of a local voice: a splicer obeys the planner, and a time-stretch sets the pace."""

from collections.abc import Callable
from functools import partial

from voicekit.audio.clip import Samples, joined
from voicekit.audio.stretch import TimeStretch
from voicekit.process.slots import CORE_SLOTS
from voicekit.voices.budget import Budget
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.splicing.planner import Planner
from voicekit.voices.splicing.splicer import Encode, Progress, Splicer
from voicekit.voices.stream import Wait, Window, Words, Work


class SplicedStream:
    """A `VoiceStream` that learns how long its steps take.

    The splicer and the costs count in seconds of the model's sound. The planner and the windows
    count in seconds as they are heard.
    """

    def __init__(
        self, splicer: Splicer, cost: CostModel, clock: Callable[[], float] = CORE_SLOTS.work_clock
    ) -> None:
        self._splicer, self._cost, self._clock = splicer, cost, clock
        self._stretch = TimeStretch(splicer.sample_rate)
        self._words, self._ended = Words((), 0), False

    def push(self, words: Words) -> None:
        self._words = words

    def end(self) -> None:
        self._ended = True

    def pull(self, budget: Budget) -> Work | Wait:
        progress = self._splicer.progress
        tempo = self._splicer.tempo(progress.finished)
        heard = progress._replace(stops_s=[stop_s / tempo for stop_s in progress.stops_s])
        step = Planner(heard, budget, self._cost.stretched(tempo)).next(self._words, self._ended)
        if step is None:
            return Wait()
        if isinstance(step, Encode):
            return Work(partial(self._encode, step, progress), self._cost.encode_s(step.chars))
        takes_s = self._cost.render_s(step * tempo, progress.fresh)
        return Work(partial(self._render, step * tempo, progress), takes_s)

    def close(self) -> None:
        self._splicer.close()

    def _encode(self, order: Encode, before: Progress) -> Window:
        start_s = self._clock()
        self._splicer.encode(order)
        if not order.sounds_like(before.order):  # which may have taken no time
            self._cost.encoded(order.chars, self._clock() - start_s)
        return self._window(joined([]), before)

    def _render(self, seconds: float, before: Progress) -> Window:
        start_s = self._clock()
        if len(samples := self._splicer.render(seconds)):
            self._cost.rendered(seconds, before.fresh, self._clock() - start_s)
        return self._window(samples, before)

    def _window(self, samples: Samples, before: Progress) -> Window:
        now, stretch, words = self._splicer.progress, self._stretch, []
        for index in range(before.committed, now.committed):
            start_s, end_s = self._splicer.times_s(index)
            stretch.set_tempo(start_s, self._splicer.tempo(index))
            words.append((stretch.stretched_s(start_s), stretch.stretched_s(end_s)))
        samples = stretch.push(samples)
        if last := now.order.final and not now.stops_s:
            samples = joined([samples, stretch.drain()])
        return Window(samples, tuple(words), now.mid_word, last, self._fade_out)

    def _fade_out(self) -> Samples:
        return joined([self._stretch.push(self._splicer.fade_out()), self._stretch.drain()])
