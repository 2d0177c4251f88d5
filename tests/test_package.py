import sys
import zipfile

import pytest

from support import ROOT, python, run

SYNTHESIZE = """
import voicekit
from voicekit.models import asr, tts
assert "site-packages" in voicekit.__file__
print(len(tts().generate("Hello from outside.").array) > 10000)
adapters = [f"import voicekit.{name}" for name in ("phone", "vad", "webrtc")]
for missing in ("asr()", *adapters, "tts('cartesia:any')"):
    try:
        exec(missing)
    except voicekit.VoicekitError as error:
        print(error)
"""


def test_importing_loads_no_runtime():
    done = python("import sys, voicekit, voicekit.models; print(*sys.modules)")
    assert "voicekit.models" in done.stdout
    assert not {"numpy", "onnxruntime", "piper", "huggingface_hub"} & set(done.stdout.split())


@pytest.mark.system
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_synthesizes_outside_the_checkout(tmp_path, source):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        assert run(sys.executable, "-m", "build", "-w", "-o", tmp_path, ROOT).returncode == 0
        [target] = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(target).namelist()
        assert "voicekit/server/page/static/index.html" in names
        tops = {name.split("/")[0] for name in names}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"voicekit"}
    assert run(sys.executable, "-m", "venv", tmp_path / "env").returncode == 0
    installed = run(tmp_path / "env/bin/pip", "install", target)
    assert installed.returncode == 0, installed.stderr
    done = run(tmp_path / "env/bin/python", "-c", SYNTHESIZE, cwd=tmp_path)
    assert done.stdout.startswith("True\n"), done.stderr
    refused = done.stdout + run(tmp_path / "env/bin/voicekit", "serve").stderr
    for extra in ("asr", "phone", "vad", "webrtc", "remote", "server"):
        assert f"pip install '.[{extra}]'" in refused
