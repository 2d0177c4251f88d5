"""Phoneme ids to samples: through the cut graphs, or the whole graph if it could not be cut."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from piper import PiperConfig

from voicekit.audio.clip import Samples
from voicekit.models.runtime import Session, Tensor
from voicekit.models.stages import Renderer, Stage

MANIFEST = "voice.json"
TILE_STEPS = 4096  # of a stage's output: larger tiles fall out of the core's cache


@dataclass(frozen=True)
class Style:
    """How something is said."""

    sid: int = 0
    speed: float = 1.0
    variation: float = 1.0


@dataclass(frozen=True)
class Take:
    """One reading of an utterance, ready to be rendered."""

    edges: list[int]  # the frame at which each phoneme id starts, then the number of frames
    render: Callable[[int, int], Samples]  # from a range of frames to its samples, before gain


class WholeEngine:
    """The graph as exported. All the work is done at once, and the timing is an even spread."""

    def __init__(self, model: Path, config: PiperConfig, threads: int) -> None:
        self.hop_samples = config.hop_length
        self._config = config
        self._graph = Session(model, threads)

    def take(self, ids: Sequence[int], style: Style) -> Take:
        samples = self._graph(_inputs(self._config, ids, style))[0].reshape(-1)
        hop = self.hop_samples
        samples = np.pad(samples, (0, -len(samples) % hop))
        edges = np.linspace(0, len(samples) // hop, len(ids) + 1).round().astype(int).tolist()
        return Take(edges, lambda start, end: samples[start * hop : end * hop])


class CutEngine:
    """The encoder, which reads the whole utterance, and the stages, which run in windows."""

    def __init__(self, folder: Path, config: PiperConfig, threads: int) -> None:
        self._config = config
        self._encoder = Session(folder / "encoder.onnx", threads)
        self._stages: list[Stage] = []
        self.hop_samples = 1
        for file, ratio, margin in json.loads((folder / MANIFEST).read_bytes())["stages"]:
            run = Session(folder / file, threads)
            self._stages.append(Stage(run, ratio, margin, TILE_STEPS // ratio))
            self.hop_samples *= ratio

    def take(self, ids: Sequence[int], style: Style) -> Take:
        mean, log_scale, durations, *speaker = self._encoder(_inputs(self._config, ids, style))
        counts = durations.reshape(-1).astype(np.int64)
        latents = np.repeat(mean, counts, axis=2)
        if noise_scale := self._config.noise_scale * style.variation:
            noise = np.random.default_rng().standard_normal(latents.shape, np.float32)
            latents += noise * np.repeat(np.exp(log_scale) * noise_scale, counts, axis=2)
        renderer = Renderer(
            self._stages, latents[:, :, None, :], speaker[0][..., None] if speaker else None
        )
        return Take([0, *counts.cumsum().tolist()], renderer.render)


def _inputs(config: PiperConfig, ids: Sequence[int], style: Style) -> dict[str, Tensor]:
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
    }
