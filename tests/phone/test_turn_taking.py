import re
from dataclasses import dataclass, field

import pytest

from support import ROOT
from voicekit.listening.activity import QUIET, Activity
from voicekit.listening.murmurs import is_hello, is_murmur
from voicekit.phone.turn_queue import Moment
from voicekit.phone.turn_taking import PAUSED, STEP_S, TRANSITIONS, LineState, TurnTaking

TALK, BREATH = Activity(True, True, True, True), Activity(True, False, False, False)
BANG = Activity(True, False, False, True)  # it may be talk, but Silero never becomes sure


@dataclass
class Ours:
    """A queue that never runs out of turns."""

    now: Moment = field(default=Moment(speaking=True))
    turns: tuple = ("a turn",)
    talks_on: bool = False
    verdict: str = ""

    def moment(self):
        return self.now

    def give_way(self, turns, answered):
        self.verdict = "answered" if answered else "interrupted"

    def close_question(self):
        pass


def verdicts(*script, taking=None, **ours):
    """What happens and when, for a caller who does each thing for so many seconds."""
    taking, found = taking or TurnTaking(Ours()), []
    vars(taking._ours).update(vars(Ours(**ours)))
    steps = [caller for caller, seconds in script for _ in range(round(seconds / STEP_S))]
    for count, caller in enumerate(steps):
        was_paused, taking._ours.verdict = taking.paused, ""
        taking.hear(caller)
        if taking._ours.verdict or taking.paused != was_paused:
            name = taking._ours.verdict or ("pause" if taking.paused else "resume")
            found.append((name, round(count * STEP_S, 1)))
    return found


def test_the_docs_have_the_same_table():
    rows = [line.split("|")[1:-1] for line in (ROOT / "docs/phone.md").read_text().splitlines()]
    names = [[set(re.findall("`([A-Z_]+)`", cell)) for cell in row] for row in rows]
    states = {state.name for state in LineState}
    documented = [[row[0] or states, *row[1:]] for row in names if len(row) == 3 and all(row[1:])]
    assert documented == [
        [{state.name for state in sources}, {event.name}, {to.name}]
        for sources, event, to in TRANSITIONS
    ]
    silent = {row[0].strip("` ") for row in rows if len(row) == 3 and row[1].strip() == "Wait"}
    assert silent == {state.name for state in PAUSED}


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
    taking = TurnTaking(Ours())
    noise = verdicts(*[(BANG, 0.1), (QUIET, 0.7)] * 8, taking=taking)
    assert [verdict for verdict, _ in noise] == ["pause", "resume"] * 3
    talk = verdicts((TALK, 1.45), taking=taking)
    assert [verdict for verdict, _ in talk] == ["pause", "interrupted"]


@pytest.mark.parametrize(
    ("first", "gap_s", "second", "last"),
    [
        (TALK, 0.7, TALK, ("interrupted", 1.1)),
        (TALK, 2.3, TALK, ("interrupted", 2.7)),
        (TALK, 2.7, TALK, ("resume", 3.9)),
        (BANG, 0.7, TALK, ("resume", 2.0)),
        (TALK, 0.7, BANG, ("resume", 2.0)),
    ],
)
def test_a_caller_who_goes_on_soon_after_we_resumed_ends_the_turn(first, gap_s, second, last):
    found = verdicts((first, 0.4), (QUIET, gap_s), (second, 0.4), (QUIET, 0.6))
    assert [name for name, _ in found[:3]] == ["pause", "resume", "pause"]
    assert found[3] == (last[0], pytest.approx(last[1], abs=0.11))


def test_a_second_murmur_ends_nothing_if_the_recognizer_vouched_for_the_first():
    taking = TurnTaking(Ours())
    verdicts((TALK, 0.4), (QUIET, 0.7), taking=taking)
    assert not taking.caller_said("Mm-hm.")
    assert verdicts((TALK, 0.4), (QUIET, 1), taking=taking) == [("pause", 0), ("resume", 0.9)]


def test_a_long_murmur_that_the_recognizer_vouches_for_ends_nothing():
    taking = TurnTaking(Ours())
    verdicts((TALK, 0.6), taking=taking)
    assert not taking.caller_said("Okay, sure, thank you very much.")
    assert verdicts((TALK, 0.5), (QUIET, 1), taking=taking) == [("resume", 1.0)]


def test_a_remark_that_runs_into_a_question_is_an_answer():
    taking = TurnTaking(Ours())
    verdicts((TALK, 0.1), taking=taking)
    asking = Moment(speaking=True, asked=True)
    assert verdicts((TALK, 0.2), (QUIET, 1), taking=taking, now=asking) == [("answered", 0.7)]


@pytest.mark.parametrize(
    "first",
    [
        {"turns": (), "now": Moment(yielding=True)},
        {"now": Moment()},
        {"now": Moment(speaking=True, awaiting=True)},
    ],
)
def test_talk_that_began_in_our_silence_holds_a_turn_and_ends_it_only_after_long(first):
    taking = TurnTaking(Ours())
    assert verdicts((TALK, 0.1), taking=taking, **first) == [("pause", 0)]
    assert verdicts((TALK, 9), taking=taking) == []
    assert [verdict for verdict, _ in verdicts((TALK, 2), taking=taking)] == ["interrupted"]


def test_talk_is_not_timed_while_our_own_sound_goes_on():
    taking = TurnTaking(Ours())
    assert verdicts((TALK, 30), taking=taking, talks_on=True) == [("pause", 0)]
    assert verdicts((TALK, 1), taking=taking) == [("interrupted", 0.7)]


def test_a_reply_to_a_remark_does_not_wait_for_the_quiet_but_does_for_more_talk():
    taking = TurnTaking(Ours())
    verdicts((TALK, 0.4), (QUIET, 0.1), taking=taking)
    assert taking.caller_said("No.")
    assert verdicts((QUIET, 0.2), (TALK, 2), taking=taking) == [("pause", 0.2)]


@pytest.mark.parametrize(
    "text",
    [
        *["mm-hm", "Mhm.", "Mmm", "Uh-huh", "right", "OK, yeah", "I see", "[cough]"],
        *["Sí, sí.", "Ajá", "vale", "De acuerdo.", "Ja, genau.", "ach so", "Alles klar!", "ähm"],
        *["Ouais", "D’accord.", "Très bien, merci", "tout a fait"],
        *["Uhum.", "Tá bom.", "Sim, entendi.", "Va bene.", "Sì, ho capito", "Esatto, grazie"],
    ],
)
def test_murmurs(text):
    assert is_murmur(text) and not is_hello(text)


@pytest.mark.parametrize(
    "text",
    [
        *["No.", "Stop", "wait", "uh-uh", "Mm-mm.", "oh, uh-uh", "Huh?", "right, but", "okay wait"],
        *["5", "No, gracias.", "Espera", "para", "Nein", "Nö", "Halt", "Moment", "Non", "Attendez"],
        *["Não.", "Pare", "Peraí", "Tá, mas", "Aspetti", "Basta", "Un attimo", "Come?"],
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
        *["Alô? Você está aí?", "Pronto? Mi sente?"],
    ],
)
def test_hellos(text):
    assert is_hello(text) and not is_murmur(text)
