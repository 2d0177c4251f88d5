"""A simulated machine, voice, listener and clock, around the real front end and synthesizer."""

import math
import random
import zlib
from dataclasses import dataclass, field, replace
from itertools import accumulate
from types import SimpleNamespace

import numpy as np
import pytest

from bench.replies import tokens
from voicekit.audio.clip import Audio, whole
from voicekit.process.slots import URGENT_S, CoreSlots
from voicekit.speech.synthesizer import Synthesizer
from voicekit.speech.transcript import Transcript
from voicekit.text.word_queue import WordQueue
from voicekit.voices.piper.loading import first_costs
from voicekit.voices.splicing.splicer import Encode, Progress, Splicer
from voicekit.voices.splicing.stream import SplicedStream
from voicekit.voices.stream import Wait
from voicekit.voices.voice import Style

RATE = 1000
CHAR_S = 0.062
JITTER = 0.25  # each call takes up to this share more or less than usual


@dataclass
class Machine:
    """What work really takes. It shares no formula with the planner's CostModel."""

    rtf: float
    queue_s: float  # the mean wait for a core
    chance: random.Random
    encoder: float = 1  # how much more its encoder takes than a Piper voice's

    def encode_s(self, chars):
        """Attention makes it quadratic."""
        return self._varied(self.encoder * self.rtf * (0.11 + chars * 0.004 + chars**2 * 0.000008))

    def render_s(self, seconds, first):
        """Each tile of a quarter of a second reads the weights, and a first one makes margins."""
        return self._varied(
            self.rtf * (0.9 * seconds + 0.025 * (seconds // 0.25 + 3) + 0.12 * first)
        )

    def wait_s(self):
        return self.chance.uniform(0, 2 * self.queue_s)

    def _varied(self, seconds):
        return seconds * self.chance.uniform(1 - JITTER, 1 + JITTER)


def length_s(reading, even):
    """Words of one length differ by up to a fifth either way."""
    stretch = 1 if even else 0.8 + zlib.crc32(reading.encode()) % 41 / 100
    return CHAR_S * (len(reading) + 1) * stretch


class FakeSplicer:
    """Its work takes the machine's time."""

    order, edges, sample_rate = Encode((), 0), (0,), RATE

    def __init__(self, run):
        self.run, self.at, self.committed, self.fresh = run, 0, 0, True

    def encode(self, order):
        self.run.now += self.run.machine.encode_s(order.chars)
        self.run.encodings.append(order)
        self.order, self.fresh = order, True
        done = self.edges[: self.committed + 1] if self.committed else [0]
        lengths = (
            round(RATE * length_s(r.text, self.run.foreseen))
            for r in order.readings[self.committed :]
        )
        self.edges = done[:-1] + list(accumulate(lengths, initial=done[-1]))

    @property
    def progress(self):
        mid_word = self.at not in self.edges
        stops = [(e - self.at) / RATE for e in self.edges[1 : self.order.safe + 1] if e > self.at]
        return Progress(self.order, self.committed, mid_word, stops, self.fresh)

    def times_s(self, index):
        return self.edges[index] / RATE, self.edges[index + 1] / RATE

    def render(self, seconds):
        self.run.now += self.run.machine.render_s(seconds, self.fresh)
        self.run.was_mid_word = self.at not in self.edges
        self.at, self.fresh = self.at + round(seconds * RATE), False
        self.committed = sum(edge < self.at for edge in self.edges)
        return np.ones(round(seconds * RATE), np.float32)

    def tempo(self, index):
        return 1.0

    def fade_out(self):
        return np.zeros(0, np.float32)


class RealSplicer:
    """A real voice's splicer, whose work takes the machine's time."""

    def __init__(self, run, splicer):
        self.run, self.splicer = run, splicer

    def __getattr__(self, name):
        return getattr(self.splicer, name)

    def encode(self, order):
        self.run.now += self.run.machine.encode_s(order.chars)
        self.run.encodings.append(order)
        self.splicer.encode(order)

    def render(self, seconds):
        self.run.now += self.run.machine.render_s(seconds, self.splicer.progress.fresh)
        return self.splicer.render(seconds)


@dataclass
class Run:
    """One simulated speech. It is its own listener."""

    machine: Machine
    foreseen: bool
    now: float = 0.0
    dry_at: float = 0.0
    starved: bool = False
    was_mid_word: bool = False
    first_s: float | None = None
    gaps: list = field(default_factory=list)  # (seconds, inside a word, faded first)
    words: list = field(default_factory=list)  # (text, when it was ready)
    encodings: list = field(default_factory=list)
    windows: list = field(default_factory=list)

    slack_s = 0

    def lead_s(self):
        return max(0, self.dry_at - self.now - 1e-9)

    def put(self, audio):
        if isinstance(audio, Audio):
            if self.first_s is None:
                self.first_s = self.now
            elif self.now > self.dry_at:
                self.gaps.append((self.now - self.dry_at, self.was_mid_word, self.starved))
            self.dry_at = max(self.dry_at, self.now) + len(audio.array) / audio.sample_rate
            self.windows.append(audio)
            self.words += [(word.text, self.now) for word in audio.words]
        self.starved = not isinstance(audio, Audio)

    @property
    def audio(self):
        return whole(self.windows, self.windows[0].sample_rate)

    @property
    def text(self):
        return " ".join(text for text, _ in self.words)

    @property
    def utterances(self):
        return [" ".join(r.text for r in order.readings) for order in self.encodings if order.final]

    def ready_s(self, word):
        return dict(self.words)[word]


def simulate(
    timed,
    rtf=0.05,
    policy="live",
    known=True,
    foreseen=False,
    queue_s=0,
    seed=0,
    encoder=1,
    voice=None,
    speed=1.0,
    language="en",
):
    """`known`: the planner starts with a fair idea of the machine. `foreseen`: an exact one.

    With a real `voice`, it gives that voice's sound under a timing that never varies.
    """
    run = Run(Machine(rtf, queue_s, random.Random(seed), encoder), foreseen)
    cost = (
        replace(first_costs(), rtf=rtf, encode_s_per_char=encoder * rtf / 200)
        if known
        else first_costs()
    )
    if voice:
        cost.first_window_loss_s = voice.cost.first_window_loss_s
    if foreseen:
        run.machine = replace(cost)
    word_queue = voice.word_queue(None) if voice else WordQueue(language, None)
    timed = list(timed)
    slots = CoreSlots(1)
    slots.queue_s = queue_s if known else 0

    def open_stream(style, wake):
        splicer = RealSplicer(run, Splicer(voice, style)) if voice else FakeSplicer(run)
        return SplicedStream(splicer, cost, lambda: run.now)

    simulated = SimpleNamespace(
        sample_rate=voice.sample_rate if voice else RATE,
        tempo=lambda speed: 1,
        delay_s=cost.delay_s,
        open_stream=open_stream,
    )
    style = voice.style(0, speed) if voice else Style(speed=speed)
    synthesizer = Synthesizer(
        simulated, style, policy, word_queue, run, Transcript(0), lambda: run.now, None
    )
    has_core = False
    for _ in range(100_000):
        while timed and timed[0][0] <= run.now:
            at_s, token = timed.pop(0)
            synthesizer.feed(token, at_s)
        if not timed and not word_queue.ended:
            synthesizer.end()
        if synthesizer.done:
            return run
        step = synthesizer.next(slots.queue_s)
        if isinstance(step, Wait):
            run.now = min(run.now + step.seconds + 1e-6, timed[0][0] if timed else math.inf)
            assert run.now < math.inf
        elif queue_s and not has_core:
            urgent, wait_s = run.lead_s() < URGENT_S, run.machine.wait_s()
            run.now, has_core = run.now + wait_s, True  # and then it chooses again
            if urgent:
                slots.learn(wait_s)
            continue
        else:
            synthesizer.make(step)
        has_core = False
    pytest.fail("the synthesizer spins")


def steady(text, per_s, start_s=0):
    return [(start_s + n / per_s, token) for n, token in enumerate(tokens(text))]
