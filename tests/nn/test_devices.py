"""Choosing a device. Nothing here needs a GPU, and nothing falls back to the processor."""

import pytest

from support import BIN, VOICES, python, run
from voicekit import InputError
from voicekit.models import tts
from voicekit.server import capacity
from voicekit.speech.options import Options

HIDDEN = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.mark.parametrize("device", ["gpu", "cuda:", "cuda:-1", "CUDA", "cuda:0,1", 0, None])
def test_a_wrong_name(device):
    with pytest.raises(InputError, match='device must be "cpu", "cuda" or a GPU such as "cuda:1"'):
        tts(device=device)


def test_a_voice_that_cannot_be_moved_to_a_gpu(toy):
    with pytest.raises(InputError, match="remote voice, so it cannot run on cuda"):
        tts("cartesia:any", device="cuda")
    with pytest.raises(InputError, match="is on cpu: give `tts` the device"):
        Options(toy, device="cuda").loaded_voice()


def test_without_cupy():
    hidden = "import sys; sys.modules['cupy'] = None"
    done = python(f"{hidden}; from voicekit.models import tts; tts(device='cuda')")
    assert (
        "cupy is not installed: in the voicekit checkout, run pip install '.[cuda]'" in done.stderr
    )


@pytest.mark.system
@pytest.mark.parametrize("command", ["say Hi -o -", "serve --port=0", "serve --port=0 --workers=2"])
def test_without_a_driver_or_a_gpu(command):
    done = run(BIN / "voicekit", *command.split(), "--device=cuda", env=HIDDEN)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and not done.stdout and "cannot use cuda:0" in line
    assert "install NVIDIA's driver" in line or "nvidia-smi" in line


@pytest.mark.system
@pytest.mark.parametrize("architecture", ["sm_75", "sm_80", "sm_90", "sm_120"])
def test_the_kernels_compile_and_keep_their_sums_in_registers(architecture):
    from cupy_backends.cuda.libs import nvrtc

    from voicekit.nn.cuda import tables

    program = nvrtc.createProgram(tables.source(), "kernels.cu", [], [])
    try:
        nvrtc.compileProgram(program, [f"-arch={architecture}", "--ptxas-options=-v"])
    finally:
        print(log := nvrtc.getProgramLog(program))
    assert len(nvrtc.getCUBIN(program)) > 1000 and "warning" not in log
    assert " 0 bytes stack frame, 0 bytes spill" in log.split("for convolve")[1].splitlines()[1]


def test_with_a_gpu_each_worker_holds_only_as_many_calls_as_pythons_lock_allows():
    for workers, on_gpu, calls in [(1, True, 50), (4, True, 200), (4, False, 326)]:
        measured = [{VOICES[0]: 1000 / workers}] * workers
        assert capacity.shared_out(measured, 16, on_gpu) == (calls, {VOICES[0]: 1})
