"""A bar that shows how much of a text has been said, and how long the rest will take."""

import sys
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager

from voicekit.process import system
from voicekit.speech.speech import RawSpeech
from voicekit.speech.state import Stage

LONG_TEXT_CHARS = 1500  # from here on, writing a file shows its progress even in a log
EVERY_S = 0.25
BAR = "{percentage:3.0f}% |{bar}| {elapsed}, {remaining} left"


@contextmanager
def shown(speech: RawSpeech, chars: int, playing: bool) -> Iterator[None]:
    """The speech must keep its words. While `playing`, a word counts once it has been heard."""
    from tqdm import tqdm

    state, finished = speech.state, threading.Event()
    words = state.transcript.words
    assert words is not None
    interval_s = EVERY_S if system.is_terminal(sys.stderr) else 10
    bar = tqdm(total=chars, bar_format=BAR, mininterval=interval_s, miniters=0, smoothing=0)

    def follow() -> None:
        while not finished.wait(EVERY_S):
            at_s = state.playhead.heard_s() if playing else speech.queue.popped_s
            count = bisect_right(words, at_s, key=lambda word: word.end_s)
            bar.update(words[count - 1].span[1] - bar.n if count else 0)

    (thread := threading.Thread(target=follow, name="voicekit-progress", daemon=True)).start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        if Stage.COLLECTED in state:
            bar.n = chars
        bar.close()
