"""Speeds beyond what a model can do clearly, with both families."""

import numpy as np
import pytest

from serving import SHORT, says
from simulation import simulate, steady
from support import hear, longest_silence
from voicekit import speak
from voicekit.models import tts

pytestmark = pytest.mark.usefixtures("unhurried")

TEXT = "The small hotel stands behind the old church, and the key is under the blue door."


@pytest.fixture(scope="module", params=["piper", pytest.param("kokoro", marks=pytest.mark.system)])
def each(request, voice):
    if request.param == "piper":
        return voice
    return tts(f"kokoro:{request.getfixturevalue('kokoro_files')}/af_heart.bin", threads=2)


@pytest.mark.parametrize("speed", [0.25, 0.5, 1.5, 2, 4])
def test_speech_is_as_fast_as_was_asked_and_its_words_end_with_its_sound(each, speed):
    usual = each.generate(SHORT).words
    for audio in (each.generate(SHORT, speed=speed), speak(SHORT, voice=each, speed=speed).audio()):
        first, *_, last = audio.words
        lengths_s = usual[-1].end_s - usual[0].start_s, last.end_s - first.start_s
        assert lengths_s[0] / lengths_s[1] == pytest.approx(speed, rel=0.2)
        loud_s = np.flatnonzero(np.abs(audio.array) > 0.01)[-1] / audio.sample_rate
        assert abs(loud_s - last.end_s) < 0.2 / speed


def test_windows_are_the_whole(each):
    windows = [window.array for window in each.stream(TEXT, speed=2)]
    assert np.array_equal(np.concatenate(windows), each.generate(TEXT, speed=2).array)


@pytest.mark.parametrize(
    ("text", "speed"), [("Calls may be recorded.", 2), (TEXT, 1.5), (TEXT, 0.4)]
)
def test_it_is_understood(each, text, speed):
    audio = speak(text, voice=each, speed=speed).audio()
    assert says(text, audio.array, audio.sample_rate)


@pytest.mark.parametrize("speed", [0.5, 0.7])
def test_a_slow_word_has_nothing_before_it(each, speed):
    audio, usual = (each.generate("Pharmacy.", speed=x) for x in (speed, 1))
    assert hear(audio.array, audio.sample_rate)[0] in "pf"
    assert audio.words[0].start_s < (usual.words[0].start_s + 0.02) / each.tempo(speed)
    before = audio.array[: round(audio.words[0].start_s * audio.sample_rate / 2)]
    assert np.abs(before).max(initial=0) < 0.05  # under a vowel, and over an "f"


def test_word_times_stay_true_where_a_tag_changes_the_tempo(each):
    text = (
        '<prosody rate="300%">The small hotel stands behind</prosody> <prosody rate="30%">the old '
        "church</prosody> and the key is under the blue door."
    )
    audio = speak(text, voice=each).audio()
    rest = audio.array[round(audio.words[8].start_s * audio.sample_rate) :]
    assert says("and the key is under the blue door", rest, audio.sample_rate)
    loud_s = np.flatnonzero(np.abs(audio.array) > 0.01)[-1] / audio.sample_rate
    assert abs(loud_s - audio.words[-1].end_s) < 0.2


@pytest.mark.parametrize("speed", [0.4, 1.6])
def test_live_speech_has_no_gap(each, speed):
    run = simulate(steady(TEXT, 60), voice=each, speed=speed)
    assert run.text == TEXT and not run.gaps and len(run.encodings) > 1
    assert longest_silence(run.audio.array, each.sample_rate)[1] < 0.6 / speed


def test_when_the_source_stalls_the_last_word_is_said_whole_and_fades_out(each):
    run = simulate(
        [(0, "Unfortunately international transfers take "), (9, "three days.")],
        voice=each,
        speed=1.6,
    )
    [(_, _, faded)] = run.gaps
    before = [window for window in run.windows if len(window.array)]
    at = next(n for n, window in enumerate(before) if "three" in [w.text for w in window.words])
    take = next(word for word in run.audio.words if word.text == "take")
    said = np.concatenate([window.array for window in before[:at]])
    assert faded and len(said) / each.sample_rate > take.end_s - 0.01
    assert np.abs(said[-20:]).max() < 0.01
