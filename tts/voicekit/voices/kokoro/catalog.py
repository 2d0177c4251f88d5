"""From a Kokoro voice's name or path to its language and its styles."""

import difflib
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voicekit.errors import InputError
from voicekit.model_files import hub
from voicekit.types import Tensor

REPO = "onnx-community/Kokoro-82M-v1.0-ONNX"
MODEL = "onnx/model.onnx"
REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"  # of the model, whose nodes we know by name
DEFAULT = "af_heart"
STYLE_SIZE = 256
MAX_STYLES = 4096  # a published voice has 510


class Language(NamedTuple):
    """A language, as its phonemizer names it and as clients list it."""

    code: str
    locale: str


LANGUAGES = {
    "a": Language("en-us", "en_US"),
    "b": Language("en", "en_GB"),
    "e": Language("es", "es_ES"),
    "f": Language("fr", "fr_FR"),
    "h": Language("hi", "hi_IN"),
    "i": Language("it", "it_IT"),
    "j": Language("ja", "ja_JP"),
    "p": Language("pt-br", "pt_BR"),
    "z": Language("zh", "zh_CN"),
}
_SPEAKERS = {
    "af": "alloy aoede bella heart jessica kore nicole nova river sarah sky",
    "am": "adam echo eric fenrir liam michael onyx puck santa",
    "bf": "alice emma isabella lily",
    "bm": "daniel fable george lewis",
    "ef": "dora",
    "em": "alex santa",
    "ff": "siwis",
    "hf": "alpha beta",
    "hm": "omega psi",
    "if": "sara",
    "im": "nicola",
    "jf": "alpha gongitsune nezumi tebukuro",
    "jm": "kumo",
    "pf": "dora",
    "pm": "alex santa",
    "zf": "xiaobei xiaoni xiaoxiao xiaoyi",
    "zm": "yunjian yunxi yunxia yunyang",
}
NAMES = [f"{kind}_{name}" for kind, names in _SPEAKERS.items() for name in names.split()]


def is_downloaded(name: str) -> bool:
    """Whether a published voice is here already, and the model too."""
    return bool(hub.downloaded(REPO, MODEL, REVISION) and hub.downloaded(REPO, _file(name)))


def model() -> Path:
    """The published graph, downloaded if need be."""
    return hub.fetch(REPO, MODEL, REVISION)


def offered(folder: Path | None) -> list[str]:
    """All published names, or the paths of a folder's voices. DEFAULT comes first."""
    found = NAMES
    if folder:
        files = (file for file in folder.iterdir() if file.suffix.lower() == ".bin")
        found = sorted(str(file) for file in files if not file.name.startswith("."))
    if not found:
        raise InputError(f"{folder} has no voices: Kokoro's are files such as {DEFAULT}.bin")
    return sorted(found, key=lambda voice: Path(voice).stem != DEFAULT)


def language_of(voice: str) -> Language:
    """Of a name or a path, which is checked. Nothing is downloaded."""
    if not _is_path(voice):
        if voice not in NAMES:
            like = difflib.get_close_matches(voice, NAMES) or [DEFAULT]
            raise InputError(
                f"unknown Kokoro voice {voice!r}: give a name, such as {' or '.join(like)}, "
                "or the path of a .bin file (`voicekit voices` lists the names)"
            )
        return LANGUAGES[voice[0]]
    if not (path := Path(voice).expanduser()).is_file():
        raise InputError(f"{path} not found")
    if not re.match(f"[{''.join(LANGUAGES)}][fm]_", path.name):
        raise InputError(
            f"{path.name} does not tell its language: name it like af_{path.name}, where the first "
            "letter is a (American), b (British), e (Spanish), f (French), h (Hindi), "
            "i (Italian), j (Japanese), p (Portuguese) or z (Mandarin), and the second is f or m"
        )
    return LANGUAGES[path.name[0]]


def locate(voice: str) -> tuple[Path, Language]:
    """The voice's file, downloaded if need be."""
    language = language_of(voice)
    return Path(voice).expanduser() if _is_path(voice) else hub.fetch(REPO, _file(voice)), language


def styles(path: Path) -> Tensor:
    """A row for each length of an utterance."""
    with hub.reading(path):
        rows, rest = divmod(path.stat().st_size, 4 * STYLE_SIZE)
        if rest or not 0 < rows <= MAX_STYLES:
            raise ValueError(f"a Kokoro voice is up to {MAX_STYLES} rows of {STYLE_SIZE} float32")
        found = np.fromfile(path, "<f4").reshape(rows, STYLE_SIZE)
        if not (np.abs(found) < 100).all():
            raise ValueError("its values are not those of a Kokoro voice")
    return found


def _is_path(voice: str) -> bool:
    return voice.lower().endswith(".bin")


def _file(name: str) -> str:
    return f"voices/{name}.bin"
