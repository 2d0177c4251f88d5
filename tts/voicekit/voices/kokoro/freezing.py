"""The work done once for a voice: measure its statistics and its loudness, and freeze them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from voicekit.audio import loudness
from voicekit.onnx_graphs.session import Session
from voicekit.process.machine import cores
from voicekit.types import Tensor
from voicekit.voices.kokoro.alphabet import KokoroPhonemizer
from voicekit.voices.kokoro.engine import BODY_GRAPH, Front, Frozen, Model, Renderer, style_for
from voicekit.voices.kokoro.light import network
from voicekit.voices.kokoro.prepare import PROGRESS_BAR
from voicekit.voices.kokoro.published import Published, body_conditioning

# From the front's values, their style and whether they are short replies, to the samples and the
# scales and shifts that made them.
Decode = Callable[[Tensor, Tensor, bool], Sequence[Tensor]]

# What a voice's statistics are taken from: ordinary speech, and short replies. Each utterance
# brings its silences. With less silence than this, faint sounds such as a last "t" are lost.
SAMPLES = {
    "en": (
        "Which of those five yellow boats should we choose?|The judge was pleased.|Oh, not yet!|"
        "My mother zips up her jacket.",
        "Yes.|Not yet!|Which book?|Oh, good.|Five.",
    ),
    "es": (
        "¿Cuál de esos cinco barcos debemos elegir?|El juez estaba contento.|¡Ah, todavía no!|"
        "Mañana llega mucha gente.",
        "Sí.|¡Aún no!|¿Qué libro?|Ah, bueno.|Ocho.",
    ),
    "fr": (
        "Lequel de ces cinq bateaux faut-il choisir?|Le juge était content.|Oh, pas encore!|"
        "Ma mère gagne huit euros par jour.",
        "Oui.|Pas encore!|Quel livre?|Ah, bon.|Sept.",
    ),
    "it": (
        "Quale di queste cinque barche scegliamo?|Il giudice era contento.|Oh, non ancora!|"
        "Ogni sera mia madre fa la pizza.",
        "Sì.|Non ora!|Che libro?|Ah, bene.|Cinque.",
    ),
    "pt": (
        "Qual desses cinco barcos devemos escolher?|O juiz ficou contente.|Ah, ainda não!|"
        "Amanhã a minha mãe chega de avião.",
        "Sim.|Ainda não!|Que livro?|Ah, bom.|Sete.",
    ),
}
HEADROOM = 1.1  # the peaks of a long text, against these samples'


def freeze(file: Path, folder: Path, styles: Tensor, language: str, into: Path) -> None:
    """For Kokoro's own generator. `file` is the published graph, and `folder` has our parts."""
    published = Published(file)
    _write(
        lambda values, style, _: published.decoded(values, style), folder, styles, language, into
    )


def freeze_light(model: Model, folder: Path, styles: Tensor, language: str, into: Path) -> None:
    """For the light decoder, which has no statistics of its own: only the body's are measured."""
    body = Session(folder / BODY_GRAPH, cores(), once=True)
    weights = network.read_weights(network.WEIGHTS)

    def decode(values: Tensor, style: Tensor, short: bool) -> Sequence[Tensor]:
        of_light = network.conditioning(weights, network.voice_input(styles, short))
        conditioning = np.hstack([body_conditioning(body, values, style), of_light])
        return Renderer(model, Frozen(conditioning, 1), values)(0, len(values)), conditioning

    _write(decode, folder, styles, language, into)


def encoded(front: Front, styles: Tensor, utterances: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    """The front's values for one utterance after another, and their mean style.

    Statistics must be from one pass: those of several would not agree from layer to layer.
    """
    rows = [style_for(styles, len(ids) - 2) for ids in utterances]
    values = [
        front(ids, row, np.ones(len(ids), np.float32)).values
        for ids, row in zip(utterances, rows, strict=True)
    ]
    return np.concatenate(values), np.mean(rows, axis=0)


def _write(decode: Decode, folder: Path, styles: Tensor, language: str, into: Path) -> None:
    with tqdm(desc="Preparing the voice", total=3, bar_format=PROGRESS_BAR) as progress:
        front, phonemizer = Front(folder, False, cores()), KokoroPhonemizer(language)
        conditionings, gains = [], []
        progress.update()
        for short, texts in zip((False, True), SAMPLES[language[:2]], strict=True):
            utterances = [phonemizer.ids_of_text(text) for text in texts.split("|")]
            samples, conditioning = decode(*encoded(front, styles, utterances), short)
            conditionings.append(conditioning)
            gains.append(loudness.gain(samples, HEADROOM))
            progress.update()
        np.savez(into, conditionings=conditionings, gains=gains)
