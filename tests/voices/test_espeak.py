import pytest

from support import python
from voicekit.voices.phonemes.ids import of_sentences

FUZZ = r"""
import json, random
from piper import PiperConfig
from voicekit.voices.piper import catalog
from voicekit.voices.phonemes.phonemizer import Phonemizer
from voicekit.voices.phonemes.ids import of_sentences

config = json.loads(catalog.locate("en_US-ljspeech-medium")[1].read_text())
rng = random.Random(%d)
units = [*"Aa.Ääжकก한火😀ﷺ𝐀 \n\0\x01\ud800'-,:$%%17[]()_", "[[", ". ", " ."]
for language in ("en", "en-us", "de", "ru", "hi"):
    phonemizer = Phonemizer(PiperConfig.from_dict(config | {"espeak": {"voice": language}}))
    texts = [letter + gap for letter in "Aaäक𝐀" for gap in (".", " .", ". ")]
    texts = [text * 150 for text in texts]
    for _ in range(%d):
        noise = [chr(rng.randrange(rng.choice([0x300, 0x3000, 0x20000]))) for _ in range(9)]
        runs = ("".join(rng.choices(units + noise, k=rng.randint(1, 3))) for _ in range(3))
        texts.append("".join(run * rng.choice([1, 3, 40, 130]) for run in runs))
    for text in texts:
        print(language, ascii(text), flush=True)
        for utterance in of_sentences(phonemizer, text.split(" ")):
            assert len(utterance.ids) < 2000
            assert all(0 < a < b < len(utterance.ids) for a, b in utterance.words.values())
"""


def ids(voice, text):
    return [i for utterance in of_sentences(voice.phonemizer, text.split()) for i in utterance.ids]


@pytest.mark.system
def test_no_text_kills_the_process():
    done = python(FUZZ % (0, 10))
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


@pytest.mark.parametrize(
    ("unit", "times"), [("banana", 60), ("w", 200), ("7", 300), ("777 ", 300), ("word ", 2000)]
)
def test_the_end_of_a_long_run_is_not_dropped(voice, unit, times):
    few = len(ids(voice, unit * 4)) / 4
    assert len(ids(voice, unit * times)) > 0.55 * few * times


def test_brackets_are_not_raw_phonemes(voice):
    assert ids(voice, "Say [[hello]] now.") == ids(voice, "Say hello now.")


def test_nothing_is_carried_into_the_next_call(voice):
    before = ids(voice, "Hello")
    ids(voice, "Wait..")
    assert ids(voice, "Hello") == before
