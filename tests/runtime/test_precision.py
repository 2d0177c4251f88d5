"""The "fast" precision on the real voices, and how it is chosen."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from support import BIN, VOICES, hear, python, run, snr_db, wer
from voicekit import InputError, speak
from voicekit.audio.spectrum import distance_db
from voicekit.models import tts
from voicekit.runtime import backends, cache, calibration, precision
from voicekit.runtime.backends import Step
from voicekit.runtime.runner import contiguous
from voicekit.runtime.stages import Stage

TEXT = "The last train comes in from the coast at ten, and it leaves again at six."


def test_the_default_is_fast_unless_the_noise_is_off(voice):
    assert tts().engine is tts(precision="fast", variation=0).engine is not voice.engine
    assert tts(precision="exact").engine is voice.engine and "int8" not in voice.backend
    with pytest.raises(InputError, match="precision"):
        tts(precision="int4")


@pytest.mark.parametrize("name", [VOICES[0], pytest.param(VOICES[1], marks=pytest.mark.system)])
def test_it_sounds_like_exact(name):
    exact, fast = (tts(name, variation=0, precision=p).generate(TEXT) for p in ("exact", "fast"))
    assert fast.words == exact.words
    assert 0 < distance_db(exact.array, fast.array, 22050) < 1.15 * precision.MAX_DISTANCE_DB
    assert wer(hear(exact.array, 22050), hear(fast.array, 22050)) <= 0.1


@pytest.mark.parametrize("backend", backends.INT8)
def test_in_int8_windows_and_joins_have_no_seams(backend, monkeypatch):
    monkeypatch.setenv("VOICEKIT_BACKEND", backend)
    voice = tts(variation=0)
    assert voice.backend == backend
    whole, windows = voice.generate(TEXT).array, [window.array for window in voice.stream(TEXT)]
    assert distance_db(whole, np.concatenate(windows), 22050) < precision.MAX_DISTANCE_DB
    live = [audio.array for audio in speak(iter(TEXT), voice=voice)]
    for parts in (windows, live):
        bends = np.abs(np.diff(np.concatenate(parts), 2))
        for seam in np.cumsum([len(part) for part in parts[:-1]]):
            around = np.concatenate([bends[seam - 200 : seam - 3], bends[seam + 2 : seam + 200]])
            assert bends[seam - 3 : seam + 2].max() <= 1.5 * around.max()
    assert wer(TEXT, hear(np.concatenate(live), 22050)) <= 0.15


def test_the_distance_hears_hiss_and_not_a_shift(voice):
    samples = voice.generate(TEXT).array
    shifted = np.roll(samples, 3)
    hissing = samples + np.random.default_rng(0).normal(0, 0.003, len(samples)).astype("f")
    assert snr_db(samples, shifted) < 10 < 25 < snr_db(samples, hissing)
    assert distance_db(samples, shifted, 22050) < 0.2 < 1 < distance_db(samples, hissing, 22050)


def test_bf16_from_the_stage_before_is_widened():
    values = np.float32([[1.5, -2], [0.25, 8]])
    assert np.array_equal(contiguous((values.view(np.uint32) >> 16).astype(np.uint16).T), values.T)


@pytest.fixture
def toy(monkeypatch):
    """Three stages. What each back end costs and adds to the distance is in `table`."""
    table, clock = {}, [0.0]

    def load(folder, step, threads):
        seconds, harm = table.get((step.file[0], step.backend), (1, 0))

        def stage(inputs):
            clock[0] += seconds
            return [inputs["x"] + harm]

        stage.few_shapes, stage.tile_steps = False, 100
        return Stage(stage, 1, 0)

    monkeypatch.setattr(backends, "load", load)
    monkeypatch.setattr(precision, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    monkeypatch.setattr(precision.spectrum, "distance_db", lambda a, b, rate: abs(a - b).max())
    trial = precision.Trial(np.zeros((1, 1, 1, 10)), None, 1)
    return table, trial, [Step(name, 1, 0) for name in "abc"]


@pytest.mark.parametrize(
    ("harms", "kept"), [((0.1, 0.2, 0.3), [0, 1, 2]), ((0.3, 0.5, 0.2), [0, 2]), ((1, 1, 1), [])]
)
def test_the_worst_stages_stay_in_float(toy, harms, kept):
    table, trial, plan = toy
    table |= {(n, backends.PORTABLE_INT8): (1, harm) for n, harm in zip("abc", harms, strict=True)}
    assert calibration._harmless(None, plan, [0, 1, 2], trial, None)[0] == kept


@pytest.mark.parametrize(
    ("b", "c", "chosen"),
    [
        ((0.5, 0), (0.3, 0.1), ["openvino-int8", "openvino-bf16"]),
        ((0.4, 0), (0.3, 5), ["openvino-int8", backends.PORTABLE]),  # bf16 is heard
        ((0.85, 0), (1, 0), [backends.PORTABLE] * 2),  # too little for a second runtime
    ],
)
def test_each_stage_gets_its_own_fastest(toy, b, c, chosen):
    table, trial, plan = toy
    table |= {
        ("a", "onnxruntime-int8"): (0.6, 0),
        ("b", "openvino-int8"): b,
        ("c", "openvino-bf16"): c,
    }
    choices = [[step._replace(backend=name) for name in backends.BACKENDS] for step in plan]
    found = precision.fastest(None, choices, trial)
    assert [step.backend for step in found] == ["onnxruntime-int8", *chosen]


@pytest.mark.system
def test_a_prepared_cache_works_read_only_on_another_processor(tmp_path):
    tts(), tts(variation=0)
    shutil.copytree(cache.root(), folder := tmp_path / "cache")
    env = {"VOICEKIT_CACHE": folder, "HF_HUB_OFFLINE": 1}
    done = run(BIN / "voicekit", "prepare", VOICES[0], env=env)
    assert done.stdout.startswith(f"{VOICES[0]}: exact on ") and ", fast on " in done.stdout
    # Root may write anywhere, so the refusal comes from an audit hook.
    code = f"""
import errno, json, os, sys
def read_only(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) or event == "os.mkdir"
    if writes and str(args[0]).startswith({str(folder)!r} + "/"):
        raise OSError(errno.EROFS, "Read-only file system")
sys.addaudithook(read_only)
from voicekit import machine, models
machine.processor = lambda: "another"
voice = models.tts()
print(json.dumps([voice.backend, len(voice.generate("Hello.").array)]))
"""
    for expected in ("timed at each start", 'using the precision "exact"'):
        done = python(code, env=env)
        assert expected in done.stderr and json.loads(done.stdout)[1] > 5000, done.stderr
        for entry in folder.glob("int8-*/"):  # as in a cache that an earlier release made
            shutil.rmtree(entry)
