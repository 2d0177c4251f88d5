"""The output folder, and which step writes and reads what. Standard library only."""

import os
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
POLICIES = ("live", "clause", "sentence", "whole")
REPLAYS = (*(f"policy_{policy}.wav" for policy in POLICIES), "policies.json")
CLIPS = tuple(f"rt{n}_{kind}.wav" for n in (1, 2, 3) for kind in ("raw", "norm"))


@dataclass(frozen=True)
class Step:
    """A numbered script, which is also a make target."""

    script: str
    writes: tuple[str, ...]
    reads: tuple[str, ...] = ()

    @property
    def target(self) -> str:
        return self.script[3:-3]


STEPS = (
    Step("01_synth.py", ("hello.wav", "synth.json")),
    Step("02_split.py", ("split.py",)),
    Step("03_first_audio.py", ("first_audio.json",)),
    Step("04_stream.py", ("stream_out.wav", "stream.json", *REPLAYS)),
    Step("05_normalize.py", ("normalize.py",)),
    Step("06_roundtrip.py", (*CLIPS, "roundtrip.json")),
    Step("07_frames.py", ("tts_stream.pcm", "tts_stream.json"), reads=("stream_out.wav",)),
    Step(
        "08_report.py",
        ("report.json", "report.html"),
        reads=(
            *("hello.wav", "synth.json", "first_audio.json", "stream_out.wav", "stream.json"),
            *(*REPLAYS, *CLIPS, "roundtrip.json"),
        ),
    ),
)


def folder() -> Path:
    """Where artifacts go."""
    return Path(os.environ.get("VOICE_OUT") or "~/voice/tts").expanduser().absolute()


def maker(name: str) -> Step:
    """The step that writes an artifact."""
    return next(step for step in STEPS if name in step.writes)


def clean() -> None:
    """Remove the artifacts, but never a checkout's own file or a copy that has been edited."""
    is_checkout = (folder() / STEPS[0].script).exists()
    for name in (name for step in STEPS for name in step.writes):
        path = folder() / name
        if path.suffix == ".py" and path.exists():
            if is_checkout:
                continue
            if path.read_bytes() != (SOURCE / name).read_bytes():
                print(f"kept {path}, which has been edited")
                continue
        path.unlink(missing_ok=True)
