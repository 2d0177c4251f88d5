"""The work done once for each voice: cut it, prove the cut, and measure its loudness."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
from piper import PiperConfig

from voicekit.audio import loudness, spectrum
from voicekit.errors import brief
from voicekit.machine import cores
from voicekit.runtime import hub
from voicekit.runtime.backends import Plan, Step
from voicekit.runtime.graph import StructureError
from voicekit.runtime.onnx_runtime import Session
from voicekit.voices.piper import probe
from voicekit.voices.piper.cutting import cut
from voicekit.voices.piper.encoder import rebuild
from voicekit.voices.piper.engine import ENCODER, CutEngine, WholeEngine, model_inputs
from voicekit.voices.voice import Style

HEADROOM = 1.5  # the peaks of a long text, against the probe's
SAME_DB = 60


def prepare(model: Path, config: PiperConfig, manifest: Path) -> None:
    """Write the manifest, and the graphs beside it. A voice that cannot be cut has no plan."""
    folder, ids = manifest.parent, probe.ids(config)
    with hub.reading(model):
        reference = probe.sound(WholeEngine(model, config, cores()), ids)
    found: dict[str, object] = {"gain": loudness.gain(reference, HEADROOM)}
    try:
        plan = _write_parts(onnx.load(model), config, ids, folder)
        parts = probe.sound(CutEngine(folder, plan, config, cores()), ids)
        if spectrum.snr_db(reference, parts) < SAME_DB:
            raise StructureError("the parts do not sound like the whole")
        found["plan"] = plan
    except OSError:
        raise
    except Exception as error:  # an export we do not know may fail in any way; it still runs whole
        for file in folder.iterdir():
            file.unlink()
        found["not_cut_because"] = brief(error)
    manifest.write_text(json.dumps(found))


def _write_parts(model: onnx.ModelProto, config: PiperConfig, ids: list[int], folder: Path) -> Plan:
    encoder, stages = cut(model)
    with suppress(Exception):  # the cut encoder serves any voice whose weights we do not know
        rebuilt, inputs = rebuild(model), model_inputs(config, ids, Style())
        ours, theirs = (Session(m.SerializeToString(), 1)(inputs) for m in (rebuilt, encoder))
        pairs = zip(ours, theirs, strict=True)
        if all(np.allclose(a.reshape(-1), b.reshape(-1), atol=1e-3) for a, b in pairs):
            encoder = rebuilt
    onnx.save(encoder, folder / ENCODER)
    plan = []
    for index, stage in enumerate(stages):
        plan.append(Step(file := f"stage{index}.onnx", stage.ratio, stage.margin))
        onnx.save(stage.model, folder / file)
    return plan
