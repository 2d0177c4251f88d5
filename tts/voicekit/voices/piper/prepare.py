"""The work done once for each voice: cut it, prove the cut, and measure its loudness."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
from piper import PiperConfig

from voicekit.audio import loudness
from voicekit.audio.clip import Samples
from voicekit.errors import brief
from voicekit.model_files import hub
from voicekit.nn.backend import Backend
from voicekit.nn.cpu import compiler, instruction_sets, storage
from voicekit.onnx_graphs.graph import Graph, StructureError
from voicekit.onnx_graphs.session import Session
from voicekit.process.machine import cores
from voicekit.voices.piper import engine, probe
from voicekit.voices.piper.encoder import rebuild
from voicekit.voices.piper.engine import CutEngine, Encoder, WholeEngine, model_inputs
from voicekit.voices.piper.export import Export
from voicekit.voices.voice import Style

HEADROOM = 1.5  # the peaks of a long text, against the probe's
SAME_DB = 60


def prepare(model: Path, config: PiperConfig, manifest: Path) -> None:
    """Write the manifest, and the parts beside it, unless the voice cannot be cut."""
    folder, ids = manifest.parent, probe.ids(config, probe.PROOF)
    found: dict[str, object] = {}
    with ThreadPoolExecutor() as pool:  # these need no lock of Python's, so other cores take them
        for instruction_set in (instruction_sets.float32(), instruction_sets.available()[0]):
            pool.submit(compiler.loaded, instruction_set)
        published = pool.submit(_published, model, config, ids)
        try:
            encoder = _write_parts(Graph(onnx.load(model)), config, ids, folder)
            parts = CutEngine(folder, encoder, Backend(instruction_sets.float32(), cores()))
            for sid, reference in published.result().items():
                if not loudness.snr_db(reference, probe.sound(parts, ids, sid)) >= SAME_DB:
                    raise StructureError("the parts do not sound like the whole")
        except OSError:
            raise
        except Exception as error:  # an export that we do not know may fail in any way
            for file in folder.iterdir():
                file.unlink()
            found["not_cut_because"] = brief(error)
    found["gain"] = loudness.gain(published.result()[0], HEADROOM)
    manifest.write_text(json.dumps(found))


def _published(model: Path, config: PiperConfig, ids: list[int]) -> dict[int, Samples]:
    """What the whole graph makes of the ids, for its first and its last speaker."""
    with hub.reading(model):
        whole = WholeEngine(Session(model, 1, once=True), config)
        return {sid: probe.sound(whole, ids, sid) for sid in {0, max(0, config.num_speakers - 1)}}


def _write_parts(graph: Graph, config: PiperConfig, ids: list[int], folder: Path) -> Encoder:
    export = Export(graph)
    encoder = cut = export.encoder()
    with suppress(Exception):  # the cut encoder serves any voice whose weights we do not know
        rebuilt, inputs = rebuild(graph, int8=False), model_inputs(config, ids, Style(seed=0))
        ours, theirs = (
            Session(each.SerializeToString(), cores(), once=True)(inputs) for each in (rebuilt, cut)
        )
        pairs = zip(ours, theirs, strict=True)
        if all(np.allclose(a.reshape(-1), b.reshape(-1), atol=1e-3) for a, b in pairs):
            encoder = rebuilt
    if encoder is not cut:
        onnx.save(rebuild(graph, int8=True), folder / engine.INT8_ENCODER)
    onnx.save(encoder, folder / engine.ENCODER)
    if speakers := export.speakers():
        onnx.save(speakers, folder / engine.SPEAKERS)

    stored, style = Encoder(folder, config, cores()), Style(config.num_speakers // 2, seed=0)
    latents, _ = stored.latents(probe.ids(config, probe.TYPICAL), style)
    of_flow, of_decoder = np.hsplit(
        stored.conditioning(style.sid), [export.flow.layout.conditioning_size]
    )
    flowed = storage.store(export.flow, folder / engine.FLOW, np.hsplit(latents, 2), of_flow)
    storage.store(export.decoder, folder / engine.DECODER, [flowed], of_decoder)
    return stored
