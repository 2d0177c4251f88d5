"""The layers and the voices on a GPU: a real one in `make test-gpu`, else an emulated one."""

import gc
import importlib.util
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

import voicekit
from bench.spectrum import distance_db
from layers import CONDITIONING, FRAMES, closeness_db, inputs, opened, sources, stored, whole
from serving import CARTESIA, KEY, SHORT, audio_of, in_process, says, served
from simulation import simulate, steady
from support import BIN, ROOT, VOICES, run, snr_db, until
from voicekit import VoicekitError
from voicekit.models import tts
from voicekit.nn.backend import Backend
from voicekit.nn.cpu import instruction_sets, storage
from voicekit.nn.network import Network, Weights
from voicekit.nn.stream import NO_CONDITIONING, Stream
from voicekit.process.once import LoadedOnce
from voicekit.server.service import Service

EMULATED = ROOT / "tests/emulated_gpu"
REAL, SYSTEM = pytest.mark.gpu, pytest.mark.system
SAME_DB = 40
SAME_SPECTRUM_DB = 0.1  # float16 gives up to 0.04, int8 0.3, and a join in another place 3


def emulated(name):
    spec = importlib.util.spec_from_file_location(name, EMULATED / f"{name}.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture(
    scope="module",
    params=[pytest.param("emulated", marks=SYSTEM), pytest.param("real", marks=REAL)],
)
def env(request):
    """The GPU is in use while this lasts. A child process needs these variables for it."""
    from voicekit.nn.cuda import gpu

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gpu, "_gpus", LoadedOnce())
        if request.param == "real":
            yield {}
            return
        for name in ("cupy", "cupyx"):
            patch.setattr(gpu, name, emulated(name))
        yield {"PYTHONPATH": f"{EMULATED}{os.pathsep}{os.environ['PYTHONPATH']}"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("network"), tile_frames=2)


@pytest.fixture
def program(env, path):
    return Backend.chosen(True, 1, "cuda").load(path)


@pytest.fixture(scope="module")
def piper(env):
    return tts(variation=0, device="cuda:0")


@contextmanager
def full_gpu():
    """With no memory left for another stream."""
    from voicekit.nn.cuda import gpu

    taken = []
    with pytest.MonkeyPatch.context() as patch:
        if hasattr(gpu.cupy, "free_bytes"):
            patch.setattr(gpu.cupy, "free_bytes", 0)
        for size in (2**30, 2**23):
            with pytest.raises(VoicekitError, match="out of memory"):
                while True:
                    taken.append(gpu.opened(0).allocate(size))
        yield
    taken.clear()


@pytest.mark.parametrize("frames", [1, 2, 40])
def test_every_kind_of_layer_against_numpy(program, frames):
    assert closeness_db(program, frames) > 50


