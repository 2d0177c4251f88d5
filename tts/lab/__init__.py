"""What the lab's steps share.

A step imports this first, and it stops one that was started with the wrong Python. So this file
has to run on any Python 3, with nothing installed.
"""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

_NEEDED = ("piper", "onnx", "soundfile", "ctranslate2", "jiwer", "psutil")


def _check_interpreter(script: Path) -> None:
    if sys.version_info[:2] >= (3, 11) and all(map(find_spec, _NEEDED)):
        return
    checkout = script.parents[1]
    if (checkout / ".venv/.lab").exists():
        command = [str(checkout / ".venv/bin/python"), str(script)]
    else:
        command = ["make", "-C", str(checkout), script.stem[3:]]
    sys.exit("This Python lacks the lab's packages. Run: " + " ".join(map(shlex.quote, command)))


if Path(sys.argv[0]).resolve().match("tts/0?_*.py"):
    _check_interpreter(Path(sys.argv[0]).resolve())
