"""What the tags ask of the voice. cases/tags.txt has what they make it say."""

import pytest

from voicekit.text import spoken
from voicekit.text.engine.directives import Pause
from voicekit.text.engine.elements import SpokenWord
from voicekit.text.frontend import FrontEnd
from voicekit.types import Sound


def elements(text, flushing=False):
    front, found = FrontEnd(), []
    for char in text:
        found += front.feed(char) + (front.flush() if flushing else [])
    return found + front.end()


def pauses(text, **options):
    return [each.seconds for each in elements(text, **options) if isinstance(each, Pause)]


def prosody(text):
    found = (each for each in elements(text) if isinstance(each, SpokenWord))
    return [tuple(round(value, 2) for value in each.prosody) for each in found]


PAUSES = {
    '<break time="2s"/>': 2,
    "<break time='250ms' />": 0.25,
    '<BREAK TIME = "1.5 s"></BREAK>': 1.5,
    '<break time=\\"1s\\"/>': 1,
    "<break time=“1s”/>": 1,
    "<break time=500/>": 0.5,
    "<break 2s>": 2,
    '<break strength="x-strong"/>': 1.2,
    '<break strength="weak" time="3s"/>': 3,
    '<break time="soon"/>': 0.5,
    '<break time="999s"/>': 10,
    '<break time="99999999999s"/>': 10,
    '<break time="2h"/>': 10,
    "[pause 99999999s]": 10,
    "<break/>": 0.5,
    "[pause]": 0.5,
    "[pause:1.5s]": 1.5,
    "[Pause: 2 seconds]": 2,
    "[pause=300ms]": 0.3,
    "[pause 2]": 2,
    "[3-second pause]": 3,
    "[long pause]": 1.2,
    "[silence 1s]": 1,
}


@pytest.mark.parametrize(("tag", "seconds"), PAUSES.items())
def test_a_pause_however_it_is_cut_and_flushed(tag, seconds):
    assert pauses(f"plan A {tag} b") == pauses(f"plan A {tag} b", flushing=True) == [seconds]
    assert spoken(f"one{tag}two") == "one, two"


@pytest.mark.parametrize(
    "text",
    [
        'a <break strength="none"/> b',
        '<break time="0s"/>',
        '<break time="-1s"/>',
        "a [pause -2s] b",
        "Press [pause]",
        "the [pause] key",
        "[break]",
        "`<break/>`",
    ],
)
def test_no_pause(text):
    assert pauses(text) == []


def test_pauses_add_up_to_the_cap_between_two_words():
    assert pauses("a [pause 6s] [pause 6s]. [pause 6s] b [pause 6s]") == [6, 4, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a <prosody rate="slow" volume="loud">b</prosody> c', [(1, 1), (0.8, 1.4), (1, 1)]),
        (
            '<prosody rate="50%">a <prosody volume="-6dB">b</prosody> c',
            [(0.5, 1), (0.5, 0.5), (0.5, 1)],
        ),
        ('<prosody rate="+25%">a</prosody></prosody> b', [(1.25, 1), (1, 1)]),
        (
            '<speed ratio="1.5"/>a. <volume ratio="0.5"/>b <speed ratio="1"/>c',
            [(1.5, 1), (1.5, 0.5), (1, 0.5)],
        ),
        ('<speed ratio="0.7">a</speed> b', [(0.7, 1), (1, 1)]),
        ('<prosody rate="9999%" volume="+900dB">a', [(4, 2)]),
        ('<prosody rate="quick" pitch="+2st">a</prosody> <speed ratio="0"/>b', [(1, 1), (1, 1)]),
        ('<prosody rate="0.5"><spell>a1</spell></prosody> b', [(0.5, 1), (1, 1)]),
    ],
)
def test_prosody(text, expected):
    assert prosody(text) == expected


@pytest.mark.parametrize(
    "opener",
    [
        "<spell>",
        '<sub alias="x">',
        '<phoneme ph="a">',
        '<say-as interpret-as="date">',
        "<prosody rate=",
        '<break time="1s',
    ],
)
def test_a_tag_that_is_not_closed_holds_back_only_a_few_words_and_loses_none(opener):
    text = "then the quick brown fox jumps over the very lazy dog and runs "
    found = [
        each.spoken for each in FrontEnd().feed(f"{opener} {text}") if isinstance(each, SpokenWord)
    ]
    assert found == text.split()


def test_prosody_comes_back_from_any_depth():
    assert prosody('<prosody rate="-1%">' * 100 + "a" + "</prosody>" * 100 + " b")[1] == (1, 1)


def test_pauses_do_not_end_a_spelling_however_many():
    text = "<spell>" + '<break time="300ms"/>'.join(["ab"] * 20) + "</spell> now"
    assert (spoken(text), pauses(text)) == (", ".join(["A B"] * 20) + " now", [0.3] * 19)


def test_a_given_word_has_the_span_of_its_text():
    text = 'Take <phoneme ph="ˈɛlɪkwɪs"> Eliquis </phoneme>.'
    word = elements(text)[1]
    assert (text[slice(*word.span)], word.sounds) == ("Eliquis", (Sound(0, 7, "ˈɛlɪkwɪs"),))


def test_tags_in_another_language():
    text = 'Code <spell>ab1</spell><break/><sub alias="zum Beispiel">z.B.</sub>'
    assert spoken(text, language="de") == "Code A B eins, zum Beispiel"
