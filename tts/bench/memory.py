"""Whether memory stays level: over many turns, some interrupted, and through one endless text."""

from itertools import cycle, islice

import psutil

import voicekit
from bench.replies import REPLIES, tokens
from voicekit.models import tts

TURNS = 500
MARKS = 5
LONG_WORDS = 2000


def _megabytes() -> str:
    return f"{psutil.Process().memory_info().rss / 1e6:.0f}"


def main() -> None:
    """Print resident memory at even intervals."""
    voice, marks = tts(), []
    for turn in range(1, TURNS + 1):
        text = REPLIES[turn % len(REPLIES)][: 10 + turn * 37 % 70]
        with voicekit.speak(tokens(text), voice=voice) as speech:
            list(islice(speech, None if turn % 3 else 2))
        if turn % (TURNS // MARKS) == 0:
            marks.append(_megabytes())
    print(f"MB after every {TURNS // MARKS} turns, a third interrupted: {', '.join(marks)}")

    marks, said = [], 0
    for audio in voicekit.speak(cycle(["and so ", "the road ", "went on "]), voice=voice):
        said += len(audio.words)
        if said >= (len(marks) + 1) * LONG_WORDS // MARKS:
            marks.append(_megabytes())
        if said >= LONG_WORDS:
            break
    print(
        f"MB after every {LONG_WORDS // MARKS} words of a sentence with no end: {', '.join(marks)}"
    )
