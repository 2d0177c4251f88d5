"""The work done once for each voice: cut it, prove the cut, and measure its loudness."""

import json
from pathlib import Path

import numpy as np
import onnx
from piper import PiperConfig

from voicekit.audio.clip import Samples
from voicekit.audio.pcm import KNEE
from voicekit.errors import brief
from voicekit.machine import cores
from voicekit.models import hub
from voicekit.models.cutting import cut
from voicekit.models.engine import MANIFEST, CutEngine, Style, WholeEngine
from voicekit.models.graph import StructureError
from voicekit.models.phonemes import Phonemizer

# Digits, because every language's phonemizer reads them as its own words.
PROBE = "14 25 36, 47 58 69, 70 81 92."
SPEECH_RMS = 0.11  # about -19 dBFS
HEADROOM = 1.3  # the peaks of a long text, against the probe's
SAME_DB = 60


def prepare(model: Path, config: PiperConfig, folder: Path) -> None:
    """Fill `folder`. A voice that cannot be cut gets a manifest with no stages."""
    ids = next(Phonemizer(config).utterances(PROBE.split())).ids
    style = Style(variation=0)
    with hub.reading(model):
        take = WholeEngine(model, config, cores()).take(ids, style)
    reference = take.render(0, take.edges[-1])
    manifest = {"gain": _gain(reference), "stages": []}
    try:
        encoder, stages = cut(onnx.load(model))
        onnx.save(encoder, folder / "encoder.onnx")
        for index, stage in enumerate(stages):
            onnx.save(stage.model, folder / f"stage{index}.onnx")
        listed = [(f"stage{i}.onnx", stage.ratio, stage.margin) for i, stage in enumerate(stages)]
        (folder / MANIFEST).write_text(json.dumps({**manifest, "stages": listed}))
        take = CutEngine(folder, config, cores()).take(ids, style)
        frames = take.edges[-1]
        windows = [take.render(at, min(at + 50, frames)) for at in range(0, frames, 50)]
        if snr_db(reference, np.concatenate(windows)) < SAME_DB:
            raise StructureError("the parts do not sound like the whole")
    except OSError:
        raise
    except Exception as error:  # an export we do not know may fail in any way; it still runs whole
        for file in folder.iterdir():
            file.unlink()
        (folder / MANIFEST).write_text(json.dumps({**manifest, "not_cut_because": brief(error)}))


def snr_db(reference: Samples, other: Samples) -> float:
    """How alike two signals are, apart from gain. 0 if their lengths differ."""
    if len(reference) != len(other):
        return 0.0
    a, b = reference.astype(np.float64), other.astype(np.float64)
    error = a - b * (a @ b) / (b @ b + 1e-20)
    return float(10 * np.log10((a @ a + 1e-20) / (error @ error + 1e-20)))


def _gain(samples: Samples) -> float:
    """A stream cannot scale each sentence to its own peak, so each voice gets one gain."""
    peak = float(np.abs(samples).max())
    if peak < 1e-3:
        return 1.0
    power = np.square(samples[: len(samples) // 256 * 256]).reshape(-1, 256).mean(axis=1)
    speech_rms = float(np.sqrt(power[power > power.max() / 1000].mean()))
    return min(SPEECH_RMS / speech_rms, KNEE / (peak * HEADROOM))
