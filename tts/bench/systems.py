"""voicekit and its peers on the same voice, each as a function from tokens to audio."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import onnxruntime
from piper import PiperVoice

import voicekit
from bench import sherpa
from bench.replies import REPLIES, tokens
from voicekit.audio.clip import Samples
from voicekit.errors import extra
from voicekit.model_files import cache
from voicekit.models import tts
from voicekit.voices.names import DEFAULT_VOICE
from voicekit.voices.piper import catalog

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


def sherpa_folder() -> Path:
    """The voice as sherpa-onnx wants it."""
    model, config = catalog.locate(DEFAULT_VOICE)
    return cache.prepared(f"sherpa-{cache.key(model)}", partial(sherpa.convert, model, config))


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


def ours(
    policy: str = "live",
    threads: int | None = None,
    precision: str = "fast",
    voice: str = DEFAULT_VOICE,
    device: str = "cpu",
) -> System:
    """`voicekit.speak`."""
    loaded = tts(voice, threads=threads, precision=precision, device=device)
    return lambda source: (a.array for a in voicekit.speak(source, voice=loaded, policy=policy))


def warmed(systems: dict[str, System]) -> dict[str, System]:
    """The same systems, each having said something."""
    for system in systems.values():
        list(system(tokens(REPLIES[6])))
    return systems
