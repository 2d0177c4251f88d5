"""The policies and the planner, on a simulated machine whose calls vary by a quarter."""

from itertools import pairwise

import numpy as np
import pytest

from bench.replies import REPLIES, tokens
from simulation import simulate, steady
from voicekit.speech.policy import CLAUSE_WAIT_S
from voicekit.text import spoken
from voicekit.text.word_queue import MAX_UTTERANCE_CHARS
from voicekit.voices.budget import OPEN_WORDS

# The planner was tuned on the benchmark's replies. These are of other shapes.
OTHERS = [
    "No. I do not have it, so I cannot say if it is on or off.",
    "Unfortunately, international transfers occasionally require additional verification.",
    "Right. Okay. Got it. Shall I go on?",
    "A tide is a very long wave that moves through the sea as the moon pulls on it, and since the "
    "earth turns beneath that pull, most coasts get two high waters and two low waters every day.",
    "Oh, well, yes, maybe, if you like; but first, tell me: which one, the red or the blue?",
    "If I were you I would ask him to do it by the end of the week.",
    "Photosynthesis converts sunlight into chemical energy. Plants store it as sugar.",
    "Turn left at the lights, then take the second exit (the one by the garage) and keep going.",
]
TUNED_ON = [reply for reply in REPLIES if "*" not in reply]
PLAIN = TUNED_ON + OTHERS


def runs_of_all(per_s, rtf, replies=PLAIN, **machine):
    for reply in replies:
        if per_s == 10 and any(c.isdigit() for c in reply):
            continue  # a number that comes digit by digit takes longer than anyone could foresee
        run = simulate(steady(reply, per_s), rtf, **machine)
        assert run.text == reply
        yield run


@pytest.mark.parametrize("queue_s", [0, 0.02])
@pytest.mark.parametrize("rtf", [0.05, 0.15])
@pytest.mark.parametrize("per_s", [10, 30, 60, 1000])
def test_a_machine_and_an_llm_that_can_keep_up_leave_no_gap(rtf, per_s, queue_s):
    for seed in range(3):
        for run in runs_of_all(per_s, rtf, queue_s=queue_s, seed=seed):
            assert run.gaps == [], run.text


@pytest.mark.parametrize("rtf", [0.3, 0.6])
@pytest.mark.parametrize("per_s", [10, 30, 60, 1000])
def test_a_slow_machine_that_does_as_foreseen_leaves_no_gap(rtf, per_s):
    for run in runs_of_all(per_s, rtf, TUNED_ON, foreseen=True):
        assert run.gaps == [], run.text


@pytest.mark.parametrize(("rtf", "queue_s"), [(0.3, 0), (0.6, 0), (0.3, 0.02), (0.15, 0.06)])
def test_a_slow_or_crowded_machine_that_varies_seldom_has_a_gap(rtf, queue_s):
    """The first window is sized for the usual speed, since any margin would delay every start."""
    runs = [
        run
        for seed, per_s in enumerate([10, 30, 60, 1000])
        for run in runs_of_all(per_s, rtf, queue_s=queue_s, seed=seed)
    ]
    assert sum(bool(run.gaps) for run in runs) <= len(runs) / 10
    assert not any(inside for run in runs for _, inside, _ in run.gaps)


@pytest.mark.parametrize("per_s", [10, 30, 60])
def test_it_starts_within_the_first_few_tokens(per_s):
    firsts = [simulate(steady(reply, per_s)).first_s for reply in PLAIN]
    assert np.median(firsts) < 2 / per_s + 0.03


def test_tokens_that_come_faster_than_an_encoding_do_not_put_off_the_start():
    assert max(simulate(steady(reply, 100), rtf=0.1).first_s for reply in PLAIN) < 0.2


def test_a_slower_machine_or_llm_starts_later():
    by_machine = [simulate(steady(PLAIN[0], 30), rtf).first_s for rtf in (0.05, 0.3, 0.9, 1.5)]
    by_llm = [simulate(steady(PLAIN[0], per_s)).first_s for per_s in (60, 10, 4, 2)]
    assert all(sooner < later for sooner, later in pairwise(by_machine))
    assert all(sooner < later for sooner, later in pairwise(by_llm))


@pytest.mark.parametrize("policy", ["live", "clause", "sentence"])
@pytest.mark.parametrize(("rtf", "per_s"), [(0.9, 30), (1.5, 30), (1.5, 3), (0.05, 2), (0.3, 3)])
def test_if_it_must_run_dry_it_fades_out_between_words(policy, rtf, per_s):
    for reply in PLAIN:
        run = simulate(steady(reply, per_s), rtf, policy, foreseen=True)
        assert run.text == reply
        assert all(faded and not inside for _, inside, faded in run.gaps), reply
        # The fade has no margin, so a call that is slower than foreseen may miss it.
        varied = simulate(steady(reply, per_s), rtf, policy)
        assert not any(inside for _, inside, _ in varied.gaps), reply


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


def test_a_title_waits_for_what_follows_it_however_long_the_source_stalls():
    assert simulate([(0, "Dr."), (3, " Lee.")]).utterances == ["Doctor Lee."]


@pytest.mark.parametrize("policy", ["live", "clause", "sentence"])
@pytest.mark.parametrize(
    "amount", ["$18.40", "$1,250", "-5 mg", "$2.5 million", "1/2 cup", "7:30", "5-10%", "€ 9.99"]
)
def test_no_stall_changes_an_amount(amount, policy):
    text = f"It is {amount} in all."
    for cut in range(6, 6 + len(amount)):
        run = simulate([(0, text[:cut]), (60, text[cut:])], policy=policy)
        assert " ".join(run.utterances).replace(",", "") == spoken(text), text[:cut]


@pytest.mark.parametrize("text", ["It is $18.40.", "It is $18. ", "I see order 48213.", "At 7:30."])
def test_a_number_that_cannot_grow_is_said_during_a_stall(text):
    run = simulate([(0, text), (60, " Bye.")])
    assert run.ready_s(text.split()[-1]) < 2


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


def test_an_open_encoding_reads_only_a_few_words_ahead():
    run = simulate(steady(OTHERS[3], 30))
    *open_ones, final = (len(order.readings) for order in run.encodings)
    assert len(open_ones) > 1 and max(open_ones) <= 2 * OPEN_WORDS < final / 2


def test_a_sentence_that_is_all_there_is_encoded_once():
    [order] = simulate([(0, "Hello there, you.")]).encodings
    assert [reading.text for reading in order.readings] == ["Hello", "there,", "you."]
    assert (order.safe, order.final, order.goes_on) == (3, True, False)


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


def test_a_costly_encoder_reads_only_as_far_as_there_is_time_for():
    run = simulate(steady(OTHERS[3], 200), rtf=0.3, encoder=2, foreseen=True)
    whole = simulate([(0, OTHERS[3])], rtf=0.3, encoder=2, foreseen=True)
    assert run.gaps == [] and run.first_s < whole.first_s
    assert len(run.encodings) < 8


def test_a_costly_encoder_is_not_started_on_a_word_that_is_too_short_to_start_with():
    timed = steady("I do like it a lot.", 60)
    costly, cheap = simulate(timed, 0.3, encoder=2), simulate(timed, 0.01)
    assert cheap.encodings[0].safe == 1 < costly.encodings[0].safe
