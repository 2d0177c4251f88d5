"""Each instruction set of the kernel against numpy, and how one is chosen and cached."""

import platform
import sys

import llvmlite.binding as llvm
import numpy as np
import pytest

from layers import closeness_db, stored
from support import ROOT, python, run
from voicekit import InputError, VoicekitError
from voicekit.nn.cpu import compiler, instruction_sets, kernel, linking, packing, storage
from voicekit.nn.cpu.program import CpuProgram, CpuState
from voicekit.nn.network import Network, Weights
from voicekit.nn.statistics import Statistics
from voicekit.nn.stream import Stream
from voicekit.process import system

ARM = "aarch64-linux-gnu"
# It reads the kernel's six arrays, each after its size, and writes the state back.
DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
void run(void *, void *, void *, void *, void *, void *, long, long);
int main(int count, char **words) {
    void *a[6];
    long sizes[6];
    for (int i = 0; i < 6; i++) {
        fread(sizes + i, 8, 1, stdin);
        fread(a[i] = malloc(sizes[i]), 1, sizes[i], stdin);
    }
    run(a[0], a[1], a[2], a[3], a[4], a[5], atol(words[1]), atol(words[2]));
    fwrite(a[4], 1, sizes[4], stdout);
}
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("network"))


def check(instruction_set, path):
    """All kinds of layer are near to numpy, and whole numbers at the limits come out exactly."""
    least_db = {0: 100, 127: 30, 63: 24}[instruction_set.weight_levels]  # a bit is 6 dB
    for frames in (1, 2, 40):
        assert closeness_db(storage.load(path, instruction_set, 1), frames) > least_db
    random, net = np.random.default_rng(0), Network(7)
    values = random.choice(np.float32([-1, 1]), (3, 64, 112))
    values[:, :, :2] = -1, 1
    x = np.float32(random.integers(-127, 128, (20, 64)))
    x[:, 0], x[5:8], x[10:13] = 127, 127, -127
    net.convolution(net.input(64), Weights(values))
    even = [Statistics(np.zeros(64), np.ones(64))]
    weights = np.frombuffer(
        b"".join(packing.packed(net, instruction_set.weight_levels, even)), np.uint8
    )
    stream = Stream(CpuProgram(net.layout, weights, instruction_set, 1))
    stream.cut([0], 20)
    right = sum(np.pad(x, [(1, 1), (0, 0)])[tap:][:20] @ values[tap] for tap in range(3))
    assert np.array_equal(np.rint(stream.read(0, 20, [lambda a, b: x[a:b]])), right)


@pytest.mark.parametrize(
    "instruction_set",
    instruction_sets.available(),
    ids=lambda instruction_set: instruction_set.name,
)
def test_each_instruction_set_that_this_processor_can_run(instruction_set, path):
    check(instruction_set, path)


@pytest.mark.parametrize("features", [{"avx", "avx2", "fma"}, set()], ids=["AVX2", "plain"])
def test_float32_on_narrower_vectors(features, path, monkeypatch):
    usable = instruction_sets.host_features() & features
    monkeypatch.setattr(instruction_sets, "host_features", lambda: usable)
    check(instruction_sets.float32(), path)


