"""The model and each voice are prepared once on disk, and loaded once in a process."""

from pathlib import Path

import numpy as np

from voicekit.model_files import cache
from voicekit.nn.backend import Backend
from voicekit.nn.cpu import instruction_sets
from voicekit.process import host
from voicekit.process.once import LoadedOnce
from voicekit.voices.kokoro import catalog
from voicekit.voices.kokoro.alphabet import KokoroPhonemizer
from voicekit.voices.kokoro.engine import (
    BODY_GRAPH,
    GENERATOR,
    PROBED,
    Frozen,
    Generator,
    KokoroEngine,
    Model,
    Vocoder,
    front_file,
)
from voicekit.voices.kokoro.light import decoder, network

FROZEN = "frozen.npz"

_models: LoadedOnce[Model] = LoadedOnce()
_engines: LoadedOnce[KokoroEngine] = LoadedOnce()
_phonemizers: LoadedOnce[KokoroPhonemizer] = LoadedOnce()


def phonemizer(language: str) -> KokoroPhonemizer:
    """The one that Kokoro learned this language from."""

    def load() -> KokoroPhonemizer:
        if language not in ("zh", "ja"):
            return KokoroPhonemizer(language)
        from voicekit.voices.kokoro.misaki import MisakiPhonemizer

        return MisakiPhonemizer(language)

    return _phonemizers.get(language, load)


def is_prepared(file: Path, language: str, light: bool) -> bool:
    """Whether the cache has an entry for the voice in this file."""
    return (cache.root() / _voice_entry(file, language, light)).is_dir()


def engine(file: Path, language: str, backend: Backend, light: bool) -> KokoroEngine:
    """The model with the voice in this file."""
    styles, shared = catalog.styles(file), model(backend, light)
    entry = _voice_entry(file, language, light)

    def freeze(into: Path) -> None:
        with host.native_call():  # onnx is slow to import, and needed only to prepare
            from voicekit.voices.kokoro import freezing

        parts = folder(Backend(instruction_sets.float32(), 1), f"{GENERATOR}.*")
        samples = freezing.samples(language, phonemizer(language))
        if light:
            freezing.freeze_light(shared, parts, styles, samples, into / FROZEN)
        else:
            freezing.freeze(catalog.model(), parts, styles, samples, into / FROZEN)

    def load() -> KokoroEngine:
        with np.load(cache.prepared(entry, freeze) / FROZEN) as frozen:
            both = map(Frozen, frozen["conditionings"], frozen["gains"].tolist())
            return KokoroEngine(shared, styles, *both)

    return _engines.get((entry, backend), load)


def model(backend: Backend, light: bool) -> Model:
    """What all voices share, with the light decoder or with Kokoro's own generator."""

    def load() -> Model:
        vocoder: Vocoder
        if light:
            parts = folder(backend, BODY_GRAPH, f"{GENERATOR}.*")
            vocoder = decoder.LightDecoder(_light_folder(parts, backend), backend)
        else:
            parts = folder(backend, BODY_GRAPH)
            vocoder = Generator(parts, backend)
        return Model(parts, backend, vocoder)

    return _models.get((_entry(light), backend), load)


def folder(reader: Backend, *also_unused: str) -> Path:
    """The model's parts. Those that will not be read are not checked."""

    def prepare(into: Path) -> None:
        with host.native_call():
            from voicekit.voices.kokoro.prepare import prepare_model

        prepare_model(catalog.model(), into)

    unused = [
        *reader.unused_files,
        front_file("*", int8=not reader.instruction_set.dot),
        *also_unused,
    ]
    return cache.prepared(_entry(light=False), prepare, unused)


def _light_folder(parts: Path, reader: Backend) -> Path:
    def store(into: Path) -> None:
        decoder.store(network.read_weights(network.WEIGHTS), parts / PROBED, into)

    return cache.prepared(_entry(light=True), store, reader.unused_files)


def _voice_entry(file: Path, language: str, light: bool) -> str:
    return cache.entry("kokoro_voice", _entry(light), file, language)


def _entry(light: bool) -> str:
    """The name in the cache of the model's parts, or of the light decoder."""
    entry = cache.entry("kokoro", catalog.model())
    return cache.entry("kokoro_light", entry, network.digest(network.WEIGHTS)) if light else entry
