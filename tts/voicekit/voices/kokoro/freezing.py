"""The work done once for a voice: measure its statistics and its loudness, and freeze them.

Kokoro normalizes each channel over the whole sentence, which rules out streaming. So those means
and deviations are measured once. Short replies have a second set, since with the first their faint
sounds are lost, and "Eight." is heard as "A." With `light`, only the layers before the generator
have any.
"""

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
SampleIds = list[list[list[int]]]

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
    "hi": (
        "इन पाँच नावों में से हम कौन सी चुनें?|जज बहुत खुश थे.|अरे, अभी नहीं!|मेरी माँ रोज़ खाना बनाती है.",
        "हाँ.|अभी नहीं!|कौन सी?|अच्छा, ठीक.|सात.",
    ),
    "ja": (
        "この五つの船から、どれを選びますか?|先生は喜びました。|あ、まだです!|母は毎朝お茶を飲みます。",
        "はい。|まだです!|どの本?|あ、そう。|七つ。",
    ),
    "zh": (
        "这五条船我们应该选哪一条?|法官非常高兴。|啊,还没有!|我妈妈每天早上喝茶。",
        "是。|还没!|哪本书?|哦,好。|七。",
    ),
}
HEADROOM = 1.1  # the peaks of a long text, against these samples'


def samples(language: str, phonemizer: KokoroPhonemizer) -> SampleIds:
    """The utterances for a voice's usual statistics, and those for its short replies."""
    return [[*map(phonemizer.ids_of_text, texts.split("|"))] for texts in SAMPLES[language[:2]]]


def freeze(file: Path, folder: Path, styles: Tensor, texts: SampleIds, into: Path) -> None:
    """For Kokoro's own generator. `file` is the published graph, and `folder` has our parts."""
    published = Published(file)
    _write(lambda values, style, _: published.decoded(values, style), folder, styles, texts, into)


def freeze_light(model: Model, folder: Path, styles: Tensor, texts: SampleIds, into: Path) -> None:
    """For the light decoder, which has no statistics of its own: only the body's are measured."""
    body = Session(folder / BODY_GRAPH, cores(), once=True)
    weights = network.read_weights(network.WEIGHTS)

    def decode(values: Tensor, style: Tensor, short: bool) -> Sequence[Tensor]:
        of_light = network.conditioning(weights, network.voice_input(styles, short))
        conditioning = np.hstack([body_conditioning(body, values, style), of_light])
        return Renderer(model, Frozen(conditioning, 1), values)(0, len(values)), conditioning

    _write(decode, folder, styles, texts, into)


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


def _write(decode: Decode, folder: Path, styles: Tensor, texts: SampleIds, into: Path) -> None:
    with tqdm(desc="Preparing the voice", total=3, bar_format=PROGRESS_BAR) as progress:
        front = Front(folder, False, cores())
        conditionings, gains = [], []
        progress.update()
        for short, utterances in zip((False, True), texts, strict=True):
            sound, conditioning = decode(*encoded(front, styles, utterances), short)
            conditionings.append(conditioning)
            gains.append(loudness.gain(sound, HEADROOM))
            progress.update()
        np.savez(into, conditionings=conditionings, gains=gains)
