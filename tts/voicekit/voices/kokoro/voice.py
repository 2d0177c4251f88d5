"""A Kokoro voice, or a blend of several."""

import copy
import os
import time
from collections.abc import Sequence

from voicekit.nn.backend import Backend
from voicekit.process.once import LoadedOnce
from voicekit.types import Reading
from voicekit.voices import blends
from voicekit.voices.kokoro import catalog, loading
from voicekit.voices.kokoro.engine import KokoroEngine
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE
from voicekit.voices.names import LIGHT
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.splicing.splicer import Encode, Splicer
from voicekit.voices.splicing.voice import LocalVoice
from voicekit.voices.voice import Style, Voice

TRIAL_S = 0.25


def first_costs() -> CostModel:
    """The overheads were fitted on af_heart."""
    return CostModel(
        rtf=0.3,
        encode_s_per_char=0.0016,
        encode_overhead_chars=25,
        window_overhead_s=0.03,
        first_window_overhead_s=0.15,
        first_window_loss_s=0.08,
    )


_costs: LoadedOnce[CostModel] = LoadedOnce()


def load(name: str, backend: Backend, variation: float, light: bool) -> Voice:
    """A voice by its name or path, or a blend of such."""
    parts = [] if os.path.isfile(name) else blends.parse(name)  # noqa: PTH113 - it never raises
    voices = [(KokoroVoice(part, backend, variation, light), share) for part, share in parts]
    return voices[0][0].blend(voices) if voices else KokoroVoice(name, backend, variation, light)


class KokoroVoice(LocalVoice):
    """One of Kokoro's voices. Nothing in it is random, so `variation` changes nothing."""

    publisher = "Kokoro-82M", f"https://huggingface.co/{catalog.REPO}"
    engine: KokoroEngine
    sample_rate = SAMPLE_RATE
    model_speeds = 0.7, 1.3  # by bench/speeds.py; at 1.5 it drops sounds
    incremental = varies_rate = True

    def __init__(self, name: str, backend: Backend, variation: float, light: bool) -> None:
        super().__init__(backend, variation)
        file, (self.language, self._locale) = catalog.locate(name)
        self.name = f"kokoro:{file.stem}"
        self.text_language = self.locale if self.language.startswith("en") else ""
        self.phonemizer = loading.phonemizer(self.language)  # first, since it may need an extra
        self.engine = loading.engine(file, self.language, backend, light)
        self.backend, self.gpu = self.engine.backend, self.engine.gpu
        self.cost = _costs.get(self.engine.model, self._measured)
        if light:
            self.precision = LIGHT
        elif not backend.gpu:
            self.cheaper_precision = LIGHT

    def blend(self, parts: Sequence[tuple[Voice, float]]) -> Voice:
        """Mix loaded voices. That takes under a millisecond, so no blend is kept for later."""
        engines = []
        for voice, share in parts:
            if not isinstance(voice, KokoroVoice):
                return voice.blend(parts)  # which refuses
            engines.append((voice.engine, share))
        blend = copy.copy(self)
        blend.name = blends.name_of((voice.name, share) for voice, share in parts)
        blend.engine = KokoroEngine.mixed(engines)
        return blend

    def _measured(self) -> CostModel:
        """Whether a machine keeps up must be known before the first speech. This warms it too."""
        cost, order = first_costs(), Encode((Reading("Okay"), Reading("Anna")), 1, goes_on=True)
        encodings_s, windows_s = [], []
        for _ in range(2):
            splicer, start_s = Splicer(self, Style()), time.perf_counter()
            splicer.encode(order)
            encodings_s.append((encoded_s := time.perf_counter()) - start_s)
            splicer.render(TRIAL_S)
            windows_s.append(time.perf_counter() - encoded_s)
        cost.encode_s_per_char *= min(encodings_s) / cost.encode_s(order.chars)
        cost.rtf *= min(windows_s) / cost.render_s(TRIAL_S, first=True)
        return cost
