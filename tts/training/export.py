"""Write the student's weights as the library reads them, and prove that both make the same sound.

Reads checkpoint.pt and an exam. All that is linear is folded into the layer that follows it.
"""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch

from training import lessons
from training.lessons import Lesson
from training.student import BLOCK_GAIN, FINE_WIDTH, VOICE_GAIN, Conditioning, Convolution, Student
from training.train import trained
from voicekit.audio import loudness
from voicekit.errors import VoicekitError
from voicekit.nn.backend import Backend
from voicekit.nn.cpu import instruction_sets
from voicekit.nn.stream import Stream
from voicekit.types import Tensor
from voicekit.voices.kokoro import loading
from voicekit.voices.kokoro.engine import PROBED
from voicekit.voices.kokoro.harmonics import FRAME_SAMPLES
from voicekit.voices.kokoro.light import decoder, network

SAME_DB = 40  # the weights are stored in float16


def export(folder: Path, file: Path) -> None:
    """`file` is replaced only by weights that have passed."""
    student = trained(folder).requires_grad_(False)
    weights = _weights(student)
    exam = lessons.read(folder, "exams")[0]
    say = library_decoder(weights, Backend(instruction_sets.float32(), 1))
    inside = slice(FRAME_SAMPLES, -FRAME_SAMPLES)  # the two pad their ends differently
    likeness_db = loudness.snr_db(_by_student(student, exam)[inside], say(exam)[inside])
    if likeness_db < SAME_DB:
        raise VoicekitError(
            f"the library's sound is within only {likeness_db:.0f} dB of the student's"
        )
    network.write_weights(file, weights)
    print(f"Wrote {file}: {file.stat().st_size / 1e6:.1f} MB, the same to {likeness_db:.0f} dB")


def library_decoder(weights: Mapping[str, Tensor], backend: Backend) -> Callable[[Lesson], Tensor]:
    """A function from a recording to the sound that the library makes of it, with these weights."""
    weights = {name: each.astype(np.float32) for name, each in weights.items()}
    with tempfile.TemporaryDirectory() as scratch:
        decoder.store(weights, loading.folder(backend) / PROBED, Path(scratch))
        light = decoder.LightDecoder(Path(scratch), backend)

    def say(lesson: Lesson) -> Tensor:
        hidden, frames = lesson.hidden.astype(np.float32), len(lesson.sound) // FRAME_SAMPLES
        stream = Stream(light.program, network.conditioning(weights, lesson.voice.astype("f")))
        stream.cut([0, 0], frames)
        return light.read(stream, 0, frames, lambda a, b: hidden[2 * a : 2 * b], lesson.pitch_hz)

    return say


def _weights(student: Student) -> dict[str, Tensor]:
    layers = {}  # each has [taps, channels, outputs], and a bias
    for name, module in student.named_modules():
        if isinstance(module, Convolution):
            gain = BLOCK_GAIN if name.endswith(".down") else 1
            values = module.weight.T.reshape(module.taps, -1, module.out_features)
            layers[name] = gain * values, None if module.bias is None else gain * module.bias

    values, bias = layers["hidden"]
    values = values / student.hidden_deviation[:, None]
    layers["hidden"] = values, bias - student.hidden_mean @ values[0]
    layers["doubling"] = torch.cat(layers["doubling"][0].split(FINE_WIDTH, -1)), None
    values, bias = student.spread_head()
    layers["head"] = values.T[None], bias

    # Modules are listed in the order in which they are used.
    parts = [module for module in student.modules() if isinstance(module, Conditioning)]
    values = torch.cat([part.weight.reshape(2, -1, part.in_features) for part in parts], 1).mT
    bias = torch.cat([part.bias.reshape(2, -1) for part in parts], 1) + torch.tensor([[1], [0]])
    layers["conditioning"] = values, bias + student.embedded(student.voice_mean) @ values

    halves = {f"{name}.weight": values for name, (values, _) in layers.items()}
    halves["noise"] = student.noise
    singles = {f"{name}.bias": bias for name, (_, bias) in layers.items() if bias is not None}
    singles["voice.mean"] = student.voice_mean
    singles["voice.weight"] = VOICE_GAIN * student.voice_whitening @ student.voice.weight.T
    halves = {name: each.half() for name, each in halves.items()}
    return {name: each.numpy() for name, each in (halves | singles).items()}


def _by_student(student: Student, lesson: Lesson) -> Tensor:
    noise = np.resize(student.noise.numpy(), len(lesson.sound))
    hidden, pitch, voice, excitation, noise = (
        torch.tensor(each).float()[None]
        for each in (lesson.hidden, lesson.pitch, lesson.voice, lesson.excitation, noise)
    )
    sound, _ = student.sound(student.rows(hidden, pitch, voice), excitation, noise)
    samples: Tensor = sound[0].numpy()
    return samples
