from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import numpy as np
import pytest
from piper import PiperVoice, SynthesisConfig

from support import EACH_VOICE, VOICES, hear, python, snr_db, variant
from voicekit import VoicekitError
from voicekit.models import tts
from voicekit.voices.piper import catalog
from voicekit.voices.piper.engine import CutEngine, WholeEngine

TEXT = "Most of the 121 guests stayed at the inn, near Dr. Lee. Did you?"


def piper(path, text, **options):
    config = SynthesisConfig(noise_scale=0, noise_w_scale=0, normalize_audio=False, **options)
    return np.concatenate(
        [c.audio_float_array for c in PiperVoice.load(path).synthesize(text, config)]
    )


@pytest.mark.parametrize("name", EACH_VOICE)
def test_it_sounds_as_piper_does(name):
    voice, reference = tts(name, variation=0), piper(catalog.locate(name)[0], TEXT)
    whole, windows = voice.generate(TEXT), list(voice.stream(TEXT))
    assert isinstance(voice.engine, CutEngine)
    assert snr_db(reference, whole.array) >= 60
    assert np.array_equal(whole.array, np.concatenate([window.array for window in windows]))
    assert len(windows[0].array) < len(windows[2].array)
    assert tuple(word for window in windows for word in window.words) == whole.words
    assert 0.05 < whole.array.std() < 0.15


def test_audio(voice):
    audio = voice.generate("Hello.")
    assert (audio.sample_rate, audio.array.dtype, audio.array.ndim) == (22050, np.float32, 1)
    assert audio.samples == audio.array.tolist()


def test_words_are_where_they_are_heard(voice):
    text = "Most of the  121 guests — yes,\nall. Then morning came."
    audio = voice.generate(text)
    assert [word.text for word in audio.words] == [w for w in text.split() if w != "—"]
    assert all(text[slice(*word.span)] == word.text for word in audio.words)
    assert all(a.start_s < a.end_s <= b.start_s for a, b in pairwise(audio.words))

    def heard(first, last):
        start, end = audio.words[first].start_s, audio.words[last].end_s
        return hear(audio.array[int(start * 22050) : int(end * 22050)], 22050)

    assert heard(3, 3).endswith("twenty one")
    assert heard(-2, -1) == "morning came"


def test_variation_and_speed(voice, monkeypatch):
    seeds = count()
    monkeypatch.setattr(np.random.bit_generator, "randbits", lambda _: next(seeds))
    lively = tts()
    assert lively.generate("Hello.").samples != lively.generate("Hello.").samples
    assert voice.generate("Hello.").samples == voice.generate("Hello.").samples
    assert len(voice.generate(TEXT, speed=2).array) < 0.75 * len(voice.generate(TEXT).array)


@pytest.mark.parametrize("text", ["", " \n", "...", "\0"])
def test_nothing_to_say(voice, text):
    assert len(voice.generate(text).array) == 0
    assert list(voice.stream(text)) == []


def test_the_letter_a_is_heard_in_a_time(voice):
    assert hear(voice.generate("Come at nine a m today.").array, 22050) == "come at nine a m to day"


def test_threads_share_a_voice(voice):
    texts = ["One red fox.", "Two blue birds.", "Three old dogs."] * 2
    with ThreadPoolExecutor(3) as pool:
        for text, audio in zip(texts, list(pool.map(voice.generate, texts)), strict=True):
            assert np.array_equal(voice.generate(text).array, audio.array)


def test_a_voice_with_other_names_and_two_speakers(two_speakers):
    path = two_speakers
    voice = tts(path, variation=0)
    second = voice.generate("Hello there.", sid=1).array
    assert isinstance(voice.engine, CutEngine)
    assert snr_db(piper(path, "Hello there.", speaker_id=1), second) >= 60
    assert voice.speaker_names == ("0", "p239")
    assert np.array_equal(voice.generate("Hello there.", sid="p239").array, second)
    assert snr_db(voice.generate("Hello there.", sid=0).array, second) < 30


@pytest.mark.system
def test_a_voice_that_only_looks_like_vits_fails_its_proof_and_runs_whole(tmp_path, caplog):
    def change(graph):
        next(node for node in graph.node if node.name == "/dec/Tanh").op_type = "Softsign"

    voice = tts(path := variant(tmp_path, change), variation=0)
    assert isinstance(voice.engine, WholeEngine) and "do not sound like the whole" in caplog.text
    assert snr_db(piper(path, "Hello there."), voice.generate("Hello there.").array) >= 35


def test_a_voice_that_cannot_be_cut_runs_whole(uncut_voice, voice):
    assert isinstance(uncut_voice.engine, WholeEngine)
    audio = uncut_voice.generate("Hello there.")
    assert snr_db(voice.generate("Hello there.").array, audio.array) >= 35
    assert [word.text for word in audio.words] == ["Hello", "there."]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sid": 1}, "no speaker 1"),
        ({"sid": "0"}, "sid must be"),
        ({"speed": 0}, "speed must be"),
        ({"speed": float("nan")}, "speed must be"),
        ({"text": b"Hi"}, "must be a str"),
    ],
)
def test_bad_arguments_are_refused_at_once(voice, options, message):
    for call in (voice.generate, voice.stream):
        with pytest.raises(VoicekitError, match=message):
            call(**{"text": "Hi", **options})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"voice": "alloy"}, "unknown voice 'alloy'"),
        ({"voice": "en_US-ljspech-medium"}, "such as en_US-ljspeech-medium"),
        ({"voice": "missing.onnx"}, "not found"),
        ({"threads": 0}, "threads must be"),
        ({"variation": -1}, "variation must be"),
    ],
)
def test_bad_voices(options, message):
    with pytest.raises(VoicekitError, match=message):
        tts(**options)


def test_a_damaged_voice(tmp_path):
    model, config = catalog.locate(VOICES[0])
    (tmp_path / "cut.onnx").write_bytes(model.read_bytes()[:100_000])
    (tmp_path / "cut.onnx.json").write_bytes(config.read_bytes())
    with pytest.raises(VoicekitError, match=r"^cut.onnx is damaged .*: get a new copy$"):
        tts(tmp_path / "cut.onnx")


def test_a_voice_that_runs_whole_says_so_once(uncut_voice, uncut_file):
    done = python(
        f"from voicekit.models import tts; [tts('{uncut_file}', variation=0) for _ in 'ab']"
    )
    [warning] = done.stderr.splitlines()
    assert warning.startswith("mine.onnx runs uncut (")
