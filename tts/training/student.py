"""The light decoder in PyTorch, where it can learn. voicekit/voices/kokoro/light runs the same.

It has only the layers that voicekit's kernel has. Data is [batch, time, channels].

These were tried in runs of a few hundred steps, so they are leads and no proof. Leaky ReLUs, wider
layers and layer normalization did worse than deep, narrow gated convolutions. A free complex filter
did no better than levels with their minimum phase, since Kokoro's phase wanders from its pulse
train's. Noise of even level gained 0.1 of PESQ over Gaussian noise, and lost as much of MOS.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from voicekit.types import Tensor as Array
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE, TEXT_CHANNELS
from voicekit.voices.kokoro.light import synthesis
from voicekit.voices.kokoro.light.network import BLOCKS, DECODER_STYLE, FINE_BLOCKS, INPUT_SLOPE
from voicekit.voices.kokoro.light.synthesis import (
    MAX_LOG_LEVEL,
    NOISE_BINS,
    NOISE_HOP,
    OVERLAP,
    PITCH_FEATURES,
    PULSE_BINS,
    PULSE_HOP,
    ROW_PARTS,
)

# For the same work, deep and narrow learned faster than wide, and gates faster than leaky ReLUs.
WIDTH, FINE_WIDTH = 192, 128
BLOCK_GAIN = 0.4  # keeps the sum of the blocks small, so that the gates do not saturate
VOICE_SIZE, VOICE_RANK, VOICE_GAIN = DECODER_STYLE + 1, 64, 0.25
# A filter is a few values, between which it is interpolated.
LEVEL_KNOTS, PHASE_KNOTS, NOISE_KNOTS = 80, 32, 56
NOISE_SAMPLES = 1 << 17


class Convolution(nn.Linear):
    """As one matrix product, which on a processor learns faster than `nn.Conv1d`."""

    def __init__(self, channels: int, outputs: int, taps: int = 1, bias: bool = True) -> None:
        super().__init__(taps * channels, outputs, bias)
        self.taps = taps

    def forward(self, x: Tensor) -> Tensor:
        if self.taps > 1:
            padded = functional.pad(x, (0, 0, self.taps // 2, self.taps // 2))
            x = torch.cat([padded[:, at : at + x.shape[1]] for at in range(self.taps)], -1)
        return super().forward(x)


class Conditioning(nn.Linear):
    """A scale and a shift for each channel, from the voice."""

    def __init__(self, channels: int) -> None:
        super().__init__(VOICE_RANK, 2 * channels)
        nn.init.zeros_(self.weight)
        nn.init.zeros_(self.bias)

    def applied(self, x: Tensor, voice: Tensor) -> Tensor:
        scale, shift = self(voice)[:, None].chunk(2, -1)
        return torch.addcmul(shift, x, 1 + scale)


class Block(nn.Module):
    """A gated convolution, added to its input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.before_up, self.up = Conditioning(width), Convolution(width, 2 * width, taps=3)
        self.before_down, self.down = Conditioning(2 * width), Convolution(width, width)
        self.up.weight.data *= 1.7
        nn.init.zeros_(self.down.weight)

    def forward(self, x: Tensor, voice: Tensor) -> Tensor:
        wide = self.before_down.applied(self.up(self.before_up.applied(x, voice)), voice)
        values, gates = wide.chunk(2, -1)
        tanh = 2 * torch.sigmoid(2 * values) - 1  # several times as fast as `torch.tanh`
        return torch.add(x, self.down(tanh * torch.sigmoid(gates)), alpha=BLOCK_GAIN)


