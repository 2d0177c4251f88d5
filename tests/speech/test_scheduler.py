"""The scheduler, with the real front end and synthesizer, on a simulated machine and clock."""

import math
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np
import pytest

from bench.replies import REPLIES, tokens
from voicekit.speech.scheduler import CLAUSE_WAIT_S, Done, Scheduler, Wait
from voicekit.speech.synthesizer import Synthesizer
from voicekit.speech.transcript import Transcript
from voicekit.speech.word_queue import MAX_UTTERANCE_CHARS, WordQueue
from voicekit.voices.cost import CostModel
from voicekit.voices.piper.loading import first_costs
from voicekit.voices.stream import Encode, StreamState

RATE = 1000
CHAR_S = 0.062


class FakeStream:
    """Each letter takes the same time to say, and work takes what the machine's cost says."""

    def __init__(self, run):
        self.run, self.at, self.committed, self.fresh = run, 0, 0, True

    def encode(self, order):
        self.run.now += self.run.machine.encode_s(sum(map(len, order.readings)))
        self.run.encodings.append(order)
        self.order, self.fresh = order, True
        done = self.edges[: self.committed + 1] if self.committed else [0]
        lengths = (round(RATE * CHAR_S * (len(r) + 1)) for r in order.readings[self.committed :])
        self.edges = done[:-1] + list(accumulate(lengths, initial=done[-1]))

    @property
    def state(self):
        mid_word = self.at not in self.edges
        stops = [(e - self.at) / RATE for e in self.edges[1 : self.order.safe + 1] if e > self.at]
        order = self.order
        return StreamState(order.readings, order.final, self.committed, mid_word, stops, self.fresh)

    @property
    def finished(self):
        return self.order.final and self.at == self.edges[-1]

    def times_s(self, index):
        return self.edges[index] / RATE, self.edges[index + 1] / RATE

    def render(self, seconds):
        self.run.now += self.run.machine.render_s(seconds, self.fresh)
        self.run.was_mid_word = self.at not in self.edges
        self.at, self.fresh = self.at + round(seconds * RATE), False
        self.committed = sum(edge < self.at for edge in self.edges)
        return np.ones(round(seconds * RATE), np.float32)

    def release(self):
        return np.zeros(0, np.float32)


@dataclass
class Run:
    """One simulated speech. It is its own listener."""

    machine: CostModel
    now: float = 0.0
    dry_at: float = 0.0
    starved: bool = False
    was_mid_word: bool = False
    first_s: float | None = None
    gaps: list = field(default_factory=list)  # (seconds, inside a word, faded first)
    words: list = field(default_factory=list)  # (text, when it was ready)
    encodings: list = field(default_factory=list)

    def lead_s(self):
        return max(0, self.dry_at - self.now - 1e-9)

    def put(self, audio):
        if audio:
            if self.first_s is None:
                self.first_s = self.now
            elif self.now > self.dry_at:
                self.gaps.append((self.now - self.dry_at, self.was_mid_word, self.starved))
            self.dry_at = max(self.dry_at, self.now) + len(audio.array) / RATE
            self.words += [(word.text, self.now) for word in audio.words]
        self.starved = audio is None

    @property
    def text(self):
        return " ".join(text for text, _ in self.words)

    @property
    def utterances(self):
        return [" ".join(order.readings) for order in self.encodings if order.final]

    def ready_s(self, word):
        return dict(self.words)[word]


def simulate(timed, rtf=0.05, policy="live", known=True):
    run = Run(replace(first_costs(), rtf=rtf, encode_s_per_char=rtf / 200))
    cost = replace(first_costs(), rtf=rtf, encode_s_per_char=rtf / 200) if known else first_costs()
    word_queue, timed = WordQueue("en", None), list(timed)
    scheduler = Scheduler(policy, word_queue, cost, 1.0)
    synthesizer = Synthesizer(
        word_queue,
        scheduler,
        lambda: FakeStream(run),
        RATE,
        cost,
        run,
        Transcript(0),
        lambda: run.now,
    )
    for _ in range(100_000):
        while timed and timed[0][0] <= run.now:
            at_s, token = timed.pop(0)
            synthesizer.feed(token, at_s)
        if not timed and not word_queue.ended:
            word_queue.end()
        action = synthesizer.next()
        if isinstance(action, Done):
            return run
        if isinstance(action, Wait):
            run.now = min(run.now + action.seconds + 1e-6, timed[0][0] if timed else math.inf)
            assert run.now < math.inf
        else:
            synthesizer.do(action)
    pytest.fail("the scheduler spins")


def steady(text, per_s, start_s=0):
    return [(start_s + n / per_s, token) for n, token in enumerate(tokens(text))]


PLAIN = [reply for reply in REPLIES if "*" not in reply]


@pytest.mark.parametrize("rtf", [0.05, 0.15, 0.3, 0.6])
@pytest.mark.parametrize("per_s", [10, 30, 60, 1000])
def test_a_machine_and_an_llm_that_can_keep_up_leave_no_gap(rtf, per_s):
    for reply in PLAIN:
        if per_s == 10 and any(c.isdigit() for c in reply):
            continue  # a number that comes digit by digit takes longer than anyone could foresee
        run = simulate(steady(reply, per_s), rtf)
        assert run.text == reply
        assert run.gaps == [], reply


@pytest.mark.parametrize("per_s", [10, 30, 60])
def test_it_starts_within_the_first_few_tokens(per_s):
    firsts = [simulate(steady(reply, per_s)).first_s for reply in PLAIN]
    assert np.median(firsts) < 2 / per_s + 0.03


