"""What the tests share."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import jiwer
import numpy as np
import onnx
import pytest

from voicekit import resample_linear
from voicekit.models import asr
from voicekit.voices.piper import catalog

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(sys.executable).parent
SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
# The last is large and slow.
EACH_VOICE = (*VOICES[:2], pytest.param(VOICES[2], marks=pytest.mark.system))


def seeds(count):
    """For a fuzz test. All but the first are left to `make test-system`."""
    return [0, *(pytest.param(seed, marks=pytest.mark.system) for seed in range(1, count))]


def run(*command, env=None, timeout=900, **options):
    options.setdefault("text", True)
    return subprocess.run(
        [str(part) for part in command],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        timeout=timeout,
        **options,
    )


def python(code, **options):
    return run(sys.executable, "-c", code, **options)


def make(*args, **options):
    return run("make", "-C", ROOT, *args, **options)


def examples(page, language="python"):
    """The code blocks of a page in docs/."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)


def by_path(name):
    """Import a file in tts/ as the grader does."""
    spec = importlib.util.spec_from_file_location("imported", ROOT / "tts" / name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def hear(samples, rate):
    stream = asr().stream()
    stream.feed(np.pad(resample_linear(samples, rate, 16000), (4800, 0)))
    return stream.finish()


def plain(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def wer(meant, heard):
    return jiwer.wer(plain(meant), plain(heard))


def snr_db(reference, other):
    """Apart from gain."""
    assert len(reference) == len(other)
    reference, other = np.asarray(reference, float), np.asarray(other, float)
    error = reference - other * (reference @ other) / (other @ other)
    return 10 * np.log10((reference @ reference) / (error @ error + 1e-20))


def longest_silence(samples, rate=22050):
    """Its start and its length, in seconds."""
    loud = np.flatnonzero(np.abs(np.pad(samples, 1, constant_values=1)) > 0.003)
    at = np.diff(loud).argmax()
    return loud[at] / rate, np.diff(loud)[at] / rate


def variant(folder, change, **settings):
    """The default voice as a file of the user's, after a change to its graph."""
    source, config = catalog.locate(VOICES[0])
    model = onnx.load(source)
    change(model.graph)
    onnx.save(model, folder / "mine.onnx")
    (folder / "mine.onnx.json").write_text(json.dumps(json.loads(config.read_bytes()) | settings))
    return folder / "mine.onnx"


def until(condition, timeout_s=60):
    """Wait for something that must happen, however slow the machine."""
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def token(text):
    """As an LLM's server sends it."""
    return f"data: {json.dumps({'choices': [{'delta': {'content': text}}]})}\r\n\r\n"


def smallest_text_px(page):
    """As drawn, so that text in a picture that has been scaled down counts as small."""
    return page.evaluate("""Math.min(...[...document.querySelectorAll("main *")]
        .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.data?.trim()))
        .map((e) => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1)))""")


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def contrast(element):
    """Of its text against the nearest background, by WCAG's formula."""
    colours = element.evaluate("""(e) => {
        let behind = e;
        const ground = () => getComputedStyle(behind).backgroundColor;
        while (ground().startsWith("rgba")) behind = behind.parentNode;
        return [getComputedStyle(e).color, ground()];
    }""")
    parts = np.array([re.findall(r"\d+", colour)[:3] for colour in colours], float) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    dark, light = sorted(linear @ [0.2126, 0.7152, 0.0722] + 0.05)
    return light / dark


def noting_threads(monkeypatch, kind, *methods):
    """The threads on which each of these methods is called from now on."""
    threads = {}

    def noting(name, method):
        def call(*args):
            threads.setdefault(name, set()).add(threading.current_thread())
            return method(*args)

        return call

    for name in methods:
        monkeypatch.setattr(kind, name, noting(name, getattr(kind, name)))
    return threads
