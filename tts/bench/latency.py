"""First token to first audible sound, and gaps, with every system given the same tokens in turn."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lab.listening import Hearing

import numpy as np

from bench import chart, sherpa, systems
from bench.replies import REPLIES, replayed
from voicekit.audio.clip import Samples
from voicekit.files import writing
from voicekit.process.machine import cores
from voicekit.speech.policy import POLICIES

REPLIES_AT = {60: REPLIES, 30: REPLIES, 10: REPLIES[::2]}  # by tokens a second
DRAWN_AT = 60


def _systems() -> dict[str, systems.System]:
    piper = systems.piper(cores())

    def after_the_reply(source: Iterable[str]) -> Iterator[Samples]:
        yield from piper("".join(source))

    return {
        **{f"voicekit, {policy}": systems.ours(policy) for policy in POLICIES},
        "Piper, given the whole reply": after_the_reply,
        "Piper + sentence-stream": systems.by_sentence(piper),
        "Piper + stream2sentence": systems.by_fragment(piper),
        "Piper, cut after 2 words": systems.by_fragment(piper, force_first_fragment_after_words=2),
        "sherpa-onnx + sentence-stream": systems.by_sentence(
            sherpa.load(systems.sherpa_folder(), cores())
        ),
    }


def main(picture: Path | None) -> None:
    """Print a table, and draw one of its columns."""
    racing = systems.warmed(_systems())
    cells: dict[str, list[str]] = {name: [] for name in racing}
    for rate, replies in REPLIES_AT.items():
        heard: dict[str, list[Hearing]] = {name: [] for name in racing}
        for reply in replies:
            for name, system in racing.items():
                replay = replayed(rate, reply)
                heard[name].append(replay.listen(system(replay), systems.SAMPLE_RATE))
        for name, row in cells.items():
            row.append(chart.summary(heard[name]))
        if picture and rate == DRAWN_AT:
            title = f"First token to first sound, median at {rate} tokens/s"
            medians = {
                name: float(np.median([h.first_sound_ms for h in heard[name]])) for name in heard
            }
            writing.write_bytes(picture, chart.bars(title, medians, "ms").encode())
    print(chart.SUMMARY)
    chart.table(["", *(f"{r} tokens/s ({len(v)} replies)" for r, v in REPLIES_AT.items())], cells)
