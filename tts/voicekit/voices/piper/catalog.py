"""From a voice's name or path to its two files."""

import difflib
import json
import re
from pathlib import Path

from voicekit.errors import InputError
from voicekit.model_files import hub
from voicekit.voices.names import DEFAULT_VOICE

REPO = "rhasspy/piper-voices"
_NAME = re.compile(r"(?P<locale>(?P<family>[a-z]+)_[A-Z]+)-(?P<speaker>[\w-]+)-(?P<quality>\w+)")


def names() -> list[str]:
    """Every published voice; offline, those of the last list that was seen."""
    index = hub.fetch(REPO, "voices.json", refresh=True)
    with hub.reading(index):
        return sorted(json.loads(index.read_bytes()))


def is_downloaded(name: str) -> bool:
    """Whether a published voice is here already."""
    return bool((file := _file(name)) and hub.downloaded(REPO, file))


def locate(voice: str) -> tuple[Path, Path]:
    """The voice's model and its configuration, downloaded if need be."""
    if voice.lower().endswith(".onnx"):
        model = Path(voice).expanduser()
        config = Path(f"{model}.json")
        for path in (model, config):
            if not path.is_file():
                raise InputError(f"{path} not found: a voice is NAME.onnx beside NAME.onnx.json")
        return model, config
    if not (file := _file(voice)):
        raise _unknown(voice, [])
    if not is_downloaded(voice) and voice not in (known := names()):
        raise _unknown(voice, known)
    config = hub.fetch(REPO, f"{file}.json")
    return hub.fetch(REPO, file), config


def _file(name: str) -> str | None:
    parts = _NAME.fullmatch(name)
    return parts and parts.expand(r"\g<family>/\g<locale>/\g<speaker>/\g<quality>/\g<0>.onnx")


def _unknown(voice: str, known: list[str]) -> InputError:
    like = difflib.get_close_matches(voice, known) or [DEFAULT_VOICE]
    return InputError(
        f"unknown voice {voice!r}: give a Piper voice's name, such as {' or '.join(like)}, "
        "or the path of an .onnx file (`voicekit voices` lists the names)"
    )
