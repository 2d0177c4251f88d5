"""What the lab's steps share.

A step imports this first, and it stops one that was started with the wrong Python. So this file
has to run on any Python 3, with nothing installed, and cannot ask voicekit about the system.
"""

import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

OLDEST_PYTHON = (3, 11)
_ON_WINDOWS = sys.platform == "win32"
_NEEDED = ("piper", "onnx", "soundfile", "ctranslate2", "jiwer", "psutil")

CHECKOUT = Path(__file__).resolve().parents[2]
VENV = CHECKOUT / ".venv"
VENV_PYTHON = VENV / ("Scripts/python.exe" if _ON_WINDOWS else "bin/python")
STAMP = VENV / ".lab"  # the Makefile's too


def has_packages() -> bool:
    """Whether this Python can run the steps."""
    return sys.version_info[:2] >= OLDEST_PYTHON and all(map(find_spec, _NEEDED))


def is_installed() -> bool:
    """Whether the checkout's own Python can, with the dependencies as they are now."""
    wanted_at = (CHECKOUT / "pyproject.toml").stat().st_mtime
    return STAMP.exists() and STAMP.stat().st_mtime >= wanted_at


def _refuse(script: Path) -> None:
    if STAMP.exists():
        command = [str(VENV_PYTHON), str(script)]
    elif _ON_WINDOWS:
        command = ["python", str(script.with_name("run_lab.py")), script.stem[3:]]
    else:
        command = ["make", "-C", str(CHECKOUT), script.stem[3:]]
    line = subprocess.list2cmdline(command) if _ON_WINDOWS else " ".join(map(shlex.quote, command))
    sys.exit("This Python lacks the lab's packages. Run: " + line)


if Path(sys.argv[0]).resolve().match("tts/0?_*.py") and not has_packages():
    _refuse(Path(sys.argv[0]).resolve())
