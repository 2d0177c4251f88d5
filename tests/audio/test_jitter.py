import numpy as np

from voicekit.audio.jitter import JitterBuffer


def ms(count):
    return np.ones(count, np.float32)  # at 1000 Hz, a sample is a millisecond


def test_it_waits_for_its_preroll():
    buffer = JitterBuffer(1000)
    buffer.push(ms(50))
    assert not buffer.pull(10).any()
    buffer.push(ms(30))
    assert buffer.pull(10).all()


def test_it_waits_no_longer_than_its_preroll():
    buffer = JitterBuffer(1000, preroll_ms=30)
    buffer.push(ms(20))
    assert [bool(buffer.pull(10).all()) for _ in range(4)] == [False, False, False, True]


def test_an_underrun_is_counted_faded_and_grows_the_preroll_to_a_limit():
    buffer, prerolls = JitterBuffer(1000), []
    for _ in range(6):
        buffer.push(ms(400))
        assert buffer.pull(410)[399:404].tolist() == [1, 1, 0.5, 0, 0]
        assert not buffer.pull(10).any()
        prerolls.append(buffer.preroll_ms)
    assert (buffer.underruns, buffer.taken) == (6, 2400)
    assert prerolls == [160, 240, 320, 400, 400, 400]


def test_a_drained_tail_plays_at_once_and_is_no_underrun():
    buffer = JitterBuffer(1000)
    buffer.push(ms(15))
    buffer.drain()
    assert buffer.pull(20)[:15].all()
    assert (buffer.underruns, buffer.level) == (0, 0)


def test_clearing_drops_everything():
    buffer = JitterBuffer(1000)
    buffer.push(ms(500))
    buffer.pull(10)
    buffer.clear()
    assert not buffer.pull(100)[3:].any()
    assert (buffer.underruns, buffer.taken) == (0, 10)
