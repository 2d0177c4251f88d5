"""Interruption by voice: the speech stops when the caller starts to talk."""

import math

import numpy as np
from numpy.typing import ArrayLike

from voicekit.audio import wire_formats
from voicekit.audio.clip import Samples
from voicekit.audio.pcm import mono
from voicekit.errors import InputError
from voicekit.listening.detector import MIN_SPEECH_MS, TalkDetector
from voicekit.speech.speech import Speech

__all__ = ["BargeIn"]


class BargeIn:
    """Listens to a microphone on behalf of one speech. Feed it from one thread at a time."""

    def __init__(
        self,
        speech: Speech,
        sample_rate: int = 16000,
        min_speech_ms: float = MIN_SPEECH_MS,
        encoding: str = "s16le",
    ) -> None:
        if not isinstance(speech, Speech):
            raise InputError(f"BargeIn takes the result of speak(), not {type(speech).__name__}")
        if not (isinstance(sample_rate, int | np.integer) and 8000 <= sample_rate <= 192000):
            raise InputError(f"sample_rate must be from 8000 to 192000, not {sample_rate!r}")
        if not (isinstance(min_speech_ms, int | float) and 0 <= min_speech_ms < math.inf):
            raise InputError(f"min_speech_ms must be a number from 0, not {min_speech_ms!r}")
        self._speech, self._encoding = speech, wire_formats.checked(encoding)
        self._detector = TalkDetector(sample_rate, min_speech_ms)
        self._heard: str | None = None

    def feed(self, samples: ArrayLike | bytes) -> str | None:
        """Add mono audio: floats in -1..1, an int16 array, or bytes, in blocks of any size.

        Gives None until the caller talks, and from then on the text that was heard.
        """
        if self._heard is None and self._detector.talks(_floats(samples, self._encoding)):
            self._heard = self._speech.interrupt()
        return self._heard


def _floats(samples: ArrayLike | bytes, encoding: str) -> Samples:
    if isinstance(samples, bytes | bytearray | memoryview):
        return wire_formats.decoded(bytes(samples), encoding)
    if isinstance(samples, np.ndarray):
        if samples.shape[1:] == (1,):  # as sounddevice gives it
            samples = samples[:, 0]
        if samples.dtype == np.int16:
            samples = samples / 32768
    return mono(samples)
