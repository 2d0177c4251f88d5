"""Importing this stops a step that was started with the wrong Python, and gives the right command.

It has to run on any Python 3, with nothing installed.
"""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

_NEEDED = ("piper", "onnx", "soundfile", "ctranslate2", "jiwer", "psutil")
_CHECKOUT = Path(__file__).resolve().parents[2]

if sys.version_info < (3, 11) or not all(map(find_spec, _NEEDED)):
    _script = Path(sys.argv[0]).resolve()
    if (_CHECKOUT / ".venv/.lab").exists():
        _command = [str(_CHECKOUT / ".venv/bin/python"), str(_script)]
    else:
        _command = ["make", "-C", str(_CHECKOUT), _script.stem[3:]]
    sys.exit("This Python lacks the lab's packages. Run: " + " ".join(map(shlex.quote, _command)))
