"""From a dictionary's IPA, or a respelling, to each accent. The right forms are model-labelled."""

import pytest

from voicekit.text.pronunciation import homographs, respelling, sounds
from voicekit.voices.phonemes.ipa import Accent

BRITISH, AMERICAN = Accent("en", ()), Accent("en-us", ())


@pytest.mark.parametrize(
    ("printed", "british", "american"),
    [
        ("/ˈel.ɪ.kwɪs/", "ˈɛlɪkwɪs", "ˈɛlɪkwɪs"),
        ("[ˈbɛɾɚ]", "bˈɛtə", "bˈɛɾɚ"),
        ("ˈwɔːtə(r)", "wˈɔːtə", "wˈɔːɾɚ"),
        ("kəmˈpjuː.t̬ɚ", "kəmpjˈuːtə", "kəmpjˈuːɾɚ"),
        ("ˈlɪsn̩", "lˈɪsən", "lˈɪsən"),
        ("t͡ʃɝt͡ʃ", "tʃˈɜːtʃ", "tʃˈɜːtʃ"),
        ("gəʊ", "ɡˈəʊ", "ɡˈoʊ"),
        ("'ɑlɪv", "ˈɒlɪv", "ˈɑːlɪv"),
        ("ˈnɪrli", "nˈiəli", "nˈɪɹli"),
        ("hoˈse", "həʊsˈeɪ", "hoʊsˈeɪ"),
        ("fɑːr əˈweɪ", "fˈɑːɹ əwˈeɪ", "fˈɑːɹ əwˈeɪ"),
        ("ˈæd.ɹɛs", "ˈadɹɛs", "ˈædɹɛs"),
    ],
)
def test_one_transcription_serves_both_accents(printed, british, american):
    assert all(map(BRITISH.can_say, printed))
    assert (BRITISH.written(printed), AMERICAN.written(printed)) == (british, american)


def test_another_language_keeps_its_own_sounds():
    german = Accent("de", set("ˈʃøːnəɡ"))
    assert german.written("/ˈʃøː.nə/") == "ʃˈøːnə"
    assert german.can_say("g") and not german.can_say("θ")


@pytest.mark.parametrize(
    ("written", "american"),
    [
        ("ELL-ih-kwiss", "ˈɛlɪkwɪs"),
        ("ell-ih-kwiss", "ˈɛlɪkwɪs"),
        ("oh-MEP-ruh-zole", "oʊmˈɛpɹəzoʊl"),
        ("fyoo-ROH-seh-mide", "fjuːɹˈoʊsɛmaɪd"),
        ("lee-voh-thy-ROK-seen", "liːvoʊθaɪɹˈɑːksiːn"),
        ("wah-KEEN", "wɑːkˈiːn"),
    ],
)
def test_a_respelling(written, american):
    assert AMERICAN.written(respelling.ipa(written)) == american


@pytest.mark.parametrize(
    "written", ["well-known", "anti-HIV", "non-US", "USB-C", "X-ray", "e-mail"]
)
def test_other_words_with_hyphens_are_left_as_they_are(written):
    assert sounds.respelled(written) == ()


def test_all_of_our_own_data_can_be_said():
    names = [respelling.ipa(written) for written in sounds.names().values()]
    senses = [sense.ipa for each in homographs.senses().values() for sense in each]
    assert all(ipa and BRITISH.can_say(ipa) for ipa in names + senses)
