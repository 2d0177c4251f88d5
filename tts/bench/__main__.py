"""Run the benchmarks, all or by name."""

import argparse
import importlib
import platform
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from voicekit.errors import VoicekitError, extra
from voicekit.models import tts
from voicekit.process.machine import cores

# Memory comes first, while the process holds one voice and no peer.
NAMES = (
    "memory",
    "text",
    "cost",
    "call",
    "latency",
    "quality",
    "speeds",
    "capacity",
    "server",
    "cancel",
    "barge_in",
    "line",
    "phone",
    "kokoro",
    "voices",
    "gpu",
)
BY_NAME_ONLY = "voices", "gpu"


def processor() -> str:
    """The processor's name."""
    with suppress(OSError, IndexError):
        return str(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0])
    return platform.processor() or platform.machine()


def main() -> None:
    """Refuse a busy machine, unless told not to."""
    parser = argparse.ArgumentParser(prog="python -m bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}")
    parser.add_argument("--picture", type=Path, help="draw the first-sound times in this SVG file")
    parser.add_argument("--voice", action="append", default=[], help="one to compare; repeatable")
    parser.add_argument("--kokoro", default="af_heart", help="the Kokoro voice's name or path")
    parser.add_argument("--device", default="cuda", help="the device for the gpu benchmark")
    parser.add_argument("--anyway", action="store_true", help="only warn if the machine is busy")
    args = parser.parse_args()
    if unknown := set(args.names) - set(NAMES):
        parser.error(f"no benchmark is called {unknown.pop()}")
    with extra("peers"):
        from lab.load import Load
    if warning := Load.measure().warning:
        if not args.anyway:
            raise VoicekitError(f"{warning}; wait, or add --anyway")
        print(f"warning: {warning}", file=sys.stderr)
    print(f"{processor()}, {cores()} cores; {tts().name} on {tts().backend}")
    chosen: Collection[str] = args.names or (
        ["voices"] if args.voice else set(NAMES) - set(BY_NAME_ONLY)
    )
    if args.voice and "quality" not in chosen:
        chosen = [*chosen, "voices"]
    arguments = {
        "latency": [args.picture],
        "quality": [args.voice],
        "voices": [args.voice],
        "call": [args.kokoro],
        "speeds": [args.kokoro],
        "capacity": [args.kokoro],
        "line": [args.kokoro],
        "phone": [args.kokoro],
        "kokoro": [args.kokoro],
        "gpu": [args.kokoro, args.device],
    }
    for name in (name for name in NAMES if name in chosen):
        print(f"\n== {name}", flush=True)
        benchmark = importlib.import_module(f"bench.{name}")
        benchmark.main(*arguments.get(name, []))


if __name__ == "__main__":
    try:
        main()
    except VoicekitError as error:
        sys.exit(f"error: {error}")
