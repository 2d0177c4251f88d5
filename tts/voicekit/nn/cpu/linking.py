"""Load an object file into this process.

LLVM's linker says nothing when it cannot find a function that the code calls, and the call then
crashes. So each such function is looked up here first.
"""

import struct

import llvmlite.binding as llvm

from voicekit.errors import VoicekitError
from voicekit.process import system

_MACH_O_MAGIC = b"\xcf\xfa\xed\xfe"
_MACH_O_HEADER_BYTES = 32
_MACH_O_SYMBOLS_COMMAND = 2
_NO_SECTION = 0  # that of a symbol which the file does not define


def link(code: bytes, machine: llvm.TargetMachine) -> llvm.ExecutionEngine:
    """The engine that owns the code's memory, and knows the addresses of its functions."""
    for name in external_functions(code):
        if (address := system.c_function_address(name)) is None:
            raise VoicekitError(
                f"the kernel for {machine.triple} calls {name}, which this system does not have: "
                "try VOICEKIT_BACKEND=float32, and report this"
            )
        llvm.add_symbol(name, address)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def external_functions(code: bytes) -> list[str]:
    """The names, as in C, that a 64-bit ELF or Mach-O file uses and does not define."""
    return _in_mach_o(code) if code.startswith(_MACH_O_MAGIC) else _in_elf(code)


def _in_elf(code: bytes) -> list[str]:
    file = llvm.ObjectFileRef.from_data(code)
    sections = {section.name(): section.data() for section in file.sections()}
    symbols = list(struct.iter_unpack("<I2xH16x", sections[b".symtab"]))[1:]  # the first is empty
    return [_string(sections[b".strtab"], at) for at, section in symbols if section == _NO_SECTION]


def _in_mach_o(code: bytes) -> list[str]:
    command_at = _MACH_O_HEADER_BYTES
    while (command := struct.unpack_from("<6I", code, command_at))[0] != _MACH_O_SYMBOLS_COMMAND:
        command_at += command[1]
    _, _, symbols_at, count, strings_at, _ = command
    symbols = struct.iter_unpack("<IxB10x", code[symbols_at : symbols_at + 16 * count])
    names = [_string(code, strings_at + at) for at, section in symbols if section == _NO_SECTION]
    return [name.removeprefix("_") for name in names]


def _string(data: bytes, start: int) -> str:
    return data[start : data.index(0, start)].decode()
