"""sherpa-onnx on our voice. It has no phonemizer of its own, so it is given Piper's phonemes.

Run as a module, it speaks each line of standard input as raw float32.
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from piper import PiperConfig, PiperVoice

from voicekit.audio.clip import Samples
from voicekit.errors import extra
from voicekit.process.machine import cores


def convert(model: Path, config_file: Path, folder: Path) -> None:
    """Write the voice with the metadata and the token list that sherpa-onnx wants."""
    import onnx

    config, graph = json.loads(config_file.read_bytes()), onnx.load(model)
    facts = {"model_type": "vits", "comment": "piper", "language": "English", "n_speakers": "1"}
    onnx.helper.set_model_props(
        graph, {**facts, "sample_rate": str(config["audio"]["sample_rate"])}
    )
    onnx.save(graph, folder / "model.onnx")
    (folder / "config.json").write_text(json.dumps(config))
    lines = (f"{symbol} {ids[0]}\n" for symbol, ids in config["phoneme_id_map"].items())
    (folder / "tokens.txt").write_text("".join(lines), encoding="utf-8")


def load(folder: Path, threads: int) -> Callable[[str], Iterator[Samples]]:
    """A function that gives a sentence at a time."""
    with extra("peers"):
        import sherpa_onnx as s

    vits = s.OfflineTtsVitsModelConfig(
        str(folder / "model.onnx"), tokens=str(folder / "tokens.txt")
    )
    engine = s.OfflineTts(s.OfflineTtsConfig(s.OfflineTtsModelConfig(vits, num_threads=threads)))
    # Through PiperVoice, which sets espeak up once. A second set-up frees tables still in use.
    piper = PiperVoice(
        None, PiperConfig.from_dict(json.loads((folder / "config.json").read_bytes()))
    )

    def say(text: str) -> Iterator[Samples]:
        for phonemes in filter(None, piper.phonemize(text)):
            options = s.GenerationConfig()
            options.phoneme_codepoints, options.silence_scale = [list(map(ord, phonemes))], 1.0
            yield np.asarray(engine.generate(text, options).samples, np.float32)

    return say


if __name__ == "__main__":
    speaker = load(Path(sys.argv[1]), cores())
    for samples in (samples for line in sys.stdin for samples in speaker(line)):
        sys.stdout.buffer.write(samples.tobytes())
