"""The output folder, and steps run by hand."""

import os
import shutil
import sys
from types import SimpleNamespace

from lab import artifacts, machine, step

import numpy as np
import pytest
import soundfile

from support import ROOT, make, run

ARTIFACTS = [name for each in artifacts.STEPS for name in each.writes]


def by_hand(script, *flags):
    return run(sys.executable, *flags, ROOT / "tts" / script, cwd="/")


def test_the_default_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("VOICE_OUT", "")
    assert artifacts.folder() == tmp_path / "voice/tts"


@pytest.mark.parametrize(
    ("script", "first"), [("07_frames.py", "04_stream.py"), ("08_report.py", "01_synth.py")]
)
def test_a_missing_input_names_the_step_to_run(out, script, first):
    done = by_hand(script)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"run {first} first" in line


@pytest.mark.parametrize("content", ["", "{}", "[1]", '{"rtf": "fast"}'])
def test_a_damaged_input_names_the_step_to_run(out, content):
    (out / "synth.json").write_text(content)
    [line] = by_hand("08_report.py").stderr.splitlines()
    assert "synth.json is damaged" in line
    assert "01_synth.py" in line


@pytest.mark.parametrize("each", artifacts.STEPS, ids=lambda each: each.target)
def test_the_wrong_python_gives_the_command(each):
    [line] = by_hand(each.script, "-S").stderr.splitlines()
    assert line.endswith(
        (f".venv/bin/python {ROOT / 'tts' / each.script}", f"{ROOT} {each.target}")
    )


def test_every_edit_of_a_copy_is_kept(out):
    for edit in ("first", "second"):
        (out / "split.py").write_text(edit)
        step.publish("split.py")
        step.publish("split.py")
    assert (out / "split.py").read_bytes() == (ROOT / "tts/split.py").read_bytes()
    kept = {path.name: path.read_text() for path in out.glob("*.bak*")}
    assert kept == {"split.py.bak": "second", "split.py.bak.1": "first"}


def test_clean_removes_only_artifacts(out):
    for name in [*ARTIFACTS, "mine.wav", "split.py.bak"]:
        (out / name).write_text("edited")
    shutil.copy(ROOT / "tts/normalize.py", out)
    assert make("clean").returncode == 0
    assert {path.name for path in out.iterdir()} == {"mine.wav", "split.py", "split.py.bak"}


def test_the_folder_may_be_the_checkout(tmp_path, monkeypatch):
    tts = tmp_path / "tts"
    unwanted = shutil.ignore_patterns("__pycache__", "*.json", "*.wav", "*.pcm", "report.html")
    shutil.copytree(ROOT / "tts", tts, ignore=unwanted)
    shutil.copy(ROOT / "Makefile", tmp_path)
    monkeypatch.setenv("VOICE_OUT", str(tts))
    sources = {path: path.stat().st_mtime_ns for path in tts.glob("*.*")}
    assert run(sys.executable, tts / "02_split.py").returncode == 0
    ignored = (ROOT / ".gitignore").read_text().split()
    for path in {tts / name for name in ARTIFACTS} - sources.keys():
        path.touch()
        assert any(path.match(pattern.lstrip("/")) for pattern in ignored), path
    assert run("make", "-C", tmp_path, "clean").returncode == 0
    assert {path: path.stat().st_mtime_ns for path in tts.glob("*.*")} == sources


def test_a_failed_write_leaves_the_old_artifact(out, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    step.write_json("synth.json", 1)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SystemExit, match="No space left"):
        step.run(lambda: step.write_json("synth.json", 2))
    assert {path.name: path.read_text() for path in out.iterdir()} == {"synth.json": "1\n"}


def test_frames_are_clipped_not_wrapped(out):
    soundfile.write(out / "stream_out.wav", np.repeat([1.5, -1.5], 441), 22050, "FLOAT")
    assert by_hand("07_frames.py").returncode == 0
    pcm = np.fromfile(out / "tts_stream.pcm", "<i2")
    assert pcm.tolist() == [32767] * 320 + [-32767] * 320


@pytest.mark.parametrize(
    ("busy", "load", "free", "expected"),
    [(1, 0, 9e9, ""), (90, 0, 9e9, "busy"), (1, 999, 9e9, "busy"), (1, 0, 1e8, "full")],
)
def test_the_machine_check(out, monkeypatch, capsys, busy, load, free, expected):
    monkeypatch.setattr("psutil.cpu_percent", lambda interval: busy)
    monkeypatch.setattr("os.getloadavg", lambda: (load, 0, 0))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=free))
    assert len(machine.check()["warnings"]) == bool(expected)
    assert expected in capsys.readouterr().err
