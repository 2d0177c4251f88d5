"""Mandarin and Japanese, from text to phonemes. Nothing here needs Kokoro's weights."""

import re
from concurrent.futures import ThreadPoolExecutor

import jaconv
import pytest
from misaki import cutlet, zh

from bench.replies import IN_EACH_LANGUAGE as SENTENCES
from support import python
from voicekit.language import scripts
from voicekit.text.languages import ja
from voicekit.text.word_queue import WordQueue, final_readings
from voicekit.types import Reading
from voicekit.voices.kokoro import alphabet, loading
from voicekit.voices.phonemes import ids


def queued(text, language):
    queue = WordQueue(language, None)
    queue.feed(text)
    queue.end()
    return queue.words


def by_word(text, language):
    readings = final_readings(queued(text, language))
    sounds = loading.phonemizer(language).utterance(readings).by_word(len(readings))
    return list(zip((reading.text for reading in readings), sounds, strict=True))


def phonemes(text, language):
    found = loading.phonemizer(language).utterance(final_readings(queued(text, language)))
    return "".join(found.symbols)


@pytest.mark.parametrize(("language", "makers"), [("zh", zh.ZHG2P), ("ja", cutlet.Cutlet)])
def test_the_phonemes_are_those_of_kokoros_makers(language, makers):
    phonemize = makers()
    for sentence in SENTENCES[language]:
        theirs = phonemize(sentence)[0]
        assert phonemes(sentence, language) == theirs
        assert set(theirs) <= alphabet.IDS.keys()


def test_each_word_has_its_own_sounds_as_its_neighbours_decide():
    assert by_word("银行很行", "zh") == [
        ("银", "i↗n"),
        ("行", "xa↗ŋ"),
        ("很", "xə↓n"),
        ("行.", "ɕi↗ŋ"),
    ]
    assert by_word("品を取り扱います。", "ja")[1:] == [
        ("取り", "toɾʲi"),
        ("扱います。", "aʦɨkaimasɨ"),
    ]
    assert by_word("金曜日です。", "ja")[0][1] == "kʲiɴjoːbʲi desɨ"


@pytest.mark.parametrize("language", ["zh", "ja"])
def test_no_sound_that_may_be_said_changes_as_the_sentence_goes_on(language):
    phonemizer, released = loading.phonemizer(language), 0
    for sentence in SENTENCES[language]:
        whole, queue = (
            [sound for _, sound in by_word(sentence, language)],
            WordQueue(language, None),
        )
        for char in sentence[:-1]:
            queue.feed(char)
            words = queue.likely()
            safe = queue.safe(words, nothing_follows=False)
            said = phonemizer.utterance([word.reading for word in words]).by_word(safe)
            assert [s.replace(" ", "") for s in said] == [s.replace(" ", "") for s in whole[:safe]]
        released += safe
    assert released > 50


@pytest.mark.parametrize(("language", "text"), [("zh", "请打开{}吧。"), ("ja", "これは{}です。")])
@pytest.mark.parametrize(
    ("word", "sounds"),
    [("Amazon", "ˈæməz"), ("shop.example.com", "ɛɡzˈæmpᵊl"), ("Москва", "skv"), ("𠮷", "ʧ")],
)
def test_a_foreign_word_is_said_as_english(language, text, word, sounds):
    assert sounds in phonemes(text.format(word), language)


@pytest.mark.parametrize("language", ["zh", "ja"])
def test_no_common_sign_is_silent(language):
    phonemizer = loading.phonemizer(language)
    signs = [*map(chr, range(0x4E00, 0x9FA6, 7)), *"〇仝这働あヴ"]
    assert [sign for sign in signs if not phonemizer.utterance([Reading(sign)]).symbols] == []


def test_a_japanese_number_and_its_counter_sound_as_their_kana_do():
    """The kana are read here one by one, with no dictionary that could take them for a word."""
    reader = cutlet.Cutlet()

    def plain(sounds):
        sounds = re.sub("[ɴŋɲm]", "n", re.sub("[ .]", "", sounds).replace("ɕiʨi", "nana"))
        return re.sub("(?<=[ɨɯo])ɯ|(?<=o)o", "ː", sounds)

    def one_by_one(kana):
        kana = [None, *jaconv.kata2hira(kana), None]
        return "".join(map(reader._get_single_mapping, kana, kana[1:-1], kana[2:]))

    for counter in ja.rows.counters:
        for number in [*range(1, 13), 14, 21, 30, 100, 300, 980, 3000]:
            kana = ja.tables.irregular.get(f"{number}{counter}")
            kana = kana or ja._joined(ja._in_kana(number), counter)
            said = phonemes(f"それは{number}{counter}です", "ja")
            assert plain(said) == plain(one_by_one(f"ソレワ{kana}デス")), (number, counter)


@pytest.mark.parametrize(("language", "said"), [("zh", "三千点五元"), ("ja", "三千点五元")])
def test_text_that_skips_the_rules_has_its_numbers_and_is_cut_into_sentences(language, said):
    def sentences(text):
        return [each.ids for each in ids.of_sentences(loading.phonemizer(language), [text])]

    assert sentences("3,000.5元") == sentences(said)
    assert len(sentences("山。川！海")) == 3 and sentences("…，") == []
    assert max(map(len, sentences("山" * 2000))) < 1000


@pytest.mark.parametrize("language", ["zh", "ja"])
def test_threads_share_a_phonemizer(language):
    texts = SENTENCES[language] * 5
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(phonemes, texts, [language] * len(texts)))
    assert together == [phonemes(text, language) for text in texts]


@pytest.mark.parametrize(("name", "missing"), [("zf_x", "jieba"), ("jf_x", "unidic_lite")])
def test_without_its_extra_the_error_names_it(name, missing, tmp_path):
    (file := tmp_path / f"{name}.bin").touch()
    code = f"import sys, voicekit; sys.modules[{missing!r}] = None\n"
    done = python(code + f"voicekit.models.tts({f'kokoro:{file}'!r})")
    extra = {"z": "zh", "j": "ja"}[name[0]]
    assert done.stderr.endswith(f"pip install '.[{extra}]'\n")


def test_loading_prints_nothing_and_leaves_no_file(tmp_path):
    code = "from voicekit.voices.kokoro.loading import *; phonemizer('zh').ids_of_text('你好')"
    done = python(code, env={"TMPDIR": tmp_path})
    assert (done.returncode, done.stdout, done.stderr, [*tmp_path.iterdir()]) == (0, "", "", [])


def test_a_remote_voice_gets_its_signs_with_no_spaces_between():
    words = [word.reading.text for word in queued("你好，共2个 Wi-Fi 盒。", "zh")]
    text = "".join(scripts.with_spaces(words))
    assert text == "你好，共两个 Wi-Fi 盒。"
    assert re.findall(scripts.WORD, text) == ["你", "好，", "共", "两", "个", "Wi-Fi", "盒。"]
