"""The work done once: for the model, write its graphs and prove them; for a voice, freeze it."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from tqdm import tqdm

from voicekit.audio import loudness
from voicekit.errors import VoicekitError
from voicekit.nn.cpu import storage
from voicekit.runtime import hub
from voicekit.runtime.graph import Graph, floats
from voicekit.runtime.machine import cores
from voicekit.runtime.onnx_runtime import Session
from voicekit.types import Reading, Tensor
from voicekit.voices.kokoro import engine, front, model
from voicekit.voices.kokoro.alphabet import KokoroPhonemizer
from voicekit.voices.kokoro.catalog import STYLE_SIZE
from voicekit.voices.kokoro.engine import Front, style_for
from voicekit.voices.kokoro.harmonics import FEATURES, FRAME_SAMPLES, TEXT_CHANNELS, Harmonics

SAME_DB = 50
EDGE_FRAMES = 16  # at each end, where ours pad in other places than the published graph does
_BAR = "{desc}, once: {n}/{total} |{bar:20}| {elapsed}"
_FEATURES = f"{model.ROOT}Concat_output_0"  # [1, channels, frames]
_PITCH = "/encoder/Reshape_output_0"  # in Hz, twice for each frame
_SPECTRA = f"{model.ROOT}generator/Concat_3_output_0"
PROBE = "She thinks that your fresh apples may come by six."  # int8 is balanced on it too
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

    def __init__(self, file: Path) -> None:
        with hub.reading(file):
            self.graph = Graph(onnx.load(file))
            self._norms = [self._norm(name) for name in model.norms(self.graph)]

    def whole(self, ids: Sequence[int], style: Tensor, *also: str) -> list[Tensor]:
        """The samples, the scales and shifts that its normalizations came to, and `also`."""
        inputs = {"input_ids": np.array([ids]), "style": style[None], "speed": np.ones(1, "f")}
        return self._run(inputs, also)

    def decoded(self, values: Tensor, style: Tensor) -> list[Tensor]:
        """The same from the front's values, by the decoder alone."""
        text, pitch, energy = self.graph.maker[_FEATURES].input
        parts = np.split(values.T[None], [TEXT_CHANNELS, TEXT_CHANNELS + 1, FEATURES], axis=1)
        inputs = dict(zip((text, pitch, energy), parts, strict=False))
        return self._run(inputs | {_PITCH: parts[-1].T.reshape(1, -1), "style": style[None]})

    def _run(self, inputs: dict[str, Tensor], also: Sequence[str] = ()) -> list[Tensor]:
        inner = [name for norm in self._norms for name in norm]
        names = list(dict.fromkeys(["waveform", *also, *inner]))
        kind = onnx.helper.np_dtype_to_tensor_dtype
        declared = [
            onnx.helper.make_tensor_value_info(name, kind(value.dtype), value.shape)
            for name, value in inputs.items()
        ]
        part = self.graph.lift(self.graph.between(inputs, names), declared, [*map(floats, names)])
        outputs = Session(part.SerializeToString(), cores(), once=True)(inputs)
        found = dict(zip(names, outputs, strict=True))
        mean, deviation, scale, shift = (
            np.concatenate([found[name].reshape(-1) for name in inner[at::4]]) for at in range(4)
        )
        speaker = np.stack([scale / deviation, shift - mean * scale / deviation])
        return [found["waveform"].reshape(-1), speaker, *(found[name] for name in also)]

    def _norm(self, name: str) -> tuple[str, str, str, str]:
        """The mean, deviation, scale and shift in `(x - mean) / deviation * scale + shift`."""
        maker, shift = self.graph.maker, f"{model.ROOT}{name}/Slice_1_output_0"
        scale, normal = maker[self.graph.readers[shift][0].input[0]].input
        centred, deviation = maker[normal].input
        return maker[centred].input[1], deviation, scale, shift


def prepare_model(file: Path, folder: Path) -> None:
    """Write the parts, and prove them in float32 with an utterance's own statistics."""
    ids, style = _ids(PROBE, "en-us"), np.zeros(STYLE_SIZE, np.float32)
    with tqdm(desc="Preparing Kokoro", total=3, bar_format=_BAR) as progress:
        published = Published(file)
        with hub.reading(file):
            samples, speaker, features, spectra = published.whole(ids, style, _FEATURES, _SPECTRA)
            progress.update()
            _write_front(published.graph, folder)
            progress.update()
            # The generator gets the published spectra: the phases of faint bins are rounding noise.
            inputs = features[0].T, spectra[0].T[1:]
            sound = _write_decoder(published.graph, folder, *inputs, speaker)
        values = Front(folder, False, cores())(ids, style, np.ones(len(ids), np.float32)).values
        middle = slice(EDGE_FRAMES * FRAME_SAMPLES, -EDGE_FRAMES * FRAME_SAMPLES)
        pairs = (inputs[0].ravel(), values[:, :FEATURES].ravel()), (samples[middle], sound[middle])
        if not all(loudness.snr_db(*pair) >= SAME_DB for pair in pairs):
            raise VoicekitError(
                "Kokoro's windowed parts do not sound like the published graph: "
                "the model or ONNX Runtime has changed, so update voicekit"
            )
        progress.update()


def prepare_voice(file: Path, folder: Path, styles: Tensor, language: str, into: Path) -> None:
    """Statistics are from one pass: those of several would not agree from layer to layer."""
    with tqdm(desc="Preparing the voice", total=3, bar_format=_BAR) as progress:
        published, speakers, gains = Published(file), [], []
        read = Front(folder, False, cores())
        progress.update()
        for texts in SAMPLES[language[:2]]:
            utterances = [_ids(text, language) for text in texts.split("|")]
            rows = [style_for(styles, len(ids) - 2) for ids in utterances]
            values = [
                read(ids, row, np.ones(len(ids), np.float32)).values
                for ids, row in zip(utterances, rows, strict=True)
            ]
            samples, speaker = published.decoded(np.concatenate(values), np.mean(rows, axis=0))
            speakers.append(speaker)
            gains.append(loudness.gain(samples, HEADROOM))
            progress.update()
        np.savez(into, speakers=speakers, gains=gains)


def _ids(text: str, language: str) -> list[int]:
    phonemizer = KokoroPhonemizer(language)
    return phonemizer.ids(phonemizer.utterance([*map(Reading, text.split())]).symbols)


def _write_front(graph: Graph, folder: Path) -> None:
    for int8 in (False, True):
        for name, part in zip(engine.FRONT_PARTS, front.parts(graph, int8), strict=True):
            onnx.save(part, folder / engine.front_file(name, int8))


def _write_decoder(
    graph: Graph, folder: Path, features: Tensor, spectra: Tensor, speaker: Tensor
) -> Tensor:
    """Gives the samples that it makes of these inputs."""
    mix = graph.maker[f"{model.ROOT}generator/m_source/l_linear/Add_output_0"]
    weights = graph.value(graph.maker[mix.input[1]].input[1])
    source = Harmonics(weights.reshape(-1).tolist(), graph.value(mix.input[0]).item())
    (folder / engine.SOURCE).write_text(json.dumps(source))
    body = model.body(graph)
    of_body, of_generator = np.hsplit(speaker, [body.layout.speaker_size])
    x = storage.store(body, folder / engine.BODY, np.hsplit(features, [TEXT_CHANNELS]), of_body)
    hops = storage.store(
        model.generator(graph), folder / engine.GENERATOR, [x, spectra], of_generator
    )
    return hops.reshape(-1)