def test_any_order_of_windows_and_cuts_gives_the_whole_of_the_latest_input(program):
    chance, arrays, stream, at = random.Random(0), inputs(), opened(program), 0
    for seed in range(1, 60):
        if chance.random() < 0.4:
            frames, old = chance.randint(1, 60), arrays
            same, arrays = chance.randint(0, min(frames, stream.frames)), inputs(frames, seed)
            for new, earlier in zip(arrays, old, strict=True):
                new[: same * len(new) // frames] = earlier[: same * len(new) // frames]
            stream.cut([same] * 3, frames)
        at = np.clip(at + chance.choice([0, 0, 0, -1, -5, 3, -30, 30]), 0, stream.frames - 1)
        end = min(stream.frames, at + chance.randint(1, 12))
        window = stream.read(at, end, sources(arrays))
        assert np.array_equal(window, whole(program, arrays)[6 * at : 6 * end])
        at = end


@pytest.mark.parametrize(("streams", "shortest"), [(12, 1), (40, FRAMES)], ids=["mixed", "full"])
def test_a_stream_is_the_same_alone_and_in_any_batch(program, path, streams, shortest):
    def run(seed, program=program):
        frames = random.Random(seed).randint(shortest, FRAMES)
        stream = Stream(program, CONDITIONING * (1 - seed / 100))
        stream.cut([0, 0, 0], frames)
        return stream.read(0, frames, sources(inputs(frames, seed)))

    def hold_the_first(waits_s):
        sizes.append(len(waits_s))
        until(lambda: len(sizes) > 1 or program.batcher.waiting == streams - sizes[0])

    alone, sizes = [run(seed) for seed in range(streams)], []
    program.batcher.on_batch = hold_the_first
    with ThreadPoolExecutor(streams) as threads:
        together = list(threads.map(run, range(streams)))
    assert max(sizes) >= 6 and all(map(np.array_equal, alone, together))
    exact = storage.load(path, instruction_sets.float32(), 1)
    assert snr_db(run(streams - 1, exact).ravel(), together[-1].ravel()) > 50


def test_memory_levels_off_whatever_the_lengths(program):
    for frames in range(1, 30):
        whole(program, inputs(frames))
    assert program.pool.count == 1


def two_layers(folder, exact):
    """The first multiplies by 1,000, and the second divides by it."""
    net, identity = Network(tile_frames=8), np.eye(32, dtype=np.float32)[None]
    x = net.convolution(net.input(32), Weights(1000 * identity), exact=exact)
    net.convolution(x, Weights(identity / 1000), exact=exact)
    values = np.random.default_rng(0).standard_normal((8, 32), np.float32)
    storage.store(net, folder / "two", [values], NO_CONDITIONING)
    stream = Stream(Backend.chosen(True, 1, "cuda").load(folder / "two"))
    stream.cut([0], 8)
    return 100 * values, stream.read(0, 8, [lambda a, b: 100 * values[a:b]])


def test_an_exact_layer_has_the_range_and_the_precision_of_float32(env, tmp_path):
    given, found = two_layers(tmp_path, exact=True)
    assert np.allclose(given, found, rtol=1e-5, atol=0)


def test_a_value_beyond_float16_saturates(env, tmp_path):
    given, found = two_layers(tmp_path, exact=False)
    assert abs(given).max() > 200
    assert np.allclose(given.clip(-65.504, 65.504), found, rtol=3e-3, atol=0)


def test_a_gpu_that_is_not_there(env):
    with pytest.raises(VoicekitError, match=r"there is no cuda:99: the last GPU is cuda:\d"):
        tts(device="cuda:99")


@pytest.mark.parametrize("family", ["piper", "kokoro"])
def test_each_family_sounds_as_exact_does(env, family, request):
    name = VOICES[0]
    if family == "kokoro":
        name = f"kokoro:{request.getfixturevalue('kokoro_files')}/af_heart.bin"
    exact, on_gpu = (tts(name, variation=0, device=device) for device in ("cpu", "cuda"))
    right, found = exact.generate("Hello."), on_gpu.generate("Hello.")
    assert snr_db(right.array, found.array) > SAME_DB and right.words == found.words
    assert tts(name, precision="light", device="cuda").engine is tts(name, device="cuda").engine
    assert on_gpu.backend == "float16" and on_gpu.device.startswith("cuda:0 (")


def test_joins_sound_as_they_do_on_the_processor(piper):
    right, found = (simulate(steady(SHORT, 8), voice=v) for v in (tts(variation=0), piper))
    assert len(found.encodings) > 1
    assert distance_db(right.audio.array, found.audio.array, piper.sample_rate) < SAME_SPECTRUM_DB


def test_an_interruption_gives_its_memory_back_and_leaves_the_others_alone(piper, unhurried):
    def interrupted():
        with voicekit.speak(SHORT, voice=piper) as speech:
            next(iter(speech))
        until(lambda: "voicekit-speech" not in {each.name for each in threading.enumerate()})

    alone = piper.generate("Good morning.").array
    interrupted()
    programs = piper.engine.flow, piper.engine.decoder
    counts = [program.pool.count for program in programs]
    gc.disable()  # the memory must not wait for the collector
    try:
        for _ in range(max(counts) + 1):
            interrupted()
    finally:
        gc.enable()
    assert [program.pool.count for program in programs] == counts
    with ThreadPoolExecutor() as threads:
        beside = threads.submit(interrupted)
        assert np.array_equal(piper.generate("Good morning.").array, alone)
        beside.result()


def nothing_is_being_reserved():
    return "voicekit-gpu-memory" not in {thread.name for thread in threading.enumerate()}


def test_on_a_full_gpu_new_calls_are_refused_and_admitted_ones_go_on(piper):
    with in_process(Service([piper], 999, KEY)) as server, server.socket() as admitted:
        until(nothing_is_being_reserved)
        others = piper.gpu.reserved // 2  # that memory has been set aside for
        with full_gpu(), pytest.raises(Exception, match="503"), ExitStack() as stack:
            for _ in range(others + 1):
                stack.enter_context(server.socket())
                until(nothing_is_being_reserved)
        with full_gpu():
            for context in "ab":
                admitted.say(context, "Thank you.")
            messages = admitted.until(type="done") + admitted.until(type="done")
            assert all(says("Thank you.", audio_of(messages, context)) for context in "ab")
        assert server.metric("batch_size_sum") == server.metric("gpu_wait_seconds_count") > 0
        assert server.metric('refusals_total{reason="full"}') == 1


def test_the_command_names_the_gpu(env):
    say = BIN / "voicekit", "say", "Thank you.", "-o-", "--device=cuda", "--stats"
    done = run(*say, env=env, text=False)
    assert says("Thank you.", done.stdout, 22050) and b"device cuda:0 (" in done.stderr


def test_prepare_compiles_the_kernels_ahead(env, tmp_path):
    done = run(BIN / "voicekit", "prepare", "--device=cuda", env=env | {"CUPY_CACHE_DIR": tmp_path})
    assert done.returncode == 0 and ", cuda:0 (" in done.stdout, done.stderr
    assert env or list(tmp_path.iterdir())  # the emulated GPU keeps no cache


@pytest.fixture
def cupy(monkeypatch):
    """An emulated GPU of a test's own, for what cannot be done to a real one or seen of it."""
    from voicekit.nn.cuda import gpu

    monkeypatch.setattr(gpu, "_gpus", LoadedOnce())
    for name in ("cupy", "cupyx"):
        monkeypatch.setattr(gpu, name, emulated(name))
    return gpu.cupy


@SYSTEM
def test_a_second_gpu_is_used_without_touching_the_first(cupy, path):
    assert closeness_db(Backend.chosen(True, 1, "cuda:1").load(path), 2) > 50
    assert cupy.contexts == {1} and cupy.cuda.driver.ctxGetCurrent() == 0


@SYSTEM
def test_the_emulated_gpu_shows_a_missing_wait(cupy, path, monkeypatch):
    program = Backend.chosen(True, 1, "cuda").load(path)
    program._host_results[:] = 0
    monkeypatch.setattr(program._queue, "wait", lambda: None)
    assert closeness_db(program, 2) <= 0


@SYSTEM
def test_a_server_allocates_off_its_loop_and_reports_a_failed_gpu(cupy):
    voice = tts(variation=0, device="cuda")
    cupy.allocators.clear()
    with in_process(Service([voice], 9, KEY)) as server:
        with server.socket():
            until(lambda: voice.gpu.reserved >= 10)
        assert {thread.name for thread in cupy.allocators} == {"voicekit-gpu-memory"}
        assert server.request("/healthz")[0] == 200
        cupy.sticky_status = 700  # an illegal address
        with server.socket() as client:
            client.say("a", "Hi.")
            assert "cannot use cuda:0" in str(client.until(type="error"))
        for route in ("/healthz", "/readyz"):
            status, body = server.request(route)
            assert status == 503 and b"failed" in body
        assert server.request("/tts/bytes", {**CARTESIA, "transcript": "Hi."})[0] == 503


@REAL
def test_workers_share_a_gpu_and_measure_their_capacity_on_it():
    with served("--device=cuda", "--workers=2") as server:
        status, pcm = server.request("/tts/bytes", {**CARTESIA, "transcript": SHORT})
        assert status == 200 and says(SHORT, pcm)
        assert server.metric("batch_size_count") > 0 and server.metric("max_calls") > 1
