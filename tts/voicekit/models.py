"""The voice and the recognizer. Each is downloaded on first use, and works offline after that."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from voicekit.errors import extra

if TYPE_CHECKING:
    from voicekit.recognizer.recognizer import Recognizer
    from voicekit.voices.voice import Voice

__all__ = ["asr", "tts"]

DEFAULT_VOICE = "en_US-ljspeech-medium"


def tts(
    voice: str | os.PathLike[str] = DEFAULT_VOICE,
    *,
    threads: int | None = None,
    variation: float = 1.0,
) -> Voice:
    """A Piper voice, by name or by the path of its .onnx file; or VENDOR:VOICE_ID.

    `variation` scales both of the model's noises: at 0 the same text always sounds the same.
    """
    if is_remote(name := os.fspath(voice)):
        from voicekit.voices.remote.voice import RemoteVoice

        return RemoteVoice(name)
    from voicekit.voices.piper.voice import PiperVoice

    return PiperVoice(name, threads, variation)


def is_remote(name: str) -> bool:
    """Whether a voice's name is that of a hosted one."""
    from voicekit.voices.remote.vendors import VENDORS

    return name.startswith(tuple(f"{vendor}:" for vendor in VENDORS))


def asr() -> Recognizer:
    """An English recognizer that spells out what it hears."""
    with extra("asr"):
        from voicekit.recognizer.recognizer import recognizer

    return recognizer()
