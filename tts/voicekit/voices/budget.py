"""The time that a speech has. Every decision to wait or to work is made from these estimates.

One rule runs through them: the audio in hand must outlast the wait for more text, plus the time to
turn that text into sound. While it does, waiting is free, and buys better prosody.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

SAFETY = 1.5  # on predicted work; single calls vary by about that much on a shared machine
WAKE_S = 0.04  # how late a thread may wake
FADE_LEAD_S = 0.02  # this long before running dry, the sound is faded out
MIN_STEP_S = 0.25  # the least audio that is worth starting work on an open sentence for
OPEN_WORDS = 8  # how far an open sentence is read ahead; about two are said before it is read again
SPOKEN_CHARS_PER_S, CHARS_PER_WORD, SENTENCE_S = 15.0, 6, 4.0  # of typical speech


class Budget(NamedTuple):
    """A voice that makes its sound in fixed steps can ignore all of this."""

    lead_s: float  # the audio that the listener has in hand
    delay_s: Callable[[int, float], float]  # the voice's, at this speech's speed
    spoken_chars_per_s: float = SPOKEN_CHARS_PER_S
    written_chars_per_s: float = math.inf  # by the source
    next_word_s: float = 0.0  # the usual wait for another word
    waiting_chars: int = 0  # that have come, from the start of the utterance on
    stalled: bool = False  # whether the source has paused in the middle of the utterance
    slack_s: float = 0.0  # how much of a first window the consumer holds back
    queue_s: float = 0.0  # the usual wait for a core
    window_s: float | None = None  # a fixed size, for text that no listener sets the pace of

    def pass_s(self, chars: int, audio_s: float = MIN_STEP_S) -> float:
        """From having this text to having this much sound. It may wait for a core twice."""
        return self.delay_s(chars, audio_s) + 2 * self.queue_s

    def rtf(self, chars: float = 0) -> float:
        """The time that one more second of sound takes, if this much text must be read for it."""
        return self.delay_s(round(chars), 1) - self.delay_s(0, 0)

    @property
    def reserve_s(self) -> float:
        """With a longer lead than this, waiting for more words is free."""
        return SAFETY * self.pass_s(self.waiting_chars, 2 * MIN_STEP_S) + WAKE_S + FADE_LEAD_S

    @property
    def start_s(self) -> float:
        """How much audio should be ready to say before a silence is broken."""
        if self.stalled:
            return 0.0
        # It plays while the rest of itself is made, the next word comes, and that is made.
        needed_s = self.next_word_s + self.pass_s(self.waiting_chars)
        needed_s /= max(1 - SAFETY * self.rtf(), 0.1)
        # A source that is slower than speech needs a head start for the whole sentence.
        shortfall = max(0, 1 - self.written_chars_per_s / self.spoken_chars_per_s)
        return needed_s + self.slack_s + SENTENCE_S * shortfall

    @property
    def words_ahead(self) -> int:
        """How many words of an open sentence the voice gets, beyond those that it has said."""
        if self.lead_s > 0:
            return OPEN_WORDS
        return OPEN_WORDS + math.ceil(self.start_s * self.spoken_chars_per_s / CHARS_PER_WORD)
