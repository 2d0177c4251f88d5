"""What the caller says near a question, at the end of a turn, and while we are silent."""

import asyncio

import numpy as np
import pytest

from bench import answers
from bench.far_end import CALLER, remark
from calling import LONG_REMARK, TEXT, made, prompt_of
from serving import SHORT, says
from support import hear
from voicekit import Audio, speak
from voicekit.phone import Line

QUESTION = "The small hotel stands behind the old church. Would you like a room there?"
GOES_ON = " It has a garden, and a fine view of the harbour from all of the upper floors."


@pytest.fixture(scope="module")
def question(voice):
    return prompt_of(QUESTION, voice)


@pytest.fixture(scope="module")
def question_and_more(voice):
    return prompt_of(QUESTION + GOES_ON, voice)


def asked_at_s(prompt):
    return next(word.end_s for word in prompt.words if word.text.endswith("?"))


@pytest.mark.parametrize(("said", "after_s"), [("Yes.", -1), ("No.", -0.4), ("Yes.", 0.5)])
def test_an_answer_near_the_end_of_a_question(call, question, said, after_s):
    turn = call.line.play(speak(question))
    call.run(asked_at_s(question) + after_s)
    call.say(remark(said), 2)
    assert (turn.result(0), turn.interrupted) == (QUESTION, False)
    assert says(QUESTION, call.got(), 8000) and call.line.fade_outs == 0
    [heard] = call.remarks()
    assert heard.sample_rate == 8000 and np.abs(heard.array).max() > 0.1
    assert call.line.caller_said(said)


@pytest.mark.parametrize("after_s", [-0.8, 0.2, 1.5])
def test_an_answer_to_a_question_in_mid_turn_ends_it_and_those_queued(
    call, question_and_more, prompt, after_s
):
    turn, queued = call.line.play(speak(question_and_more)), call.line.play(speak(prompt))
    call.run(asked_at_s(question_and_more) + after_s)
    call.say(remark("No."), 2)
    assert turn.result(0).startswith(QUESTION) and "harbour" not in turn.result(0)
    assert (turn.interrupted, queued.interrupted, queued.result(0)) == (False, True, "")
    assert len(call.remarks()) == 1 and hear(call.got(), 8000).count("like a room") == 1


def test_a_question_that_ends_in_markup_is_one(call, voice):
    prompt = prompt_of("Is your code <spell>B4</spell>?" + GOES_ON, voice)
    turn = call.line.play(speak(prompt))
    call.run(prompt.words[3].end_s + 0.3)
    call.say(remark("Yes."), 1)
    assert turn.result(0).startswith("Is your code B4?") and not turn.interrupted


def test_a_murmur_long_after_a_question_is_none_of_its_answers(call, voice):
    prompt = prompt_of(text := f"Why not? {TEXT}{GOES_ON}", voice)
    turn = call.line.play(speak(prompt))
    call.run(asked_at_s(prompt) + 4)
    call.say(remark("Right."), 0.7)
    assert len(call.remarks()) == 1 and not call.line.caller_said("Right.")
    call.run(until=turn.done)
    assert turn.result(0) == text


def test_a_prompt_recognizer_does_not_cut_the_last_words(call, prompt):
    turn = call.line.play(speak(prompt))
    call.run(prompt.words[-1].end_s - 0.9)
    call.say(remark("Right."))
    assert call.line.caller_said("Right.") and not turn.done()
    call.run(until=turn.done)
    assert (turn.result(0), turn.interrupted) == (TEXT, False) and says(TEXT, call.got(), 8000)


def test_a_slow_recognizers_yes_is_still_an_answer_but_only_once(call, question, prompt):
    call.line.play(speak(question))
    call.run(asked_at_s(question) - 0.3)
    call.say(remark("Yes."), 1)
    later = call.line.play(speak(prompt))
    call.run(1)
    assert call.line.caller_said("Yes.") and later.interrupted
    reply = call.line.play(speak(prompt))
    call.run(1)
    call.say(remark("Yes."), 0.7)
    assert not call.line.caller_said("Yes.") and not reply.done()


def test_an_answer_that_only_the_recognizer_heard(call, question):
    turn = call.line.play(speak(question))
    call.run(0.5)
    call.say(remark("Right."), 0.7)
    assert not call.line.caller_said("Right.")
    call.run(until=lambda: call.line._queue.moment().asked)
    assert call.line.caller_said("Yes.")
    call.run(until=turn.done)
    assert (turn.result(0), turn.interrupted) == (QUESTION, False)


