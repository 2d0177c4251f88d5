"""One utterance's sound, from a remote voice."""

from bisect import bisect_right
from collections.abc import Callable, Generator
from itertools import accumulate

from voicekit.audio.clip import Audio, joined
from voicekit.language import scripts
from voicekit.types import Reading
from voicekit.voices.budget import Budget
from voicekit.voices.stream import Wait, Window, Words

Request = Generator[Audio | Wait, None, None]


class RemoteStream:
    """A `VoiceStream` that asks for the whole utterance, at a rate, and gives what has arrived."""

    def __init__(self, ask: Callable[[str, float], Request]) -> None:
        self._ask = ask
        self._readings: tuple[Reading, ...] = ()
        self._ends: list[int] = []  # of each reading, in the text that was sent
        self._request: Request | None = None
        self._times_s: list[tuple[float, float]] = []  # of each reading that has begun
        self._reported = 0

    def push(self, words: Words) -> None:
        self._readings = words.readings

    def end(self) -> None:
        texts = scripts.with_spaces([reading.text for reading in self._readings])
        self._ends = list(accumulate(map(len, texts)))
        self._request = self._ask("".join(texts), self._readings[0].rate)

    def pull(self, budget: Budget) -> Window | Wait:
        audio = next(self._request, None) if self._request else Wait()
        if isinstance(audio, Wait):
            return audio
        times_s, first = self._times_s, self._reported
        for word in audio.words if audio else ():  # a reading may have several
            index = bisect_right(self._ends, word.span[0])
            times_s += [(word.start_s, word.start_s)] * (index + 1 - len(times_s))
            times_s[index] = times_s[index][0], word.end_s
            ends_reading = word.span[1] >= self._ends[index]
            self._reported = index + 1 if ends_reading else index
        if audio:
            return Window(audio.array, tuple(times_s[first : self._reported]), mid_word=True)
        end_s = times_s[-1][1] if times_s else 0.0
        silent = [(end_s, end_s)] * (len(self._readings) - len(times_s))
        return Window(joined([]), (*times_s[first:], *silent), last=True)

    def close(self) -> None:
        if self._request:
            self._request.close()
