"""Kokoro on its real weights and voices."""

import json

import numpy as np
import pytest

import voicekit
from bench import spectrum
from serving import CARTESIA, SHORT, audio_of, says, served
from simulation import simulate, steady
from support import BIN, hear, longest_silence, plain, python, run, snr_db
from voicekit.model_files import hub
from voicekit.models import tts
from voicekit.nn.cpu import instruction_sets
from voicekit.speech.policy import POLICIES
from voicekit.voices.kokoro import alphabet, catalog
from voicekit.voices.kokoro.engine import Frozen, Renderer
from voicekit.voices.kokoro.harmonics import FEATURES
from voicekit.voices.kokoro.published import FEATURES_NAME, Published
from voicekit.voices.splicing.engine import Join

pytestmark = [pytest.mark.system, pytest.mark.usefixtures("unhurried")]

RATE = 24000
TEXT = "The small hotel stands behind the old church, and the key is under the blue door."


@pytest.fixture(scope="module")
def load(kokoro_files):
    return lambda name, **more: tts(f"kokoro:{kokoro_files / name}.bin", threads=2, **more)


@pytest.fixture(scope="module")
def heart(load):
    return load("af_heart")


@pytest.fixture(scope="module", params=["af_heart", "am_michael"])
def each(load, request):
    return load(request.param)


def ids_of(voice, text):
    return voice.phonemizer.ids_of_text(text)


def test_what_we_know_of_the_model_is_what_its_makers_publish(kokoro_files):
    vocabulary = json.loads(hub.fetch(catalog.REPO, "tokenizer.json").read_bytes())["model"][
        "vocab"
    ]
    assert alphabet.IDS.items() <= vocabulary.items()
    names = {file.stem for file in kokoro_files.iterdir()}
    assert set(catalog.NAMES) == names


def test_windows_are_the_whole(each):
    whole, windows = each.generate(TEXT), list(each.stream(TEXT))
    assert (each.sample_rate, each.language, each.locale) == (RATE, "en-us", "en_US")
    assert len(windows) > 3 and len(windows[0].array) < 0.4 * RATE
    assert np.array_equal(whole.array, np.concatenate([window.array for window in windows]))
    assert [word.text for word in whole.words] == TEXT.split()
    assert says(TEXT, whole.array, RATE)
    assert 0.05 < np.sqrt(np.mean(whole.array**2)) < 0.15


def rendered(voice, values, frozen):
    return Renderer(voice.engine.model, frozen, values)(0, len(values))


def test_with_its_own_statistics_it_sounds_as_published_and_int8_nearly_so(
    load, heart, monkeypatch
):
    exact, ids = load("af_heart", precision="exact"), ids_of(heart, TEXT)
    style = heart.engine._styles[len(ids) - 3]
    samples, conditioning, features = Published(catalog.model()).whole(ids, style, FEATURES_NAME)
    values = exact.engine.model.front(ids, style, np.ones(len(ids), "f")).values
    assert snr_db(features[0].T.ravel(), values[:, :FEATURES].ravel()) > 60
    sound = rendered(exact, values, Frozen(conditioning, 1))
    # Our source has no rounding noise in its phase, so the two do not agree sample by sample.
    assert spectrum.distance_db(samples, sound, RATE) < 1
    assert (exact.backend, heart.backend) == ("float32", instruction_sets.available()[0].name)
    for instruction_set in instruction_sets.available()[:-1]:
        monkeypatch.setenv("VOICEKIT_BACKEND", instruction_set.name)
        fast = rendered(load("af_heart"), values, Frozen(conditioning, 1))
        assert 0 < spectrum.distance_db(sound, fast, RATE) < 0.7


def test_after_a_join_the_kept_state_gives_what_a_new_one_would(heart):
    engine, style = heart.engine, heart.style(0, 1)
    first = engine.encode(ids_of(heart, "The small hotel is something,"), style, goes_on=True)
    first.render(0, 20)
    joined = engine.encode(ids_of(heart, TEXT), style, Join(first, 20, 10))
    kept, frames = joined.render, joined.edges[-1]
    fresh = rendered(heart, kept._values, engine._usual)[600 * kept._skipped :]
    assert np.array_equal(kept(19, frames), fresh[600 * 19 : 600 * frames])


def test_voices_share_one_copy_of_the_weights(load, heart):
    other = load("am_michael")
    assert other.engine.model is heart.engine.model and other.cost is heart.cost


