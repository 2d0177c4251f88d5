"""Sound from filters: a pulse train at Kokoro's own pitch, and noise, each through its own.

    pulses ─ STFT ─ × level and phase ─ inverse STFT ──────────────── + ─ samples
    noise ── STFT ─ × level ─────────── inverse STFT ─ × breathing ───┘

Pulses and noise are functions of a sample's position, so windows give the same as the whole.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicekit.types import Tensor
from voicekit.voices.kokoro.harmonics import FRAME_SAMPLES, SAMPLE_RATE, VOICED_HZ, source_at

OVERLAP = 4  # windows that meet in each hop
PULSE_HOP, NOISE_HOP = 150, 75
PULSE_BINS = 200  # up to 8 kHz: above that, Kokoro has no harmonics
NOISE_BINS = OVERLAP * NOISE_HOP // 2 + 1
# A row of the network's output has the pulses' log-levels and phases for one of their hops. Then
# it has the noise's log-levels and its breathing, for two of its own.
ROW_PARTS = PULSE_BINS, PULSE_BINS, 2 * NOISE_BINS, 2 * 2
MAX_LOG_LEVEL = 3.0
LOWEST_HZ = 40
PITCH_FEATURES = 16


def excitation(pitch_hz: Tensor, at: Tensor) -> Tensor:
    """[3, samples]: the pulses at these positions, and the cosine and sine of their phase."""
    turns, hertz, voiced = source_at(pitch_hz, at)
    count = np.floor(SAMPLE_RATE / 2 / np.maximum(hertz, LOWEST_HZ))
    half = np.pi * turns + 1e-9
    # This is the sum of the first `count` harmonics' cosines.
    pulses = np.sin((2 * count + 1) * half) / (2 * np.sin(half)) - 0.5
    phase = (2 * half).astype(np.float32)
    parts = [pulses / np.sqrt(count), np.cos(phase), np.sin(phase)]
    found: Tensor = np.array(parts, np.float32) * voiced
    return found


def pitch_features(pitch_hz: Tensor) -> Tensor:
    """What the network is told of each pitch. The waves resolve its small changes."""
    octaves = np.log2(np.maximum(pitch_hz, 30) / 160)
    waves = np.outer(octaves, [1.5, 3, 5, 8, 12, 18])
    plain = octaves, pitch_hz / 200, pitch_hz > VOICED_HZ, np.clip(pitch_hz / 60, 0, 1)
    return np.column_stack([*plain, np.sin(waves), np.cos(waves)]).astype(np.float32)


def window(hop: int) -> Tensor:
    """Hann's, for analysis and again for synthesis."""
    return np.hanning(OVERLAP * hop + 1)[:-1].astype(np.float32)


def lead(hop: int) -> int:
    """How many samples before its own hop a window starts, so that the hop is in its middle."""
    return (OVERLAP - 1) * hop // 2


def samples(rows: Tensor, frame: int, pitch_hz: Tensor, noise: Tensor) -> Tensor:
    """The sound of these rows, which start at `frame`. `noise` is repeated as need be.

    The first frame and the last lack their neighbours' windows, so they fade.
    """
    levels, phases, noise_levels, breathing = np.hsplit(rows, np.cumsum(ROW_PARTS[:-1]))
    start, count = frame * FRAME_SAMPLES, len(rows) * PULSE_HOP

    def positions(hop: int) -> Tensor:
        return start - lead(hop) + np.arange(count + (OVERLAP - 1) * hop)

    pulses, *cycle = excitation(pitch_hz, positions(PULSE_HOP))
    filters = _gains(levels) * (np.cos(phases) + 1j * np.sin(phases))
    voiced = _filtered(pulses, filters, PULSE_HOP)

    noise = noise.take(positions(NOISE_HOP), mode="wrap")
    hiss = _filtered(noise, _gains(noise_levels.reshape(-1, NOISE_BINS)), NOISE_HOP)
    # Breath comes in puffs, one for each pulse.
    depths = np.tanh(breathing.reshape(-1, 2)).repeat(NOISE_HOP, axis=0)
    cosine, sine = (part[lead(PULSE_HOP) :][:count] for part in cycle)
    sound: Tensor = voiced + hiss * (1 + depths[:, 0] * cosine + depths[:, 1] * sine)
    return sound


def _gains(log_levels: Tensor) -> Tensor:
    gains: Tensor = np.exp(np.minimum(log_levels, MAX_LOG_LEVEL))
    return gains


def _filtered(source: Tensor, filters: Tensor, hop: int) -> Tensor:
    """A hop of samples for each filter. `source` has all that their windows reach."""
    hann, (count, bins) = window(hop), filters.shape
    spectra = np.fft.rfft(sliding_window_view(source, len(hann))[::hop] * hann)
    pieces = np.fft.irfft(spectra[:, :bins] * filters, len(hann)) * (hann * hop / (hann @ hann))
    hops = np.zeros((count + OVERLAP - 1, hop), np.float32)
    for at, part in enumerate(np.hsplit(pieces, OVERLAP)):
        hops[at : at + count] += part
    return hops.reshape(-1)[lead(hop) :][: count * hop]
