"""A voice is prepared once on disk, and loaded once in a process."""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path

from piper import PiperConfig

from voicekit.errors import VoicekitError
from voicekit.language import locales
from voicekit.model_files import cache, hub
from voicekit.nn.backend import Backend
from voicekit.onnx_graphs.session import Session
from voicekit.process import host
from voicekit.process.once import LoadedOnce
from voicekit.voices.phonemes.phonemizer import Phonemizer
from voicekit.voices.piper.engine import CutEngine, Encoder, WholeEngine
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.splicing.engine import Engine

MANIFEST = "voice.json"


def first_costs() -> CostModel:
    """The overheads were fitted on en_US-ljspeech-medium."""
    return CostModel(
        rtf=0.1,
        encode_s_per_char=0.0004,
        encode_overhead_chars=20,
        window_overhead_s=0.04,
        first_window_overhead_s=0.15,  # no layer has its margins yet
    )


@dataclass(frozen=True)
class Model:
    """What all users of a voice share."""

    config: PiperConfig
    locale: str
    phonemizer: Phonemizer
    engine: Engine
    gain: float
    cost: CostModel = field(default_factory=first_costs)


_log = logging.getLogger("voicekit")
_models: LoadedOnce[Model] = LoadedOnce()


def load(model: Path, config_file: Path, backend: Backend, varies: bool) -> Model:
    """The voice in these files.

    int8 in the encoder moves a few durations by a frame. That is far less than the model's own
    noise does, so it is used for a voice that `varies`. Any other keeps the model's own times.
    """
    key = (
        cache.entry("piper", model, config_file),
        backend,
        varies and bool(backend.instruction_set.dot),
    )
    return _models.get(key, lambda: _load(model, config_file, *key))


def _load(
    model: Path, config_file: Path, entry: str, backend: Backend, int8_encoder: bool
) -> Model:
    with hub.reading(config_file):
        config = PiperConfig.from_dict(settings := json.loads(config_file.read_bytes()))
    folder = cache.prepared(entry, lambda into: _prepare(model, config, into), backend.unused_files)
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if reason := manifest.get("not_cut_because"):
        if backend.gpu:
            raise VoicekitError(f"{model.name} cannot be cut into layers ({reason}): use the CPU")
        _log.warning(
            "%s runs uncut (%s), so it starts later and its word times are estimates",
            *(model.name, reason),
        )
        engine: Engine = WholeEngine(Session(model, backend.threads), config)
    else:
        engine = CutEngine(folder, Encoder(folder, config, backend.threads, int8_encoder), backend)
    locale = _locale(settings.get("language"), config.espeak_voice)
    return Model(config, locale, Phonemizer(config, locale), engine, manifest["gain"])


def _locale(language: object, espeak_voice: str) -> str:
    """Published voices name their speaker's. A voice that was tuned from one may have it still."""
    code = str(language.get("code", "")) if isinstance(language, dict) else ""
    if locales.base(code) == locales.base(espeak_voice):
        return code
    return "en_GB" if espeak_voice == "en" else espeak_voice


def _prepare(model: Path, config: PiperConfig, folder: Path) -> None:
    with host.native_call():  # onnx is slow to import, and needed only here
        from voicekit.voices.piper.prepare import prepare

    prepare(model, config, folder / MANIFEST)
