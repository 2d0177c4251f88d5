"""A voice is prepared once on disk, and loaded once in a process."""

import json
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path

from piper import PiperConfig

from voicekit import host
from voicekit.runtime import cache, hub
from voicekit.runtime.backends import Step
from voicekit.runtime.once import LoadedOnce
from voicekit.voices.cost import CostModel
from voicekit.voices.phonemizer import Phonemizer
from voicekit.voices.piper import tuning
from voicekit.voices.piper.engine import CutEngine, WholeEngine

PREPARATION = "2"  # change it when `prepare` would write something else
MANIFEST = "voice.json"


def first_costs() -> CostModel:
    """The overheads were fitted on en_US-ljspeech-medium."""
    return CostModel(
        rtf=0.1,
        encode_s_per_char=0.0004,
        encode_overhead_chars=20,
        window_overhead_s=0.08,
        first_window_overhead_s=0.2,  # no stage has anything kept yet
    )


@dataclass(frozen=True)
class Model:
    """What all users of a voice share."""

    config: PiperConfig
    phonemizer: Phonemizer
    engine: CutEngine | WholeEngine
    gain: float
    cost: CostModel = field(default_factory=first_costs)


_log = logging.getLogger("voicekit")
_models: LoadedOnce[Model] = LoadedOnce()


def load(model: Path, config_file: Path, threads: int, fast: bool) -> Model:
    """The voice in these files."""
    content = cache.key(PREPARATION, model, config_file)
    key = content, threads, fast, os.environ.get("VOICEKIT_BACKEND")
    return _models.get(key, lambda: _load(model, config_file, content, threads, fast))


def _load(model: Path, config_file: Path, content: str, threads: int, fast: bool) -> Model:
    with hub.reading(config_file):
        config = PiperConfig.from_dict(json.loads(config_file.read_bytes()))
    folder = cache.prepared(f"voice-{content}", lambda into: _prepare(model, config, into))
    manifest = json.loads((folder / MANIFEST).read_bytes())
    plan = [Step(*step) for step in manifest.get("plan", ())]
    if not plan:
        _log.warning(
            "%s runs uncut (%s), so it starts later and its word times are estimates",
            *(model.name, manifest["not_cut_because"]),
        )
    engine = (
        CutEngine(folder, tuning.tuned(folder, plan, config, fast), config, threads)
        if plan
        else WholeEngine(model, config, threads)
    )
    return Model(config, Phonemizer(config), engine, manifest["gain"])


def _prepare(model: Path, config: PiperConfig, folder: Path) -> None:
    with host.native_call():  # onnx is slow to import, and needed only here
        from voicekit.voices.piper.prepare import prepare

    prepare(model, config, folder / MANIFEST)
