import hashlib
import json
import os
import shutil
import socket
import subprocess
import tarfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from serving import SERVER_FLAGS, served
from support import ROOT, SMALL_CHAT_MODEL, make, run, until, variant
from toy import COMMAND, Toy
from voicekit import llm
from voicekit.model_files import cache
from voicekit.models import tts
from voicekit.process.once import LoadedOnce
from voicekit.speech.synthesizer import Synthesizer

# Layers that a speaker's embedding is added to in VITS: each gate of the flow, and the decoder.
SHIFTED = {
    "first gate": ("/flow/flows.6/enc/in_layers.0/Conv", 384),
    "later gate": ("/flow/flows.2/enc/in_layers.3/Conv", 384),
    "decoder": ("/dec/conv_pre/Conv", 256),
}


@pytest.fixture(autouse=True, scope="session")
def _isolated(tmp_path_factory, pytestconfig):
    """No test writes to the user's artifacts or talks to the user's LLM or hosted voices."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOICE_OUT", str(tmp_path_factory.mktemp("stray")))
        patch.setenv("VOICE_LLM_MODEL", SMALL_CHAT_MODEL)
        for name in ("VOICE_LLM_URL", "VOICE_LLM_API_KEY", "VOICE_LLM_TIMEOUT_S", "MAKEFLAGS"):
            patch.delenv(name, raising=False)
        for name in ("ELEVENLABS_API_KEY", "CARTESIA_API_KEY", "VOICEKIT_API_KEY"):
            patch.delenv(name, raising=False)
        for name in ("VOICEKIT_BACKEND", "PYTHONDONTWRITEBYTECODE"):
            patch.delenv(name, raising=False)
        patch.setenv("VOICEKIT_CACHE", str(kept_models(pytestconfig.cache.mkdir("models"))))
        # A voice's noise is the same in every run, here and in the processes that tests start.
        patch.setattr(np.random.bit_generator, "randbits", lambda _: 0)
        patch.setenv("PYTHONPATH", str(ROOT / "tests/seeded"), prepend=os.pathsep)
        yield


def kept_models(parent):
    """A cache that lasts from run to run, until code that prepares a model changes."""
    parts = ("audio", "chat", "nn", "model_files", "onnx_graphs", "recognizer", "voices")
    sources = sorted(f for part in parts for f in (ROOT / "tts/voicekit" / part).rglob("*.py"))
    folder = parent / cache.key(*sources, onnx.__version__)
    for outdated in set(parent.iterdir()) - {folder}:
        shutil.rmtree(outdated, ignore_errors=True)  # another worker may be doing the same
    return folder


@pytest.fixture(scope="session")
def voice():
    return tts(variation=0)


@pytest.fixture
def toy():
    return Toy()


@pytest.fixture
def unhurried(monkeypatch):
    """Once all text has come, the sound never runs dry, so a slow machine changes no sample."""
    hurried = Synthesizer._budget

    def budget(self, queue_s):
        found = hurried(self, queue_s)
        return found._replace(lead_s=60) if self._word_queue.ended and self._sounding else found

    monkeypatch.setattr(Synthesizer, "_budget", budget)


@pytest.fixture(scope="session")
def uncut_file(tmp_path_factory):
    """A voice whose graph has no noise where VITS has it, so the cuts are not found."""

    def change(graph):
        noise = next(node for node in graph.node if node.name == "/RandomNormalLike")
        noise.op_type = "Identity"
        del noise.attribute[:]

    return variant(tmp_path_factory.mktemp("uncut"), change)


@pytest.fixture(scope="session")
def uncut_voice(uncut_file):
    return tts(uncut_file, variation=0)


@pytest.fixture(scope="session")
def two_speakers(tmp_path_factory):
    """The file of a voice whose second speaker, p239, is its default. Its tensors are renamed."""

    def renamed(name):
        return f"t{name[::-1]}" if name.startswith("/") or name == "sid" else name

    def change(graph):
        random = np.random.default_rng(0)
        for name, (_, channels) in SHIFTED.items():
            table = np.float32([np.zeros(channels), random.normal(0, 1, channels)])
            graph.initializer.append(numpy_helper.from_array(table, name))
        graph.initializer.append(numpy_helper.from_array(np.array([2]), "last"))
        for tensor in graph.initializer:
            tensor.name = renamed(tensor.name)
        for node in graph.node:
            for names in (node.input, node.output):
                names[:] = map(renamed, list(names))
        graph.input.append(helper.make_tensor_value_info("sid", onnx.TensorProto.INT64, [1]))
        for name, (layer, _) in SHIFTED.items():
            at = next(i for i, node in enumerate(graph.node) if node.name == layer)
            plain, row, shift = (f"{name} {part}" for part in ("plain", "row", "shift"))
            result, graph.node[at].output[0] = graph.node[at].output[0], plain
            graph.node.insert(at + 1, helper.make_node("Add", [plain, shift], [result]))
            graph.node.insert(0, helper.make_node("Unsqueeze", [row, "last"], [shift]))
            graph.node.insert(0, helper.make_node("Gather", [name, "sid"], [row]))

    settings = {"num_speakers": 2, "speaker_id_map": {"p239": 1}, "default_speaker_id": 1}
    return variant(tmp_path_factory.mktemp("speakers"), change, **settings)


@pytest.fixture(scope="session")
def kokoro_files(tmp_path_factory):
    """A folder with Kokoro's voices, from its makers' npm package. Wine has no npm."""
    if given := os.environ.get("KOKORO_FILES"):
        return Path(given)
    folder = tmp_path_factory.mktemp("kokoro")
    done = run("npm", "pack", "kokoro-js@1.2.1", cwd=folder)
    assert done.returncode == 0, done.stderr
    with tarfile.open(folder / "kokoro-js-1.2.1.tgz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "package/voices"


@pytest.fixture
def stand_in_hub(tmp_path):
    """A hub that has `files`, at `commit`. A process that is given `env` uses it and no other."""

    class Hub(BaseHTTPRequestHandler):
        commit = "1" * 40

        def do_HEAD(self):
            Hub.asked, _, name = self.path.partition("/resolve/")[2].partition("/")
            data = Hub.files.get(name)
            self.send_response(404 if data is None else 200)
            self.send_header("X-Repo-Commit", Hub.commit)
            self.send_header("ETag", f'"{hashlib.sha1(data or b"").hexdigest()}"')
            self.send_header("Content-Length", str(len(data or b"")))
            self.end_headers()
            return data or b""

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        Hub.files, Hub.cache = {}, tmp_path / "hub"
        Hub.env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": Hub.cache,
        }
        yield Hub
        server.shutdown()


@pytest.fixture(scope="session")
def server(_isolated):
    """`voicekit serve` with a key, Wyoming, and two toy voices."""
    with served(*SERVER_FLAGS, voicekit=COMMAND) as running:
        yield running


@pytest.fixture(scope="session")
def real_server(_isolated):
    """The same with the real voices."""
    with served(*SERVER_FLAGS) as running:
        yield running


@pytest.fixture
def out(tmp_path, monkeypatch):
    """An empty output folder."""
    monkeypatch.setenv("VOICE_OUT", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="session")
def lab_run(tmp_path_factory):
    """The output folder of one real `make -j all`."""
    folder = tmp_path_factory.mktemp("lab") / "with a space"
    done = make("-j4", "all", f"VOICE_OUT={folder}")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.fixture
def closed_port():
    """A loopback port that is ours, and refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture
