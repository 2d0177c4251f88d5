"""Teach the student to make Kokoro's sound from the recorded lessons.

Reads teachers/ and lessons/. Writes checkpoint.pt as it goes, and goes on from it if it is there.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from training import critic, lessons
from training.critic import Critic
from training.lessons import Batch, Lesson
from training.losses import Losses, Sounds, losses
from training.soap import Soap
from training.student import Convolution, Student

CHECKPOINT = "checkpoint.pt"
BATCH_SIZE, BATCH_STEPS = 20, 60  # many short parts teach more than a few long ones
EDGE_SAMPLES = 1200  # at each end of a part, where the student lacks context
RATE, WARM_UP_STEPS = 2.5e-3, 100
COOLING_SHARE = 0.6  # the last part of a run, in which the rate falls to nothing
CRITICS_SHARE = 0.3  # the last part, in which the critics have a say. They slow it by a third
CRITICS_WEIGHT, CRITICS_RATE = 0.3, 1e-3
CRITICS_BATCH = 8  # each looks at its own parts of a batch
# These voices join only when the cooling starts. Until then they show how a new voice would fare.
LATE_VOICES = {"af_sarah", "am_puck", "zf_xiaoni"}
UNSEEN_EVERY = 41  # one lesson in this many is never trained on
REPORT_STEPS = 250


class State(NamedTuple):
    """All that a checkpoint holds."""

    student: Student
    matrices_optimizer: Soap
    rest_optimizer: torch.optim.AdamW
    critics: torch.nn.ModuleList
    critics_optimizer: torch.optim.AdamW


def train(folder: Path, steps: int) -> None:
    """Until the student has had this many steps in all."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    recorded = lessons.read(folder, "lessons")
    unseen = [each for each in recorded if each.number % UNSEEN_EVERY == 0]
    seen = [each for each in recorded if each.number % UNSEEN_EVERY]
    late = [each for each in seen if LATE_VOICES.intersection(each.names)]
    early = [each for each in seen if LATE_VOICES.isdisjoint(each.names)]
    state = _new_state(seen)
    done = _resume(folder / CHECKPOINT, state)
    noise = state.student.noise.numpy()
    for step in tqdm(range(done + 1, steps + 1), "Training", steps, initial=done):
        left = 1 - step / steps
        group = seen if left < COOLING_SHARE else early
        rate = RATE * min(step / WARM_UP_STEPS, 1, left / COOLING_SHARE + 0.005)
        batch = lessons.batch(group, noise, BATCH_SIZE, BATCH_STEPS, seed=step)
        _step(state, batch, rate, with_critics=left < CRITICS_SHARE)
        if step % REPORT_STEPS == 0 or step == steps:
            _save(folder / CHECKPOINT, step, state)
            _report(step, state.student, {"seen": early, "unseen": unseen, "late voices": late})


def trained(folder: Path) -> Student:
    """The student at its last checkpoint."""
    student = Student()
    student.load_state_dict(torch.load(folder / CHECKPOINT)["student"])
    return student


def _new_state(seen: list[Lesson]) -> State:
    student, critics = Student(), torch.nn.ModuleList(map(Critic, critic.SIZES))
    hidden = np.concatenate([each.hidden[::20] for each in seen])
    voices = np.array([each.voice for each in seen])
    student.fit_inputs(torch.tensor(hidden).float(), torch.tensor(voices).float())
    matrices = [each.weight for each in student.modules() if isinstance(each, Convolution)]
    rest = [each for each in student.parameters() if all(each is not m for m in matrices)]
    of_rest = torch.optim.AdamW(rest, betas=(0.9, 0.98), fused=True)
    of_critics = torch.optim.AdamW(critics.parameters(), CRITICS_RATE, (0.8, 0.99), fused=True)
    return State(student, Soap(matrices), of_rest, critics, of_critics)


def _step(state: State, batch: Batch, rate: float, with_critics: bool) -> None:
    sounds = _sounds(state.student, batch)
    loss = losses(sounds).total
    if with_critics:
        for at, each in enumerate(state.critics):
            own = slice(at * CRITICS_BATCH, (at + 1) * CRITICS_BATCH)
            of_critic, of_student = critic.contest(each, sounds.made[own], sounds.wanted[own])
            of_critic.backward(inputs=[*each.parameters()], retain_graph=True)
            loss = loss + CRITICS_WEIGHT * of_student
    loss.backward(inputs=[*state.student.parameters()])
    torch.nn.utils.clip_grad_norm_(state.student.parameters(), 1, error_if_nonfinite=True)
    for optimizer in (state.matrices_optimizer, state.rest_optimizer):
        optimizer.param_groups[0]["lr"] = rate
    for optimizer in (state.matrices_optimizer, state.rest_optimizer, state.critics_optimizer):
        optimizer.step()
        optimizer.zero_grad()


def _sounds(student: Student, batch: Batch) -> Sounds:
    rows = student.rows(batch.hidden, batch.pitch, batch.voice)
    both = student.sound(rows, batch.excitation, batch.noise)
    inside = slice(EDGE_SAMPLES, -EDGE_SAMPLES)
    made, voiced, wanted = (each[:, inside] * batch.gain for each in (*both, batch.sound))
    return Sounds(made, voiced, wanted, batch.excitation[:, 0, inside])


def _report(step: int, student: Student, groups: dict[str, list[Lesson]]) -> None:
    columns = []
    for name, group in groups.items():
        if group:
            batch = lessons.batch(group, student.noise.numpy(), size=64, steps=100, seed=0)
            with torch.no_grad():
                found = losses(_sounds(student, batch))
            columns.append(f"{name} " + " ".join(f"{loss:.3f}" for loss in found))
    tqdm.write(f"step {step}, {' '.join(Losses._fields)}: {'; '.join(columns)}")


def _save(file: Path, step: int, state: State) -> None:
    parts = {name: part.state_dict() for name, part in state._asdict().items()}
    torch.save({"step": step, **parts}, unfinished := file.with_suffix(".part"))
    unfinished.replace(file)


def _resume(file: Path, state: State) -> int:
    """The steps that have been made."""
    if not file.exists():
        return 0
    saved = torch.load(file)
    for name, part in state._asdict().items():
        part.load_state_dict(saved[name])
    return int(saved["step"])
