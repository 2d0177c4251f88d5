"""Users' text files and pipes."""

import codecs
import io
import json
import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from voicekit.errors import InputError

BLOCK_BYTES = 1 << 16
MAX_FILE_BYTES = 64 << 20
# Left to choose among all that it knows, the library takes most short Western texts for another.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]

_LINE_END = re.compile(r"\r\n?|\n")
_LAST_COMMA = re.compile(r",\s*[}\]]")
_KEY = re.compile(r'\s*,?\s*("(?:[^"\\]|\\.)*")\s*:\s*')


def read(source: Path | int) -> Iterator[str]:
    """The text of a path or a descriptor, in parts. A file is refused at once, if it must be."""
    name = "the input" if isinstance(source, int) else str(source)
    try:
        # Unlike FileIO itself, this reads a Windows console as UTF-8.
        file = open(source, "rb", buffering=0, closefd=not isinstance(source, int))  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    if not stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
        return _streamed(file, name)
    with file:
        if status.st_size > MAX_FILE_BYTES:
            raise InputError(f"{name} is over {MAX_FILE_BYTES >> 20} MiB: pipe it in, as UTF-8")
        text = _decoded(file.readall())
    if text is None or not _is_plain(text):
        raise InputError(f"{name} is not plain text in an encoding that we know: save it as UTF-8")
    return (text[at : at + BLOCK_BYTES] for at in range(0, len(text), BLOCK_BYTES))


def _is_plain(text: str) -> bool:
    """A stray NUL does no harm."""
    nuls = text.rstrip("\0").count("\0")
    return nuls <= max(1, len(text) / 1000) and not text.startswith(("%PDF-", "{\\rtf"))


def _decoded(data: bytes) -> str | None:
    """Valid UTF-8 needs no guess, and the library can guess wrong when it has signs such as √."""
    with suppress(UnicodeDecodeError):
        if _is_plain(text := data.decode("utf-8-sig")):
            return text
    import charset_normalizer  # slow to import, and seldom needed

    best = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS).best()
    return None if best is None else str(best)


def _streamed(file: io.FileIO, name: str) -> Iterator[str]:
    with file:
        try:
            yield from codecs.iterdecode(iter(lambda: file.read(BLOCK_BYTES), b""), "utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(
                f"{name} is not UTF-8, which a pipe must be: convert it with iconv, "
                "or give it as a file, with -f FILE"
            ) from error


def read_lexicon(path: Path) -> dict[str, str | dict[str, str]]:
    """A JSON object that maps text to its reading."""
    text, cure = "".join(read(path)), 'it should look like {"Nguyen": "win"}'

    def refused(at: int, cause: str) -> InputError:
        return InputError(f"{path}, line {len(_LINE_END.findall(text, 0, at)) + 1}: {cause}")

    try:
        entries = json.loads(text)
    except json.JSONDecodeError as error:
        before, rest = text[: error.pos].rstrip(), text[error.pos :]
        if rest.startswith(("//", "/*", "#")):
            raise refused(error.pos, "JSON has no comments: remove this one") from error
        if _LAST_COMMA.match(text, comma := len(before.removesuffix(","))):
            raise refused(comma, "JSON has no comma after the last entry: remove it") from error
        raise refused(error.pos, f"{error.msg}: {cure}") from error
    if not isinstance(entries, dict):
        raise InputError(f"{path} is not a JSON object: {cure}")
    # The parser keeps only the last of a key's readings, and does not tell where the others were.
    readings: dict[str, object] = {}
    at = text.index("{") + 1
    while found := _KEY.match(text, at):
        key = json.loads(found[1])
        reading, at = json.JSONDecoder().raw_decode(text, found.end())
        if readings.setdefault(unicodedata.normalize("NFC", key), reading) != reading:
            raise refused(found.start(1), f"{key!r} has another reading above: keep one of them")
    return entries
