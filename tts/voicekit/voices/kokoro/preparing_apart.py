"""Preparing a voice in a process of its own, at a low priority, so that no live speech stalls."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

_one_at_a_time = threading.Lock()  # each takes up to 2 GB


def prepare(file: Path, precision: str, is_done: Callable[[], bool]) -> None:
    """A failure is passed over: whoever loads the voice next meets it too, and can report it."""
    quiet = subprocess.DEVNULL
    code = (
        "import sys, voicekit.process.system; voicekit.process.system.lower_priority(); "
        "voicekit.models.tts('kokoro:' + sys.argv[1], precision=sys.argv[2])"
    )
    command = [sys.executable, "-P", "-c", code, os.fspath(file), precision]
    with _one_at_a_time:
        if not is_done():
            subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, check=False)
