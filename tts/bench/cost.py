"""Each engine's real-time factor on one thread, its cold start and its peak memory."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from bench import chart, sherpa, systems
from bench.replies import REPLIES
from voicekit.errors import VoicekitError
from voicekit.models import tts
from voicekit.text import spoken
from voicekit.voices.names import DEFAULT_VOICE
from voicekit.voices.piper import catalog

STARTS = 5
GREETING = "Good morning, and thank you for calling the clinic."


def _rtfs(texts: list[str]) -> dict[str, float]:
    fast, exact = (tts(threads=1, precision=precision) for precision in ("fast", "exact"))
    engines: dict[str, systems.Say] = {
        "voicekit, fast": lambda text: iter([fast.generate(text).array]),
        "voicekit, exact": lambda text: iter([exact.generate(text).array]),
        "Piper": systems.piper(1),
        "sherpa-onnx": sherpa.load(systems.sherpa_folder(), 1),
    }
    work_s, samples = dict.fromkeys(engines, 0.0), dict.fromkeys(engines, 0)
    for say in engines.values():
        list(say(GREETING))
    for text in texts:
        for name, say in engines.items():
            start_s = time.perf_counter()
            samples[name] += sum(map(len, say(text)))
            work_s[name] += time.perf_counter() - start_s
    return {name: work_s[name] * systems.SAMPLE_RATE / samples[name] for name in engines}


def _run(command: list[str], text: str) -> tuple[float, float]:
    """Seconds to the first byte of audio, and the most megabytes resident."""
    start_s, first_s, peak = time.perf_counter(), 0.0, 0
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as child:
        assert child.stdin and child.stdout
        child.stdin.write(text.encode())
        child.stdin.close()
        while child.stdout.read(1 << 16):
            first_s = first_s or time.perf_counter() - start_s
            with suppress(psutil.Error):
                peak = max(peak, psutil.Process(child.pid).memory_info().rss)
    if child.returncode or not first_s:
        raise VoicekitError(f"{' '.join(command)[:80]} failed: see its message above")
    return first_s, peak / 1e6


def main() -> None:
    """Print a table."""
    texts = [spoken(reply) for reply in REPLIES]  # so that all say the same words
    model = str(catalog.locate(DEFAULT_VOICE)[0])
    say = [sys.executable, "-m", "voicekit", "say", "-o", "-"]
    commands = {
        "voicekit, fast": [*say, "--precision=fast"],
        "voicekit, exact": [*say, "--precision=exact"],
        "Piper": [sys.executable, "-m", "piper", "-m", model, "--output-raw"],
        "sherpa-onnx": [sys.executable, "-m", sherpa.__name__, str(systems.sherpa_folder())],
    }
    rtfs = _rtfs(texts)
    starts = [{n: _run(c, GREETING)[0] for n, c in commands.items()} for _ in range(STARTS)]
    rows = {
        name: [
            f"{rtfs[name]:.3f}",
            f"{rtfs['Piper'] / rtfs[name]:.2f}×",
            f"{statistics.median(start[name] for start in starts):.2f} s",
            f"{_run(command, chr(10).join(texts))[1]:.0f} MB",
        ]
        for name, command in commands.items()
    }
    chart.table(["", "RTF", "Against Piper", "Cold start", "Peak memory"], rows)
