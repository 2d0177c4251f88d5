"""The recorded lessons, as the student's inputs and the sound that is wanted of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from voicekit.errors import InputError
from voicekit.types import Tensor
from voicekit.voices.kokoro.harmonics import PITCH_SAMPLES
from voicekit.voices.kokoro.light import network, synthesis

SPEECH_RMS = 0.07  # all voices are compared at this level, so that quiet ones count as much


class Lesson(NamedTuple):
    """One recording. It has a step for each pitch."""

    number: int
    names: list[str]  # of the voice, or of the parts of a blend
    voice: Tensor
    hidden: Tensor
    pitch_hz: Tensor
    pitch: Tensor  # its features
    excitation: Tensor
    sound: Tensor
    gain: float


class Batch(NamedTuple):
    """Parts of lessons, of one length."""

    voice: torch.Tensor
    hidden: torch.Tensor
    pitch: torch.Tensor
    excitation: torch.Tensor
    noise: torch.Tensor
    sound: torch.Tensor
    gain: torch.Tensor


def read(folder: Path, kind: str) -> list[Lesson]:
    """The "lessons" or the "exams" that `record` has written."""
    styles = {file.stem: np.load(file)["styles"] for file in folder.glob("teachers/*.npz")}
    if not (files := sorted(folder.glob(f"{kind}/*.npz"))):
        raise InputError(f"{folder} has no {kind}: record them first")
    return [_lesson(file, styles) for file in files]


def _lesson(file: Path, styles: dict[str, Tensor]) -> Lesson:
    with np.load(file) as stored:
        names, pitch_hz, sound = stored["voices"].tolist(), stored["pitch_hz"], stored["sound"]
        parts = [network.voice_input(styles[name], bool(stored["short"])) for name in names]
        power = np.square(sound.astype(np.float32)).reshape(-1, PITCH_SAMPLES).mean(axis=1)
        return Lesson(
            int(file.stem),
            names,
            np.average(parts, axis=0, weights=stored["shares"]),
            stored["hidden"],
            pitch_hz,
            synthesis.pitch_features(pitch_hz),
            synthesis.excitation(pitch_hz, np.arange(len(sound))).astype(np.float16),
            sound,
            SPEECH_RMS / float(np.sqrt(power[power > power.max() / 1000].mean())),
        )


def batch(lessons: Sequence[Lesson], noise: Tensor, size: int, steps: int, seed: int) -> Batch:
    """`size` parts drawn at random, each of this many steps."""
    rng, rows, count = np.random.default_rng(seed), [], steps * PITCH_SAMPLES
    lengths = np.array([len(lesson.hidden) for lesson in lessons])
    for index in rng.choice(len(lessons), size, p=lengths / lengths.sum()):
        lesson, start = lessons[index], rng.integers(lengths[index] - steps)
        part = slice(start, start + steps)
        samples = slice(part.start * PITCH_SAMPLES, part.stop * PITCH_SAMPLES)
        inputs = lesson.voice, lesson.hidden[part], lesson.pitch[part]
        sources = lesson.excitation[:, samples], noise[rng.integers(len(noise) - count) :][:count]
        rows.append((*inputs, *sources, lesson.sound[samples], [lesson.gain]))
    return Batch(*(torch.from_numpy(np.array(each)).float() for each in zip(*rows, strict=True)))
