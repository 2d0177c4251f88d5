"""A long number, code or address is cut between its groups, and keeps its words and their times."""

import random
import re
from itertools import product

import pytest

from simulation import simulate
from support import hear
from voicekit import speak
from voicekit.text import spoken

DIGITS = "".join(random.Random(0).choices("123456789", k=250))
UUID = "550e8400-e29b-41d4-a716-446655440000"
URL = "https://www.example.com/dashboard/" + "/".join(f"item-{n}" for n in range(18)) + "?q=a"
NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def bare(text):
    return re.sub("[.,]", "", text).split()


NUMBERS = [DIGITS, f"3.{DIGITS[:200]}", f"${DIGITS[:99]}", f"<spell>{'ab12' * 30}</spell>"]


@pytest.mark.parametrize(
    ("item", "language"),
    [(UUID, "en"), (URL, "en"), *product(NUMBERS, ["en", "de", "da"])],
    ids=lambda value: value[:12],
)
def test_no_encoding_is_longer_than_an_ordinary_sentence(item, language):
    text = f"It is {item} now."
    run = simulate([(0, text)], language=language)
    assert max(order.chars for order in run.encodings) < 120
    assert bare(" ".join(run.utterances)) == bare(spoken(text, language=language))
    written = re.sub("</?spell>| ", "", text)
    assert "".join(word for word, _ in run.words).replace(" ", "") == written


@pytest.mark.parametrize("item", [DIGITS, UUID, URL], ids=lambda item: item[:12])
def test_each_group_is_a_word_that_says_its_own_text(voice, item):
    words = voice.pronounce(item)
    assert len(words) > 5
    for word in words:
        signs = re.sub(r"https|\W", "", word.text)
        spelled = "".join(NAMES[int(sign)] if sign.isdigit() else sign for sign in signs)
        assert (
            re.sub(r"\b(dot|slash|dash|question mark|equals)\b|\W", "", word.spoken).lower()
            == spelled
        )


@pytest.mark.parametrize("item", ["555-867-5309", "4111 1111 1111 1111", "$123,456,789.12"])
def test_what_people_take_for_one_word_stays_one(item):
    assert [word for word, _ in simulate([(0, item)]).words] == [item]


def test_the_heard_text_ends_where_the_real_voice_does(voice):
    speech = speak(DIGITS[:30], voice=voice)
    audio = speech.audio()
    end_s = audio.words[5].end_s
    assert speech.interrupt(played_s=end_s) == DIGITS[:18]
    heard = hear(audio.array[: round(end_s * audio.sample_rate)], audio.sample_rate).split()
    assert len(heard) == 18 and heard[-1] == NAMES[int(DIGITS[17])]
