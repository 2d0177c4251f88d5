import numpy as np
import pytest

from voicekit import Word
from voicekit.audio.replay import FADE_S, ReplayBuffer

RATE = 1000


def speaking(text, at_s):
    """Each word takes 0.4 s, with 0.1 s after it. A sample's value is its time."""
    words = [Word(word, (0, 0), n / 2, n / 2 + 0.4) for n, word in enumerate(text.split())]
    buffer = ReplayBuffer(RATE)
    buffer.add(np.arange(len(words) * RATE // 2, dtype="f") / RATE, words)
    buffer.take(round(at_s * RATE))
    return buffer


@pytest.mark.parametrize(
    ("text", "cut_s", "resumes_s"),
    [
        ("Yes, it is on Friday.", 1.7, 0.5),
        ("Yes, it is on Friday.", 0.2, 0),
        ("Yes, it is on Friday.", 0.45, 0.45),  # between two phrases, nothing was cut
        ("one two three four five six seven eight", 3.2, 3),  # the phrase began too long ago
    ],
)
def test_where_it_resumes(text, cut_s, resumes_s):
    buffer = speaking(text, cut_s)
    buffer.pause(buffer.position_s)
    assert buffer.position_s == pytest.approx(resumes_s, abs=1.1 * FADE_S)
    assert buffer.position_s <= resumes_s


def test_it_fades_out_from_the_cut_and_in_again():
    buffer = speaking("Yes, it is on Friday.", 1.7)
    fade = buffer.pause(buffer.position_s)
    assert (fade[0], fade[-1]) == (pytest.approx(1.7), 0)
    assert len(buffer.pause(buffer.position_s)) == 0
    again = buffer.take(20)
    assert (again[0], again[-1]) == (0, pytest.approx(buffer.position_s - 0.001))


def test_what_was_dropped_unplayed_is_said_again():
    buffer = speaking("It is Friday. Goodbye now.", 1.8)
    buffer.pause(1.2)
    assert buffer.position_s == 0


def test_many_pauses_make_headway_and_report_each_word_once():
    buffer, reported = speaking("a b c d e f.", 0), []
    for _ in range(12):
        buffer.take(700)
        reported += [word.text for word in buffer.new_words()]
        if not buffer.ahead:
            break
        buffer.pause(buffer.position_s)
    assert (buffer.ahead, " ".join(reported)) == (0, "a b c d e f.")


def test_it_forgets_what_is_long_past():
    buffer = ReplayBuffer(RATE)
    for second in range(100):
        buffer.add(np.zeros(RATE, "f"), [Word("a", (0, 0), second, second + 1)])
        buffer.take(RATE)
    assert len(buffer._samples) <= 11 * RATE and len(buffer._words) <= 11
