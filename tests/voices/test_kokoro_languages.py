"""Kokoro's other languages, live and on its real weights. A benchmark has Whisper hear them."""

import numpy as np
import pytest

import voicekit
from bench import spectrum
from bench.replies import IN_EACH_LANGUAGE, short_tokens
from serving import CARTESIA, samples_of, served
from simulation import simulate
from support import BIN, hear, run, snr_db
from voicekit.models import tts

pytestmark = [pytest.mark.system, pytest.mark.usefixtures("unhurried")]

RATE = 24000
NAMES = {"hi": "hf_alpha", "it": "if_sara", "ja": "jf_alpha", "pt": "pf_dora", "zh": "zf_xiaoxiao"}


@pytest.fixture(scope="module")
def load(kokoro_files):
    def loaded(language, precision="light"):
        return tts(f"kokoro:{kokoro_files / NAMES[language]}.bin", precision=precision)

    return loaded


@pytest.mark.parametrize("language", NAMES)
def test_it_starts_early_and_times_each_word(load, language):
    voice, text = load(language), IN_EACH_LANGUAGE[language][1]
    timed = [(at / 20, token) for at, token in enumerate(short_tokens(text))]
    live = simulate(timed, voice=voice)
    words, whole = live.audio.words, voicekit.speak(text, voice=voice).audio()
    assert live.words[0][1] < timed[-1][0] and not live.gaps
    assert "".join(word.text for word in words) == text.replace(" ", "") and len(words) >= 5
    assert all(word.start_s < word.end_s for word in words)
    assert [word.start_s for word in words] == pytest.approx(
        [w.start_s for w in whole.words], abs=0.4
    )
    assert len(live.audio.array) == pytest.approx(len(whole.array), rel=0.15)


@pytest.mark.parametrize(
    ("language", "last", "heard"),
    [
        ("zh", "库", "您的订单已经从仓库"),
        ("ja", "商品は", "ご注文の商品は"),
        ("hi", "सामान", "आपका सामान"),
    ],
)
def test_the_heard_text(load, language, last, heard):
    speech = voicekit.speak(IN_EACH_LANGUAGE[language][1], voice=load(language))
    word = next(word for audio in speech for word in audio.words if word.text == last)
    assert speech.interrupt(word.end_s) == heard


@pytest.mark.parametrize(
    ("language", "text"), [("zh", "请打开{}吧。"), ("ja", "これは{}です。"), ("hi", "यह {} है।")]
)
def test_a_latin_word_is_heard(load, language, text):
    audio = voicekit.speak(text.format("mobile banking"), voice=load(language)).audio()
    first, last = (word for word in audio.words if word.text.isascii())
    said = audio.array[round(first.start_s * RATE) : round(last.end_s * RATE)]
    assert "bank" in hear(said, RATE)


@pytest.mark.parametrize("language", ["hi", "ja", "zh"])
def test_the_light_decoder_sounds_as_fast_does(load, language):
    text = IN_EACH_LANGUAGE[language][1]
    full, light = (load(language, precision).generate(text) for precision in ("fast", "light"))
    louder = np.sqrt(np.mean(light.array**2) / np.mean(full.array**2))
    assert light.words == full.words and abs(20 * np.log10(louder)) < 2
    assert 0 < spectrum.distance_db(full.array, light.array / louder, RATE) < 2.2  # as in English


def test_a_region_reaches_the_sound_from_the_command_and_the_server(kokoro_files):
    voice = f"--voice=kokoro:{kokoro_files}/ef_dora.bin"
    explained = run(BIN / "voicekit", "explain", voice, "--language=es-MX", "$5").stdout
    assert "cinco pesos" in explained and "sˈinko" in explained
    with served(voice, "--precision=light", "--max-calls=2") as server:

        def sound(text, **fields):
            body = {**CARTESIA, "transcript": text, **fields}
            return samples_of(server.request("/tts/bytes", body)[1])[:8000]

        mexican = sound("$5", locale="es-MX")
        assert snr_db(mexican, sound("sinco pesos", locale="es-ES")) > 25
        assert snr_db(mexican, sound("cinco pesos")) < 10
