"""Users' text files and pipes, whatever they were saved with."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from voicekit.errors import InputError

BLOCK_BYTES = 1 << 16
_BOMS = (  # the longer ones first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = (b"%PDF-", b"PK\x03\x04", b"{\\rtf")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("voicekit-1252", _as_windows_1252)


def decoded(blocks: Iterable[bytes], name: str) -> Iterator[str]:
    """Text as its bytes arrive: UTF-8, -16 or -32, and Windows-1252 where it is not UTF-8."""
    blocks, head = iter(blocks), b""
    for block in blocks:
        head += block
        if not any(bom.startswith(head) and bom != head for bom, _ in _BOMS):
            break
    encoding = _encoding(head, name)
    errors = "voicekit-1252" if encoding.startswith("utf-8") else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    for block in chain([head], blocks):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)


def _encoding(head: bytes, name: str) -> str:
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) <= len(head) / 100:
        return "utf-16-be" if even > odd else "utf-16-le"
    if head.startswith(_NOT_TEXT) or head.rstrip(b"\0").count(0) > max(1, len(head) / 1000):
        raise InputError(f"{name} is not plain text: save or export it as text first")
    return "utf-8"


def blocks_of(file: io.FileIO) -> Iterator[bytes]:
    """What a file or pipe has, as soon as it has it."""
    with file:
        while block := file.read(BLOCK_BYTES):
            yield block


def read(path: Path) -> Iterator[str]:
    """A file's text, in parts. A file that cannot be opened is refused at once."""
    try:
        return decoded(blocks_of(io.FileIO(path)), str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_lexicon(path: Path) -> dict[str, str | dict[str, str]]:
    """A JSON object that maps text to its reading."""
    cure = 'it should look like {"Nguyen": "win"}'
    try:
        entries = json.loads("".join(read(path)))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}: {cure}") from error
    if not isinstance(entries, dict):
        raise InputError(f"{path} is not a JSON object: {cure}")
    return entries
