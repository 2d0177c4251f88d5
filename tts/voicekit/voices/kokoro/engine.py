"""Phoneme ids to samples: the front reads the whole utterance, and the stages run in windows."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.runtime import backends
from voicekit.runtime.onnx_runtime import Branches, Session
from voicekit.runtime.runner import Tensor
from voicekit.runtime.stages import Renderer, Stage
from voicekit.voices.engine import EncodedUtterance, Join, Stretch
from voicekit.voices.kokoro.alphabet import MARKS, PAD, SPACE
from voicekit.voices.kokoro.source import FEATURES, FRAME_SAMPLES, Source
from voicekit.voices.voice import Style

MANIFEST = "model.json"
ALBERT_LAYERS = 12
MAX_IDS = 510  # between the two pads
TYPICAL_IDS = 80  # the style for a sentence whose length is not known yet
SHORT_IDS = 18  # a whole utterance of no more has the statistics of short replies
MAX_MODEL_SPEED = 1.5  # it gives each id a frame at least; for more speed, frames are left out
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

    speaker: Tensor
    gain: float


class Network:
    """The graphs, which all voices share."""

    def __init__(self, folder: Path, threads: int) -> None:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        self.backend = backends.PORTABLE_INT8 if manifest["int8"] else backends.PORTABLE
        self._front = [Session(folder / file, threads) for file in manifest["front"]]
        self._source = Source(*manifest["source"])
        self.stages = [
            Stage(Branches([folder / file for file in files], threads), ratio, margin)
            for files, ratio, margin in manifest["stages"]
        ]
        self.margin_frames = 0
        for stage in reversed(self.stages):
            self.margin_frames = math.ceil(self.margin_frames / stage.ratio) + stage.margin

    def front(self, ids: Sequence[int], style: Tensor, speeds: Tensor) -> Frames:
        """There is a speed for each id."""
        embedding, layer, rest = self._front
        inputs = {"input_ids": np.array([ids]), "style": style[None], "speed": speeds}
        [hidden] = embedding(inputs)
        for _ in range(ALBERT_LAYERS):
            [hidden] = layer({"hidden": hidden})
        features, pitch_hz, durations = rest({**inputs, "hidden": hidden})
        values = np.concatenate([features[0].T, pitch_hz.reshape(-1, 2)], axis=1)
        return Frames(values, durations[0].astype(np.int64))

    def renderer(self, values: Tensor, speaker: Tensor) -> Renderer:
        """It gives nothing of use within `margin_frames` of either end."""
        spectra = self._source.spectra(values[:, FEATURES:].reshape(-1))
        latents = np.concatenate([values[:, :FEATURES], spectra], axis=1)
        return Renderer(self.stages, latents.T[None, :, None], speaker.T[None, :, None])


class KokoroEngine:
    """The network with one voice's styles and statistics."""

    can_join = True
    hop_samples = FRAME_SAMPLES

    def __init__(self, network: Network, styles: Tensor, usual: Frozen, short: Frozen) -> None:
        self.network, self.backend = network, network.backend
        self._styles, self._usual, self._short = styles, usual, short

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
        values, counts = _hurried(self._front(ids, speeds, goes_on), speeds / MAX_MODEL_SPEED)
        edges = _heard_edges(ids, counts, speeds)
        margin = self.network.margin_frames
        values = np.pad(values, [(margin, margin), (0, 0)], "edge")
        if join:
            assert join.earlier.latents is not None
            earlier, start = join.earlier.latents[: margin + join.frame], edges[join.index]
            values = np.concatenate([earlier, values[margin + start :]])
            edges = np.maximum(0, edges - start) + join.frame
        else:
            values, edges = values[edges[0] :], edges - edges[0]
        short = len(ids) <= SHORT_IDS and not goes_on
        short = join.earlier.speaker is self._short.speaker if join else short
        speaker, gain = self._short if short else self._usual
        renderer = self.network.renderer(values, speaker)

        def render(start: int, end: int) -> Samples:
            return renderer.render(margin + start, margin + end) * gain

        return EncodedUtterance(edges.tolist(), render, values, speaker)

    def _front(self, ids: Sequence[int], speeds: Tensor, goes_on: bool) -> Frames:
        """In pieces, if the model cannot take all of the ids at once."""
        speeds = np.minimum(speeds, MAX_MODEL_SPEED)
        values, counts = [], np.zeros(len(ids), np.int64)
        for start, end in pairwise(_cuts(ids)):
            style = style_for(self._styles, max(end - start, TYPICAL_IDS * goes_on))
            piece = self.network.front(
                [PAD, *ids[start:end], PAD], style, speeds[start - 1 : end + 1]
            )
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


def _hurried(frames: Frames, speeds: Tensor) -> Frames:
    """With frames left out evenly, where a speed is over 1."""
    if speeds.max() <= 1:
        return frames
    before = np.concatenate([[0], frames.counts.cumsum()])
    after = np.concatenate([[0], (frames.counts / np.maximum(1, speeds)).cumsum()])
    kept = np.interp(np.arange(round(after[-1])) + 0.5, after, before).astype(int)
    return Frames(
        frames.values[np.minimum(kept, before[-1] - 1)], np.diff(np.rint(after).astype(int))
    )


def _heard_edges(ids: Sequence[int], counts: Tensor, speeds: Tensor) -> Tensor:
    """The frame at which each id is heard to start, and then the last one to end."""
    edges: Tensor = np.maximum(0, np.concatenate([[0], counts.cumsum()]) - SOUND_AHEAD)
    last_end = edges[-1]
    for at in range(2, len(ids)):
        if (ids[at] in MARKS or ids[at] == PAD) and ids[at - 1] not in MARKS:
            last_end = edges[at - 1] + math.ceil(LAST_SOUND / speeds[at - 1])
            edges[at] = last_end = min(edges[at], last_end)
    edges[0] = max(0, edges[1] - SILENCE_BEFORE)
    return edges.clip(max=last_end + SILENCE_AFTER)
