"""A Kokoro voice, or a blend of several."""

import copy
import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from voicekit.language import locales
from voicekit.nn.backend import Backend
from voicekit.process.once import LoadedOnce
from voicekit.types import Reading
from voicekit.voices import blends
from voicekit.voices.kokoro import catalog, loading, preparing_apart
from voicekit.voices.kokoro.alphabet import KokoroPhonemizer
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


def _is_form_of(language: catalog.Language, code: str) -> bool:
    return locales.base(language.locale) == locales.usual(code)


class _LateEngine:
    """An engine that is loaded when it is first needed. A voice's copies share one."""

    def __init__(self, load: Callable[[], KokoroEngine]) -> None:
        self._load = load
        self.loaded: KokoroEngine | None = None

    def get(self) -> KokoroEngine:
        """Two threads may both load it, which `loading` makes cheap."""
        self.loaded = self.loaded or self._load()
        return self.loaded


class KokoroVoice(LocalVoice):
    """One of Kokoro's voices. Nothing in it is random, so `variation` changes nothing."""

    publisher = "Kokoro-82M", f"https://huggingface.co/{catalog.REPO}"
    phonemizer: KokoroPhonemizer
    sample_rate = SAMPLE_RATE
    model_speeds = 0.7, 1.3  # by bench/speeds.py; at 1.5 it drops sounds
    incremental = varies_rate = True

    def __init__(self, name: str, backend: Backend, variation: float, light: bool) -> None:
        super().__init__(backend, variation)
        self._backend, self._light = backend, light
        self._become(name, apart=False)
        self.load()
        self.backend, self.gpu = self.engine.backend, self.engine.gpu
        self.cost = _costs.get(self.engine.model, self._measured)
        if light:
            self.precision = LIGHT
        elif not backend.gpu:
            self.cheaper_precision = LIGHT

    @property
    def engine(self) -> KokoroEngine:
        return self._engine.get()

    @property
    def is_loaded(self) -> bool:
        return self._engine.loaded is not None

    def load(self, model: bool = True) -> None:
        self.phonemizer.load()  # first, since it may need an extra
        if model:
            self._engine.get()

    def sibling(self, name: str) -> Self:
        """Another voice of the same model, which is loaded on first use."""
        (voice := copy.copy(self))._become(name, apart=True)
        return voice

    def reading(self, language: str) -> Self:
        """Any voice can read any of the model's languages, with an accent of its own."""
        known = [each for each in catalog.LANGUAGES.values() if _is_form_of(each, language)]
        region = locales.region(language)
        if not known or (self.speaks(language) and not region):
            return self.in_region(language)  # which refuses, or changes nothing
        voice = copy.copy(self)
        voice._speak(max(known, key=lambda each: locales.region(each.locale) == region))
        voice._engine = _LateEngine(self._engine.get)  # it is not loaded until its phonemizer is
        return voice.in_region(language)

    def blend(self, parts: Sequence[tuple[Voice, float]]) -> Voice:
        """Mixing loaded voices takes under a millisecond, so no blend is kept for later."""
        voices = []
        for voice, share in parts:
            if not isinstance(voice, KokoroVoice):
                return voice.blend(parts)  # which refuses
            voices.append((voice, share))
        blend = copy.copy(self)
        blend.name = blends.name_of((voice.name, share) for voice, share in parts)
        blend._engine = _LateEngine(lambda: KokoroEngine.mixed([(v.engine, s) for v, s in voices]))
        return blend

    def _become(self, name: str, apart: bool) -> None:
        """`apart` says that speeches may be going on when it has to be prepared."""
        language, backend, light = catalog.language_of(name), self._backend, self._light
        self.name = f"kokoro:{Path(name).stem}"
        self._speak(language)

        def load() -> KokoroEngine:
            file = catalog.locate(name)[0]
            is_prepared = partial(loading.is_prepared, file, language.code, light)
            if apart and not is_prepared():
                preparing_apart.prepare(file, self.precision, is_prepared)
            return loading.engine(file, language.code, backend, light)

        self._engine = _LateEngine(load)

    def _speak(self, language: catalog.Language) -> None:
        self.language, self._locale = language
        self.text_language = self.locale if self.language.startswith("en") else ""
        self.phonemizer = loading.phonemizer(self.language)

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
