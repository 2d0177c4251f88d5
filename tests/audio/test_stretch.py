import numpy as np
import pytest

from toy import RATE, heard, pitches, sound
from voicekit.audio.stretch import HOLDS_S, TimeStretch

TEXT = "one two three four"


def through(stretch, samples, size):
    parts = [stretch.push(samples[at : at + size]) for at in range(0, len(samples), size)]
    return np.concatenate([*parts, stretch.drain()])


def test_at_a_tempo_of_one_nothing_is_changed_or_held():
    (stretch := TimeStretch(RATE)).set_tempo(0, 1)
    assert np.array_equal(stretch.push(sound(TEXT)), sound(TEXT)) and not len(stretch.drain())


@pytest.mark.parametrize("tempo", [0.35, 0.7, 1.2, 3])
def test_the_length_changes_and_the_pitch_does_not(tempo):
    (stretch := TimeStretch(RATE)).set_tempo(0, tempo)
    samples = np.sin(2 * np.pi * 200 * np.arange(RATE) / RATE).astype(np.float32) / 2
    ready = stretch.push(samples)
    assert len(ready) >= (1 - HOLDS_S) * RATE / tempo
    whole = np.concatenate([ready, stretch.drain()])
    assert len(whole) == pytest.approx(RATE / tempo, rel=0.01)
    assert abs(np.fft.rfft(whole, 4 * RATE)).argmax() / 4 == pytest.approx(200, abs=2)


@pytest.mark.parametrize("size", [100, 3000, 10**6])
def test_times_follow_each_change_of_tempo(size):
    stretch, samples = TimeStretch(RATE), sound(TEXT)
    starts_s = [len(samples) / RATE * index / 4 for index in range(4)]
    for start_s, tempo in zip(starts_s, [1, 0.5, 0.5, 1.5], strict=True):
        stretch.set_tempo(start_s, tempo)
    stretched = through(stretch, samples, size)
    end_s = stretch.stretched_s(len(samples) / RATE)
    assert len(stretched) / RATE == pytest.approx(end_s, abs=0.04)
    for index, start_s in enumerate(starts_s):
        rest = stretched[round(stretch.stretched_s(start_s) * RATE) :]
        assert heard(rest) == pytest.approx(pitches(TEXT)[index:], rel=0.03)