@pytest.mark.parametrize("reply", ["Yes.", "Eight.", "Thank you."])
def test_a_short_reply(each, reply):
    audio = voicekit.speak(reply, voice=each).audio()
    assert hear(audio.array, RATE) == plain(reply)
    assert len(audio.array) < RATE and audio.words[0].start_s < 0.1


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy(heart, policy):
    audio = simulate(steady(TEXT, 20), policy=policy, voice=heart).audio
    assert [word.text for word in audio.words] == TEXT.split()
    assert says(TEXT, audio.array, RATE)


def test_it_speaks_before_the_sentence_has_ended_and_joins_with_no_click(each):
    run = simulate(
        [(0, "Unfortunately international transfers take "), (0.5, "three days.")], voice=each
    )
    assert run.first_s < 0.5 and len(run.encodings) > 1
    samples = run.audio.array
    text = "Unfortunately international transfers take three days."
    assert says(text, samples, RATE)
    assert np.abs(np.diff(samples)).max() < 1.5 * np.abs(np.diff(each.generate(text).array)).max()


def test_word_times_are_where_the_words_are(each):
    audio = voicekit.speak(TEXT, voice=each).audio()
    church, following = audio.words[7:9]
    assert says(TEXT.split(",")[0], audio.array[: round(church.end_s * RATE)], RATE)
    assert says(TEXT.split(",")[1], audio.array[round(following.start_s * RATE) :], RATE)
    loud_s = np.flatnonzero(np.abs(audio.array) > 0.01) / RATE
    assert abs(loud_s[0] - audio.words[0].start_s) < 0.08
    assert abs(loud_s[-1] - audio.words[-1].end_s) < 0.17
    assert len(audio.array) / RATE - loud_s[-1] < 0.3


def test_an_interruption_gives_the_words_heard(heart):
    speech = voicekit.speak(TEXT, voice=heart)
    stands = speech.audio().words[3]
    assert speech.interrupt(stands.end_s) == "The small hotel stands"


def test_a_sentence_past_the_models_limit_is_said_whole(heart):
    text = "He counted " + "777,777,777,777,777 " * 3 + "and then he went home."
    encoded = heart.engine.encode(ids := ids_of(heart, text), heart.style(0, 1))
    assert len(ids) > 512 and len(encoded.edges) == len(ids) + 1
    heard = hear(heart.render(encoded, 0, encoded.edges[-1]), RATE)
    assert heard.startswith("he counted seven") and heard.endswith("and then he went home")
    assert 40 <= heard.count("seven") <= 45


def test_tags_and_lexicons(heart):
    text = 'Take Xq <break time="1s"/> <prosody rate="50%">every day</prosody> every day.'
    lexicon = {"Xq": {"ipa": "ˈmɛdɪsɪn"}}
    audio = voicekit.speak(text, voice=heart, lexicon=lexicon).audio()
    assert hear(audio.array, RATE).startswith("take medicine")
    assert longest_silence(audio.array, RATE)[1] == pytest.approx(1, abs=0.1)
    slow, usual = (word.end_s - word.start_s for word in audio.words[2::2])
    assert slow > 1.4 * usual
    assert heart.pronounce("Xq", lexicon=lexicon)[0].phonemes == "mˈɛdɪsɪn"


def test_a_british_voice(load):
    voice = load("bf_emma")
    assert voice.locale == "en_GB"
    assert says(SHORT, voicekit.speak(SHORT, voice=voice).audio().array, RATE)


def test_download_by_name_and_then_offline(heart, kokoro_files, stand_in_hub, tmp_path):
    """The model is there from an earlier commit, and stays usable when the hub has moved on."""
    earlier = stand_in_hub.cache / f"models--{catalog.REPO.replace('/', '--')}/snapshots"
    earlier /= catalog.REVISION
    (earlier / "onnx").mkdir(parents=True)
    (earlier / catalog.MODEL).symlink_to(catalog.model().resolve())
    stand_in_hub.files["voices/af_heart.bin"] = (kokoro_files / "af_heart.bin").read_bytes()
    stand_in_hub.files["voices.json"] = b"{}"
    say = BIN / "voicekit", "say", "--voice=kokoro:af_heart", SHORT, "-o", "-"
    assert says(SHORT, run(*say, env=stand_in_hub.env, text=False).stdout, RATE)
    stand_in_hub.files.clear()
    stand_in_hub.files["voices.json"] = b"{}"
    assert says(SHORT, run(*say, env=stand_in_hub.env, text=False).stdout, RATE)
    listed = run(BIN / "voicekit", "voices", env=stand_in_hub.env).stdout.splitlines()
    assert {"kokoro:af_heart  (downloaded)", "kokoro:ff_siwis"} <= set(listed)


