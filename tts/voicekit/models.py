"""The voice and the recognizer. Each is downloaded on first use, and works offline after that."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from voicekit.errors import extra
from voicekit.process import host
from voicekit.voices import families
from voicekit.voices.names import DEFAULT_VOICE

if TYPE_CHECKING:
    from voicekit.recognizer.recognizer import Recognizer
    from voicekit.voices.voice import Voice

__all__ = ["asr", "tts"]


def tts(
    voice: str | os.PathLike[str] = DEFAULT_VOICE,
    *,
    threads: int | None = None,
    variation: float = 1.0,
    precision: str | None = None,
    language: str | None = None,
    device: str = "cpu",
) -> Voice:
    """A Piper voice's name or .onnx file; kokoro:NAME or kokoro:FILE.bin; or VENDOR:VOICE_ID.

    Kokoro's voices can be blended, as in kokoro:af_bella(2)+af_sky(1).

    `variation` scales a Piper model's noises: at 0 there are none.
    `precision` is "exact", "fast" or "light". None is "fast", but "exact" when `variation` is 0.
    "light" gives Kokoro a small decoder; for Piper, and on a GPU, it means "fast".
    `language` is the one that a remote voice is to speak, or a local voice's with another region.
    `device` is "cpu", or "cuda" or "cuda:N" for an NVIDIA GPU, which needs the cuda extra.
    """
    return families.load(os.fspath(voice), threads, variation, precision, language, device)


def asr() -> Recognizer:
    """An English recognizer that spells out what it hears."""
    with extra("asr"), host.native_call():
        from voicekit.recognizer.recognizer import recognizer

    return recognizer()
