"""voicekit and its peers on the same voice, each as a function from tokens to audio."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperVoice
from piper.phonemize_espeak import ESPEAK_DATA_DIR

import voicekit
from voicekit.audio.clip import Samples
from voicekit.bench.replies import REPLIES, tokens
from voicekit.errors import extra
from voicekit.models import DEFAULT_VOICE, cache, catalog, tts

SAMPLE_RATE = 22050

Say = Callable[[str], Iterator[Samples]]
System = Callable[[Iterable[str]], Iterator[Samples]]


def piper(threads: int) -> Say:
    """Upstream Piper, in process. It gives a sentence at a time."""
    model, _ = catalog.locate(DEFAULT_VOICE)
    voice, options = PiperVoice.load(model), onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    voice.session = onnxruntime.InferenceSession(model, options)
    return lambda text: (chunk.audio_float_array for chunk in voice.synthesize(text))


def sherpa_files() -> dict[str, str]:
    """The voice with the metadata and token list that sherpa-onnx wants."""
    model, config_file = catalog.locate(DEFAULT_VOICE)

    def convert(folder: Path) -> None:
        import onnx

        config, graph = json.loads(config_file.read_bytes()), onnx.load(model)
        facts = {"model_type": "vits", "comment": "piper", "language": "English", "has_espeak": "1"}
        facts |= {"voice": config["espeak"]["voice"], "n_speakers": "1"}
        onnx.helper.set_model_props(graph, {**facts, "sample_rate": str(SAMPLE_RATE)})
        onnx.save(graph, folder / "model.onnx")
        lines = (f"{symbol} {ids[0]}\n" for symbol, ids in config["phoneme_id_map"].items())
        (folder / "tokens.txt").write_text("".join(lines), encoding="utf-8")

    folder = cache.prepared(f"sherpa-{cache.key(model)}", convert)
    paths = {"model": folder / "model.onnx", "tokens": folder / "tokens.txt"}
    return {name: str(path) for name, path in {**paths, "data_dir": ESPEAK_DATA_DIR}.items()}


def sherpa(threads: int) -> Say:
    """sherpa-onnx, in process."""
    with extra("peers"):
        import sherpa_onnx as s

    vits = s.OfflineTtsVitsModelConfig(**sherpa_files())
    engine = s.OfflineTts(s.OfflineTtsConfig(s.OfflineTtsModelConfig(vits, num_threads=threads)))
    return lambda text: iter([np.asarray(engine.generate(text).samples, np.float32)])


def by_sentence(say: Say) -> System:
    """Behind sentence-stream, as wyoming-piper is."""
    with extra("peers"):
        from sentence_stream import stream_to_sentences

    return lambda source: (audio for text in stream_to_sentences(source) for audio in say(text))


def by_fragment(say: Say, **options: int) -> System:
    """Behind stream2sentence, with the quick first fragment that RealtimeTTS turns on."""
    with extra("peers"):
        from stream2sentence import generate_sentences

    def run(source: Iterable[str]) -> Iterator[Samples]:
        texts = generate_sentences(
            iter(source), quick_yield_single_sentence_fragment=True, **options
        )
        return (audio for text in texts for audio in say(text))

    return run


def ours(policy: str = "live", threads: int | None = None) -> System:
    """`voicekit.speak`."""
    voice = tts(threads=threads)
    return lambda source: (a.array for a in voicekit.speak(source, voice=voice, policy=policy))


def warmed(systems: dict[str, System]) -> dict[str, System]:
    """The same systems, each having said something."""
    for system in systems.values():
        list(system(tokens(REPLIES[6])))
    return systems
