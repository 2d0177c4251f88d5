"""How far a remote voice has got in a text, from the audio and the timestamps that have come."""

import re

import numpy as np

from voicekit.audio.clip import Audio, Word
from voicekit.voices.remote.vendors import SAMPLE_RATE, Message

ROUNDING_S = 0.02


def _letters(text: str) -> int:
    """Timestamps are matched to words by count: a service may respell spaces and punctuation."""
    return sum(map(str.isalnum, text))


class Alignment:
    """After a drop, the text goes on from the first word that did not arrive whole."""

    def __init__(self, text: str, times_from_chunk: bool) -> None:
        self._text = text
        self._spans = [match.span() for match in re.finditer(r"\S+", text)]
        self._times_from_chunk = times_from_chunk
        self._timed: list[Word] = []
        self._given = 0  # words
        self._received_s = 0.0
        self.rest()

    @property
    def whole(self) -> int:
        """How many words have all of their audio."""
        return sum(word.end_s <= self._received_s + ROUNDING_S for word in self._timed)

    def rest(self) -> str:
        """Begin an attempt, and give the text for it."""
        del self._timed[self.whole :]
        self._origin_s, self._odd_byte = self._received_s, b""
        self._pending: list[tuple[float, float]] = []  # the times of each unclaimed letter
        left = self._spans[len(self._timed) :]
        return self._text[left[0][0] : left[-1][1]] if left else ""

    def take(self, message: Message) -> Audio:
        """A message's audio, with the words that have begun and were not given before."""
        origin_s = self._received_s if self._times_from_chunk else self._origin_s
        for text, start_s, end_s in message.timestamps:
            self._pending += [(origin_s + start_s, origin_s + end_s)] * _letters(text)
        pcm = self._odd_byte + message.pcm
        samples = (np.frombuffer(pcm, "<i2", len(pcm) // 2) / 32768).astype(np.float32)
        self._odd_byte = pcm[2 * len(samples) :]
        self._received_s += len(samples) / SAMPLE_RATE
        self._claim(message.done)
        fresh = self._timed[self._given :]
        words = tuple(word for word in fresh if message.done or word.start_s < self._received_s)
        self._given += len(words)
        return Audio(samples, SAMPLE_RATE, words)

    def _claim(self, done: bool) -> None:
        while len(self._timed) < len(self._spans):
            span = self._spans[len(self._timed)]
            count = _letters(text := self._text[slice(*span)])
            if count > len(self._pending) and not done:
                return
            times, self._pending = self._pending[:count], self._pending[count:]
            last_s = self._timed[-1].end_s if self._timed else 0.0
            start_s, end_s = (times[0][0], times[-1][1]) if times else (last_s, last_s)
            if len(times) < count:  # the service gave too few timestamps
                end_s = self._received_s
            self._timed.append(Word(text, span, max(start_s, last_s), max(end_s, last_s)))
