"""How far a remote voice has got in a text, from the audio and the timestamps that have come."""

import re

import numpy as np

from voicekit.audio.clip import Audio, Samples, Word, joined
from voicekit.language import scripts
from voicekit.voices.remote.vendors import SAMPLE_RATE, Message

ROUNDING_S = 0.02


def _letters(text: str) -> int:
    """Timestamps are matched to words by count: a service may respell spaces and punctuation."""
    return sum(map(str.isalnum, text))


class Alignment:
    """Matches a service's audio and timestamps with the text.

    After a drop, the text is asked for again from the first word that did not arrive whole.

    The part of that word that has been given already is cut from the new audio.
    """

    def __init__(self, text: str, times_from_chunk: bool) -> None:
        self._text = text
        self._spans = [match.span() for match in re.finditer(scripts.WORD, text)]
        self._times_from_chunk = times_from_chunk
        self._timed: list[Word] = []
        self._given = 0  # words
        self._received_s = 0.0
        self._origin_s = 0.0  # from which this attempt's times count
        self._pending: list[tuple[float, float]] = []  # the times of each unclaimed letter
        self._repeated_s = 0.0  # of this attempt's first word, until its times have come
        self.rest()

    @property
    def whole(self) -> int:
        """How many words have all of their audio."""
        return sum(word.end_s <= self._received_s + ROUNDING_S for word in self._timed)

    def rest(self) -> str:
        """Begin an attempt, and give the text for it."""
        starts_s = [word.start_s for word in self._timed[self.whole :]]
        starts_s += [self._origin_s + start_s for start_s, _ in self._pending]
        if starts_s and not self._repeated_s:
            self._repeated_s = max(0, self._received_s - starts_s[0])
        del self._timed[self.whole :]
        self._origin_s, self._attempt_s, self._odd_byte = self._received_s, 0.0, b""
        self._pending, self._held, self._skip_samples = [], joined([]), 0
        left = self._spans[len(self._timed) :]
        return self._text[left[0][0] : left[-1][1]] if left else ""

    def take(self, message: Message) -> Audio:
        """A message's audio, with the words that have begun and were not given before."""
        origin_s = self._attempt_s if self._times_from_chunk else 0.0
        for text, start_s, end_s in message.timestamps:
            self._pending += [(origin_s + start_s, origin_s + end_s)] * _letters(text)
        pcm = self._odd_byte + message.pcm
        samples = (np.frombuffer(pcm, "<i2", len(pcm) // 2) / 32768).astype(np.float32)
        self._odd_byte = pcm[2 * len(samples) :]
        self._attempt_s += len(samples) / SAMPLE_RATE
        samples = self._unheard(samples, message.done)
        self._received_s += len(samples) / SAMPLE_RATE
        self._claim(message.done)
        fresh = self._timed[self._given :]
        words = tuple(word for word in fresh if message.done or word.start_s < self._received_s)
        self._given += len(words)
        return Audio(samples, SAMPLE_RATE, words)

    def _unheard(self, samples: Samples, done: bool) -> Samples:
        """Without what an earlier attempt gave. No more than one word is cut, so none is lost."""
        if self._repeated_s:
            self._held = samples = joined([self._held, samples])
            count = _letters(self._text[slice(*self._spans[len(self._timed)])])
            if len(times := self._pending[:count]) < count and not done:
                return joined([])
            skip_s = min(times[0][0] + self._repeated_s, times[-1][1]) if times else 0.0
            self._skip_samples, self._repeated_s = round(skip_s * SAMPLE_RATE), 0.0
            self._origin_s -= skip_s
        skipped = min(self._skip_samples, len(samples))
        self._skip_samples -= skipped
        return samples[skipped:]

    def _claim(self, done: bool) -> None:
        while len(self._timed) < len(self._spans):
            span = self._spans[len(self._timed)]
            count = _letters(text := self._text[slice(*span)])
            if count > len(self._pending) and not done:
                return
            times, self._pending = self._pending[:count], self._pending[count:]
            last_s = self._timed[-1].end_s if self._timed else 0.0
            start_s = end_s = last_s
            if times:
                start_s, end_s = self._origin_s + times[0][0], self._origin_s + times[-1][1]
            if len(times) < count:  # the service gave too few timestamps
                end_s = self._received_s
            self._timed.append(Word(text, span, max(start_s, last_s), max(end_s, last_s)))