@pytest.mark.system
@pytest.mark.parametrize("name", ["arm-dot", "float32"])
def test_arm_under_emulation(name, path, tmp_path, monkeypatch):
    monkeypatch.setattr(instruction_sets, "host_features", lambda: frozenset({"neon", "dotprod"}))
    [instruction_set] = (each for each in instruction_sets.available() if each.name == name)
    (tmp_path / "kernel.o").write_bytes(compiler.compiled(instruction_set, ARM))
    (tmp_path / "driver.c").write_text(DRIVER)
    built = run(f"{ARM}-gcc", "-static", "driver.c", "kernel.o", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    # The first has the dot product and nothing newer. The second lacks it.
    processor = "cortex-a76" if instruction_set.dot else "cortex-a53"

    def emulated(self, shared, frames):
        arrays = *shared, np.zeros(self._program.scratch_bytes, np.uint8)
        given = b"".join(np.int64(each.nbytes).tobytes() + each.tobytes() for each in arrays)
        command = "qemu-aarch64", "-cpu", processor, tmp_path / "a.out", len(shared[0]), frames
        self.memory[:] = np.frombuffer(run(*command, input=given, text=False).stdout, np.uint8)

    monkeypatch.setattr(compiler, "loaded", lambda instruction_set: None)
    monkeypatch.setattr(CpuState, "_run", emulated)
    check(instruction_set, path)


X86 = [
    instruction_sets.VNNI,
    instruction_sets.AVX2,
    instruction_sets.InstructionSet("float32", (), 5, (1,)),
]
ENGINES = []  # never freed, since a helper thread may enter the code after the work is done
APPLE = "arm64-apple-darwin23.0.0"


@pytest.mark.parametrize(
    ("triple", "sets", "provided"),
    [
        ("x86_64-unknown-linux-gnu", X86, {"sched_yield"}),
        ("x86_64-pc-windows-msvc", X86, {"sched_yield", "__chkstk"}),
        (APPLE, [instruction_sets.ARM, X86[-1]], {"sched_yield"}),
    ],
    ids=["Linux", "Windows", "macOS"],
)
def test_the_kernel_calls_only_what_each_system_has(triple, sets, provided):
    for instruction_set in sets:
        called = linking.external_functions(compiler.compiled(instruction_set, triple))
        assert "sched_yield" in called and set(called) <= provided


@pytest.mark.system
def test_the_mach_o_object_links(path, monkeypatch):
    """Apple Silicon's is only linked. An Intel Mac's passes arguments as Linux does, so it runs."""
    llvm.add_symbol("_sched_yield", system.c_function_address("sched_yield"))  # as macOS does
    code = compiler.compiled(instruction_sets.ARM, APPLE)
    engine = linking.link(code, compiler._machine(instruction_sets.ARM, APPLE))
    assert code.startswith(b"\xcf\xfa\xed\xfe") and engine.get_function_address(kernel.ENTRY)

    here, triple = instruction_sets.chosen(fast=True), f"{platform.machine()}-apple-darwin23.0.0"
    engine = linking.link(compiler.compiled(here, triple), compiler._machine(here, triple))
    ENGINES.append(engine)
    entry = compiler._SIGNATURE(engine.get_function_address(kernel.ENTRY))
    monkeypatch.setattr(compiler, "loaded", lambda _: entry)
    check(here, path)
    assert closeness_db(storage.load(path, here, 2), 400) > 24  # where one thread waits for another


def test_a_function_that_the_system_lacks_is_an_error_before_any_call(monkeypatch):
    source = kernel.source
    monkeypatch.setattr(kernel, "source", lambda s: source(s).replace("sched_yield", "no_such"))
    here, triple = instruction_sets.float32(), llvm.get_process_triple()
    with pytest.raises(VoicekitError, match="calls no_such, which this system does not have"):
        linking.link(compiler.compiled(here, triple), compiler._machine(here, triple))


@pytest.mark.parametrize(
    ("answers", "name"),
    [
        (("Darwin", "arm64", {}), "arm-dot"),
        (("Darwin", "x86_64", {"avx2": True, "fma": True, "avx512f": False}), "avx2"),
        (("Darwin", "x86_64", {"sse2": True, "avx2": False}), "float32"),  # under Rosetta
        (("Linux", "aarch64", {"neon": True, "dotprod": True}), "arm-dot"),
        (("Linux", "aarch64", {"neon": True, "dotprod": False}), "float32"),
        (("Linux", "aarch64", {}), "float32"),
        (("Windows", "AMD64", dict.fromkeys(instruction_sets.VNNI.features, True)), "avx512-vnni"),
        (("Windows", "ARM64", {}), "float32"),
    ],
)
def test_the_choice_from_each_systems_answers(answers, name, monkeypatch):
    monkeypatch.setattr(
        instruction_sets, "host_features", lambda: instruction_sets.features(*answers)
    )
    assert instruction_sets.chosen(fast=True).name == name


REPORT = """
import pathlib, layers
from voicekit.nn.cpu import instruction_sets, storage
for instruction_set in map(instruction_sets.chosen, (True, False)):
    program = storage.load(pathlib.Path({!r}), instruction_set, 2)
    print(instruction_set.name, layers.closeness_db(program) > 24)
"""


@pytest.mark.system
def test_a_cache_that_moves_to_an_older_processor_gets_a_kernel_for_that_one(path, tmp_path):
    """The emulator ends a process at the first instruction that its processor lacks."""
    options = {"env": {"VOICEKIT_CACHE": tmp_path}, "cwd": ROOT / "tests"}
    code = REPORT.format(str(path))
    assert python(code, **options).stdout.count("True") == 2
    older = {"x86_64": ("Haswell", "avx2"), "aarch64": ("cortex-a53", "float32")}
    processor, name = older[platform.machine()]
    done = run(
        f"qemu-{platform.machine()}", "-cpu", processor, sys.executable, "-c", code, **options
    )
    assert done.stdout == f"{name} True\nfloat32 True\n", done.stderr


def test_a_damaged_kernel_is_rebuilt(path, tmp_path):
    options = {"env": {"VOICEKIT_CACHE": tmp_path}, "cwd": ROOT / "tests"}
    first = python(code := REPORT.format(str(path)), **options)
    good = {file: file.read_bytes() for file in tmp_path.glob(f"kernel-*/{compiler.OBJECT}")}
    for file, content in good.items():
        file.write_bytes(content[:1000].ljust(len(content), b"\0"))
    assert python(code, **options).stdout == first.stdout and first.stdout.count("True") == 2
    assert good and good == {file: file.read_bytes() for file in good}


@pytest.mark.parametrize(
    ("features", "name"),
    [
        ({*instruction_sets.VNNI.features, "avx2", "fma"}, "avx512-vnni"),
        ({*instruction_sets.VNNI.features, "avx2", "fma"} - {"avx512vnni"}, "avx2"),
        ({"avx2"}, "float32"),
        ({"neon", "dotprod"}, "arm-dot"),
        ({"neon"}, "float32"),
    ],
)
def test_the_fastest_instruction_set_is_chosen(features, name, monkeypatch):
    monkeypatch.setattr(instruction_sets, "host_features", lambda: frozenset(features))
    assert (instruction_sets.chosen(fast=True).name, instruction_sets.chosen(fast=False).name) == (
        name,
        "float32",
    )
    assert all(features.issuperset(each.features) for each in instruction_sets.available())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("openvino-int8", "one of avx512-vnni, avx2, arm-dot, float32, not 'openvino-int8'"),
        ("onnxruntime-f32", "one of avx512-vnni, avx2, arm-dot, float32, not 'onnxruntime-f32'"),
        ("avx512-vnni", "lacks the instructions .* choose avx2 or float32"),
    ],
)
def test_a_back_end_that_cannot_be_had(name, message, monkeypatch):
    monkeypatch.setattr(instruction_sets, "host_features", lambda: frozenset({"avx2", "fma"}))
    monkeypatch.setenv("VOICEKIT_BACKEND", name)
    with pytest.raises(InputError, match=message):
        instruction_sets.chosen(fast=True)
