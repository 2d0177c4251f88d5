import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from support import python, snr_db, until
from voicekit import VoicekitError
from voicekit.models import tts
from voicekit.runtime import backends
from voicekit.runtime import slots as core_slots
from voicekit.runtime.stages import Renderer, Stage
from voicekit.voices.piper import tuning
from voicekit.voices.piper.loading import first_costs

TEXT = "Oh. The last train comes in from the coast at ten, and it leaves again at six."
NATIVE = [backend for backend in backends.candidates() if backend in backends.FLOAT]


@pytest.mark.parametrize("backend", NATIVE)
def test_each_back_end_gives_the_same_sound(backend, monkeypatch):
    monkeypatch.setenv("VOICEKIT_BACKEND", backends.PORTABLE)
    reference = tts(variation=0).generate(TEXT).array
    monkeypatch.setenv("VOICEKIT_BACKEND", backend)
    voice = tts(variation=0)
    assert voice.engine.backend == backend
    with ThreadPoolExecutor(2) as pool:
        for windows in pool.map(lambda _: [w.array for w in voice.stream(TEXT)], range(2)):
            assert snr_db(reference, np.concatenate(windows)) >= (35 if "bf16" in backend else 90)


def test_a_runtime_that_compiles_each_shape_is_given_few():
    shapes = set()

    class Smoothing:
        few_shapes, tile_steps = True, 512

        def __call__(self, inputs):
            shapes.add(inputs["x"].shape)
            return [smoothed(inputs["x"])]

    def smoothed(x):
        return np.convolve(x.ravel(), np.ones(15))[7:-7].reshape(1, 1, 1, -1)

    for length in range(1, 700):
        latents = np.random.default_rng(length).normal(size=(1, 1, 1, length))
        renderer, cut = Renderer([Stage(Smoothing(), 1, 7)], latents, None), length % 9
        parts = [renderer.render(*ends) for ends in ((0, cut), (cut, length)) if ends[0] < ends[1]]
        assert np.allclose(np.concatenate(parts), smoothed(latents).ravel())
    assert len(shapes) < 30


def test_an_unknown_back_end(monkeypatch):
    monkeypatch.setenv("VOICEKIT_BACKEND", "gpu")
    with pytest.raises(VoicekitError, match="VOICEKIT_BACKEND"):
        tts()


@pytest.mark.parametrize(
    ("bf16_error", "bf16_cost", "chosen"),
    [
        (0.001, 0.5, ["openvino-bf16"] * 2),
        (0.008, 0.5, ["openvino-f32", "openvino-bf16"]),
        (0.1, 0.5, [backends.PORTABLE] * 2),
        (0.001, 0.95, [backends.PORTABLE] * 2),
    ],
)
def test_the_fastest_plan_that_keeps_the_sound_wins(monkeypatch, bf16_error, bf16_cost, chosen):
    clock = [0.0]

    def sound(plan, _):
        rounded = sum(backend == "openvino-bf16" for *_, backend in plan)
        clock[0] += 2 - rounded * (1 - bf16_cost)
        return 1 + rounded * bf16_error * np.resize([1, -1], 100)

    monkeypatch.setattr(tuning, "CutEngine", lambda folder, plan, config, threads: plan)
    monkeypatch.setattr(tuning.probe, "ids", lambda config: [])
    monkeypatch.setattr(tuning.probe, "sound", sound)
    monkeypatch.setattr(tuning.time, "perf_counter", lambda: clock[0])
    plan = [backends.Step(name, ratio, 1) for name, ratio in (("flow", 1), ("a", 8), ("b", 8))]
    best = tuning.fastest(None, plan, None, list(backends.FLOAT))
    assert [backend for *_, backend in best] == [backends.PORTABLE, *chosen]


@pytest.mark.parametrize("backend", NATIVE[:2])
def test_a_cached_run_reports_nothing_and_opens_no_connection(voice, backend):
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
    done = python(code, env={"VOICEKIT_BACKEND": backend, "CI": ""})
    assert done.stdout == "1 1\n[]\n[]\n", done.stderr


@pytest.mark.parametrize(
    ("waiters", "expected"),
    [
        ([(109, False), (105, False), (107, False), (100.1, False)], [100.1, 105, 107, 109]),
        # Openings come after a stream that is nearly dry, unless they have waited too long.
        ([(101, False), (99.9, True), (99.8, True), (100.1, False)], [100.1, 99.8, 99.9, 101]),
        ([(101, False), (99.9, True), (97, True), (100.1, False)], [97, 100.1, 99.9, 101]),
    ],
)
def test_slots_go_to_the_earliest_deadline(waiters, expected, monkeypatch):
    monkeypatch.setattr(core_slots, "time", SimpleNamespace(perf_counter=lambda: 100))
    slots, order = core_slots.CoreSlots(1), []

    def work(deadline, opening):
        with slots.take(deadline, opening):
            order.append(deadline)

    threads = [threading.Thread(target=work, args=waiter) for waiter in waiters]
    with slots.take(0):
        for thread in threads:
            thread.start()
        until(lambda: slots.waiting == 4)
    for thread in threads:
        thread.join()
    assert order == expected


def test_the_cost_model_follows_the_machine_but_not_one_hiccup():
    model, truth = first_costs(), replace(first_costs(), rtf=0.5)
    for _ in range(20):
        model.rendered(1, False, truth.render_s(1))
    assert model.rtf == pytest.approx(0.5, rel=0.01)
    model.rendered(1, False, 60)
    assert model.rtf <= 1.5
