"""What a speech does about a model's thinking and tool calls."""

import numpy as np
import pytest

from support import hear, until
from toy import heard, pitches, says
from voicekit import speak
from voicekit.speech.options import Options
from voicekit.speech.speech import RawSpeech
from voicekit.speech.transcript import MAX_EVENTS, Transcript


def silenced(speech):
    return [event.text for event in speech.events if event.name == "silenced"]


def test_each_block_gives_an_event_and_is_not_in_the_heard_text(toy):
    blocks = ['{"name": "find", "arguments": {"id": 5}}', "hang_up()"]
    speech = speak(iter(f"One moment. {blocks[0]} Found it. {blocks[1]}"), voice=toy)
    assert says("One moment. Found it.", speech.audio().array)
    assert silenced(speech) == blocks
    assert speech.interrupt(played_s=60) == "One moment. Found it."


@pytest.mark.parametrize("policy", ["live", "sentence", "whole"])
def test_thinking_that_is_all_there_is_never_begun(toy, policy):
    thinking = "The user is upset. " * 200 + "</think>"
    speech = speak(thinking + "So sorry.", voice=toy, policy=policy)
    assert says("So sorry.", speech.audio().array)
    assert silenced(speech) == [thinking]


def test_thinking_stops_with_what_has_been_collected(toy):
    speech = RawSpeech(None, Options(toy))
    speech.write("The user is upset and so I will be brief. " * 100)
    windows = iter(speech)
    first = next(windows)
    until(lambda: speech.queue.full)
    speech.write("</thi")
    speech.write("nk>So sorry.")
    speech.end()
    until(lambda: silenced(speech))
    rest = list(windows)
    assert heard(np.concatenate([audio.array for audio in rest])) == pitches("So sorry.")
    so, sorry = (word for audio in rest for word in audio.words)
    assert so.start_s == pytest.approx(len(first.array) / first.sample_rate, abs=0.05)
    said = " ".join(word.text for word in first.words)
    assert speech.interrupt(played_s=sorry.end_s) == f"{said} So sorry."


def test_the_real_voice_goes_on_to_the_reply(voice):
    speech = speak(voice=voice)
    speech.write("The user wants the time and so I will look at the ")
    windows = iter(speech)
    next(windows)
    speech.write("clock.</think>Please follow me.")
    speech.end()
    until(lambda: silenced(speech))
    assert hear(np.concatenate([audio.array for audio in windows]), 22050) == "please follow me"


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("*sighs* It fell.[2] Take ~~two~~ one.", ["*sighs*", "[2]", "~~two~~"]),
        ("See [the **map**](https://a.org) <b>now</b>.", ["(https://a.org)", "<b>", "</b>"]),
        ("Type:\n```sh\nreset now\nand go.", ["```sh"]),
        ("Take two\x1b[3D\x1b[Kone.", ["two"]),
    ],
)
def test_all_that_is_silent_and_has_a_letter_or_a_digit_gives_an_event(toy, text, left_out):
    speech = speak(iter(text), voice=toy)
    speech.audio()
    assert silenced(speech) == left_out


def test_the_last_events_are_kept():
    transcript = Transcript(0)
    for at in range(MAX_EVENTS + 5):
        transcript.log("audio", at)
    assert [event.t_ms / 1000 for event in transcript.events] == [*range(5, MAX_EVENTS + 5)]
