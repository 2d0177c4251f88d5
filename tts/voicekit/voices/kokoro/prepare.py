"""The work done once for the model: write its parts, and prove them against the published graph."""

import json
from pathlib import Path

import numpy as np
import onnx
from tqdm import tqdm

from voicekit.audio import loudness
from voicekit.errors import VoicekitError
from voicekit.model_files import hub
from voicekit.nn.cpu import storage
from voicekit.onnx_graphs.graph import Graph
from voicekit.process.machine import cores
from voicekit.types import Tensor
from voicekit.voices.kokoro import engine, front, model
from voicekit.voices.kokoro.alphabet import KokoroPhonemizer
from voicekit.voices.kokoro.catalog import STYLE_SIZE
from voicekit.voices.kokoro.engine import Front
from voicekit.voices.kokoro.harmonics import FEATURES, FRAME_SAMPLES, TEXT_CHANNELS, Harmonics
from voicekit.voices.kokoro.published import FEATURES_NAME, PITCH_NAME, SPECTRA_NAME, Published

SAME_DB = 50
EDGE_FRAMES = 16  # at each end, where ours pad in other places than the published graph does
PROGRESS_BAR = "{desc}, once: {n}/{total} |{bar:20}| {elapsed}"
PROBE = "She thinks that your fresh apples may come by six."  # int8 is balanced on it too


def prepare_model(file: Path, folder: Path) -> None:
    """Write the parts, and prove them in float32 with an utterance's own statistics."""
    ids, style = KokoroPhonemizer("en-us").ids_of_text(PROBE), np.zeros(STYLE_SIZE, np.float32)
    with tqdm(desc="Preparing Kokoro", total=3, bar_format=PROGRESS_BAR) as progress:
        published = Published(file)
        with hub.reading(file):
            inner = FEATURES_NAME, SPECTRA_NAME, PITCH_NAME
            samples, conditioning, features, spectra, pitch_hz = published.whole(ids, style, *inner)
            progress.update()
            _write_front(published.graph, folder)
            onnx.save(published.body(), folder / engine.BODY_GRAPH)
            progress.update()
            # The generator gets the published spectra: the phases of faint bins are rounding noise.
            inputs = features[0].T, spectra[0].T[1:]
            hidden, sound = _write_decoder(published.graph, folder, *inputs, conditioning)
        np.savez(folder / engine.PROBED, hidden=hidden, pitch_hz=pitch_hz.reshape(-1))
        values = Front(folder, False, cores())(ids, style, np.ones(len(ids), np.float32)).values
        middle = slice(EDGE_FRAMES * FRAME_SAMPLES, -EDGE_FRAMES * FRAME_SAMPLES)
        pairs = (inputs[0].ravel(), values[:, :FEATURES].ravel()), (samples[middle], sound[middle])
        if not all(loudness.snr_db(*pair) >= SAME_DB for pair in pairs):
            raise VoicekitError(
                "Kokoro's windowed parts do not sound like the published graph: "
                "the model or ONNX Runtime has changed, so update voicekit"
            )
        progress.update()


def _write_front(graph: Graph, folder: Path) -> None:
    for int8 in (False, True):
        for name, part in zip(engine.FRONT_PARTS, front.parts(graph, int8), strict=True):
            onnx.save(part, folder / engine.front_file(name, int8))


def _write_decoder(
    graph: Graph, folder: Path, features: Tensor, spectra: Tensor, conditioning: Tensor
) -> tuple[Tensor, Tensor]:
    """Gives the body's output and the samples that it makes of these inputs."""
    mix = graph.maker[f"{model.ROOT}generator/m_source/l_linear/Add_output_0"]
    weights = graph.value(graph.maker[mix.input[1]].input[1])
    source = Harmonics(weights.reshape(-1).tolist(), graph.value(mix.input[0]).item())
    (folder / engine.SOURCE).write_text(json.dumps(source))
    body = model.body(graph)
    of_body, of_generator = np.hsplit(conditioning, [body.layout.conditioning_size])
    x = storage.store(body, folder / engine.BODY, np.hsplit(features, [TEXT_CHANNELS]), of_body)
    hops = storage.store(
        model.generator(graph), folder / engine.GENERATOR, [x, spectra], of_generator
    )
    return x, hops.reshape(-1)
