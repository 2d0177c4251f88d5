"""The audio of a speech that can be paused, and where to go on from. It has no I/O or clock."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from voicekit.audio.clip import Samples, Word, ends_with, joined

FADE_S = 0.01
MAX_PHRASE_S = 2.5  # going back further than this would try the listener's patience
KEPT_S = 10.0  # of what was taken: a phrase, and what a transport may drop unplayed
_PHRASE_ENDS = ",;:.!?…。，、！？"


class ReplayBuffer:
    """A queue of samples that keeps some of what was taken. One thread at a time uses it."""

    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._samples = joined([])
        self._origin = self._at = 0  # where those samples start, and the next one to take
        self._unreported: deque[Word] = deque()
        self._words: deque[Word] = deque()  # of the samples that are kept
        self._repeated_s = -1.0  # the start of the last phrase that was said again
        self._fade_in = False

    @property
    def ahead(self) -> int:
        """How many samples there are to take."""
        return self._origin + len(self._samples) - self._at

    @property
    def position_s(self) -> float:
        """The time of the next sample that `take` will give."""
        return self._at / self._rate

    def add(self, samples: Samples, words: Sequence[Word] = ()) -> None:
        """The speech's next samples, and the words that start in them."""
        old = max(0, self._at - self._origin - round(KEPT_S * self._rate))
        self._samples, self._origin = joined([self._samples[old:], samples]), self._origin + old
        while self._words and self._words[0].end_s * self._rate <= self._origin:
            self._words.popleft()
        self._words += words
        self._unreported += words

    def take(self, count: int) -> Samples:
        """Give the next samples, up to `count` of them."""
        samples = self._samples[self._at - self._origin :][:count].copy()
        self._at += len(samples)
        if self._fade_in and len(samples):
            self._fade_in = False
            ramp = self._ramp()[: len(samples)]
            samples[: len(ramp)] *= ramp
        return samples

    def new_words(self, all_of_them: bool = False) -> tuple[Word, ...]:
        """The words that have begun since the last call. None is given twice."""
        words = []
        while self._unreported and (all_of_them or self._unreported[0].start_s < self.position_s):
            words.append(self._unreported.popleft())
        return tuple(words)

    def must_play_on(self, cut_s: float) -> bool:
        """Whether a pause here would cut an uninterruptible word short, and so must wait."""
        return any(
            word.uninterruptible and word.start_s < self.position_s and cut_s < word.end_s
            for word in self._words
        )

    def pause(self, cut_s: float) -> Samples:
        """Go back to where the speech should resume, and give a few samples that fade it out.

        `cut_s` is how far it was heard. What was taken beyond that has been dropped.
        """
        if self._fade_in:  # nothing has been taken since the last pause
            return joined([])
        cut = max(self._origin, round(cut_s * self._rate))
        fade = self._samples[cut - self._origin :][: len(self._ramp())] if cut else joined([])
        self._at = max(self._origin, round(self._resume_s(cut / self._rate) * self._rate))
        self._fade_in = True
        return fade * self._ramp()[::-1][: len(fade)]

    def _resume_s(self, cut_s: float) -> float:
        """The start of the phrase. If that is far back, or has been said twice, of the word."""
        begun = [word for word in self._words if word.start_s < cut_s]
        if not begun or (begun[-1].end_s <= cut_s and _ends_phrase(begun[-1])):
            return cut_s
        first = len(begun) - 1
        while first and not _ends_phrase(begun[first - 1]):
            first -= 1
        phrase_s = begun[first].start_s
        if cut_s - phrase_s > MAX_PHRASE_S or phrase_s == self._repeated_s:
            return max(0, begun[-1].start_s - FADE_S)
        self._repeated_s = phrase_s
        return max(0, phrase_s - FADE_S)

    def _ramp(self) -> Samples:
        return np.linspace(0, 1, round(FADE_S * self._rate), dtype=np.float32)


def _ends_phrase(word: Word) -> bool:
    return word.uninterruptible or ends_with(word, _PHRASE_ENDS)
