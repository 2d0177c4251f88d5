"""Discriminators, which learn to tell the student's spectrograms from Kokoro's.

The other losses ask for the mean of all that Kokoro might do, and that mean is too smooth. In
short trial runs, that cost about 0.07 of MOS.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.losses import power_of, stft

SIZES = (768, 128)  # of windows: one resolves the harmonics, and one the pulses


class Critic(nn.Module):
    """It looks at the spectrum up to 8 kHz, and scores each small patch: 1 is Kokoro's."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.layers = nn.ModuleList(
            [
                nn.Conv2d(1, 16, (3, 5), (1, 2), (1, 2)),
                nn.Conv2d(16, 32, (3, 5), (2, 2), (1, 2)),
                nn.Conv2d(32, 32, 3, (1, 2), 1),
                nn.Conv2d(32, 32, 3, (2, 1), 1),
            ]
        )
        self.score = nn.Conv2d(32, 1, 3, padding=1)

    def forward(self, sound: Tensor) -> list[Tensor]:
        """Each layer's output. The last has the scores."""
        spectra = stft(sound, self.size, overlap=3)[..., : self.size // 3]
        x = (power_of(spectra) / self.size + 1e-8).log()[:, None] / 3 + 4
        x, found = x.contiguous(memory_format=torch.channels_last), []
        for layer in self.layers:
            found.append(x := functional.leaky_relu(layer(x), 0.2))
        return [*found, self.score(x)]


def contest(critic: Critic, sound: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """The critic's loss, and the student's. The student also matches the critic's inner values."""
    (*ours, our_score), (*theirs, their_score) = critic(sound), critic(wanted)
    of_critic = our_score.square().mean() + (1 - their_score).square().mean()
    pairs = zip(ours, (each.detach() for each in theirs), strict=True)
    unlike = sum((a - b).abs().mean() / b.abs().mean() for a, b in pairs) / len(ours)
    return of_critic, (1 - our_score).square().mean() + unlike
