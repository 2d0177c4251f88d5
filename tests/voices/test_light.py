"""Kokoro with the light decoder, on the weights that ship."""

import hashlib
import random
import shutil
import time
from itertools import product
from types import SimpleNamespace

import jiwer
import numpy as np
import pytest

import voicekit
from bench import spectrum
from serving import CARTESIA, SHORT, audio_of, says, served
from simulation import simulate, steady
from support import BIN, hear, plain, python, run
from voicekit import VoicekitError
from voicekit.models import tts
from voicekit.nn.cpu import instruction_sets
from voicekit.voices.kokoro import catalog
from voicekit.voices.kokoro.engine import Renderer
from voicekit.voices.kokoro.light import network
from voicekit.voices.splicing.engine import Join

pytestmark = [pytest.mark.system, pytest.mark.usefixtures("unhurried")]

RATE = 24000
TEXT = "The small hotel stands behind the old church, and the key is under the blue door."
NEAR_DB = 2.2  # the same frames, decoded as another voice, are about 5 apart
WORDS = plain(
    "yes no sure thanks sorry right wait back stop one two three four five six seven eight nine "
    "ten monday friday done correct please hello maybe never perfect"
).split()


@pytest.fixture(scope="module")
def load(kokoro_files):
    def loaded(name, precision="light"):
        files = "+".join(f"{kokoro_files / part}.bin" for part in name.split("+"))
        return tts(f"kokoro:{files}", threads=2, precision=precision)

    return loaded


@pytest.fixture(scope="module")
def heart(load):
    return load("af_heart")


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2))


@pytest.mark.parametrize("name", ["af_heart", "am_michael", "bf_emma", "af_heart+am_michael"])
def test_it_sounds_as_fast_does_with_the_same_word_times(load, name):
    full, light = (load(name, precision).generate(TEXT) for precision in ("fast", "light"))
    assert light.words == full.words and says(TEXT, light.array, RATE)
    louder_db = level_db(light.array) - level_db(full.array)
    assert abs(louder_db) < 2
    distance = spectrum.distance_db(full.array, light.array / 10 ** (louder_db / 20), RATE)
    assert 0 < distance < NEAR_DB


@pytest.mark.parametrize(
    "instruction_set",
    instruction_sets.available(),
    ids=lambda instruction_set: instruction_set.name,
)
def test_windows_of_any_size_are_the_whole(load, instruction_set, monkeypatch):
    monkeypatch.setenv("VOICEKIT_BACKEND", instruction_set.name)
    voice, chance = load("af_heart"), random.Random(0)
    ids = voice.phonemizer.ids_of_text(TEXT)
    whole, windowed = (voice.engine.encode(ids, voice.style(0, 1)) for _ in range(2))
    frames, start, windows = whole.edges[-1], 0, []
    while start < frames:
        end = min(frames, start + chance.choice([1, 1, 2, 3, 7, 48, 60]))
        windows.append(windowed.render(start, end))
        start = end
    assert np.array_equal(whole.render(0, frames), np.concatenate(windows))


def test_after_a_join_the_kept_state_gives_what_a_new_one_would(heart):
    engine, style, ids = heart.engine, heart.style(0, 1), heart.phonemizer.ids_of_text
    first = engine.encode(ids("The small hotel is something,"), style, goes_on=True)
    first.render(0, 20)
    joined = engine.encode(ids(TEXT), style, Join(first, 20, 10))
    kept, frames = joined.render, joined.edges[-1]
    fresh = Renderer(engine.model, engine._usual, kept._values, kept._skipped)
    assert np.array_equal(kept(19, frames), fresh(0, frames)[600 * 19 :])


def test_it_speaks_live_and_joins_with_no_click(heart):
    live = simulate(steady(TEXT, 20), voice=heart)
    samples = live.audio.array
    assert len(live.encodings) > 1 and says(TEXT, samples, RATE)
    assert np.abs(np.diff(samples)).max() < 1.5 * np.abs(np.diff(heart.generate(TEXT).array)).max()


@pytest.mark.parametrize("speed", [0.6, 1.3])
def test_speeds(heart, speed):
    usual, other = (voicekit.speak(TEXT, voice=heart, speed=s).audio() for s in (1, speed))
    assert len(usual.array) / len(other.array) == pytest.approx(speed, rel=0.15)
    assert says(TEXT, other.array, RATE)


@pytest.mark.parametrize(
    ("name", "reply"),
    [("af_heart", "Eight."), *product(["af_heart", "am_michael"], ["Yes.", "Thank you."])],
)
def test_a_short_reply(load, name, reply):
    assert hear(voicekit.speak(reply, voice=load(name)).audio().array, RATE) == plain(reply)


