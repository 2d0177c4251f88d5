"""Each of Kokoro's languages: how soon it sounds, and how well Whisper hears it.

Ours gets each sentence token by token. The published model gets it whole, in its makers' phonemes.
It needs PyTorch, transformers and misaki[en], so it is not a part of `make bench`.
"""

import argparse
import json
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path

from lab.listening import Hearing, Replay

import jiwer
import numpy as np
import regex
import soxr

import voicekit
from bench import chart, whisper
from bench.replies import IN_EACH_LANGUAGE, short_tokens
from voicekit.audio.clip import Samples, joined
from voicekit.model_files import hub
from voicekit.models import tts
from voicekit.onnx_graphs.session import Session
from voicekit.voices.kokoro import catalog
from voicekit.voices.kokoro.engine import style_for
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE
from voicekit.voices.names import FAST, LIGHT
from voicekit.voices.voice import Voice

VOICES = {
    "en": "af_heart",
    "es": "ef_dora",
    "fr": "ff_siwis",
    "hi": "hf_alpha",
    "it": "if_sara",
    "ja": "jf_alpha",
    "pt": "pf_dora",
    "zh": "zf_xiaoxiao",
}
TOKENS_PER_S = 30


def live(sentence: str, voice: Voice) -> Hearing:
    """What a listener gets of a sentence that comes token by token."""
    replay = Replay([(at / TOKENS_PER_S, each) for at, each in enumerate(short_tokens(sentence))])
    speech = voicekit.speak(replay, voice=voice)
    return replay.listen((audio.array for audio in speech), SAMPLE_RATE)


def published(language: str, file: Path) -> Callable[[str], Samples]:
    """The graph as it was published, behind the phonemizer that its makers' pipeline uses."""
    from misaki import cutlet, en, espeak, zh

    if language == "en":
        phonemize = en.G2P(fallback=espeak.EspeakFallback(british=False))
    elif language in ("ja", "zh"):
        phonemize = cutlet.Cutlet() if language == "ja" else zh.ZHG2P()
    else:
        phonemize = espeak.EspeakG2P({"fr": "fr-fr", "pt": "pt-br"}.get(language, language))
    vocabulary = json.loads(hub.fetch(catalog.REPO, "tokenizer.json").read_bytes())["model"][
        "vocab"
    ]
    model, styles = Session(catalog.model(), 2), catalog.styles(file)

    def say(sentence: str) -> Samples:
        ids = [vocabulary[each] for each in phonemize(sentence)[0] if each in vocabulary]
        style, speed = style_for(styles, len(ids))[None], np.ones(1, np.float32)
        [samples] = model({"input_ids": np.array([[0, *ids, 0]]), "style": style, "speed": speed})
        return np.asarray(samples, np.float32).ravel()

    return say


def error_rate(language: str, takes: Sequence[Samples], verbose: bool) -> str:
    """Of characters, with no regard to case, spaces or punctuation."""
    hear, sentences = whisper.listener(language), IN_EACH_LANGUAGE[language]
    heard = [hear(soxr.resample(take, SAMPLE_RATE, whisper.RATE)) for take in takes]
    for sentence, text in zip(sentences, heard, strict=True):
        if verbose and _letters(sentence) != _letters(text):
            print(f"  {sentence} →{text}", flush=True)
    return f"{jiwer.cer([*map(_letters, sentences)], [*map(_letters, heard)]):.1%}"


def _letters(text: str) -> str:
    return regex.sub(r"[^\p{L}\p{M}\p{N}]", "", text.casefold())


def main() -> None:
    """Print a row for each language."""
    parser = argparse.ArgumentParser(prog="python -m bench.languages", description=__doc__)
    parser.add_argument("languages", nargs="*", default=[*VOICES], metavar="CODE")
    parser.add_argument("--voices", type=Path, help="a folder with the voices' files")
    parser.add_argument("--verbose", action="store_true", help="print what was misheard")
    args, rows = parser.parse_args(), {}
    for language in args.languages:
        name, sentences = VOICES[language], IN_EACH_LANGUAGE[language]
        file = catalog.locate(f"{args.voices / name}.bin" if args.voices else name)[0]
        rates = [error_rate(language, [*map(published(language, file), sentences)], args.verbose)]
        sounds = []
        for precision in (FAST, LIGHT):
            voice = tts(f"kokoro:{file}", precision=precision, threads=1)
            live(sentences[-1], voice)
            heard = [live(sentence, voice) for sentence in sentences]
            takes = [joined([samples for _, samples in each.arrivals]) for each in heard]
            rates.append(error_rate(language, takes, args.verbose))
            median_ms = statistics.median(each.first_sound_ms for each in heard)
            sounds.append(f"{median_ms:.0f} / {sum(each.gaps > 0 for each in heard)}")
        rows[name] = [*rates, *sounds]
        print(name, *rows[name], flush=True)
    errors = [f"CER: {each}" for each in ("published", FAST, LIGHT)]
    chart.table(["", *errors, f"First sound / gaps: {FAST}", LIGHT], rows)


if __name__ == "__main__":
    main()
