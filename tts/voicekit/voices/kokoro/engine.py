"""Phoneme ids to samples: the front reads the whole utterance, and the rest runs in windows."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.nn.backend import Backend
from voicekit.nn.stream import Program, Source, Stream
from voicekit.onnx_graphs.session import Session
from voicekit.types import Tensor
from voicekit.voices.kokoro.alphabet import MARKS, PAD, SPACE
from voicekit.voices.kokoro.harmonics import FEATURES, FRAME_SAMPLES, TEXT_CHANNELS, Harmonics
from voicekit.voices.splicing.engine import EncodedUtterance, Join, Stretch
from voicekit.voices.voice import Style

SOURCE, BODY, GENERATOR = "source.json", "body", "generator"
BODY_GRAPH, PROBED = "published_body.onnx", "probed.npz"  # these are for the light decoder
FRONT_PARTS = ("embedding", "albert", "predictor")
ALBERT_LAYERS = 12
MAX_IDS = 510  # between the two pads
# Kokoro chooses a style by a sentence's length, and says short sentences differently.
TYPICAL_IDS = 80  # the style for a sentence whose length is not known yet
SHORT_IDS = 18  # a whole utterance of no more has the statistics of short replies
# In frames, measured on 4 voices. The sound runs ahead of the ids' own frames, and a pause is
# counted to the sound before it.
SOUND_AHEAD = 2
LAST_SOUND = 6
SILENCE_BEFORE, SILENCE_AFTER = 3, 5  # what is kept of about 300 ms at each end


class Frames(NamedTuple):
    """What the front makes of some ids."""

    values: Tensor  # [frames, channels]: the features, then two of pitch
    counts: Tensor  # of each id's frames


class Frozen(NamedTuple):
    """The scales and shifts that stand in for the normalizations, and the gain that suits them."""

    conditioning: Tensor
    gain: float


def front_file(part: str, int8: bool) -> str:
    """The name under which a part of the front is stored."""
    return f"{part}.{'int8' if int8 else 'float32'}.onnx"


class Front:
    """Kokoro's encoder: all that comes before the decoder. It reads the whole utterance."""

    def __init__(self, folder: Path, int8: bool, threads: int) -> None:
        self._parts = [Session(folder / front_file(part, int8), threads) for part in FRONT_PARTS]

    def __call__(self, ids: Sequence[int], style: Tensor, speeds: Tensor) -> Frames:
        """There is a speed for each id."""
        embedding, albert, predictor = self._parts
        inputs = {"ids": np.array(ids), "style": style[None], "speed": speeds}
        [hidden] = embedding(inputs)
        for _ in range(ALBERT_LAYERS):
            [hidden] = albert({"hidden": hidden})
        values, counts = predictor({**inputs, "hidden": hidden})
        return Frames(values, counts.astype(np.int64))


class Vocoder(Protocol):
    """What makes sound of the body's output: Kokoro's own generator, or the light decoder."""

    program: Program  # its inputs are the body's output, and something made from the pitch

    def read(self, stream: Stream, start: int, end: int, body: Source, pitch_hz: Tensor) -> Tensor:
        """The samples of these frames, from a stream of the program."""


class Generator:
    """Kokoro's own `Vocoder`."""

    def __init__(self, folder: Path, backend: Backend) -> None:
        self.program = backend.load(folder / GENERATOR)
        self._harmonics = Harmonics(*json.loads((folder / SOURCE).read_bytes()))

    def read(self, stream: Stream, start: int, end: int, body: Source, pitch_hz: Tensor) -> Tensor:
        return stream.read(start, end, [body, partial(self._harmonics.spectra, pitch_hz)]).ravel()


class Model:
    """What all voices share."""

    def __init__(self, folder: Path, backend: Backend, vocoder: Vocoder) -> None:
        self.backend = backend.name
        self.front = Front(folder, bool(backend.instruction_set.dot), backend.threads)
        self.body = backend.load(folder / BODY)
        self.vocoder = vocoder
        self.gpu = backend.gpu_model([self.body, vocoder.program])


class Renderer:
    """One utterance's frames, and the state of the layers that turn them into samples.

    Its frame 0 comes after `skipped` frames of silence, which are only context.
    """

    def __init__(self, model: Model, frozen: Frozen, values: Tensor, skipped: int = 0) -> None:
        self._vocoder, self._gain, self._skipped = model.vocoder, frozen.gain, skipped
        of_body, of_vocoder = np.hsplit(frozen.conditioning, [model.body.layout.conditioning_size])
        self._body = Stream(model.body, of_body)
        self._sound = Stream(model.vocoder.program, of_vocoder)
        self._values = values
        self.replace(-skipped, values)

    def replace(self, frame: int, values: Tensor) -> None:
        """Use these values of the front from this frame on."""
        frame += self._skipped
        self._values = np.concatenate([self._values[:frame], values])
        frames = len(self._values)
        self._sound.cut([self._body.cut([frame, frame], frames), max(0, frame - 1)], frames)

    def __call__(self, start: int, end: int) -> Samples:
        text, curves, pitch_hz = np.hsplit(self._values, [TEXT_CHANNELS, FEATURES])
        body = partial(self._body.read, sources=[lambda a, b: text[a:b], lambda a, b: curves[a:b]])
        start, end = self._skipped + start, self._skipped + end
        samples = self._vocoder.read(self._sound, start, end, body, pitch_hz.reshape(-1))
        return (samples * self._gain).astype(np.float32, copy=False)


