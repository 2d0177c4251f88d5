"""Windows, joins and state, in each instruction set that this processor can run."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from layers import CONDITIONING, FRAMES, inputs, opened, sources, stored, whole
from voicekit.nn.cpu import instruction_sets, storage
from voicekit.nn.cpu.program import CpuState
from voicekit.nn.network import LayerError
from voicekit.nn.stream import Stream


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("network"))


@pytest.fixture(
    params=instruction_sets.available(), ids=lambda instruction_set: instruction_set.name
)
def program(path, request):
    return storage.load(path, request.param, 1)


@pytest.fixture
def computed(monkeypatch):
    """The rows that each call computes in each layer."""
    calls, compute = [], CpuState.compute

    def counted(self, starts, ends, frames):
        calls.append(ends - starts)
        compute(self, starts, ends, frames)

    monkeypatch.setattr(CpuState, "compute", counted)
    return calls


@pytest.mark.parametrize("size", [1, 2, 5, 7, 23])
def test_windows_are_the_whole_and_nothing_is_computed_twice(program, size, computed):
    stream, given = opened(program), sources(inputs())
    windows = [stream.read(at, min(FRAMES, at + size), given) for at in range(0, FRAMES, size)]
    rows = [FRAMES * each.rate // each.spread + (each.crop > 0) for each in program.layout.outputs]
    assert sum(computed).tolist() == rows
    assert np.array_equal(np.concatenate(windows), whole(program, inputs()))


def test_any_order_of_windows_and_cuts_gives_the_whole_of_the_latest_input(program):
    chance, arrays, stream, at = random.Random(0), inputs(), opened(program), 0
    for seed in range(1, 150):
        if chance.random() < 0.4:
            frames = chance.randint(1, 60)
            same = [chance.randint(0, min(frames, stream.frames)) for _ in arrays]
            before, old, arrays = whole(program, arrays), arrays, inputs(frames, seed)
            for new, earlier, count in zip(arrays, old, same, strict=True):
                steps = count * len(new) // frames
                new[:steps] = earlier[:steps]
            kept = 6 * stream.cut(same, frames)
            assert np.array_equal(before[:kept], whole(program, arrays)[:kept])
        at = np.clip(at + chance.choice([0, 0, 0, -1, -5, 3, -30, 30]), 0, stream.frames - 1)
        end = min(stream.frames, at + chance.randint(1, 9))
        window = stream.read(at, end, sources(arrays))
        assert np.array_equal(window, whole(program, arrays)[6 * at : 6 * end])
        at = end


def test_a_cut_forgets_only_what_depends_on_it(program, computed):
    stream, given = opened(program), sources(inputs())
    stream.read(0, 20, given)
    computed.clear()
    stream.read(19, 20, given)
    assert not computed.pop().any()
    stream.cut([FRAMES, FRAMES, 20], FRAMES)  # the last input comes in after both upsamplings
    stream.read(19, 20, given)
    [rows] = computed
    first = next(at for at, layer in enumerate(program.layout.layers) if layer.source == 2)
    assert not rows[:first].any() and rows[first:].all()
    assert rows.max() < 6 * 4


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_change_no_value(path, tmp_path, threads):
    instruction_set, arrays = instruction_sets.available()[0], inputs(200)
    alone = whole(storage.load(path, instruction_set, 1), arrays)
    shared = storage.load(stored(tmp_path, tile_frames=64), instruction_set, threads)
    # The same layers with the same statistics, in longer tiles.
    shared.weights[:] = storage.load(path, instruction_set, 1).weights
    with ThreadPoolExecutor(3) as pool:
        for each in pool.map(lambda _: whole(shared, arrays), range(12)):
            assert np.array_equal(each, alone)


def test_a_stream_takes_over_the_memory_of_one_that_has_ended_but_none_of_its_values(program):
    right = whole(program, inputs())
    [memory] = program.spare_memory
    memory[:] = 255  # NaN
    assert np.array_equal(whole(program, inputs()), right)
    assert [each is memory for each in program.spare_memory] == [True]


def test_values_that_are_not_finite_do_not_crash_it_or_spread(program):
    arrays = inputs()
    arrays[0][2, :3] = np.nan, np.inf, 1e38
    assert np.array_equal(whole(program, arrays)[6 * 20 :], whole(program, inputs())[6 * 20 :])


def test_misuse_is_refused(program):
    with pytest.raises(LayerError, match=r"a conditioning of shape \(2, 150\), not \(2, 9\)"):
        Stream(program, CONDITIONING[:, :9])
    for start, end in ((-1, 3), (3, 3), (0, FRAMES + 1)):
        with pytest.raises(ValueError, match="not within 0 to 40"):
            opened(program).read(start, end, sources(inputs()))
