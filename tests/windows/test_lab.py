"""The lab, with no make."""

import json

from lab import artifacts

import soundfile

import wine
from serving import says


def test_the_eight_steps_write_their_artifacts(folder):
    wine.copy_checkout(folder, "voicekit")
    done = wine.run(wine.PYTHON, r"tts\run_lab.py", cwd=folder, env={"VOICE_OUT": "out"})
    wine.succeeded(done)
    out = folder / "out"
    assert {file.name for file in out.iterdir()} == {n for s in artifacts.STEPS for n in s.writes}
    assert says(
        json.loads((out / "synth.json").read_bytes())["text"], *soundfile.read(out / "hello.wav")
    )


def test_a_bare_python_installs_what_the_lab_needs(folder):
    wine.copy_checkout(folder)
    python, options = wine.BASE / "python.exe", {"cwd": folder, "env": {"VOICE_OUT": "out"}}
    assert b'run_lab.py" split' in wine.run(python, r"tts\02_split.py", **options).stderr
    done = wine.run(python, r"tts\run_lab.py", "synth", **options)
    wine.succeeded(done)
    assert soundfile.info(folder / "out/hello.wav").duration > 1