class KokoroEngine:
    """The model with one voice's styles and statistics."""

    can_join = True
    hop_samples = FRAME_SAMPLES

    def __init__(self, model: Model, styles: Tensor, usual: Frozen, short: Frozen) -> None:
        self.model, self.backend, self.gpu = model, model.backend, model.gpu
        self._styles, self._usual, self._short = styles, usual, short

    @classmethod
    def mixed(cls, parts: Sequence[tuple[KokoroEngine, float]]) -> KokoroEngine:
        """The weighted mean of voices.

        Their statistics are averaged too. Measuring a blend's own would take many seconds.
        """
        rows = np.arange(max(len(engine._styles) for engine, _ in parts))

        def mean(of: Callable[[KokoroEngine], Tensor | float]) -> Tensor:
            return np.asarray(sum(share * of(engine) for engine, share in parts), np.float32)

        return cls(
            parts[0][0].model,
            mean(lambda engine: engine._styles.take(rows, axis=0, mode="clip")),
            Frozen(mean(lambda e: e._usual.conditioning), float(mean(lambda e: e._usual.gain))),
            Frozen(mean(lambda e: e._short.conditioning), float(mean(lambda e: e._short.gain))),
        )

    def encode(
        self,
        ids: Sequence[int],
        style: Style,
        join: Join | None = None,
        stretches: Sequence[Stretch] = (),
        goes_on: bool = False,
    ) -> EncodedUtterance:
        speeds = np.full(len(ids), style.speed, np.float32)
        for start, end, factor in stretches:
            speeds[start:end] /= factor
        values, counts = self._front(ids, speeds, goes_on)
        edges = heard_edges(ids, counts, speeds)
        if join:
            renderer, start = join.earlier.render, edges[join.index]
            assert isinstance(renderer, Renderer)
            renderer.replace(join.frame, values[start:])
            return EncodedUtterance((np.maximum(0, edges - start) + join.frame).tolist(), renderer)
        frozen = self._short if len(ids) <= SHORT_IDS and not goes_on else self._usual
        renderer = Renderer(self.model, frozen, values, skipped=int(edges[0]))
        return EncodedUtterance((edges - edges[0]).tolist(), renderer)

    def _front(self, ids: Sequence[int], speeds: Tensor, goes_on: bool) -> Frames:
        """In pieces, if the model cannot take all of the ids at once."""
        values, counts = [], np.zeros(len(ids), np.int64)
        for start, end in pairwise(_cuts(ids)):
            length = max(end - start, TYPICAL_IDS) if goes_on else end - start
            style = style_for(self._styles, length)
            # The model fills a stretched start token with a vowel.
            piece_speeds = np.array([max(1, speeds[start - 1]), *speeds[start : end + 1]], "f")
            piece = self.model.front([PAD, *ids[start:end], PAD], style, piece_speeds)
            values.append(piece.values)
            counts[start - 1 : end + 1] += piece.counts
        return Frames(np.concatenate(values), counts)


def style_for(styles: Tensor, length: int) -> Tensor:
    """The row for an utterance of this many ids, besides the pads."""
    row: Tensor = styles[np.clip(length, 1, len(styles)) - 1]
    return row


def _cuts(ids: Sequence[int]) -> Iterator[int]:
    """Each piece ends after a clause if it can, else after a word."""
    yield (start := 1)
    while len(ids) - 1 - start > MAX_IDS:
        ends = range(start + MAX_IDS // 4, start + MAX_IDS + 1)
        start = max(ends, key=lambda end: (ids[end - 1] == SPACE, ids[end - 2] in MARKS, end))
        yield start
    yield len(ids) - 1


def heard_edges(ids: Sequence[int], counts: Tensor, speeds: Tensor) -> Tensor:
    """The frame at which each id is heard to start, and then the last one to end."""
    edges: Tensor = np.maximum(0, np.concatenate([[0], counts.cumsum()]) - SOUND_AHEAD)
    last_end = edges[-1]
    for at in range(2, len(ids)):
        if (ids[at] in MARKS or ids[at] == PAD) and ids[at - 1] not in MARKS:
            last_end = edges[at - 1] + math.ceil(LAST_SOUND / speeds[at - 1])
            edges[at] = last_end = min(edges[at], last_end)
    edges[0] = max(0, edges[1] - SILENCE_BEFORE)
    return edges.clip(max=last_end + SILENCE_AFTER)
