"""A Piper voice."""

import re
from collections.abc import Mapping
from pathlib import Path

from voicekit.nn.backend import Backend
from voicekit.voices.piper import catalog
from voicekit.voices.piper.loading import load
from voicekit.voices.splicing.engine import Engine
from voicekit.voices.splicing.voice import LocalVoice


class PiperVoice(LocalVoice):
    """One VITS model, which may have several speakers."""

    model_speeds = 0.5, 1.3  # by bench/speeds.py; no phoneme gets shorter than one frame
    garbles_short_phrases = True
    publisher = "Piper voices", f"https://huggingface.co/{catalog.REPO}"

    def __init__(self, name: str, backend: Backend, variation: float) -> None:
        super().__init__(backend, variation)
        model = load(*catalog.locate(name), backend, varies=variation != 0)
        self.name = Path(name).name.removesuffix(".onnx")
        self.sample_rate = model.config.sample_rate
        self.speakers = max(1, model.config.num_speakers)
        self.speaker_names = _speaker_names(model.config.speaker_id_map, self.speakers)
        self.default_sid = min(max(0, model.config.default_speaker_id or 0), self.speakers - 1)
        self.phonemizer = model.phonemizer
        self._engine = model.engine
        self.backend, self.gpu = model.engine.backend, model.engine.gpu
        self.incremental = self.varies_rate = model.engine.can_join
        named = re.match(r"[a-z]{2,3}_[A-Z]{2}(?=-)", self.name)
        self.language, self._locale = model.config.espeak_voice, named[0] if named else model.locale
        self.text_language = self.locale if self.locale[:2] == self.language[:2] else ""
        self.cost = model.cost
        self._gain = model.gain

    @property
    def engine(self) -> Engine:
        return self._engine


def _speaker_names(sids: Mapping[str, int], count: int) -> tuple[str, ...]:
    """A speaker that the configuration leaves out is known by its number."""
    names = {sid: name for name, sid in sids.items()}
    return tuple(names.get(sid, str(sid)) for sid in range(count)) if names else ()