def test_words_over_8_khz_are_heard_about_as_well_as_with_fast(load):
    """The recognizer learned from wide-band sentences, and misspells many of these with either."""

    def wrong_letters(voice):
        sounds = (
            b"".join(voicekit.speak(f"{w}.", voice=voice).frames(8000, "f32le")) for w in WORDS
        )
        return jiwer.cer(WORDS, [hear(np.frombuffer(sound, "<f4"), 8000) for sound in sounds])

    assert wrong_letters(load("af_heart")) < wrong_letters(load("af_heart", "fast")) + 0.05


def test_the_shortest_utterance_and_a_voice_of_one_row(heart, kokoro_files, tmp_path):
    catalog.styles(kokoro_files / "af_heart.bin")[40].tofile(tmp_path / "af_one.bin")
    one = tts(f"kokoro:{tmp_path}/af_one.bin", threads=2, precision="light")
    assert says(TEXT, one.generate(TEXT).array, RATE)
    assert 0.02 < np.abs(heart.generate("Oh", speed=1.3).array).max() < 1


def test_another_process_gives_the_same_samples_and_never_opens_the_generator(
    heart, kokoro_files, tmp_path
):
    """Not even for a voice that it has to prepare."""
    (catalog.styles(kokoro_files / "af_sky.bin") * 0.99).tofile(tmp_path / "af_new.bin")
    done = python(f"""if True:
        import hashlib, sys
        from voicekit.models import tts
        sys.addaudithook(lambda event, args: event == "open" and print(args[0], file=sys.stderr))
        for file in ("{tmp_path}/af_new.bin", "{kokoro_files}/af_heart.bin"):
            voice = tts("kokoro:" + file, threads=1, precision="light")
        print(hashlib.sha256(voice.generate("{TEXT}").array).hexdigest())
    """)
    assert done.stdout.strip() == hashlib.sha256(heart.generate(TEXT).array).hexdigest()
    assert "/body." in done.stderr and "/generator." not in done.stderr
    assert catalog.MODEL not in done.stderr and catalog.model().resolve().name not in done.stderr


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file, data: file.write_bytes(data[:-1000]), "are damaged"),
        (lambda file, data: file.write_bytes(data[:99999] + b"??" + data[100001:]), "are damaged"),
        (lambda file, data: file.write_text("version https://git-lfs"), "are damaged"),
        (lambda file, data: file.unlink(), "cannot read the light decoder's weights"),
    ],
    ids=["cut", "changed", "pointer", "missing"],
)
def test_damaged_weights_are_named_and_fast_still_works(
    load, tmp_path, monkeypatch, damage, message
):
    for file in network.WEIGHTS.parent.glob("weights.*"):
        shutil.copy(file, tmp_path)
    damage(tmp_path / network.WEIGHTS.name, network.WEIGHTS.read_bytes())
    monkeypatch.setattr(network, "WEIGHTS", tmp_path / network.WEIGHTS.name)
    with pytest.raises(VoicekitError, match=f"{message}.*install voicekit again"):
        load("af_heart")
    assert load("af_heart", "fast").precision == "fast"


def test_the_command_says_which_is_in_use_and_prepares_it(heart, kokoro_files):
    voice = f"kokoro:{kokoro_files}/af_heart.bin"
    say = BIN / "voicekit", "say", f"--voice={voice}", "--precision=light", "--stats", SHORT, "-o-"
    done = run(*say, text=False)
    assert says(SHORT, done.stdout, RATE) and b"; precision light;" in done.stderr
    assert run(BIN / "voicekit", "prepare", voice).stdout.endswith(f"light on {heart.backend}\n")


@pytest.mark.parametrize(("precision", "advice"), [("fast", '"light"'), ("light", "ljspeech")])
def test_a_slow_machine_is_told_what_would_help(load, monkeypatch, caplog, precision, advice):
    voice, late_s = load("af_heart", precision), [0]
    timely = voice.render

    def render(encoded, start, end):
        late_s[0] += 1.1 * (end - start) / 40
        return timely(encoded, start, end)

    clock = SimpleNamespace(perf_counter=lambda: time.perf_counter() + late_s[0])
    monkeypatch.setattr("voicekit.process.slots.time", clock)
    monkeypatch.setattr("voicekit.speech.synthesis_thread._warned", set())
    monkeypatch.setattr("voicekit.speech.synthesis_thread.TOO_SLOW_AFTER_S", 0.3)
    monkeypatch.setattr(voice, "render", render)
    list(voicekit.speak("Good morning.", voice=voice))
    [warning] = caplog.messages
    assert advice in warning


def test_one_server_has_both_families(heart, kokoro_files):
    voices = "--voice=en_US-ljspeech-medium", f"--voice=kokoro:{kokoro_files}/af_heart.bin"
    with served(*voices, "--precision=light", "--max-calls=4") as server, server.socket() as client:
        for name in ("en_US-ljspeech-medium", "af_heart"):
            client.say(name, SHORT, voice={**CARTESIA["voice"], "id": name})
            assert says(SHORT, audio_of(client.until(type="done")))
