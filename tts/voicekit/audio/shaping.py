"""What is done to a voice's samples on their way out, whatever the voice's family."""

from collections.abc import Sequence

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.audio.pcm import limited

SILENCE = 0.003  # under a soft "s" or "f" at the voices' loudness, over their noise floor
EDGE_S = 0.003
VOLUME_RAMP_S = 0.01


def without_lead(samples: Samples, at_most: int, rate: int) -> Samples:
    """Drop the leading silence, up to `at_most` samples of it, and fade in."""
    edge = round(EDGE_S * rate)
    loud = np.flatnonzero(np.abs(samples[:at_most]) > SILENCE)
    samples = samples[max(0, (int(loud[0]) if len(loud) else min(at_most, len(samples))) - edge) :]
    samples[:edge] *= np.linspace(0, 1, edge, dtype=np.float32)[: len(samples)]
    return samples


def without_tail(samples: Samples, at_least: int, at_most: int, rate: int) -> Samples:
    """Drop the trailing silence and fade out, keeping a length between these two."""
    samples = samples[: max(0, at_most)]
    return without_lead(samples[::-1], max(0, len(samples) - at_least), rate)[::-1].copy()


def faded_out(samples: Samples, rate: int) -> Samples:
    """The first few milliseconds of these samples, falling to silence."""
    start = samples[: round(VOLUME_RAMP_S * rate)]
    return start * np.linspace(1, 0, len(start), dtype=np.float32)


def quiet_end(samples: Samples) -> int:
    """How many samples of silence these end with."""
    loud = np.flatnonzero(np.abs(samples) > SILENCE)
    return len(samples) - (int(loud[-1]) + 1 if len(loud) else 0)


def at_volumes(samples: Samples, levels: Sequence[tuple[float, float]], rate: int) -> Samples:
    """Each level is a word's start, in seconds from these samples' own, and its volume."""
    times_s, gains = [levels[0][0]], [levels[0][1]]
    for start_s, volume in levels[1:]:
        times_s += [max(times_s[-1], start_s), max(times_s[-1], start_s) + VOLUME_RAMP_S]
        gains += [gains[-1], volume]
    gain = np.interp(np.arange(len(samples)) / rate, times_s, gains)
    return limited(samples * gain.astype(np.float32))
