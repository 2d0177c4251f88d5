"""Files that appear whole or not at all."""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from voicekit.errors import InputError, VoicekitError


def check(path: Path, suffixes: Iterable[str]) -> None:
    """Refuse a path that cannot be written, before any work is done for it."""
    try:
        target = Path(os.path.realpath(path))
        if path.suffix.lower() not in suffixes:
            problem = f"the name must end in {', '.join(suffixes)}"
        elif target.is_dir() or not target.parent.is_dir():
            problem = "it is a folder" if target.is_dir() else f"there is no folder {target.parent}"
        else:
            return
    except OSError as error:  # such as a name that is too long
        problem = str(error.strerror).lower()
    raise InputError(f"cannot write {path}: {problem}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path whose content becomes that of `path` if the block ends with no error.

    A link stays a link, a file keeps its mode, and a pipe or a device is written to.
    """
    if path.exists() and not path.is_file():
        with tempfile.TemporaryDirectory() as folder:
            yield (scratch := Path(folder, "part"))
            with scratch.open("rb") as source, path.open("wb") as sink:
                shutil.copyfileobj(source, sink)
        return
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".voicekit-{uuid.uuid4().hex[:12]}.part")
    try:
        scratch.touch(0o600 if target.exists() else 0o666)  # the old file may be private
    except OSError as error:
        raise VoicekitError(
            f"cannot write {path} ({error.strerror}): check its folder's permissions and free space"
        ) from error
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, scratch)
        try:
            scratch.replace(target)
        except PermissionError as error:
            scratch.chmod(0o600)  # Windows removes no file that is read-only
            raise VoicekitError(
                f"cannot replace {path}: it is read-only, or open in another program"
            ) from error
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file atomically."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)
