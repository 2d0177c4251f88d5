"""Latent frames to samples, any window at a time, with the same result as all at once.

Each stage pulls what it needs from the one before and keeps what it has made, so moving on to
the next window recomputes only each stage's own margin:

    input     · · · m m [ new steps ] m m · · ·      m: margin, run and thrown away
    output    [ kept  ] [ new steps ]
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.runtime.runner import Runner, Tensor


@dataclass(frozen=True)
class Stage:
    """A convolutional graph that makes `ratio` output steps of each input step."""

    run: Runner
    ratio: int
    margin: int


class Renderer:
    """One utterance on its way through the stages. Latents are [1, channels, 1, frames]."""

    def __init__(self, stages: Sequence[Stage], latents: Tensor, speaker: Tensor | None) -> None:
        self._stages = stages
        self._latents = latents
        self._speaker = {} if speaker is None else {"speaker": speaker}
        # For each stage: the input step at which its kept output starts, and that output.
        self._kept: list[tuple[int, Tensor] | None] = [None] * len(stages)
        self._steps_per_frame = [1]
        for stage in stages:
            self._steps_per_frame.append(self._steps_per_frame[-1] * stage.ratio)

    def render(self, start_frame: int, end_frame: int) -> Samples:
        """The samples of these frames."""
        hop = self._steps_per_frame[-1]
        return self.steps(start_frame * hop, end_frame * hop).reshape(-1)

    def steps(self, start: int, end: int) -> Tensor:
        """Part of the last stage's output."""
        return self._pull(len(self._stages), start, end)

    def _pull(self, depth: int, start: int, end: int) -> Tensor:
        """Steps start..end of what the first `depth` stages make."""
        if depth == 0:
            return self._latents[..., start:end]
        stage = self._stages[depth - 1]
        first, last = start // stage.ratio, -(-end // stage.ratio)
        parts, done = [], first
        if (kept := self._kept[depth - 1]) and kept[0] <= first:
            parts.append(kept[1][..., (first - kept[0]) * stage.ratio :])
            done += parts[0].shape[-1] // stage.ratio
        if done < last:
            parts += self._compute(depth - 1, done, last)
        output = np.concatenate(parts, axis=-1) if len(parts) > 1 else parts[0]
        self._kept[depth - 1] = first, output
        return output[..., start - first * stage.ratio : end - first * stage.ratio]

    def _compute(self, index: int, start: int, end: int) -> list[Tensor]:
        """A stage's output for its input steps start..end, in tiles."""
        stage = self._stages[index]
        length = self._latents.shape[-1] * self._steps_per_frame[index]
        origin = max(0, start - stage.margin)
        source = self._pull(index, origin, min(length, end + stage.margin))
        size = stage.run.tile_steps // stage.ratio
        tiles, b = [], start
        while (a := b) < end:
            b, left = min(end, a + size), max(0, a - stage.margin)
            if stage.run.few_shapes and a < stage.margin <= length - stage.margin:
                b = min(b, length - stage.margin)  # a tile with both edges could not be padded
            x = source[..., left - origin : b + stage.margin - origin]
            if stage.run.few_shapes:
                # Round the length up, beyond a margin. At the utterance's edges the model must
                # pad for itself.
                spare = (2 * stage.margin - x.shape[-1]) % _quantum(size, b - a)
                if b + stage.margin <= length:
                    x = _padded(x, 0, spare)
                elif a >= stage.margin:
                    x, left = _padded(x, spare, 0), left - spare
            y = stage.run({"x": x, **self._speaker})[0]
            tiles.append(y[..., (a - left) * stage.ratio : (b - left) * stage.ratio])
        return tiles


def _padded(x: Tensor, before: int, after: int) -> Tensor:
    """As np.pad on the last axis, at a fraction of its fixed cost."""
    if not before and not after:
        return x
    padded = np.zeros((*x.shape[:-1], before + x.shape[-1] + after), x.dtype)
    padded[..., before : before + x.shape[-1]] = x
    return padded


def _quantum(tile: int, steps: int) -> int:
    """Two lengths to the octave: on OpenVINO each costs 13 ms once, and 1.6 MB for good."""
    return max(tile // 64, 1 << max(0, steps.bit_length() - 2))
