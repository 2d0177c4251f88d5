"""How far the student's sound is from Kokoro's. Noise never matches, so levels count the most."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from voicekit.voices.kokoro.harmonics import SAMPLE_RATE

MEL_BANDS = {1024: 120, 512: 64, 256: 32, 64: 8}  # for each size of window
PHASE_BINS = 64  # up to 3 kHz, in windows of 512


class Sounds(NamedTuple):
    """Each is [batch, samples]."""

    made: Tensor  # by the student
    voiced: Tensor  # the part of that which was made from `pulses`
    wanted: Tensor
    pulses: Tensor


class Losses(NamedTuple):
    """Each is 0 for the same sound."""

    levels: Tensor
    buzz: Tensor
    phase: Tensor

    @property
    def total(self) -> Tensor:
        return self.levels + 0.3 * self.buzz + 0.2 * self.phase


def losses(sounds: Sounds) -> Losses:
    """The mean over the batch."""
    made, voiced, wanted, pulses = sounds
    powers = {n: (power_of(stft(made, n)), power_of(stft(wanted, n))) for n in MEL_BANDS}
    levels = sum(_level_error(*both, size) for size, both in powers.items())
    comb = power_of(stft(pulses, 1024))
    ours, theirs = (_buzz(power, comb) for power in powers[1024])
    return Losses(levels, (ours - theirs).abs().mean(), _phase_error(voiced, wanted))


def _level_error(power: Tensor, wanted_power: Tensor, size: int) -> Tensor:
    """In logarithms, so that faint sounds count, and in loudness, which is a fourth root."""
    bands, floor = _mel(size, MEL_BANDS[size]), 2e-8 * size
    log, wanted_log = ((each @ bands + floor).log() for each in (power, wanted_power))
    wanted = (wanted_log / 4).exp()
    misses = ((log / 4).exp() - wanted) / wanted.mean()
    error = (log - wanted_log).abs().mean() / 8 + misses.abs().mean() / 4
    if size >= 512:  # one large miss is heard more than many small ones
        error = error + (misses.square().mean((1, 2)) + 1e-8).sqrt().mean() / 2
    return error


def _buzz(power: Tensor, comb: Tensor) -> Tensor:
    """In wide bands, the power on the harmonics against that between them, as a logarithm.

    By levels alone the student would put harmonics in its "s", since they are the steadier.
    """

    def smoothed(x: Tensor) -> Tensor:
        bands = x @ _mel(1024, 24)
        return ((bands[:, 2:] + bands[:, 1:-1] + bands[:, :-2]) / 3 + 2e-5).log()

    on_harmonic = comb / (comb + comb.mean(2, keepdim=True) + 1e-9)
    return smoothed(power * on_harmonic**2) - smoothed(power * (1 - on_harmonic) ** 4)


def _phase_error(voiced: Tensor, wanted: Tensor) -> Tensor:
    """This teaches the shape of a pulse. A phase that cannot be told pulls no level down."""
    ours, theirs = (stft(x, 512)[..., :PHASE_BINS] for x in (voiced, wanted))
    power, wanted_power = power_of(ours) + 1e-4, power_of(theirs) + 1e-4
    cosines = (ours * theirs.conj()).real * (power * wanted_power).rsqrt()
    weights = wanted_power**0.35
    return 1 - (cosines * weights).mean() / weights.mean()


def stft(x: Tensor, size: int, overlap: int = 2) -> Tensor:
    """[batch, time, bins], with no padding."""
    return torch.fft.rfft(x.unfold(-1, size, size // overlap) * torch.hann_window(size))


def power_of(spectra: Tensor) -> Tensor:
    real, imaginary = torch.view_as_real(spectra).square().unbind(-1)
    return real + imaginary


@cache
def _mel(size: int, bands: int) -> Tensor:
    """[bins, bands]"""
    edges = 700 * (np.geomspace(1, 1 + SAMPLE_RATE / 2 / 700, bands + 2) - 1)
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, edges[at : at + 3], [0, 1, 0]) for at in range(bands)]
    return torch.tensor(np.column_stack(triangles), dtype=torch.float32)
