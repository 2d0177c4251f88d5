import numpy as np
import pytest

from voicekit import Word
from voicekit.audio.playhead import FADE_S, Playhead

RATE = 1000


def speaking(text, at_s):
    """Each word takes 0.4 s, with 0.1 s after it. A sample's value is its time."""
    words = [Word(word, (0, 0), n / 2, n / 2 + 0.4) for n, word in enumerate(text.split())]
    playhead = Playhead(RATE)
    playhead.add(np.arange(len(words) * RATE // 2, dtype="f") / RATE, words)
    playhead.take(round(at_s * RATE))
    return playhead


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
    playhead = speaking(text, cut_s)
    playhead.pause()
    assert playhead.position_s == pytest.approx(resumes_s, abs=1.1 * FADE_S)
    assert playhead.position_s <= resumes_s
    assert playhead.reached_s == cut_s


def test_it_fades_out_from_the_cut_and_in_again():
    playhead = speaking("Yes, it is on Friday.", 1.7)
    fade = playhead.pause()
    assert (fade[0], fade[-1]) == (pytest.approx(1.7), 0)
    assert len(playhead.pause()) == 0
    again = playhead.take(20)
    assert (again[0], again[-1]) == (0, pytest.approx(playhead.position_s - 0.001))


def test_what_was_dropped_unplayed_is_said_again():
    playhead = speaking("It is Friday. Goodbye now.", 1.8)
    playhead.pause(unplayed_s=0.6)
    assert (playhead.reached_s, playhead.position_s) == (1.2, 0)


def test_many_pauses_make_headway_and_report_each_word_once():
    playhead, reported = speaking("a b c d e f.", 0), []
    for _ in range(12):
        playhead.take(700)
        reported += [word.text for word in playhead.new_words()]
        if not playhead.ahead:
            break
        playhead.pause()
    assert (playhead.ahead, " ".join(reported)) == (0, "a b c d e f.")


def test_it_forgets_what_is_long_past():
    playhead = Playhead(RATE)
    for second in range(100):
        playhead.add(np.zeros(RATE, "f"), [Word("a", (0, 0), second, second + 1)])
        playhead.take(RATE)
    assert len(playhead._samples) <= 11 * RATE and len(playhead._words) <= 11
