"""The precisions and the instruction sets of the kernel, on the real Piper voices."""

import json
import shutil

import numpy as np
import pytest

from bench.spectrum import distance_db
from simulation import simulate, steady
from support import BIN, EACH_VOICE, VOICES, hear, python, run, snr_db, wer
from voicekit import InputError
from voicekit.models import tts
from voicekit.nn.cpu import instruction_sets
from voicekit.voices.piper import probe
from voicekit.voices.piper.engine import Renderer, model_inputs
from voicekit.voices.splicing.engine import Join
from voicekit.voices.voice import Style

TEXT = "The last train comes in from the coast at ten, and it leaves again at six."
MAX_DISTANCE_DB = 0.7  # where PESQ is about 4.3


def test_the_default_is_fast_unless_the_noise_is_off(voice):
    assert tts().engine is tts(precision="fast").engine
    assert tts(precision="exact").engine is voice.engine
    assert tts(precision="light").engine is tts().engine  # only Kokoro has a light decoder
    assert (tts().backend, voice.backend) == (instruction_sets.available()[0].name, "float32")
    with pytest.raises(InputError, match="precision"):
        tts(precision="int4")


@pytest.mark.parametrize("name", EACH_VOICE)
def test_each_instruction_set_sounds_like_exact_and_its_windows_are_its_whole(name, monkeypatch):
    exact = tts(name, variation=0).generate(TEXT)
    for instruction_set in instruction_sets.available()[:-1]:
        monkeypatch.setenv("VOICEKIT_BACKEND", instruction_set.name)
        voice, shared = tts(name, variation=0), tts(name, variation=0, threads=3)
        fast = voice.generate(TEXT)
        assert voice.backend == instruction_set.name and fast.words == exact.words
        assert 0 < distance_db(exact.array, fast.array, 22050) < MAX_DISTANCE_DB
        assert np.array_equal(fast.array, np.concatenate([w.array for w in shared.stream(TEXT)]))
        assert wer(hear(exact.array, 22050), hear(fast.array, 22050)) <= 0.1


@pytest.mark.parametrize("name", EACH_VOICE)
def test_int8_in_the_encoder_changes_far_less_than_the_models_own_noise(name):
    fast, exact = (tts(name, precision=each).engine.encoder for each in ("fast", "exact"))
    ids = probe.ids(exact._config, TEXT)
    (mean, scale, durations), (rounded_mean, _, rounded), (*_, other_take) = (
        encoder._graph(model_inputs(exact._config, ids, Style(seed=seed)))
        for encoder, seed in ((exact, 0), (fast, 0), (exact, 1))
    )
    noise = np.exp(scale) * exact._config.noise_scale
    assert 0 < np.sqrt(np.mean(np.square((rounded_mean - mean) / noise))) < 0.1
    assert np.abs(rounded - durations).sum() < np.abs(other_take - durations).sum() / 5


def test_in_int8_joins_have_no_seams():
    run = simulate(steady(TEXT, 15), voice=tts(variation=0, precision="fast"))
    assert len(run.encodings) > 3
    bends = np.abs(np.diff(run.audio.array, 2))
    for seam in np.cumsum([len(window.array) for window in run.windows[:-1]]):
        around = np.concatenate([bends[seam - 200 : seam - 3], bends[seam + 2 : seam + 200]])
        assert bends[seam - 3 : seam + 2].max() <= 1.5 * around.max()
    assert wer(TEXT, hear(run.audio.array, 22050)) <= 0.15


def test_after_a_join_the_kept_state_gives_what_a_new_one_would():
    engine, style = tts().engine, Style(seed=0)
    config = engine.encoder._config
    first = engine.encode(probe.ids(config, probe.PROOF), style)
    first.render(0, 90)
    joined = engine.encode(probe.ids(config, probe.TYPICAL), style, Join(first, 90, 30))
    fresh, frames = Renderer(engine, style), joined.edges[-1]
    fresh.replace(0, joined.render._latents)
    assert np.array_equal(joined.render(89, frames), fresh(0, frames)[89 * 256 :])


def test_the_distance_hears_hiss_and_not_a_shift(voice):
    samples = voice.generate(TEXT).array
    shifted = np.roll(samples, 3)
    hissing = samples + np.random.default_rng(0).normal(0, 0.003, len(samples)).astype("f")
    assert snr_db(samples, shifted) < 10 < 25 < snr_db(samples, hissing)
    assert distance_db(samples, shifted, 22050) < 0.2 < 1 < distance_db(samples, hissing, 22050)


def test_a_cached_run_reports_nothing_and_opens_no_connection():
    code = """
import os, sys
forbidden = ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(lambda event, args: event in forbidden and os._exit(9))
import psutil, voicekit
list(voicekit.speak("Hello."))
print(os.environ["ORT_DISABLE_TELEMETRY"], os.environ["HF_HUB_DISABLE_TELEMETRY"])
print([name for name in sys.modules if "telemetry" in name and "huggingface" not in name])
print(psutil.Process().net_connections())
"""
    tts()
    done = python(code, env={"CI": ""})
    assert done.stdout == "1 1\n[]\n[]\n", done.stderr


@pytest.mark.system
def test_a_prepared_cache_works_read_only_on_another_processor(voice, tmp_path):
    env = {"VOICEKIT_CACHE": tmp_path, "HF_HUB_OFFLINE": 1}
    done = run(BIN / "voicekit", "prepare", VOICES[0], env=env)
    fastest = instruction_sets.available()[0].name
    assert done.stdout == f"{VOICES[0]}: exact on float32, fast on {fastest}\n"
    # Root may write anywhere, so the refusal comes from an audit hook.
    code = f"""
import errno, json, os, sys
def read_only(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) or event == "os.mkdir"
    if writes and str(args[0]).startswith({str(tmp_path)!r} + "/"):
        raise OSError(errno.EROFS, "Read-only file system")
sys.addaudithook(read_only)
from voicekit import models
voice = models.tts()
print(json.dumps([voice.backend, len(voice.generate("Hello.").array) > 5000]))
"""
    done = python(code, env=env)
    assert (done.stderr, json.loads(done.stdout)) == ("", [fastest, True])
    for entry in tmp_path.glob("kernel-*/"):  # as where the cache's kernels are for others
        shutil.rmtree(entry)
    for instruction_set in instruction_sets.available():
        done = python(code, env=env | {"VOICEKIT_BACKEND": instruction_set.name})
        assert "compiled at each start" in done.stderr
        assert json.loads(done.stdout) == [instruction_set.name, True]
