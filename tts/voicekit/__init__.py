"""Token stream in, speech out. Importing this loads no model and no heavy runtime."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from voicekit.errors import VoicekitError

# Both libraries report usage unless told otherwise before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from voicekit import llm, models, text
    from voicekit.audio.resample import resample_linear
    from voicekit.speech.speech import speak

__all__ = ["VoicekitError", "llm", "models", "resample_linear", "speak", "text"]

_HOMES = {"resample_linear": "voicekit.audio.resample", "speak": "voicekit.speech.speech"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    if name in __all__:
        return importlib.import_module(f"voicekit.{name}")
    raise AttributeError(f"module 'voicekit' has no attribute {name!r}")
