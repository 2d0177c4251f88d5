import pytest

from voicekit.listening.activity import QUIET, Activity
from voicekit.listening.turn_taking import STEP_S, TurnTaking, Verdict, is_murmur

TALK, BREATH = Activity(True, True, True, True), Activity(True, False, False, False)


def verdicts(*script, taking=None):
    """Each verdict with its time, for a caller who does each thing for so many seconds."""
    taking = taking or TurnTaking()
    steps = [caller for caller, seconds in script for _ in range(round(seconds / STEP_S))]
    found = ((taking.step(caller, ours=True), n * STEP_S) for n, caller in enumerate(steps))
    return [(verdict.value, round(at_s, 1)) for verdict, at_s in found if verdict]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([(TALK, 0.4), (QUIET, 2)], [("pause", 0), ("resume", 0.9)]),
        ([(TALK, 0.73)], [("pause", 0), ("interrupt", 0.7)]),
        (
            [(TALK, 0.4), (QUIET, 0.4), (TALK, 0.1)],
            [("pause", 0), ("interrupt", 0.8), ("pause", 0.8)],
        ),
        ([(TALK, 0.3), (QUIET, 0.3), (BREATH, 0.4), (QUIET, 1)], [("pause", 0), ("resume", 1.4)]),
        ([(TALK, 0.3), (BREATH, 9)], [("pause", 0), ("resume", 2.3)]),
        ([(BREATH, 3)], []),
    ],
)
def test_a_remark(script, expected):
    assert verdicts(*script) == expected


def test_in_noise_it_stops_pausing_but_still_yields_to_talk():
    taking = TurnTaking()
    noise = verdicts(*[(TALK, 0.1), (QUIET, 0.7)] * 8, taking=taking)
    assert [verdict for verdict, _ in noise] == ["pause", "resume"] * 3
    assert [verdict for verdict, _ in verdicts((TALK, 1.45), taking=taking)] == [
        "pause",
        "interrupt",
    ]


def test_a_long_murmur_that_the_recognizer_vouches_for_ends_nothing():
    taking = TurnTaking()
    verdicts((TALK, 0.6), taking=taking)
    taking.murmured()
    assert verdicts((TALK, 0.5), (QUIET, 1), taking=taking) == [("resume", 1.0)]


def test_talk_while_we_have_nothing_to_say_is_no_remark():
    taking = TurnTaking()
    assert {taking.step(TALK, ours=False) for _ in range(99)} == {None}
    assert taking.step(TALK, ours=True) is Verdict.PAUSE


@pytest.mark.parametrize(
    "text", ["mm-hm", "Mhm.", "Uh-huh", "right", "OK, yeah", "I see", "[cough]"]
)
def test_murmurs(text):
    assert is_murmur(text)


@pytest.mark.parametrize("text", ["No.", "Stop", "uh-uh", "Huh?", "right, but", "okay wait", "5"])
def test_not_murmurs(text):
    assert not is_murmur(text)
