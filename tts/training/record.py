"""Record Kokoro's generator at work: what it reads, and the sound that it makes of it.

Reads a folder of Kokoro's voices. Writes each voice's statistics to teachers/, a voice or a blend
to each file in lessons/, and other sentences of each voice to exams/. What is there already stays.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from tqdm import tqdm

from training import texts
from voicekit.errors import InputError
from voicekit.nn.backend import Backend
from voicekit.nn.cpu import instruction_sets
from voicekit.nn.stream import Stream
from voicekit.process.machine import cores
from voicekit.types import Tensor
from voicekit.voices.kokoro import catalog, engine, freezing, loading
from voicekit.voices.kokoro.engine import Front, Model, style_for
from voicekit.voices.kokoro.harmonics import FEATURES, TEXT_CHANNELS
from voicekit.voices.kokoro.published import Published

LEAST_FRAMES = 440  # of a recording, which is 11 s
BLENDED, SHORT = 0.25, 0.12  # shares of the lessons


def record(voices: Path, folder: Path, lessons: int) -> None:
    """Each recording has its own seed, so the order in which they are made changes nothing."""
    files = sorted(voices.glob("[a-z][fm]_*.bin"))
    if len(files) < 3:
        raise InputError(
            f"{voices} must have three or more of Kokoro's voices, such as af_heart.bin"
        )
    for part in ("teachers", "lessons", "exams"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    if unmeasured := [file for file in files if not _teacher(folder, file.stem).exists()]:
        _measure(unmeasured, folder)
    names = [file.stem for file in files]
    wanted = [(_exam, folder / f"exams/{number:05}.npz") for number in range(len(names))]
    wanted += [(_lesson, folder / f"lessons/{number:05}.npz") for number in range(lessons)]
    pool = ProcessPoolExecutor(cores(), get_context("spawn"))
    try:
        jobs = [
            pool.submit(make, folder, names, file) for make, file in wanted if not file.exists()
        ]
        for job in tqdm(jobs, "Recording"):
            job.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _teacher(folder: Path, name: str) -> Path:
    return folder / "teachers" / f"{name}.npz"


def _measure(files: Sequence[Path], folder: Path) -> None:
    """Freeze these voices as the library does, those of the languages that it refuses too."""
    published = Published(catalog.model())
    front = Front(loading.folder(Backend(instruction_sets.float32(), 1)), False, cores())
    for file in tqdm(files, "Measuring voices"):
        styles, samples = catalog.styles(file), texts.samples(texts.LANGUAGES[file.stem[0]])
        conditionings = [published.decoded(*freezing.encoded(front, styles, s))[1] for s in samples]
        _save(_teacher(folder, file.stem), styles=styles, conditionings=np.array(conditionings))


def _lesson(folder: Path, names: Sequence[str], file: Path) -> None:
    """The voices take turns, and some are blended with others."""
    rng, first = random.Random(int(file.stem)), names[int(file.stem) % len(names)]
    voices, shares = [first], [1.0]
    if rng.random() < BLENDED:
        voices += rng.sample(names, rng.choice([1, 1, 2]))
        shares = [rng.uniform(0.2, 1) for _ in voices]
    short = rng.random() < SHORT
    _record(
        folder, voices, shares, short, texts.short_reply if short else texts.sentence, rng, file
    )


def _exam(folder: Path, names: Sequence[str], file: Path) -> None:
    name = names[int(file.stem)]
    _record(folder, [name], [1.0], False, texts.exam_sentence, random.Random(name), file)


def _record(
    folder: Path,
    voices: list[str],
    shares: list[float],
    short: bool,
    text: Callable[[str, random.Random], str],
    rng: random.Random,
    file: Path,
) -> None:
    model = loading.model(Backend.chosen(True, 1, "cpu"), light=False)
    language = texts.LANGUAGES[voices[0][0]]
    teachers = [dict(np.load(_teacher(folder, name))) for name in voices]
    styles, conditionings = (_mean(teachers, part, shares) for part in ("styles", "conditionings"))
    said: list[Tensor] = []
    while sum(map(len, said)) < LEAST_FRAMES:
        ids = texts.ids(text(language, rng), language)
        if 2 < len(ids) <= (engine.SHORT_IDS if short else engine.MAX_IDS):
            said.append(_utterance(model, ids, styles, not short and rng.random() < 0.5, rng))
    decoded = _decoded(model, np.concatenate(said), conditionings[int(short)])
    _save(file, voices=np.array(voices), shares=np.array(shares), short=np.array(short), **decoded)


def _mean(teachers: Sequence[Mapping[str, Tensor]], part: str, shares: list[float]) -> Tensor:
    arrays = [each[part][: engine.MAX_IDS] for each in teachers]
    return np.asarray(np.average(arrays, axis=0, weights=shares), np.float32)


def _utterance(
    model: Model, ids: list[int], styles: Tensor, live: bool, rng: random.Random
) -> Tensor:
    """The front's values at some speed, with as little silence as the library leaves."""
    style = style_for(styles, max(len(ids) - 2, engine.TYPICAL_IDS * live))
    speeds = np.full(len(ids), rng.choice([1, rng.uniform(0.7, 1.3)]), np.float32)
    speeds[0] = max(1, speeds[0])
    values, counts = model.front(ids, style, speeds)
    edges = engine.heard_edges(ids, counts, speeds)
    return values[max(0, edges[0] - 1) : edges[-1] + 1]


def _decoded(model: Model, values: Tensor, conditioning: Tensor) -> dict[str, Tensor]:
    text, curves, pitches = np.hsplit(values, [TEXT_CHANNELS, FEATURES])
    frames, pitch_hz = len(values), pitches.reshape(-1)
    of_body, of_generator = np.hsplit(conditioning, [model.body.layout.conditioning_size])
    body, generator = Stream(model.body, of_body), Stream(model.vocoder.program, of_generator)
    generator.cut([body.cut([0, 0], frames), 0], frames)
    hidden = body.read(0, frames, [lambda a, b: text[a:b], lambda a, b: curves[a:b]])
    sound = model.vocoder.read(generator, 0, frames, lambda a, b: hidden[2 * a : 2 * b], pitch_hz)
    return {"hidden": hidden.astype("f2"), "pitch_hz": pitch_hz, "sound": sound.astype("f2")}


def _save(file: Path, **arrays: Tensor) -> None:
    """Whole or not at all, since a file that is there is not made again."""
    with (part := file.with_suffix(".part")).open("wb") as opened:
        np.savez(opened, allow_pickle=False, **arrays)
    part.replace(file)
