"""Compile the kernel once for each kind of processor, keep it in the cache, and load it."""

import ctypes
import logging
from collections.abc import Callable
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm

from voicekit.model_files import cache
from voicekit.nn.cpu import kernel, linking
from voicekit.nn.cpu.instruction_sets import InstructionSet
from voicekit.process import host
from voicekit.process.once import LoadedOnce

OBJECT = "kernel.o"
# The layers, the work, the weights, the conditioning, the state, the scratch; then two counts.
_SIGNATURE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6, ctypes.c_int64, ctypes.c_int64)

Kernel = Callable[..., None]

_log = logging.getLogger("voicekit")
_loaded: LoadedOnce[tuple[Kernel, object]] = LoadedOnce()  # with the engine that owns its memory


def loaded(instruction_set: InstructionSet) -> Kernel:
    """The kernel's entry, for an instruction set that this processor can run."""
    return _loaded.get(instruction_set, lambda: _load(instruction_set))[0]


def compiled(instruction_set: InstructionSet, triple: str) -> bytes:
    """An object file for any processor of this architecture that has the instruction set."""
    with host.native_call():
        machine = _machine(instruction_set, triple)
        module = llvm.parse_assembly(kernel.source(instruction_set))
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        tuning = llvm.create_pipeline_tuning_options(speed_level=1)
        tuning.loop_unrolling = tuning.loop_vectorization = False
        passes = llvm.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
        return bytes(machine.emit_object(module))


def _machine(instruction_set: InstructionSet, triple: str) -> llvm.TargetMachine:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    features = ",".join(f"+{name}" for name in instruction_set.features)
    if "windows" in triple:
        triple += "-elf"  # LLVM cannot load Windows' own kind of object file
    target = llvm.Target.from_triple(triple)
    # The large model, since the loader may put the code and its constants any distance apart.
    return target.create_target_machine(features=features, reloc="static", codemodel="large")


def _load(instruction_set: InstructionSet) -> tuple[Kernel, object]:
    triple = llvm.get_process_triple()
    sources = sorted(Path(__file__).parent.glob("*.py"))
    name = cache.entry(
        "kernel",
        triple,
        instruction_set.name,
        *instruction_set.features,
        llvmlite.__version__,
        *sources,
    )

    def build(folder: Path) -> None:
        (folder / OBJECT).write_bytes(compiled(instruction_set, triple))

    try:
        code = (cache.prepared(name, build) / OBJECT).read_bytes()
    except cache.NotWritable:
        _log.warning("%s is read-only, so the kernel is compiled at each start", cache.root())
        code = compiled(instruction_set, triple)
    with host.native_call():
        engine = linking.link(code, _machine(instruction_set, triple))
        return _SIGNATURE(engine.get_function_address(kernel.ENTRY)), engine
