"""Speech to text with wav2vec 2.0, which spells out what it hears ("dollar eighty").

The model is not a streaming one, so a stream decodes bounded, overlapping windows.
"""

from __future__ import annotations

import functools
import json
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from safetensors.numpy import load_file

from voicekit.audio.clip import Samples, joined
from voicekit.audio.pcm import mono
from voicekit.errors import VoicekitError
from voicekit.model_files import cache, hub
from voicekit.onnx_graphs.session import Session
from voicekit.process.machine import cores
from voicekit.process.once import LoadedOnce

REPO = "facebook/wav2vec2-base-960h"
REVISION = "22aad52d435eb6dbaf354bdad9b0da84ce7d6156"  # `wav2vec2.build` knows its weights by name
RATE = 16000
HOP_SAMPLES = 320
WINDOW_FRAMES = 15 * RATE // HOP_SAMPLES
CONTEXT_FRAMES = 2 * RATE // HOP_SAMPLES
TAIL_SAMPLES = RATE * 3 // 10  # silence for the model to finish the last word in
BLANK = "<pad>"


class Recognizer:
    """Made by `voicekit.models.asr`."""

    def __init__(self) -> None:
        vocabulary, weights = (
            hub.fetch(REPO, name, REVISION) for name in ("vocab.json", "model.safetensors")
        )
        with hub.reading(vocabulary):
            self._letters = {i: s for s, i in json.loads(vocabulary.read_bytes()).items()}
        name = cache.entry("recognizer", weights)
        folder = cache.prepared(name, functools.partial(_prepare, weights))
        self._graph = Session(folder / "model.onnx", cores())

    def stream(self) -> Transcription:
        """A new transcription."""
        return Transcription(self)

    def spell(self, samples: Samples) -> list[str]:
        """The likeliest symbol of each 20 ms frame."""
        standard = (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)
        scores = self._graph({"samples": standard[None, None]})[0][0]
        return [self._letters[index] for index in scores.argmax(axis=1)]


class Transcription:
    """Takes mono 16 kHz samples in -1..1, in blocks of any size. Gives lower-case words."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._audio = joined([])
        self._context_frames = 0  # at the start of `_audio`, and already in `_settled`
        self._settled: list[str] = []
        self._final: str | None = None

    def feed(self, samples_16k: ArrayLike) -> None:
        """Add audio."""
        if self._final is not None:
            raise VoicekitError("this stream is finished: start another with asr().stream()")
        self._audio = joined([self._audio, mono(samples_16k)])
        while len(self._audio) >= WINDOW_FRAMES * HOP_SAMPLES:
            symbols = self._recognizer.spell(self._audio[: WINDOW_FRAMES * HOP_SAMPLES])
            seam = _quietest(symbols, WINDOW_FRAMES // 2, WINDOW_FRAMES - CONTEXT_FRAMES)
            self._settled += symbols[self._context_frames : seam]
            self._audio = self._audio[(seam - CONTEXT_FRAMES) * HOP_SAMPLES :]
            self._context_frames = CONTEXT_FRAMES

    def partial(self) -> str:
        """The text so far. Its end may still change; each call decodes up to one window."""
        if self._final is not None:
            return self._final
        symbols = list(self._settled)
        if self._audio.any():
            padded = np.pad(self._audio, (0, TAIL_SAMPLES))
            symbols += self._recognizer.spell(padded)[self._context_frames :]
        text = "".join(symbol for symbol, _ in groupby(symbols) if len(symbol) == 1)
        return " ".join(text.replace("|", " ").lower().split())

    def finish(self) -> str:
        """The whole text."""
        self._final = self.partial()
        return self._final


_recognizers: LoadedOnce[Recognizer] = LoadedOnce()


def recognizer() -> Recognizer:
    """The process's one recognizer."""
    return _recognizers.get(REPO, Recognizer)


def _quietest(symbols: list[str], start: int, end: int) -> int:
    """The middle of the longest pause: two windows agree there, so no letter is lost or doubled."""
    longest, seam, run = 0, end, 0
    for frame in range(start, end):
        run = run + 1 if symbols[frame] == BLANK else 0
        if run > longest:
            longest, seam = run, frame - run // 2
    return seam


def _prepare(weights: Path, folder: Path) -> None:
    from voicekit.recognizer import wav2vec2  # onnx is slow to import, and needed only here

    with hub.reading(weights):
        model = wav2vec2.build(load_file(weights))
    (folder / "model.onnx").write_bytes(model.SerializeToString())
