"""The voice and the recognizer. Each is downloaded on first use, and works offline after that."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from voicekit.errors import extra

if TYPE_CHECKING:
    from voicekit.models.recognizer import Recognizer
    from voicekit.models.voice import Voice

__all__ = ["asr", "tts"]

DEFAULT_VOICE = "en_US-ljspeech-medium"


def tts(
    voice: str | os.PathLike[str] = DEFAULT_VOICE,
    *,
    threads: int | None = None,
    variation: float = 1.0,
) -> Voice:
    """A Piper voice, by name or by the path of its .onnx file.

    `variation` scales both of the model's noises: at 0 the same text always sounds the same.
    """
    from voicekit.models.voice import Voice

    return Voice(os.fspath(voice), threads, variation)


def asr() -> Recognizer:
    """An English recognizer that spells out what it hears."""
    with extra("asr"):
        from voicekit.models.recognizer import recognizer

    return recognizer()
