"""Models prepared for our runtimes, kept on disk. Anything here can be deleted and is rebuilt."""

import functools
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock

from voicekit.errors import VoicekitError, brief

CHECKSUMS = "checksums.json"
# Each kind of entry, and its format. Count a format up when something else would be written.
FORMATS = {
    "chat": 2,
    "kernel": 1,
    "kokoro": 4,
    "kokoro_light": 2,
    "kokoro_voice": 3,
    "piper": 3,
    "recognizer": 2,
}
_ENTRY = re.compile(r"(?P<kind>\w+)-v(?P<format>\d+)-[0-9a-f]{24}")


class NotWritable(VoicekitError):
    """An entry is missing, and cannot be stored."""


def root() -> Path:
    """The cache folder."""
    if chosen := os.environ.get("VOICEKIT_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "voicekit"


def key(*parts: Path | str) -> str:
    """A name that changes with the strings and with the files' content.

    A download is taken at its name. `hub.reading` verifies that, when an entry is built from it.
    """
    digests = [(hub_digest(p) or sha256(p)) if isinstance(p, Path) else p for p in parts]
    return hashlib.sha256("\n".join(digests).encode()).hexdigest()[:24]


def entry(kind: str, *parts: Path | str) -> str:
    """The name for an entry that is made from these parts."""
    return f"{kind}-v{FORMATS[kind]}-{key(*parts)}"


def prepared(name: str, build: Callable[[Path], None], unused: Sequence[str] = ()) -> Path:
    """A folder that `build` has filled. It is built once, by one process, and again if damaged.

    Files that match a pattern in `unused` are not checked, so the caller must not read them.
    """
    folder = root() / name
    if _intact(folder, unused):
        return folder
    scratch = root() / f"{name}.part"
    try:
        root().mkdir(parents=True, exist_ok=True)
        with FileLock(root() / f"{name}.lock"):
            if _intact(folder, unused):
                return folder
            _remove_outdated()
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                build(scratch)
                sums = {file.name: _checksum(file) for file in scratch.iterdir()}
                (scratch / CHECKSUMS).write_text(json.dumps(sums))
                _move_files(scratch, folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise NotWritable(
            f"cannot write the cache in {root()} ({brief(error)}): "
            "free some space, close other programs that use it, "
            "or set VOICEKIT_CACHE to another folder"
        ) from error
    return folder


def _move_files(scratch: Path, folder: Path) -> None:
    """The checksums go last, since they say that an entry is whole.

    Windows neither removes nor replaces a file that is open, so one that is right is left there.
    """
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    for file in sorted(scratch.iterdir(), key=lambda file: file.name == CHECKSUMS):
        target = folder / file.name
        if not target.exists() or _checksum(target) != _checksum(file):
            file.replace(target)


def _remove_outdated() -> None:
    """Entries in an earlier format. The folder may hold other things, which are left alone."""
    for folder in [sums.parent for sums in root().glob(f"*/{CHECKSUMS}")]:
        if found := _ENTRY.fullmatch(folder.name):
            kind, number = found.groups()
            if int(number) < FORMATS.get(kind, 0):
                shutil.rmtree(folder, ignore_errors=True)
                with suppress(OSError):
                    (root() / f"{folder.name}.lock").unlink()


def hub_digest(path: Path) -> str:
    """What the SHA-256 of a large download should be, since the hub names it by that. Else ""."""
    stored = path.resolve()
    is_blob = stored.parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", stored.name)
    return stored.name if is_blob else ""


def sha256(path: Path) -> str:
    """The digest of a file's content."""
    status = path.stat()
    return _sha256(path.resolve(), status.st_size, status.st_ctime_ns, status.st_mtime_ns)


@functools.lru_cache(maxsize=64)
def _sha256(path: Path, *_version: int) -> str:
    """Remembered, since a voice may be named by its path at every turn."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _intact(folder: Path, unused: Sequence[str]) -> bool:
    try:
        sums = json.loads((folder / CHECKSUMS).read_bytes())
        present = {file.name for file in folder.glob("[!.]*")} - {CHECKSUMS}
        if not sums or not present <= sums.keys():
            return False
        return all(
            any(fnmatch(name, pattern) for pattern in unused) or _checksum(folder / name) == value
            for name, value in sums.items()
        )
    except (OSError, ValueError, AttributeError):
        return False