def test_tokens_that_come_faster_than_an_encoding_do_not_put_off_the_start():
    assert max(simulate(steady(reply, 100), rtf=0.1).first_s for reply in PLAIN) < 0.2


def test_a_slower_machine_or_llm_starts_later():
    by_machine = [simulate(steady(PLAIN[0], 30), rtf).first_s for rtf in (0.05, 0.3, 0.9, 1.5)]
    by_llm = [simulate(steady(PLAIN[0], per_s)).first_s for per_s in (60, 10, 4, 2)]
    assert by_machine == sorted(by_machine)
    assert by_llm == sorted(by_llm)


@pytest.mark.parametrize("policy", ["live", "clause", "sentence"])
@pytest.mark.parametrize(("rtf", "per_s"), [(0.9, 30), (1.5, 30), (1.5, 3), (0.05, 2), (0.3, 3)])
def test_if_it_must_run_dry_it_fades_out_between_words(policy, rtf, per_s):
    for reply in PLAIN:
        run = simulate(steady(reply, per_s), rtf, policy)
        assert run.text == reply
        assert all(faded and not inside for _, inside, faded in run.gaps), reply


def test_a_machine_slower_than_speech_still_says_each_sentence_in_one_breath():
    assert len(simulate([(0, PLAIN[0])], rtf=1.5).gaps) <= 1


def test_it_learns_a_slow_machine_as_it_runs():
    run = simulate(steady(" ".join(PLAIN), 30), rtf=0.5, known=False)
    assert len(run.gaps) <= 2


@pytest.mark.parametrize(("size", "every_s"), [(4, 0.2), (8, 0.5), (16, 1.0)])
def test_a_bursty_llm_leaves_no_gap(size, every_s):
    for reply in PLAIN:
        run = simulate([(n // size * every_s, t) for n, t in enumerate(tokens(reply))])
        assert (run.text, run.gaps) == (reply, [])


@pytest.mark.parametrize("policy", ["live", "clause", "sentence"])
def test_a_sentence_is_heard_during_the_pause_after_it(policy):
    first, second = "I will look that up for you.", "Your parcel left the depot today."
    for pause_s in (3, 0):
        run = simulate(steady(first, 30) + steady(second, 30, 0.3 + pause_s), policy=policy)
        assert run.utterances == [first, second]
        assert run.ready_s("you.") < 2
        assert len(run.gaps) == bool(pause_s)


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("$18.", "40 in all.", "eighteen dollars and forty cents in all."),
        ("Dr.", " Lee.", "Doctor Lee."),
    ],
)
def test_it_waits_longer_where_more_may_follow(before, after, said):
    assert simulate([(0, before), (0.5, after)]).utterances == [said]
    assert simulate([(0, "Done."), (0.5, " Bye.")]).ready_s("Done.") < 0.5
    assert simulate([(0, before), (3, after)]).first_s < 1


def test_an_earlier_pause_does_not_hold_up_a_finished_sentence():
    run = simulate([(0, "Let me think about that one. Hm"), (1.5, "m. Done."), (9, " Bye.")])
    assert run.ready_s("Done.") < 3


def test_it_does_not_flush_while_audio_is_in_hand():
    opening = "The fare for the whole of the journey, there and back, is $18."
    assert simulate([(0, opening), (2, "40.")]).words[-1][0] == "$18.40."


def test_a_word_is_not_said_without_a_real_word_after_it():
    run = simulate(steady(PLAIN[0], 10))
    open_ones = [order for order in run.encodings if order.goes_on]
    assert len(open_ones) > 2
    assert all(order.safe < len(order.readings) for order in open_ones)


def test_a_sentence_that_is_all_there_is_encoded_once():
    assert simulate([(0, "Hello there, you.")]).encodings == [
        Encode(("Hello", "there,", "you."), 3, True)
    ]


def test_a_sentence_with_no_end_is_cut():
    run = simulate([(0, "and so it went on " * 100)])
    assert len(run.words) == 500
    assert max(map(len, run.utterances)) <= MAX_UTTERANCE_CHARS


@pytest.mark.parametrize(
    ("text", "rtf", "first_utterance"),
    [
        (
            "Well, if you come by early, we can talk, and then eat.",
            0.05,
            "Well, if you come by early,",
        ),
        (
            "We can talk and eat at the inn but not for long.",
            0.05,
            "We can talk and eat at the inn,",
        ),
        ("We can talk, and eat.", 0.05, "We can talk, and eat."),
        (
            "It is now at 12,500 feet in all.",
            0.05,
            "It is now at twelve thousand five hundred feet in all.",
        ),
        (
            "If you do come by, then we can talk for a bit, and eat at the inn.",
            0.9,
            "If you do come by, then we can talk for a bit,",
        ),
        ("Ok. I can do that.", 0.05, "Ok. I can do that."),
    ],
)
def test_the_clause_policy(text, rtf, first_utterance):
    assert simulate([(0, text)], rtf, "clause").utterances[0] == first_utterance


def test_the_clause_policy_does_not_wait_to_join_a_lone_word_or_for_ever():
    assert simulate([(0, "Ok. I"), (2, " can.")], policy="clause").utterances[0] == "Ok."
    run = simulate(steady("one more word " * 20, 10), policy="clause")
    assert run.first_s < CLAUSE_WAIT_S + 0.3
