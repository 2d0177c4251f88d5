"""Keypad tones on a line, decoded after mu-law by multimon-ng."""

import numpy as np
import pytest

from bench.far_end import remark
from calling import LONG_REMARK, TEXT, keys_in, made
from support import hear, until
from voicekit import speak
from voicekit.audio.wire_formats import decoded
from voicekit.models import tts

pytestmark = pytest.mark.system


def talk_on(call, seconds):
    call.far_end.say(np.resize(remark(LONG_REMARK), seconds * 8000))


def test_a_hundred_random_keys_while_the_far_end_talks(call, voice):
    keys = "".join(np.random.default_rng(0).choice(list("0123456789*#ABCD"), 100))
    talk_on(call, 60)
    call.run(1)
    speeches = [
        speak(f"<dtmf>{keys[at : at + 10]}</dtmf>", voice=voice) for at in range(0, 100, 10)
    ]
    turns = list(map(call.line.play, speeches))
    assert call.line.caller_said("For sales, press one.")
    for speech in speeches:
        made(speech)
    call.run(until=turns[-1].done)
    call.run(0.3)
    assert call.far_end.talking and keys_in(call.got()) == keys
    assert "".join(turn.result(0) for turn in turns) == keys


def test_words_before_tones_are_said_and_those_after_them_give_way(call, voice):
    turn = call.line.play(
        speech := speak(f"Here is the code. <dtmf>4471#</dtmf> {TEXT}", voice=voice)
    )
    made(speech)
    call.run(0.3)
    talk_on(call, 6)
    call.run(6)
    assert keys_in(call.got()) == "4471#" and turn.interrupted
    assert turn.result(0).startswith("Here is the code. 4471#") and "hotel" not in turn.result(0)


@pytest.mark.parametrize("after_s", [-0.5, -0.1, 0.1, 0.4])
def test_a_murmur_around_their_end_does_not_repeat_them(call, voice, after_s):
    prompt = speak(f"Try <dtmf>4471#</dtmf> and then {TEXT}", voice=voice).audio()
    turn = call.line.play(speak(prompt))
    call.run(prompt.words[1].end_s + after_s)
    call.say(remark("Uh huh."))
    call.run(until=turn.done)
    assert keys_in(call.got()) == "4471#" and not turn.interrupted


def test_clear_finishes_tones_that_have_begun_and_drops_others(call, voice):
    prompt = speak(f"<dtmf>123456</dtmf> {TEXT}", voice=voice).audio()
    turns = [call.line.play(speak(prompt)) for _ in range(2)]
    call.run(0.4)
    call.line.clear()
    call.run(3)
    assert keys_in(call.got()) == "123456"
    assert [(turn.result(0), turn.interrupted) for turn in turns] == [("123456", True), ("", True)]


@pytest.mark.parametrize("opening", ["", "Try ", "Now try ", "Here is the code. "])
def test_tones_protect_a_turn_no_longer_than_they_last_if_its_source_stalls(call, voice, opening):
    turn = call.line.play(speech := speak(voice=voice))
    speech.write(f"{opening}<dtmf>12</dtmf>")
    speech.flush()
    made(speech)
    call.run(4)
    call.line.clear()
    assert turn.result(0) == f"{opening}12" and keys_in(call.got()) == "12"


def test_tones_in_a_models_thinking_protect_nothing(call, voice):
    speech = speak(f"<think>I could use <dtmf>1</dtmf>.</think>{TEXT} {TEXT}", voice=voice)
    turn = call.line.play(speech)
    until(lambda: speech._audio.full)
    call.run(1)
    call.say(remark(LONG_REMARK))
    assert turn.interrupted and keys_in(call.got()) == ""


@pytest.mark.parametrize(("rate", "encoding"), [(8000, "mulaw"), (8000, "alaw"), (48000, "s16le")])
def test_in_kokoros_voice_and_other_formats(kokoro_files, rate, encoding):
    voice = tts(f"kokoro:{kokoro_files / 'af_heart.bin'}")
    speech = speak("Here is the code <dtmf>90*w#</dtmf> and that is all.", voice=voice, speed=1.2)
    samples = decoded(b"".join(speech.frames(rate, encoding)), encoding)
    assert keys_in(samples, rate) == "90*#" and hear(samples, rate).endswith("that is all")