class Student(nn.Module):
    """From the body's output, the pitch and the voice, to filters and then to sound."""

    def __init__(self) -> None:
        super().__init__()
        # These make the inputs of like size. `fit_inputs` sets them.
        self.hidden_mean = nn.Buffer(torch.zeros(TEXT_CHANNELS))
        self.hidden_deviation = nn.Buffer(torch.ones(TEXT_CHANNELS))
        self.voice_mean = nn.Buffer(torch.zeros(VOICE_SIZE))
        self.voice_whitening = nn.Buffer(torch.eye(VOICE_SIZE))

        self.voice = nn.Linear(VOICE_SIZE, VOICE_RANK)
        self.hidden = Convolution(TEXT_CHANNELS, WIDTH)
        self.pitch = Convolution(PITCH_FEATURES, WIDTH, taps=3)
        self.blocks = nn.ModuleList(Block(WIDTH) for _ in range(BLOCKS))
        self.doubling = Convolution(WIDTH, 2 * FINE_WIDTH, bias=False)
        self.fine_blocks = nn.ModuleList(Block(FINE_WIDTH) for _ in range(FINE_BLOCKS))
        self.spreading, self.first_row = (nn.Buffer(_floats(each)) for each in _spreading())
        self.before_head = Conditioning(FINE_WIDTH)
        self.head = Convolution(FINE_WIDTH, len(self.spreading))
        self.head.weight.data *= 0.1
        nn.init.zeros_(self.head.bias)
        self.noise = nn.Buffer(torch.randn(NOISE_SAMPLES))

    def fit_inputs(self, hidden: Tensor, voices: Tensor) -> None:
        """Take the inputs' statistics from these examples."""
        x = functional.leaky_relu(hidden, INPUT_SLOPE)
        self.hidden_mean[:], self.hidden_deviation[:] = x.mean(0), x.std(0) + 0.05 * x.std()
        self.voice_mean[:] = voices.mean(0)
        variances, axes = torch.linalg.eigh(voices.T.cov())
        spreads = variances.clamp(min=0).sqrt()
        floor = 0.15 * spreads[-30:].mean()
        # Nothing is learned of a direction in which the voices hardly differ. So it is left out,
        # or a user's own voice would get chance weights there.
        gains = (spreads > floor / 2) / (spreads + floor)
        self.voice_whitening[:] = axes * gains @ axes.T

    def embedded(self, voice: Tensor) -> Tensor:
        """This is linear, so a blend's conditioning is the blend of its parts'."""
        return VOICE_GAIN * self.voice((voice - self.voice_mean) @ self.voice_whitening)

    def rows(self, hidden: Tensor, pitch: Tensor, voice: Tensor) -> Tensor:
        """The filters, as `synthesis.samples` takes them."""
        voice, x = self.embedded(voice), functional.leaky_relu(hidden, INPUT_SLOPE)
        x = self.hidden((x - self.hidden_mean) / self.hidden_deviation) + self.pitch(pitch)
        for block in self.blocks:
            x = block(x, voice)
        x = self.doubling(x).reshape(len(x), -1, FINE_WIDTH)
        for block in self.fine_blocks:
            x = block(x, voice)
        return functional.linear(self.before_head.applied(x, voice), *self.spread_head())

    def spread_head(self) -> tuple[Tensor, Tensor]:
        """The weights and bias of the head and the interpolation together."""
        return self.spreading.T @ self.head.weight, self.head.bias @ self.spreading + self.first_row

    def sound(self, rows: Tensor, excitation: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """All of the sound, and its voiced part."""
        batch = len(rows)
        levels, phases, noise_levels, breathing = rows.split(ROW_PARTS, -1)
        gains = levels.clamp(max=MAX_LOG_LEVEL).exp()
        filters = torch.complex(gains * phases.cos(), gains * phases.sin())
        voiced = _istft(_stft(excitation[:, 0], PULSE_HOP)[..., :PULSE_BINS] * filters, PULSE_HOP)

        gains = noise_levels.reshape(batch, -1, NOISE_BINS, 1).clamp(max=MAX_LOG_LEVEL).exp()
        spectra = torch.view_as_complex(torch.view_as_real(_stft(noise, NOISE_HOP)) * gains)
        cycle = excitation[:, 1:].reshape(batch, 2, -1, NOISE_HOP).transpose(1, 2)
        puffs = (breathing.reshape(batch, -1, 2, 1).tanh() * cycle).sum(2).flatten(1)
        return voiced + _istft(spectra, NOISE_HOP) * (1 + puffs), voiced


def _floats(array: Array) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)


def _stft(x: Tensor, hop: int) -> Tensor:
    lead = synthesis.lead(hop)
    padded = functional.pad(x, (lead, (OVERLAP - 1) * hop - lead))
    return torch.fft.rfft(padded.unfold(-1, OVERLAP * hop, hop) * _floats(synthesis.window(hop)))


def _istft(spectra: Tensor, hop: int) -> Tensor:
    hann = _floats(synthesis.window(hop))
    pieces = torch.fft.irfft(spectra, len(hann)) * (hann * hop / (hann @ hann))
    parts = enumerate(pieces.chunk(OVERLAP, -1))
    hops: Tensor = sum(functional.pad(part, (0, 0, at, OVERLAP - 1 - at)) for at, part in parts)
    return hops.flatten(1)[:, synthesis.lead(hop) :][:, : spectra.shape[1] * hop]


def _interpolation(knots: int, bins: int, hop: int) -> Array:
    """[knots, bins]. As in hearing, the knots are closer at low frequencies."""
    hertz = np.arange(bins) * SAMPLE_RATE / (OVERLAP * hop)
    places = 1500 * (np.geomspace(1, 1 + hertz[-1] / 1500, knots) - 1)
    return np.array([np.interp(hertz, places, one) for one in np.eye(knots)])


def _minimum_phase(log_levels: Array) -> Array:
    """The phases that a vocal tract with these levels would have."""
    middle = OVERLAP * PULSE_HOP // 2
    cepstra = np.fft.irfft(np.pad(log_levels, [(0, 0), (0, middle + 1 - PULSE_BINS)], "edge"))
    cepstra[:, 1:middle] *= 2
    cepstra[:, middle + 1 :] = 0
    return np.fft.rfft(cepstra).imag[:, :PULSE_BINS]


def _spreading() -> tuple[Array, Array]:
    """The matrix from the head's outputs to a row, and the row that training starts from.

    The head's own phases are added to the minimum phase of its levels.
    """
    sizes = LEVEL_KNOTS, PHASE_KNOTS, 2 * NOISE_KNOTS, ROW_PARTS[-1]
    matrix = np.zeros((sum(sizes), sum(ROW_PARTS)))
    # Each is a list of the blocks that lead from one part of the head to the four parts of a row.
    levels, phases, noise, breathing = (
        np.hsplit(part, np.cumsum(ROW_PARTS[:-1]))
        for part in np.vsplit(matrix, np.cumsum(sizes[:-1]))
    )
    levels[0][:] = 2 * _interpolation(LEVEL_KNOTS, PULSE_BINS, PULSE_HOP)
    levels[1][:] = _minimum_phase(levels[0])
    phases[1][:] = _interpolation(PHASE_KNOTS, PULSE_BINS, PULSE_HOP)
    noise[2][:] = np.kron(2 * np.eye(2), _interpolation(NOISE_KNOTS, NOISE_BINS, NOISE_HOP))
    breathing[3][:] = np.eye(ROW_PARTS[-1])
    start = np.repeat([0, 0, -3.25, 0], sizes)
    start[:LEVEL_KNOTS] = np.linspace(-1.5, -3.25, LEVEL_KNOTS)
    return matrix, start @ matrix
