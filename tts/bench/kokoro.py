"""Kokoro beside kokoro-onnx, on all cores: first sound, RTF, memory and preparation."""

import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lab.listening import Hearing

import numpy as np
import psutil

from bench import chart, systems
from bench.replies import REPLIES, replayed
from voicekit.errors import VoicekitError, extra
from voicekit.models import tts
from voicekit.process.machine import cores
from voicekit.text import spoken
from voicekit.voices.kokoro import catalog
from voicekit.voices.kokoro.harmonics import SAMPLE_RATE

TOKENS_PER_S = 60
PEER = "kokoro-onnx"


def engine(name: str, voice: str, threads: int) -> systems.Say:
    """The peer, or voicekit at the precision `name`, given whole texts."""
    if name != PEER:
        ours = tts(f"kokoro:{voice}", threads=threads, precision=name)
        return lambda text: iter([ours.generate(text).array])
    with extra("peers"):
        import kokoro_onnx
    logging.getLogger("phonemizer").disabled = True  # it warns of nearly every sentence
    styles = catalog.styles(catalog.locate(voice)[0])
    with tempfile.TemporaryDirectory() as folder:
        np.savez(file := Path(folder, "voices.npz"), voice=styles[:, None])
        peer = kokoro_onnx.Kokoro(str(catalog.model()), str(file))
    return lambda text: iter([peer.create(text, "voice")[0]])


def _ours(voice: str, threads: int, precision: str) -> systems.System:
    return systems.ours(threads=threads, precision=precision, voice=f"kokoro:{voice}")


def _first_sound(voice: str, peer: systems.Say) -> None:
    racing = systems.warmed(
        {
            "voicekit, fast": _ours(voice, cores(), "fast"),
            "voicekit, exact": _ours(voice, cores(), "exact"),
            "voicekit, fast, one thread": _ours(voice, 1, "fast"),
            "voicekit, light, one thread": _ours(voice, 1, "light"),
            f"{PEER} + sentence-stream": systems.by_sentence(peer),
            f"{PEER} + stream2sentence": systems.by_fragment(peer),
        }
    )
    heard: dict[str, list[Hearing]] = {name: [] for name in racing}
    for reply in REPLIES:
        for name, system in racing.items():
            replay = replayed(TOKENS_PER_S, reply)
            heard[name].append(replay.listen(system(replay), SAMPLE_RATE))
    chart.table(["", chart.SUMMARY], {name: [chart.summary(each)] for name, each in heard.items()})


def _rtfs(engines: dict[str, systems.Say]) -> dict[str, float]:
    work_s, samples = dict.fromkeys(engines, 0.0), dict.fromkeys(engines, 0)
    for text in map(spoken, REPLIES[::2]):
        for name, say in engines.items():
            start_s = time.perf_counter()
            samples[name] += sum(map(len, say(text)))
            work_s[name] += time.perf_counter() - start_s
    return {name: work_s[name] * SAMPLE_RATE / samples[name] for name in engines}


def _alone(name: str, voice: str, **env: str) -> list[str]:
    """In a process of its own: the time to load, and the memory once it has spoken."""
    command = [sys.executable, "-m", __name__, name, voice]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    if done.returncode:
        raise VoicekitError(f"{name} failed: {done.stderr.splitlines()[-1]}")
    return done.stdout.splitlines()[-2:]


def main(voice: str) -> None:
    """Print two tables. `voice` is a name or a path."""
    engines = {name: engine(name, voice, cores()) for name in ("light", "fast", "exact", PEER)}
    _first_sound(voice, engines[PEER])
    rtfs = _rtfs(engines)
    rows = {
        name: [f"{rtf:.2f}", f"{rtfs[PEER] / rtf:.2f}×", *_alone(name, voice)]
        for name, rtf in rtfs.items()
    }
    chart.table(["", "RTF", f"Against {PEER}", "Load", "Memory"], rows)
    with tempfile.TemporaryDirectory() as cache:
        print("Preparing the model and a voice:", _alone("fast", voice, VOICEKIT_CACHE=cache)[0])


def _report(name: str, voice: str) -> None:
    start_s = time.perf_counter()
    say = engine(name, voice, cores())
    print(f"{time.perf_counter() - start_s:.1f} s")
    for reply in REPLIES[:3]:
        list(say(spoken(reply)))
    print(f"{psutil.Process().memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    _report(*sys.argv[1:])
