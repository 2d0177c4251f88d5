"""How near the light decoder comes to Kokoro's own, in each voice, on sentences that are new to it.

Reads exams/ and the exported weights, and runs them as the library does. Writes scores.md, and
spectrograms.png with the worst voices. The two judges have no part in training.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
import soxr
import torch
from matplotlib.figure import Figure
from pesq import pesq
from tqdm import tqdm

from training import export, lessons
from voicekit.nn.backend import Backend
from voicekit.types import Tensor
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE
from voicekit.voices.kokoro.light import network

JUDGES_RATE = 16000
JUDGED_SAMPLES = 122880  # 7.7 s, which Distill-MOS hears at once
DRAWN_VOICES, DRAWN_SAMPLES = 4, 2 * SAMPLE_RATE


def score(folder: Path, file: Path) -> None:
    """`file` has the weights."""
    say = export.library_decoder(network.read_weights(file), Backend.chosen(True, 1, "cpu"))
    mos, sounds, scores = _distill_mos(), {}, {}
    for exam in tqdm(lessons.read(folder, "exams"), "Scoring"):
        [name] = exam.names
        sounds[name] = [exam.gain * each for each in (exam.sound.astype(np.float32), say(exam))]
        heard = [soxr.resample(each, SAMPLE_RATE, JUDGES_RATE) for each in sounds[name]]
        full, light = (mos(each[:JUDGED_SAMPLES]) for each in heard)
        scores[name] = full, light - full, pesq(JUDGES_RATE, *heard, "wb")
    worst = sorted(scores, key=lambda name: scores[name][1])[:DRAWN_VOICES]
    _draw({name: sounds[name] for name in worst}, folder / "spectrograms.png")
    rows = {"All": np.mean([*scores.values()], axis=0), **scores}
    lines = ["| Voice | MOS of `fast` | Change with `light` | PESQ |", "|---|---|---|---|"]
    lines += ["| {} | {:.2f} | {:+.2f} | {:.2f} |".format(name, *row) for name, row in rows.items()]
    (folder / "scores.md").write_text(table := "\n".join(lines) + "\n")
    print(table)


def _distill_mos() -> Callable[[Tensor], float]:
    """Microsoft's estimate of listeners' scores, from 1 to 5."""
    # Only its command needs torchaudio, which does not load beside a PyTorch built for processors.
    sys.modules["torchaudio"] = ModuleType("torchaudio")
    import distillmos

    model = distillmos.ConvTransformerSQAModel().eval().requires_grad_(False)
    return lambda sound: float(model(torch.tensor(0.7 * sound / np.abs(sound).max())[None]))


def _draw(sounds: dict[str, list[Tensor]], file: Path) -> None:
    figure = Figure((18, 4 * len(sounds)), layout="tight")
    for row, (name, pair) in zip(figure.subplots(len(sounds), 2), sounds.items(), strict=True):
        for axes, precision, sound in zip(row, ("fast", "light"), pair, strict=True):
            shown = sound[:DRAWN_SAMPLES] + 1e-7  # so that silence has a logarithm
            axes.specgram(shown, NFFT=768, Fs=SAMPLE_RATE, noverlap=700, vmin=-115, vmax=-40)
            axes.set(title=f"{name}, {precision}", ylim=(0, 9000))
    figure.savefig(file)
