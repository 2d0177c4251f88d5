"""The front end's cost for a sentence, and whether it grows in step with the text."""

import time
from collections.abc import Iterable

from bench.replies import REPLIES, tokens
from voicekit.text import sentences, spoken

SHAPES = {
    "replies": " ".join(REPLIES) + " ",
    "no punctuation": "and then we went on ",
    "no spaces": "abcdefghij",
    "only digits": "1234567890",
    "unclosed marks": "[*<`(",
}


def _seconds(source: Iterable[str]) -> float:
    start = time.perf_counter()
    spoken(source)
    return time.perf_counter() - start


def main() -> None:
    """Print both tables."""
    text = SHAPES["replies"] * 20
    count = len(list(sentences(text)))
    for name, source in {"whole": text, "by token": tokens(text)}.items():
        print(
            f"{name:16}{1000 * min(_seconds(source) for _ in range(5)) / count:6.2f} ms a sentence"
        )
    for name, unit in SHAPES.items():
        small, large = (_seconds(unit * (size // len(unit))) for size in (100_000, 1_000_000))
        print(f"{name:16}100 kB {small:5.2f} s   1 MB {large:5.2f} s   ×{large / small:.1f}")
