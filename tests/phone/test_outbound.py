"""Calls that we make: who has answered, trunks that send nothing in a silence, second thoughts."""

import asyncio

import numpy as np
import pytest

from bench import greetings
from bench.far_end import CALLER, remark
from bench.greetings import beep
from calling import LONG_REMARK, TEXT, Direct
from serving import says
from voicekit import Audio, speak
from voicekit.audio.wire_formats import decoded
from voicekit.listening import greeting
from voicekit.phone import Line

VOICEMAIL = "You have reached Anna. I cannot come to the phone, so please leave a message."


def quiet(seconds):
    return np.zeros(round(8000 * seconds), np.float32)


def decided_after_s(call, *parts):
    """Who answered with these sounds, and how long after their end that was known."""
    who, start_s = call.line.answered_by(), call.now_s
    call.far_end.say(sound := np.concatenate(parts))
    call.run(until=who.done)
    return who.result(0), call.now_s - start_s - len(sound) / 8000


@pytest.mark.parametrize(
    ("parts", "who", "after_s"),
    [
        ([0], "person", 3),
        ([0.5, "Hello?"], "person", 1.1),
        ([2.5, "Hello?", 0.6, "Who is this?"], "person", 1.45),
        ([(1000, 0.3), 0.6, "Hello?"], "person", 1.1),  # such as a notice that calls are recorded
        ([0.3, VOICEMAIL], "machine", 3),
        ([0.3, "Thank you for calling us today.", 1.2, VOICEMAIL], "machine", 3),
        ([0.3, VOICEMAIL, 2.5, (1000, 0.25)], "machine", 0.4),
        ([0.3, VOICEMAIL, 0.1, (440, 1.5)], "machine", 0.4),
        ([0.3, "Leave a message.", 0.5, (1400, 0.4)], "machine", 0.4),
        ([(850, 0.3), 0.5, VOICEMAIL, 1.5, VOICEMAIL, 1, (850, 0.3)], "machine", 0.4),
    ],
)
def test_who_has_answered_and_when_it_is_known(parts, who, after_s):
    kinds = {int: quiet, float: quiet, str: remark, tuple: lambda each: beep(*each)}
    found = decided_after_s(Direct(), *(kinds[type(part)](part) for part in parts))
    assert found == (who, pytest.approx(after_s, abs=0.25))


@pytest.mark.parametrize("interruptible", [True, False])
def test_a_message_waits_for_the_beep_and_the_greeting_is_no_remark(call, prompt, interruptible):
    who = call.line.answered_by()
    call.line.play(Audio(beep(440, 1), 8000))
    turn = call.line.play(speak(prompt), interruptible=interruptible)
    call.say(np.concatenate([remark(VOICEMAIL), quiet(0.7), remark(VOICEMAIL), remark(VOICEMAIL)]))
    assert not call.line.caller_said(VOICEMAIL)
    call.say(np.concatenate([quiet(1), beep(1000, 0.5)]))
    assert not call.got().any() and not who.done()
    call.run(until=turn.done)
    assert (who.result(0), who.interrupted, turn.result(0)) == ("machine", False, TEXT)
    assert call.remarks() == [] and call.line.answered_by() is who


def test_it_can_be_asked_late_and_awaited_and_then_the_line_is_as_usual(prompt):
    async def who():
        return await call.line.answered_by()

    call = Direct()
    call.say(remark("Hello?"), 2)
    assert asyncio.run(who()) == "person" and call.remarks() == []
    turn = call.line.play(speak(prompt))
    call.run(1.5)
    call.say(remark(LONG_REMARK), 1)
    assert turn.interrupted and says(LONG_REMARK, call.remarks()[0].array, 8000)


def test_a_hang_up_gives_the_best_guess():
    call = Direct()
    who = call.line.answered_by()
    call.say(remark(VOICEMAIL))
    call.line.close()
    assert (who.result(0), who.interrupted) == ("machine", True)
    (line := Line()).close()
    assert line.answered_by().interrupted


def test_a_greeting_that_never_ends_is_a_machines(monkeypatch):
    monkeypatch.setattr(greeting, "MAX_S", 6)
    who, after_s = decided_after_s(Direct(), *[remark(VOICEMAIL)] * 3)
    assert who == "machine" and after_s < 0


@pytest.mark.system
def test_forty_greetings_with_echo_and_noise(prompt):
    found = greetings.outcomes(prompt, [CALLER, "en_US-ljspeech-medium", "en_GB-cori-high"], seed=0)
    assert len(found) == 40 and sum(each.right for each in found) >= 38
    assert all(each.wait_s > 0 and each.heard_whole for each in found[1::2])


class Suppressing(Direct):
    """A trunk that sends a frame only if it is loud, or one of the last ten was."""

    missing = hangover = 0

    def run(self, seconds=60, until=lambda: False):
        for _ in range(round(50 * seconds)):
            if until():
                break
            frame = self.far_end.frame()
            self.hangover = 10 if decoded(frame, "mulaw").std() > 0.01 else self.hangover - 1
            self.missing += self.hangover <= 0
            self.far_end.play(self.line.exchange(frame if self.hangover > 0 else None))


@pytest.mark.parametrize("echo_db", [-12, -22, -30])
def test_on_a_trunk_that_suppresses_silence(prompt, echo_db):
    call = Suppressing(echo_db=echo_db, noise_db=-50)
    assert decided_after_s(call, quiet(1), remark("Hello?"))[0] == "person"
    turns = [call.line.play(speak(prompt)) for _ in range(3)]
    call.run(until=turns[1].done)
    assert turns[1].result(0) == TEXT and call.line.fade_outs == 0
    call.run(1.5)
    call.say(remark(LONG_REMARK), 3)
    assert turns[2].interrupted and len(call.remarks()) == 1
    assert call.missing > 200 and call.line.silence_s == pytest.approx(3, abs=0.4)


def test_a_caller_who_goes_on_after_we_resumed_stops_us(call, prompt):
    turn = call.line.play(speak(prompt))
    call.run(1.5)
    call.say(remark("Hang on."), 1.3)
    assert not turn.done() and not call.silent_for(0.3)
    call.far_end.say(remark("Which one?"))
    call.run(0.45)
    assert turn.done() and turn.interrupted
    call.run(2)
    assert call.silent_for(1.8) and len(call.remarks()) == 2