def browse():
    """Opens a page in headless Chromium, which is started with the flags that are given."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "install chromium"
    with sync_playwright() as playwright:
        yield lambda *flags: playwright.chromium.launch(
            executable_path=chromium, args=list(flags)
        ).new_page()


@pytest.fixture
def page(browse):
    return browse()


@pytest.fixture
def device(tmp_path, monkeypatch):
    """A sound device. Gives a function that returns all that has been played."""
    socket = tmp_path / "pulse"
    (tmp_path / "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{socket}")
    for name in ("PULSE_RUNTIME_PATH", "PULSE_STATE_PATH", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "state"))
    monkeypatch.setenv("PULSE_SINK", "null")
    monkeypatch.setenv("PULSE_SOURCE", "caller.monitor")
    # Otherwise an idle sink sleeps for 2 s at a time, and loses or delays what begins meanwhile.
    modules = [f"module-null-sink norewinds=1 sink_name={name}" for name in ("null", "caller")]
    modules.append(f"module-native-protocol-unix auth-anonymous=1 socket={socket}")
    server = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={m}" for m in modules)]
    record = ["parec", "-d", "null.monitor", "--rate=16000", "--channels=1", "--latency-msec=20"]
    with subprocess.Popen(server) as pulse, (tmp_path / "raw").open("wb") as raw:
        try:
            until(lambda: run("pactl", "info").returncode == 0)
            with subprocess.Popen(record, stdout=raw) as recorder:
                until(lambda: (tmp_path / "raw").stat().st_size)
                yield lambda: np.fromfile(tmp_path / "raw", "<i2") / 32768
                recorder.kill()
        finally:
            pulse.kill()


@pytest.fixture
def fake_llm(monkeypatch):
    """An LLM that sends its `script`: strings are written, and numbers are slept."""

    class Fake(BaseHTTPRequestHandler):
        status, kind, script, seen = 200, "text/event-stream", (), None

        def answer(self, body):
            """A test may replace this, to choose the status and the script by the request."""

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.answer(body)
            Fake.seen = self.path, self.headers["Authorization"], body
            self.send_response(self.status)
            self.send_header("Content-Type", self.kind)
            self.end_headers()
            with suppress(ConnectionError):
                for part in self.script:
                    self.wfile.write(part.encode()) if isinstance(part, str) else time.sleep(part)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Fake) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        Fake.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("VOICE_LLM_URL", Fake.url)
        monkeypatch.setattr(llm, "_habits", LoadedOnce())  # a port may be used again
        yield Fake
        server.shutdown()
