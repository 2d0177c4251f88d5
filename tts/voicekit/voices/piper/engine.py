"""Phoneme ids to samples: through the cut graphs, or the whole graph if it could not be cut."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import default_rng
from piper import PiperConfig

from voicekit.runtime import backends
from voicekit.runtime.backends import Plan
from voicekit.runtime.onnx_runtime import Session
from voicekit.runtime.runner import Tensor
from voicekit.runtime.stages import Renderer
from voicekit.voices.engine import EncodedUtterance, Join, Stretch
from voicekit.voices.voice import Style

ENCODER = "encoder.onnx"


class WholeEngine:
    """The graph as exported. All the work is done at once, and the timing is an even spread."""

    backend = f"{backends.PORTABLE}, uncut"
    can_join = False

    def __init__(self, model: Path, config: PiperConfig, threads: int) -> None:
        self.hop_samples = config.hop_length
        self._config = config
        self._graph = Session(model, threads)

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


class CutEngine:
    """The encoder, which reads the whole utterance, and the stages, which run in windows."""

    can_join = True

    def __init__(self, folder: Path, plan: Plan, config: PiperConfig, threads: int) -> None:
        self._config = config
        self._encoder = Session(folder / ENCODER, threads)
        self._stages = [backends.load(folder, step, threads) for step in plan]
        self.backend = backends.name(plan)
        self.hop_samples = math.prod(stage.ratio for stage in self._stages)

    def encode(
        self,
        ids: Sequence[int],
        style: Style,
        join: Join | None = None,
        stretches: Sequence[Stretch] = (),
        goes_on: bool = False,
    ) -> EncodedUtterance:
        inputs = model_inputs(self._config, ids, style)
        mean, log_scale, durations, *speaker = self._encoder(inputs)
        counts = durations.reshape(-1).astype(np.int64)
        for start, end, factor in stretches:
            if factor != 1:  # the sums are rounded, so that the errors do not add up
                sums = np.rint(counts[start:end].cumsum() * factor)
                counts[start:end] = np.maximum(1, np.diff(sums, prepend=0))
        counts[: join.index if join else 0] = 0
        latents = np.repeat(mean, counts, axis=2)
        if noise_scale := self._config.noise_scale * style.variation:
            noise = default_rng(style.seed).standard_normal(latents.shape, np.float32)
            latents += noise * np.repeat(np.exp(log_scale) * noise_scale, counts, axis=2)
        latents, edges = latents[:, :, None, :], np.concatenate([[0], counts.cumsum()])
        if join:
            assert join.earlier.latents is not None
            latents = np.concatenate([join.earlier.latents[..., : join.frame], latents], axis=-1)
            edges += join.frame
        vector = speaker[0][..., None] if speaker else None
        renderer = Renderer(self._stages, latents, vector)
        return EncodedUtterance(edges.tolist(), renderer.render, latents, vector)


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
