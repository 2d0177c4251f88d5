"""What needs none of Kokoro's weights: names, voice files and the alphabet."""

import numpy as np
import pytest

from voicekit import InputError, VoicekitError
from voicekit.models import tts
from voicekit.types import Reading
from voicekit.voices.kokoro import alphabet
from voicekit.voices.kokoro.engine import MAX_IDS, _cuts


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("af_hart", "unknown Kokoro voice 'af_hart'.*af_heart"),
        ("", "unknown Kokoro voice"),
        ("../onnx/model", "unknown Kokoro voice"),
        ("jf_alfa", "unknown Kokoro voice 'jf_alfa'.*jf_alpha"),
        ("/nowhere/af_heart.bin", "not found"),
    ],
)
def test_a_wrong_name(name, message):
    with pytest.raises(InputError, match=message):
        tts(f"kokoro:{name}")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("emma.bin", bytes(1024), "does not tell its language.*af_emma.bin"),
        ("af_x.bin", b"", "af_x.bin is damaged.*rows of 256"),
        ("af_x.bin", bytes(1500), "rows of 256"),
        ("af_x.bin", np.full(256, np.nan, "f").tobytes(), "not those of a Kokoro voice"),
    ],
    ids=["no language", "empty", "cut", "NaN"],
)
def test_a_wrong_file(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(VoicekitError, match=message):
        tts(f"kokoro:{tmp_path / name}")


@pytest.mark.parametrize(
    ("language", "text", "written"),
    [
        ("en-us", "a cheap, joyful ride home", "ɐ ʧˈip, ʤˈYfᵊl ɹˈId hˈOm"),
        ("en-us", "Better late now?", "bˈɛTəɹ lˈAt nˈW?"),
        ("en-us", "the first button", "ðə fˈɜɹst bˈʌtn"),
        ("en", "Go there first, dear.", "ɡˌQ ðɛː fˈɜːst, dˈɪə."),
        ("es", "mucho perro", "mˈuʧo pˈero"),
        ("fr", "un bon vin", "œ̃ bˈɔ̃ vˈɛ̃"),
        ("it", "pizza", "pˈiʦːa"),
        ("pt-br", "noite", "nˈoɪʧɪ"),
    ],
)
def test_the_alphabet(language, text, written):
    phonemizer = alphabet.KokoroPhonemizer(language)
    symbols = phonemizer.utterance([*map(Reading, text.split())]).symbols
    assert alphabet.written("".join(symbols), language) == written
    assert phonemizer.ids(symbols) == [0, *map(alphabet.IDS.get, written), 0]


def test_too_many_ids_are_cut_at_a_clause_else_at_a_word_else_anywhere():
    def cuts(text):
        return list(_cuts([0, *map(alphabet.IDS.get, text), 0]))

    assert cuts("a" * MAX_IDS) == [1, 511]
    assert cuts("abc " * 75 + "d, " + "abc " * 75) == [1, 304, 604]
    assert cuts("abc " * 150) == [1, 509, 601]
    assert cuts("a" * 1100) == [1, 511, 1021, 1101]
