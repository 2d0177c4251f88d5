"""Piper voices unlike our three, made by changing the default one's configuration."""

import json

import pytest
from piper import PiperConfig, phonemize_chinese

from simulation import simulate
from support import VOICES, hear, variant
from voicekit.models import tts
from voicekit.types import Reading
from voicekit.voices.phonemes import other_phonemizers
from voicekit.voices.phonemes.phonemizer import Phonemizer
from voicekit.voices.piper import catalog, probe

BASE = json.loads(catalog.locate(VOICES[0])[1].read_text("utf-8"))
CYRILLIC = "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя'"


def settings(kind, language, letters=None):
    marks = {mark: BASE["phoneme_id_map"][mark] for mark in "_^$ .,!?"}
    own = (
        {"phoneme_id_map": marks | {c: [14 + n] for n, c in enumerate(letters)}} if letters else {}
    )
    return {"phoneme_type": kind, "espeak": {"voice": language}, **own}


def config(*args):
    return PiperConfig.from_dict(BASE | settings(*args))


def read(config, text):
    return "".join(Phonemizer(config).utterance([*map(Reading, text.split())]).symbols)


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("Добрий День!", "добрии день!"),  # Piper takes the breve apart, and this voice has none
        ("Це 25.", "це двадцять п'ять."),
        ("3,5", "три кома п'ять"),
        ("007", "нуль нуль сім"),
        ("а" * 100, "а" * 100),
    ],
)
def test_a_voice_of_letters_reads_capitals_and_digits(text, letters):
    assert read(config("text", "uk", CYRILLIC), text) == letters


def test_thousands_are_no_decimals():
    english = config("text", "en", "abcdefghijklmnopqrstuvwxyz")
    assert read(english, "1,000 1.05") == "one thousand one point zero five"


def test_digits_that_cannot_be_read_are_warned_of_and_do_not_stop_the_probe(caplog):
    unknown = config("text", "xq", "abc")
    assert len(probe.ids(unknown, probe.PROOF)) > 30
    assert read(unknown, "ab 12 c 3").split() == ["ab", "c"]
    [warning] = caplog.messages
    assert "reads no digits" in warning


def test_hebrew_reads_digits():
    hebrew = config("hebrew", "he")
    assert read(hebrew, "3") == read(hebrew, "שלוש") != ""
    assert len(probe.ids(hebrew, probe.PROOF)) > 30


def test_pinyin_gets_no_space_that_it_would_pause_at(monkeypatch):
    class Recorder:  # the real one needs PyTorch, and a model from another host
        def __init__(self, _):
            pass

        def phonemize(self, text):
            texts.append(text)
            return [[symbol for char in text for symbol in ("m", "a", "1")]]

    texts, sentence = [], "今天天气很好我们一起去公园散步然后再去图书馆看书最后回家吃饭"
    monkeypatch.setattr(phonemize_chinese, "ChinesePhonemizer", Recorder)
    pinyin = PiperConfig.from_dict(
        BASE | settings("pinyin", "zh") | {"phoneme_id_map": phonemize_chinese.PHONEME_TO_ID}
    )
    read(pinyin, f"{sentence}， 有 3 个 big apples。")
    assert texts[-1] == f"{sentence}，有3个big apples。"


def test_thai_is_segmented_as_it_was_written():
    text = "วันนี้อากาศดีมากเราจะไปเดินเล่นที่สวนสาธารณะด้วยกัน"
    assert other_phonemizers.runs(text) == [f"{text} "]
    assert other_phonemizers.prepared(config("thai", "th"), f"{text} ครับ ") == f"{text} ครับ"


def test_a_voice_of_letters_at_16_khz_speaks(tmp_path):
    """Its letters are the IPA that the model knows, so it can be understood."""
    path = variant(tmp_path, lambda _: None, **settings("text", "uk"), audio={"sample_rate": 16000})
    voice = tts(path, variation=0)
    audio = simulate([(0, "ðə kˈiː "), (0.01, "ɪz ˌʌndə "), (0.02, "ðə dˈɔː.")], voice=voice).audio
    assert voice.incremental and audio.sample_rate == 16000
    assert hear(audio.array, 22050) == "the key is under the door"
    assert audio.words[-1].end_s == pytest.approx(len(audio.array) / 16000, abs=0.4)