def test_it_speaks_in_a_forked_child_and_at_exit(heart, kokoro_files):
    done = python(f"""if True:
        import atexit, os
        from voicekit.models import tts
        voice = tts("kokoro:{kokoro_files}/af_heart.bin", threads=2)
        say = lambda: print(len(voice.generate("Hello.").array), flush=True)
        if not os.fork():
            say(), os._exit(0)
        os.wait()
        atexit.register(say)
    """)
    child, at_exit = map(int, done.stdout.split())
    assert child == at_exit > RATE / 4 and done.returncode == 0


def test_a_server_with_both_families_knows_what_each_costs(heart, kokoro_files):
    voices = "--voice=en_US-ljspeech-medium", f"--voice=kokoro:{kokoro_files}/af_heart.bin"
    with served(*voices, "--precision=fast") as server, server.socket() as client:
        assert server.metric("open_calls") == 1
        client.say("a", SHORT, voice={**CARTESIA["voice"], "id": "af_heart+af_heart"})
        assert says(SHORT, audio_of(client.until(type="done")))
        assert 1 < server.metric("open_calls") <= server.metric("max_calls")
        with server.socket("/page/socket") as page:
            page.send(type="hello", key="my-key")
            assert page.next()["voices"] == ["en_US-ljspeech-medium", "kokoro:af_heart"]


@pytest.mark.parametrize("reply", ["Eight.", "Wait.", "Back."])
@pytest.mark.parametrize("precision", ["fast", "light"])
def test_a_last_consonant_is_released(load, reply, precision):
    """With the statistics of long sentences it is 20 dB fainter, and "eight" is heard as "a"."""
    samples = voicekit.speak(reply, voice=load("am_michael", precision=precision)).audio().array
    peaks = np.abs(samples[: len(samples) // 600 * 600]).reshape(-1, 600).max(axis=1)
    vowel_end = np.flatnonzero(peaks > peaks.max() / 2)[-1]
    closure = vowel_end + np.flatnonzero(np.diff(peaks[vowel_end:]) > 0.005 * peaks.max())[0]
    assert peaks[closure + 1 :].max() > peaks.max() / 20


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("ef_dora", "Son 21 € al mes.", "Son veintiún euros al mes."),
        ("ff_siwis", "Venez à 14h30 demain.", "Venez à quatorze heures trente demain."),
    ],
)
def test_speak_takes_the_language_from_the_voice(load, name, text, said):
    voice = load(name)
    assert " ".join(word.spoken for word in voice.pronounce(text)) + "." == said
    live = simulate(steady(text, 20), voice=voice).audio
    whole = voicekit.speak(text, voice=voice).audio()
    assert " ".join(word.text for word in live.words) == text
    assert len(whole.array) == pytest.approx(len(voice.generate(said).array), rel=0.05)


def test_a_voice_may_be_given_a_region(load):
    def said(name, text, language=None):
        words = load(name, language=language).pronounce(text)
        return words[0].spoken, "".join(word.phonemes for word in words)

    assert said("ef_dora", "$5") == ("cinco dólares", "θˈinko ðˈolaɾes")
    assert said("ef_dora", "$5", "es-MX") == ("cinco pesos", "sˈinko pˈesos")
    assert said("pf_dora", "16 dias")[0] == "dezesseis" and "dʒ" in said("pf_dora", "dias")[1]
    assert said("pf_dora", "16 dias", "pt-PT")[0] == "dezasseis"
    assert said("pf_dora", "dias", "pt-PT")[1].endswith("ʃ")


def test_a_code_is_dictated(heart):
    def code_in(text):
        audio = voicekit.speak(f"The code is {text} now.", voice=heart).audio()
        start_s, end_s = audio.words[3].start_s, audio.words[-1].start_s
        return audio.array[round(start_s * RATE) : round(end_s * RATE)]

    code, words = code_in("482913"), code_in("four eight two, nine one three")
    assert hear(code, RATE) == "four eight two nine one three"
    assert len(code) > 1.1 * len(words) and longest_silence(code, RATE)[1] > 0.15
    assert "as in november" in hear(code_in('<spell alphabet="nato">N7</spell>'), RATE)


def test_the_dictionary_serves_both_accents(heart, load):
    for voice, schedule in ((heart, "sk"), (load("bf_emma"), "ʃ")):
        words = voice.pronounce("schedule Tempe")
        assert words[0].phonemes.startswith(schedule) and words[1].phonemes == "tˈɛmpi"
    assert voice.pronounce("03/04/2027")[0].spoken.startswith("the third of April")
