"""How `speech` drives a voice through one utterance, whatever the voice's family."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from voicekit.audio.clip import Samples, joined
from voicekit.types import Reading
from voicekit.voices.budget import Budget


class Words(NamedTuple):
    """The utterance from its start, as far as it is known.

    The first `safe` words may be said: a later push changes at most their marks. The rest are a
    guess, to be used as context.
    """

    readings: tuple[Reading, ...]
    safe: int
    goes_on: bool = False  # whether it must not sound finished


class Window(NamedTuple):
    """An utterance's next samples. There may be none."""

    samples: Samples
    # When each of its next words starts and ends, in seconds from the utterance's start. A word is
    # reported once both are known, which may be after its sound.
    words: tuple[tuple[float, float], ...] = ()
    mid_word: bool = False  # whether the sound must not be faded out here
    last: bool = False
    # Called if nothing follows in time. It gives what ends the sound cleanly, at most once.
    fade_out: Callable[[], Samples] = partial(joined, [])


class Work(NamedTuple):
    """A window that needs the processor. It is made once a core is free, or asked for afresh."""

    make: Callable[[], Window]
    takes_s: float


class Wait(NamedTuple):
    """There is nothing to give until this time has passed, more words come, or `wake` is called."""

    seconds: float = math.inf


class VoiceStream(Protocol):
    """One utterance's sound. One thread uses it."""

    def push(self, words: Words) -> None:
        """Take the words. A voice that is not `incremental` gets them once, just before `end`."""

    def end(self) -> None:
        """The words that were pushed last are all that there will be."""

    def pull(self, budget: Budget) -> Window | Work | Wait:
        """The next audio with its words, or the work that makes it. It returns at once."""

    def close(self) -> None:
        """Give up an utterance that is not finished."""
