"""The work done once: for the model, write its graphs and prove them; for a voice, freeze it."""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
from tqdm import tqdm

from voicekit.audio import loudness, spectrum
from voicekit.errors import VoicekitError
from voicekit.machine import cores
from voicekit.reading import Reading
from voicekit.runtime import hub
from voicekit.runtime.graph import Graph, floats
from voicekit.runtime.onnx_runtime import Session
from voicekit.runtime.runner import Tensor
from voicekit.runtime.stages import Renderer
from voicekit.voices.kokoro import decoder, front
from voicekit.voices.kokoro.alphabet import KokoroPhonemizer
from voicekit.voices.kokoro.catalog import STYLE_SIZE
from voicekit.voices.kokoro.engine import MANIFEST, Network, style_for
from voicekit.voices.kokoro.source import FEATURES, Source

SAME_DB = 50
_BAR = "{desc}, once: {n}/{total} |{bar:20}| {elapsed}"
_SPECTRA = f"{decoder.ROOT}generator/Concat_3_output_0"
PROBE = "She thinks that your fresh apples may come by six."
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


class Published:
    """The published graph, with its inner values brought out."""

    def __init__(self, model: Path) -> None:
        with hub.reading(model):
            self.graph = Graph(onnx.load(model))
            self._norms = [self._norm(name) for name in decoder.norms(self.graph)]

    def whole(self, ids: Sequence[int], style: Tensor, *also: str) -> list[Tensor]:
        """The samples, the scales and shifts that its normalizations came to, and `also`."""
        inputs = {"input_ids": np.array([ids]), "style": style[None], "speed": np.ones(1, "f")}
        return self._run(inputs, also)

    def decoded(self, values: Tensor, style: Tensor) -> list[Tensor]:
        """The same from the front's values, by the decoder alone."""
        text, pitch, energy = self.graph.maker[front.FEATURES].input
        parts = np.split(values.T[None], [FEATURES - 2, FEATURES - 1, FEATURES], axis=1)
        inputs = dict(zip((text, pitch, energy), parts, strict=False))
        return self._run(inputs | {front.PITCH: parts[-1].T.reshape(1, -1), "style": style[None]})

    def _run(self, inputs: dict[str, Tensor], also: Sequence[str] = ()) -> list[Tensor]:
        inner = [name for norm in self._norms for name in norm]
        names = list(dict.fromkeys(["waveform", *also, *inner]))
        kind = onnx.helper.np_dtype_to_tensor_dtype
        declared = [
            onnx.helper.make_tensor_value_info(name, kind(value.dtype), value.shape)
            for name, value in inputs.items()
        ]
        model = self.graph.lift(self.graph.between(inputs, names), declared, [*map(floats, names)])
        found = dict(zip(names, Session(model.SerializeToString(), cores())(inputs), strict=True))
        mean, deviation, scale, shift = (
            np.concatenate([found[name].reshape(-1) for name in inner[at::4]]) for at in range(4)
        )
        speaker = np.stack([scale / deviation, shift - mean * scale / deviation])
        return [found["waveform"].reshape(-1), speaker, *(found[name] for name in also)]

    def _norm(self, name: str) -> tuple[str, str, str, str]:
        """The mean, deviation, scale and shift in `(x - mean) / deviation * scale + shift`."""
        maker, shift = self.graph.maker, f"{decoder.ROOT}{name}/Slice_1_output_0"
        scale, normal = maker[self.graph.readers[shift][0].input[0]].input
        centred, deviation = maker[normal].input
        return maker[centred].input[1], deviation, scale, shift


def prepare_model(model: Path, int8: bool, folder: Path) -> None:
    """The graphs are proved in float, with an utterance's own statistics."""
    with tqdm(desc="Preparing Kokoro", total=3 + int8, bar_format=_BAR) as progress:
        published = Published(model)
        progress.update()
        with hub.reading(model):
            _write(published.graph, False, folder)
        progress.update()
        _prove(published, Network(folder, cores()))
        progress.update()
        if int8:
            _write(published.graph, True, folder)
            progress.update()


def prepare_voice(model: Path, network: Network, styles: Tensor, language: str, file: Path) -> None:
    """Statistics are from one pass: those of several would not agree from layer to layer."""
    with tqdm(desc="Preparing the voice", total=3, bar_format=_BAR) as progress:
        published, speakers, gains = Published(model), [], []
        progress.update()
        for texts in SAMPLES[language[:2]]:
            utterances = [_ids(text, language) for text in texts.split("|")]
            rows = [style_for(styles, len(ids) - 2) for ids in utterances]
            values = [
                network.front(ids, row, np.ones(len(ids), np.float32)).values
                for ids, row in zip(utterances, rows, strict=True)
            ]
            samples, speaker = published.decoded(np.concatenate(values), np.mean(rows, axis=0))
            speakers.append(speaker)
            gains.append(loudness.gain(samples, HEADROOM))
            progress.update()
        np.savez(file, speakers=speakers, gains=gains)


def _ids(text: str, language: str) -> list[int]:
    phonemizer = KokoroPhonemizer(language)
    return phonemizer.ids(phonemizer.utterance([*map(Reading, text.split())]).symbols)


def _write(graph: Graph, int8: bool, folder: Path) -> None:
    def saved(model: onnx.ModelProto, name: str) -> str:
        onnx.save(model, folder / f"{name}.onnx")
        return f"{name}.onnx"

    stages = []
    for at, branches in enumerate(decoder.stages(graph, int8)):
        files = [saved(branch.model, f"stage{at}-{n}") for n, branch in enumerate(branches)]
        stages.append((files, branches[0].ratio, max(branch.margin for branch in branches)))
    mix = graph.maker[f"{decoder.ROOT}generator/m_source/l_linear/Add_output_0"]
    weights = graph.value(graph.maker[mix.input[1]].input[1])
    manifest = {
        "int8": int8,
        "front": [saved(part, f"front{at}") for at, part in enumerate(front.parts(graph, int8))],
        "source": Source(weights.reshape(-1).tolist(), graph.value(mix.input[0]).item()),
        "stages": stages,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest))


def _prove(published: Published, network: Network) -> None:
    """The stages get the published spectra, since the phases of faint bins are rounding noise."""
    ids, style = _ids(PROBE, "en-us"), np.zeros(STYLE_SIZE, np.float32)
    samples, speaker, features, spectra = published.whole(ids, style, front.FEATURES, _SPECTRA)
    ours = network.front(ids, style, np.ones(len(ids), np.float32)).values[:, :FEATURES]
    frames, margin = features.shape[2], network.margin_frames
    latents = np.concatenate([features[0], spectra[0].T[1:].reshape(frames, -1).T])
    renderer = Renderer(network.stages, latents[None, :, None], speaker.T[None, :, None])
    windows = pairwise([margin, frames // 2, frames - margin])
    windowed = np.concatenate([renderer.render(*window) for window in windows])
    pairs = (
        (features[0].T.reshape(-1), ours.reshape(-1)),
        (samples.reshape(frames, -1)[margin:-margin].reshape(-1), windowed),
    )
    if not all(spectrum.snr_db(*pair) >= SAME_DB for pair in pairs):
        raise VoicekitError(
            "Kokoro's windowed graphs do not sound like the published one: "
            "the model or ONNX Runtime has changed, so update voicekit"
        )
