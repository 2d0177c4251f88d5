"""Token stream in, speech out. Importing this loads no model and no heavy runtime."""

import importlib
import os

# Both libraries report usage unless told otherwise before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Not from `typing`: the command cannot handle Ctrl-C until this file has run, so it stays quick.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from voicekit import llm, models, text
    from voicekit.audio.clip import Audio, Word
    from voicekit.audio.resample import resample_linear
    from voicekit.errors import InputError, VoicekitError
    from voicekit.speech.speech import Speech, speak
    from voicekit.speech.transcript import Event

__all__ = [
    "Audio",
    "Event",
    "InputError",
    "Speech",
    "VoicekitError",
    "Word",
    "llm",
    "models",
    "resample_linear",
    "speak",
    "text",
]

_HOMES = {
    "Audio": "audio.clip",
    "Event": "speech.transcript",
    "InputError": "errors",
    "Speech": "speech.speech",
    "VoicekitError": "errors",
    "Word": "audio.clip",
    "resample_linear": "audio.resample",
    "speak": "speech.speech",
}


def __getattr__(name: str) -> "Any":
    if name in _HOMES:
        return getattr(importlib.import_module(f"voicekit.{_HOMES[name]}"), name)
    if name in __all__:
        return importlib.import_module(f"voicekit.{name}")
    raise AttributeError(f"module 'voicekit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
