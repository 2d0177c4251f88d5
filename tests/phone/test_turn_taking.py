from dataclasses import dataclass, field

import pytest

from voicekit.listening.activity import QUIET, Activity
from voicekit.listening.murmurs import is_hello, is_murmur
from voicekit.listening.turn_taking import STEP_S, Moment, TurnTaking

TALK, BREATH = Activity(True, True, True, True), Activity(True, False, False, False)


@dataclass
class Ours:
    now: Moment | None = field(default=Moment(speaking=True))  # None if we have nothing to say
    talks_on: bool = False

    def __bool__(self):
        return self.now is not None

    def moment(self):
        return self.now or Moment(yielding=True)


def verdicts(*script, taking=None, ours=None):
    """What happens and when, for a caller who does each thing for so many seconds."""
    taking, ours, found = taking or TurnTaking(), Ours() if ours is None else ours, []
    steps = [caller for caller, seconds in script for _ in range(round(seconds / STEP_S))]
    for count, caller in enumerate(steps):
        was_paused, verdict = taking.paused, taking.step(caller, ours)
        if verdict or taking.paused != was_paused:
            name = verdict.value if verdict else "pause" if taking.paused else "resume"
            found.append((name, round(count * STEP_S, 1)))
    return found


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([(TALK, 0.4), (QUIET, 2)], [("pause", 0), ("resume", 0.9)]),
        ([(TALK, 0.73)], [("pause", 0), ("interrupted", 0.7)]),
        ([(TALK, 0.4), (QUIET, 0.4), (TALK, 0.1)], [("pause", 0), ("interrupted", 0.8)]),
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
    talk = verdicts((TALK, 1.45), taking=taking)
    assert [verdict for verdict, _ in talk] == ["pause", "interrupted"]


def test_a_long_murmur_that_the_recognizer_vouches_for_ends_nothing():
    taking = TurnTaking()
    verdicts((TALK, 0.6), taking=taking)
    taking.murmured()
    assert verdicts((TALK, 0.5), (QUIET, 1), taking=taking) == [("resume", 1.0)]


def test_a_remark_that_runs_into_a_question_is_an_answer():
    taking = TurnTaking()
    verdicts((TALK, 0.1), taking=taking)
    asking = Ours(Moment(speaking=True, asked=True))
    assert verdicts((TALK, 0.2), (QUIET, 1), taking=taking, ours=asking) == [("answered", 0.7)]


@pytest.mark.parametrize("first", [None, Moment(), Moment(speaking=True, awaiting=True)])
def test_talk_that_began_in_our_silence_holds_a_turn_and_ends_it_only_after_long(first):
    taking = TurnTaking()
    assert verdicts((TALK, 0.1), taking=taking, ours=Ours(first)) == [("pause", 0)]
    assert verdicts((TALK, 9), taking=taking) == []
    assert [verdict for verdict, _ in verdicts((TALK, 2), taking=taking)] == ["interrupted"]


def test_talk_is_not_timed_while_our_own_sound_goes_on():
    taking = TurnTaking()
    assert verdicts((TALK, 30), taking=taking, ours=Ours(talks_on=True)) == [("pause", 0)]
    assert verdicts((TALK, 1), taking=taking) == [("interrupted", 0.7)]


def test_a_reply_to_a_remark_does_not_wait_for_the_quiet_but_does_for_more_talk():
    taking = TurnTaking()
    verdicts((TALK, 0.4), (QUIET, 0.1), taking=taking)
    taking.yielded()
    assert verdicts((QUIET, 0.2), (TALK, 2), taking=taking) == [("pause", 0.2)]


@pytest.mark.parametrize(
    "text",
    [
        *["mm-hm", "Mhm.", "Mmm", "Uh-huh", "right", "OK, yeah", "I see", "[cough]"],
        *["Sí, sí.", "Ajá", "vale", "De acuerdo.", "Ja, genau.", "ach so", "Alles klar!", "ähm"],
        *["Ouais", "D’accord.", "Très bien, merci", "tout a fait"],
    ],
)
def test_murmurs(text):
    assert is_murmur(text) and not is_hello(text)


@pytest.mark.parametrize(
    "text",
    [
        *["No.", "Stop", "wait", "uh-uh", "Mm-mm.", "oh, uh-uh", "Huh?", "right, but", "okay wait"],
        *["5", "No, gracias.", "Espera", "para", "Nein", "Nö", "Halt", "Moment", "Non", "Attendez"],
        *["Hello, I need a taxi", "Hello? Stop.", "はい", "yes " * 13, "mm" * 10**5 + " no"],
    ],
    ids=lambda text: text[:20],
)
def test_neither_murmurs_nor_hellos(text):
    assert not is_murmur(text) and not is_hello(text)


@pytest.mark.parametrize(
    "text",
    [
        *["Hello?", "Um, hello? Are you still there?", "Is anybody there?", "Can you hear me?"],
        *["¿Hola? ¿Sigue ahí?", "Hallo? Sind Sie noch da?", "Allô ? Vous m'entendez ?"],
    ],
)
def test_hellos(text):
    assert is_hello(text) and not is_murmur(text)
