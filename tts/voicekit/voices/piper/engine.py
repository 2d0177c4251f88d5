"""Phoneme ids to samples: in windows, or by the whole graph if it could not be cut."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.random import default_rng
from piper import PiperConfig

from voicekit.audio.clip import Samples
from voicekit.nn.backend import Backend
from voicekit.nn.stream import Stream
from voicekit.onnx_graphs.session import Session
from voicekit.types import GpuModel, Tensor
from voicekit.voices.splicing.engine import EncodedUtterance, Join, Stretch
from voicekit.voices.voice import Style

ENCODER, INT8_ENCODER = "encoder.onnx", "encoder.int8.onnx"
SPEAKERS, FLOW, DECODER = "speakers.onnx", "flow", "decoder"
START_IDS = 2  # the start token and its pad, which a slow speed must not make longer


class WholeEngine:
    """The graph as exported. All the work is done at once, and the timing is an even spread."""

    backend = "onnxruntime, uncut"
    gpu: GpuModel | None = None
    can_join = False

    def __init__(self, graph: Session, config: PiperConfig) -> None:
        self.hop_samples = config.hop_length
        self._graph, self._config = graph, config

    def encode(
        self,
        ids: Sequence[int],
        style: Style,
        join: Join | None = None,
        stretches: Sequence[Stretch] = (),
        goes_on: bool = False,
    ) -> EncodedUtterance:
        assert join is None
        samples = self._graph(model_inputs(self._config, ids, style))[0].reshape(-1)
        hop = self.hop_samples
        samples = np.pad(samples, (0, -len(samples) % hop))
        edges = np.linspace(0, len(samples) // hop, len(ids) + 1).round().astype(int).tolist()
        return EncodedUtterance(edges, lambda start, end: samples[start * hop : end * hop])


class Encoder:
    """Piper's encoder: all that comes before the flow. It reads the whole utterance."""

    def __init__(self, folder: Path, config: PiperConfig, threads: int, int8: bool = False) -> None:
        self._config = config
        int8 &= (folder / INT8_ENCODER).exists()  # an export whose weights we do not know has none
        self._graph = Session(folder / (INT8_ENCODER if int8 else ENCODER), threads)
        self._speakers = Session(folder / SPEAKERS, 1) if (folder / SPEAKERS).exists() else None
        self.conditioning = functools.lru_cache(maxsize=64)(self._conditioning)

    def latents(
        self, ids: Sequence[int], style: Style, stretches: Sequence[Stretch] = (), first: int = 0
    ) -> tuple[Tensor, Tensor]:
        """[frames, channels] for the ids from `first` on, and each id's count of frames."""
        mean, log_scale, durations = self._graph(model_inputs(self._config, ids, style))
        counts = durations.reshape(-1).astype(np.int64)
        for start, end, factor in (Stretch(0, START_IDS, min(1, style.speed)), *stretches):
            if factor != 1:  # the sums are rounded, so that the errors do not add up
                sums = np.rint(counts[start:end].cumsum() * factor)
                counts[start:end] = np.maximum(1, np.diff(sums, prepend=0))
        counts[:first] = 0
        latents = np.repeat(mean[0].T, counts, axis=0)
        if noise_scale := self._config.noise_scale * style.variation:
            noise = default_rng(style.seed).standard_normal(latents.shape, np.float32)
            latents += noise * np.repeat(np.exp(log_scale[0].T) * noise_scale, counts, axis=0)
        return latents, counts

    def _conditioning(self, sid: int) -> Tensor:
        """The scales, which are all 1, and the shifts: the flow's and then the decoder's."""
        if not self._speakers:
            return np.zeros((2, 0), np.float32)
        shifts = self._speakers({"sid": np.array([sid])})[0].reshape(-1)
        return np.stack([np.ones_like(shifts), shifts])


class CutEngine:
    """The encoder, and the flow and the decoder, which run in windows."""

    can_join = True

    def __init__(self, folder: Path, encoder: Encoder, backend: Backend) -> None:
        self.encoder = encoder
        self.flow, self.decoder = backend.load(folder / FLOW), backend.load(folder / DECODER)
        self.gpu = backend.gpu_model([self.flow, self.decoder])
        self.backend = backend.name
        samples = self.decoder.layout.signals[-1]
        self.hop_samples = samples.rate * samples.channels

    def encode(
        self,
        ids: Sequence[int],
        style: Style,
        join: Join | None = None,
        stretches: Sequence[Stretch] = (),
        goes_on: bool = False,
    ) -> EncodedUtterance:
        latents, counts = self.encoder.latents(ids, style, stretches, join.index if join else 0)
        renderer, frame = (join.earlier.render, join.frame) if join else (Renderer(self, style), 0)
        assert isinstance(renderer, Renderer)
        renderer.replace(frame, latents)
        return EncodedUtterance([*accumulate(counts.tolist(), initial=frame)], renderer)


class Renderer:
    """One utterance's latents, and the state of the layers that turn them into samples."""

    def __init__(self, engine: CutEngine, style: Style) -> None:
        conditioning, split = (
            engine.encoder.conditioning(style.sid),
            engine.flow.layout.conditioning_size,
        )
        self._flow = Stream(engine.flow, conditioning[:, :split])
        self._decoder = Stream(engine.decoder, conditioning[:, split:])
        self._latents = np.zeros((0, 2, engine.flow.layout.inputs[0].channels), np.float32)

    def replace(self, frame: int, latents: Tensor) -> None:
        """Use these latents from this frame on."""
        halves = latents.reshape(-1, *self._latents.shape[1:])
        self._latents = np.concatenate([self._latents[:frame], halves])
        frames = len(self._latents)
        self._decoder.cut([self._flow.cut([frame, frame], frames)], frames)

    def __call__(self, start: int, end: int) -> Samples:
        halves = [lambda a, b: self._latents[a:b, 0], lambda a, b: self._latents[a:b, 1]]
        rows = self._decoder.read(start, end, [functools.partial(self._flow.read, sources=halves)])
        return np.tanh(rows.reshape(-1))


def model_inputs(config: PiperConfig, ids: Sequence[int], style: Style) -> dict[str, Tensor]:
    """What the whole graph or an encoder may ask for."""
    scales = [
        config.noise_scale * style.variation,
        config.length_scale / style.speed,
        config.noise_w_scale * style.variation,
    ]
    return {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array(scales, np.float32),
        "sid": np.array([style.sid], np.int64),
        "noise": default_rng(style.seed).standard_normal((1, 2, len(ids)), np.float32),
    }
