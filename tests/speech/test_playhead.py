import pytest

from voicekit.speech.playhead import Playhead


@pytest.fixture
def playhead():
    playhead = Playhead()
    playhead.now_s, playhead.clock = 100, lambda: playhead.now_s
    return playhead


def test_it_plays_in_real_time_and_only_what_it_was_given(playhead):
    assert playhead.heard_s() == 0
    playhead.advance(1, 1)
    playhead.advance(3, 2)
    for now_s, played_s in [(100, 0), (100.5, 0.5), (102, 2), (110, 3)]:
        playhead.now_s = now_s
        assert playhead.played_s() == playhead.heard_s() == played_s
    playhead.advance(4, 1)
    playhead.now_s = 110.25
    assert playhead.played_s() == 3.25


def test_the_ear_is_behind_by_the_delay_also_across_a_gap(playhead):
    playhead.delay_s = 0.5
    playhead.advance(1, 1)
    playhead.now_s = 102
    playhead.advance(2, 1)
    for now_s, played_s, heard_s in [(102.25, 1.25, 1), (102.75, 1.75, 1.25)]:
        playhead.now_s = now_s
        assert (playhead.played_s(), playhead.heard_s()) == (played_s, heard_s)


def test_what_was_heard_never_gets_less_and_stands_still_after_a_stop(playhead):
    playhead.advance(3, 3)
    playhead.rewind(cut_s=2, position_s=1)
    playhead.advance(4, 3)
    playhead.now_s += 0.5
    assert (playhead.at_ear_s(), playhead.heard_s()) == (1.5, 2)
    playhead.now_s += 1
    playhead.stop()
    playhead.now_s += 1
    assert playhead.heard_s() == 2.5
