"""The light decoder's recipe, through `make train`, on a few voices and for a few steps."""

import re
import shutil

import numpy as np
import pytest

from support import make
from voicekit.voices.kokoro.light import network

pytestmark = [pytest.mark.system, pytest.mark.timeout(2400)]  # it installs PyTorch

NAMES = ("af_heart", "jf_alpha", "zm_yunxi")


def test_it_records_learns_goes_on_and_scores(kokoro_files, tmp_path):
    def train(folder, options):
        done = make("train", f"VOICES={voices}", f"TRAIN=--folder {folder} {options}", timeout=2000)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def seen_loss(output):
        return float(re.findall(r"phase: seen ([\d.]+)", output)[-1])

    voices, first, second = tmp_path / "voices", tmp_path / "first", tmp_path / "second"
    voices.mkdir()
    for name in NAMES:
        shutil.copy(kokoro_files / f"{name}.bin", voices)
    early = train(first, "--lessons 3 --steps 2 --stage record --stage train")
    shutil.copytree(first, second)
    recorded = {file: file.stat().st_mtime_ns for file in first.glob("*/*.npz")}
    assert len(recorded) == 9

    later = train(first, "--lessons 3 --steps 30")
    assert recorded == {file: file.stat().st_mtime_ns for file in first.glob("*/*.npz")}
    assert seen_loss(later) < seen_loss(early)
    assert re.findall(r"\| (\w+) \| \d", (first / "scores.md").read_text()) == ["All", *NAMES]
    assert (first / "spectrograms.png").read_bytes().startswith(b"\x89PNG")

    made, shipped = (network.read_weights(f) for f in (first / "weights.npz", network.WEIGHTS))
    assert {n: a.shape for n, a in made.items()} == {n: a.shape for n, a in shipped.items()}
    train(second, "--steps 30 --stage train --stage export")
    again = network.read_weights(second / "weights.npz")
    assert all(np.array_equal(made[name], again[name]) for name in made)
