"""What a step is written with: reading and writing artifacts, and failing in one line."""

import filecmp
import io
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from lab import artifacts

import soundfile

from voicekit import VoicekitError
from voicekit.audio.clip import Audio, Samples
from voicekit.audio.pcm import s16
from voicekit.errors import brief
from voicekit.files import writing
from voicekit.process import system


def run(main: Callable[[], None]) -> None:
    """Run a step."""
    system.print_utf8()
    try:
        artifacts.folder().mkdir(parents=True, exist_ok=True)
        main()
    except VoicekitError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error}: check the disk's free space, or set VOICE_OUT to another folder")
    except KeyboardInterrupt:
        sys.exit(130)


def warn(message: str) -> None:
    """Say that a result should not be trusted."""
    print(f"warning: {message}", file=sys.stderr)


def ms_since(start: float) -> float:
    """Milliseconds since a reading of `time.perf_counter`."""
    return (time.perf_counter() - start) * 1000


def write_bytes(name: str, data: bytes) -> None:
    """Write an artifact atomically."""
    writing.write_bytes(artifacts.folder() / name, data)
    print(f"wrote {artifacts.folder() / name}")


def write_json(name: str, value: object) -> None:
    """Write a JSON artifact."""
    write_bytes(name, (json.dumps(value, indent=2) + "\n").encode())


def write_wav(name: str, samples: Samples, sample_rate: int) -> None:
    """Write a mono, 16-bit WAV artifact."""
    data = io.BytesIO()
    soundfile.write(data, s16(samples), sample_rate, "PCM_16", format="WAV")
    write_bytes(name, data.getvalue())


def publish(name: str) -> None:
    """Copy a graded file to the output folder. An edited copy there is first kept as .bak."""
    source, copy = artifacts.SOURCE / name, artifacts.folder() / name
    if copy.exists() and copy.samefile(source):
        return
    if copy.exists() and not filecmp.cmp(source, copy, shallow=False):
        backup = Path(f"{copy}.bak")
        if backup.exists():
            backup.rename(
                next(old for n in count(1) if not (old := Path(f"{backup}.{n}")).exists())
            )
        writing.write_bytes(backup, copy.read_bytes())
        print(f"kept your edited copy as {backup}")
    write_bytes(name, source.read_bytes())


@contextmanager
def reading(name: str) -> Iterator[bytes]:
    """An earlier step's artifact. If it is missing, or the block cannot use it, name that step."""
    path, step = artifacts.folder() / name, artifacts.maker(name)
    cure = f"run {step.script} first (make {step.target})"
    if not path.exists():
        raise VoicekitError(f"{path} is missing: {cure}")
    try:
        yield path.read_bytes()
    except (ValueError, LookupError, TypeError, ArithmeticError, soundfile.SoundFileError) as error:
        raise VoicekitError(f"{path} is damaged ({brief(error)}): {cure}") from error


def read_wav(name: str) -> Audio:
    """A WAV artifact, as mono."""
    with reading(name) as data:
        samples, rate = soundfile.read(io.BytesIO(data), dtype="float32", always_2d=True)
    return Audio(samples.mean(axis=1), rate)
