"""Turns that must be heard, turns that the program ends, hold music, and callbacks."""

import asyncio
import queue
import threading

import numpy as np
import pytest

from bench.far_end import remark
from calling import LONG_REMARK, TEXT, made, prompt_of
from serving import SHORT, says
from support import hear
from voicekit import Audio, speak

HZ = 440, 660
MUSIC = Audio(sum(0.08 * np.sin(2 * np.pi * hz * np.arange(4410) / 44100) for hz in HZ), 44100)


def is_music(samples):
    """Whether they are its two notes, with no break where it loops."""
    power = np.abs(np.fft.rfft(samples[-8000:])) ** 2
    return len(samples) >= 8000 and power[list(HZ)].sum() > 0.99 * power.sum() > 0


def test_a_notice_is_neither_paused_nor_cut_and_the_caller_is_still_heard(call, prompt):
    turn = call.line.play(speak(prompt), interruptible=False)
    call.run(1.5)
    call.say(remark(LONG_REMARK))
    assert call.line.caller_said(LONG_REMARK)
    call.line.clear()
    call.run(until=turn.done)
    assert (turn.result(0), turn.interrupted, call.line.fade_outs) == (TEXT, False, 0)
    assert says(TEXT, call.got(), 8000)
    call.run(1)
    assert "question about" in hear(call.remarks()[0].array, 8000)


def test_an_interruption_leaves_a_notice_in_the_queue_and_a_hang_up_cuts_it(call, prompt):
    turns = [call.line.play(speak(prompt), interruptible=may) for may in (True, False, True)]
    call.run(1.5)
    call.say(remark(LONG_REMARK))
    assert [turn.done() and turn.interrupted for turn in turns] == [True, False, True]
    call.line.close()
    assert turns[1].interrupted and turns[1].result(0).startswith("Good morning.")


@pytest.mark.parametrize("words", [5, 14])
def test_clear_ends_the_turns_at_once_with_what_was_heard(call, prompt, words):
    turns = [call.line.play(speak(prompt)) for _ in range(2)]
    call.run(call.line.delay_s + prompt.words[words - 1].end_s)
    call.line.clear()
    heard = " ".join(TEXT.split()[:words])
    assert [(turn.result(0), turn.interrupted) for turn in turns] == [(heard, True), ("", True)]
    call.run(1)
    assert call.silent_for(0.9)


def test_heard_text_has_no_tags(call, voice):
    text = 'Wait <break time="300ms"/> for <prosody rate="slow">gate</prosody> <spell>B4</spell>.'
    turn = call.line.play(speech := speak(text, voice=voice))
    made(speech)
    call.run(until=turn.done)
    assert turn.result(0) == "Wait for gate B4."


def test_music_loops_under_a_wait_goes_on_after_a_remark_and_gives_way(call, voice):
    filler = call.line.play(speak(prompt_of("One moment, please.", voice)))
    music, reply = call.line.play(MUSIC), call.line.play(speech := speak(voice=voice))
    call.run(until=filler.done)
    assert says("One moment, please.", call.got(), 8000)
    call.run(4)
    assert is_music(call.got())
    assert call.remarks() == [] and call.line.silence_s > 3
    call.say(remark("Hello? Are you still there?"))
    assert call.silent_for(0.5)
    call.run(2)
    assert len(call.remarks()) == 1 and not call.line.caller_said("Hello? Are you still there?")
    assert is_music(call.got()) and not music.done()
    speech.write(SHORT)
    speech.end()
    made(speech)
    call.run(until=reply.done)
    assert (music.result(0), music.interrupted, reply.result(0)) == ("", False, SHORT)
    call.run(2)
    assert call.silent_for(1.8)


def test_music_plays_under_a_reply_that_was_queued_before_it(call, voice):
    reply = call.line.play(speech := speak(voice=voice))
    speech.write("One moment, please. ")
    speech.flush()
    made(speech)
    music = call.line.play(MUSIC)
    call.run(4)
    assert is_music(call.got())
    speech.write(SHORT)
    speech.end()
    made(speech)
    call.run(until=reply.done)
    assert music.done()


def test_music_that_was_not_needed_never_starts(call, prompt):
    _, music, reply = map(call.line.play, (speak(prompt), MUSIC, speak(prompt)))
    call.run(until=reply.done)
    call.run(1)
    assert music.done() and call.silent_for(0.8)


@pytest.mark.parametrize("end", ["clear", "close"])
def test_music_is_ended_by_the_program(call, end):
    first, second = call.line.play(MUSIC), call.line.play(MUSIC)
    call.run(1)
    getattr(call.line, end)()
    assert (first.result(0), first.interrupted, second.interrupted) == ("", False, True)


def test_a_slow_callback_stalls_nothing_and_may_use_the_line(call, prompt, caplog):
    line, may_go_on, results = call.line, threading.Event(), queue.Queue()
    first, second = line.play(speak(prompt)), line.play(speak(prompt))
    first.add_done_callback(lambda _: may_go_on.wait(60))
    first.add_done_callback(lambda _: 1 / 0)
    first.add_done_callback(lambda turn: results.put(turn.result()))
    second.add_done_callback(lambda _: results.put(line.play(speak(prompt))))

    async def main():
        return (await asyncio.gather(second, asyncio.to_thread(call.run, until=second.done)))[0]

    assert asyncio.run(main()) == TEXT and results.empty()
    may_go_on.set()
    assert results.get(timeout=60) == TEXT and "callback failed" in caplog.text
    third = results.get(timeout=60)
    call.run(until=third.done)
    assert third.result(0) == TEXT