def test_a_question_whose_end_came_late_is_not_asked_again(call, voice):
    turn = call.line.play(speech := speak(voice=voice))
    speech.write("The small hotel stands behind the old church, so is that ")
    speech.flush()
    made(speech)
    call.run(speech._state.transcript.words_end_s - 0.25)
    call.say(remark("Yes."))
    speech.write("all?")
    speech.end()
    made(speech)
    call.run(1)
    assert turn.result(0).endswith("is that all?") and not turn.interrupted
    assert call.silent_for(1)


@pytest.mark.system
def test_forty_answers_in_three_voices(voice):
    prompts = [prompt_of(text, voice) for text in answers.QUESTIONS]
    found = answers.outcomes(prompts, [CALLER, "en_US-ljspeech-medium", "en_GB-cori-high"], seed=0)
    assert len(found) == 40 and not any(each.lost or each.repeated for each in found)


@pytest.mark.parametrize("opening", ["", "One moment, please. ", "Can you hold on? "])
def test_a_hello_into_our_silence_does_not_cancel_a_reply_that_waits(call, voice, opening):
    turn = call.line.play(speech := speak(voice=voice))
    speech.write(opening)
    speech.flush()
    made(speech)
    call.run(4)
    call.say(remark("Hello? Are you still there?"), 1)
    assert not call.line.caller_said("Hello? Are you still there?") and not turn.done()
    call.far_end.say(remark("Hello? Can you hear me?"))
    call.run(0.5)
    speech.write(SHORT)
    speech.end()
    made(speech)
    call.run(until=lambda: not call.far_end.talking)
    assert call.silent_for(2)  # it waits for the caller
    call.run(1.5)
    assert not call.line.caller_said("Hello? Can you hear me?")
    call.run(until=turn.done)
    assert turn.result(0) == opening + SHORT and says(SHORT, call.got(5), 8000)


def test_thanks_for_a_filler_do_not_cancel_the_reply_behind_it(call, prompt, voice):
    filler, reply = call.line.play(speak(prompt)), call.line.play(speak(voice=voice))
    call.run(prompt.words[-1].start_s)
    call.say(remark("Okay, thank you very much, thank you."), 1)
    assert not call.line.caller_said("Okay, thank you very much, thank you.")
    assert filler.result(0) == TEXT and not reply.done()


def test_a_yes_while_a_reply_waits_is_told_and_anything_new_cancels_it(call, voice):
    turn = call.line.play(speech := speak(voice=voice))
    speech.write("Can you hold on?")
    speech.flush()
    made(speech)
    call.run(6)
    call.say(remark("Yes."), 1)
    assert call.line.caller_said("Yes.") and not turn.done()
    call.say(remark("Make that Friday."), 1)
    assert call.line.caller_said("Make that Friday.") and turn.interrupted


def test_remarks_are_the_callers_alone_and_end_with_the_line(call, prompt):
    call.line.play(speak(prompt))
    call.run(2)
    call.say(remark(LONG_REMARK), 1)
    assert says(LONG_REMARK, call.remarks()[0].array, 8000) and call.remarks() == []
    call.say(remark(SHORT))
    call.line.close()

    async def rest():
        return [each async for each in call.line.remarks()]

    [unfinished] = asyncio.run(rest())
    assert "under the blue" in hear(unfinished.array, 8000)


def test_a_reader_is_woken_from_another_thread_and_a_timeout_loses_nothing(call):
    async def main():
        remarks = call.line.remarks()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(remarks), 0.01)
        talking = asyncio.to_thread(call.say, remark(SHORT), 1)
        return (await asyncio.gather(anext(remarks), talking))[0]

    assert isinstance(asyncio.run(main()), Audio)


def test_an_endless_remark_comes_in_parts_and_the_unread_are_bounded():
    line = Line(encoding="f32le")
    talk = np.resize(remark(LONG_REMARK), 190 * 8000)
    for frame in talk.reshape(-1, 160):
        line.exchange(frame.tobytes())
    line.close()

    async def lengths_s():
        return [len(each.array) / 8000 async for each in line.remarks()]

    assert asyncio.run(lengths_s()) == [60, pytest.approx(10)]


def test_silence_counts_from_whoever_spoke_last(call, prompt):
    turn, longest_s = call.line.play(speak(prompt)), 0
    while not turn.done():
        call.run(0.02)
        longest_s = max(longest_s, call.line.silence_s)
    call.run(3)
    assert longest_s < 0.1 and call.line.silence_s == pytest.approx(3, abs=0.1)
    call.say(remark(SHORT))
    assert call.line.silence_s < 0.4
    call.run(2)
    assert call.line.silence_s == pytest.approx(2, abs=0.4)
    call.line.close()
    assert call.line.silence_s == np.inf
