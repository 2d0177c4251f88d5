import sys
import zipfile

import pytest

from serving import SHORT, says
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
def test_an_install_synthesizes_outside_the_checkout(tmp_path, source, kokoro_files):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        assert run(sys.executable, "-m", "build", "-w", "-o", tmp_path, ROOT).returncode == 0
        [target] = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(target).namelist()
        assert "voicekit/server/page/static/index.html" in names
        light = "voicekit/voices/kokoro/light"
        assert {f"{light}/weights.sha256", f"{light}/MODEL_CARD.md"} <= set(names)
        assert zipfile.ZipFile(target).getinfo(f"{light}/weights.npz").file_size <= 10e6
        tops = {name.split("/")[0] for name in names}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"voicekit"}
    assert run(sys.executable, "-m", "venv", tmp_path / "env").returncode == 0
    installed = run(tmp_path / "env/bin/pip", "install", target)
    assert installed.returncode == 0, installed.stderr
    done = run(tmp_path / "env/bin/python", "-c", SYNTHESIZE, cwd=tmp_path)
    assert done.stdout.startswith("True\n"), done.stderr
    light = f"--voice=kokoro:{kokoro_files}/af_heart.bin", "--precision=light"
    said = run(tmp_path / "env/bin/voicekit", "say", *light, SHORT, "-o-", text=False, cwd=tmp_path)
    assert says(SHORT, said.stdout, 24000), said.stderr
    refused = done.stdout + run(tmp_path / "env/bin/voicekit", "serve").stderr
    for extra in ("asr", "phone", "vad", "webrtc", "remote", "server"):
        assert f"pip install '.[{extra}]'" in refused
