"""One utterance's sound, while its words are still arriving.

Each encoding reads the utterance from its start, and takes over from the first word that has not
been begun. The join is made in the latents, so the voice goes through it as through any place.

    first encoding    [ Here ] are *something*            [ ] is rendered
    second                   [ are some tips ] to *something*
    last                                     [ to improve your time. ]

The last frame rendered is always held back. It had only provisional context, so it is rendered
again and crossfaded; or, if nothing follows in time, it is faded out.

Piper's voices learned from sentences, and garble a lone "No." So a short opening phrase is encoded
after a lead-in, which is never rendered.
"""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from voicekit.audio.clip import Samples, joined
from voicekit.language.scripts import spoken_length
from voicekit.types import Reading
from voicekit.voices.phonemes import ids
from voicekit.voices.phonemes.ids import PhonemeIds
from voicekit.voices.phonemes.phonemizer import Phonemizer
from voicekit.voices.splicing.engine import EncodedUtterance, Engine, Join, Stretch
from voicekit.voices.voice import Style

# Makes an open sentence sound unfinished. Other languages read a digit as a word of their own.
THROWAWAY = {
    "en": "something,",
    "es": "también,",
    "de": "etwas,",
    "fr": "quelque chose,",
    "it": "qualcosa,",
    "pt": "também,",
    "hi": "कुछ,",
    "zh": " 东西,",  # the space keeps it from making one word with the sign before it
    "ja": " それ,",
}
# Chosen by how often short replies are understood after it.
LEAD_IN = {"en": "It was so."}
SHORT_WORDS = 2
BEFORE_ONSET_S = 0.046  # of the pause after the lead-in; a consonant may start in it


class Encode(NamedTuple):
    """Encode these words. Of an utterance that is not final, only the first `safe` may be said."""

    readings: tuple[Reading, ...]
    safe: int
    final: bool = False
    goes_on: bool = False  # whether it must not sound finished

    @property
    def chars(self) -> int:
        """A measure of the work."""
        return sum(spoken_length(reading.text) for reading in self.readings)

    def sounds_like(self, other: "Encode") -> bool:
        """Whether the two differ only in what may be said, so that one encoding does for both."""
        return (self.readings, self.goes_on) == (other.readings, other.goes_on)


class Progress(NamedTuple):
    """The utterance, as last encoded."""

    order: Encode
    committed: int  # how many words have begun to be rendered
    mid_word: bool
    stops_s: Sequence[float]  # how far ahead each remaining word that is safe to say ends
    fresh: bool  # whether nothing has been rendered from this encoding

    @property
    def finished(self) -> int:
        """How many words have been rendered to their end."""
        return self.committed - 1 if self.mid_word else self.committed


class Spliceable(Protocol):
    """What is needed of a voice."""

    sample_rate: int
    language: str
    garbles_short_phrases: bool

    @property
    def phonemizer(self) -> Phonemizer: ...
    @property
    def engine(self) -> Engine: ...
    def render(self, encoded: EncodedUtterance, start_frame: int, end_frame: int) -> Samples: ...
    def tempo(self, speed: float) -> float: ...


class Splicer:
    """Encodes and renders one utterance as it is told to. Times count from its start.

    With `given` ids, it says exactly those, as the published model would.
    """

    def __init__(self, voice: Spliceable, style: Style, given: PhonemeIds | None = None) -> None:
        self._voice, self._style, self._given = voice, style, given
        self.sample_rate = voice.sample_rate
        self._hop = voice.engine.hop_samples
        self._frame_s = self._hop / voice.sample_rate
        self._encoded: EncodedUtterance | None = None
        self._order = Encode((), 0)
        self._words: list[tuple[int, int, int]] = []  # each one's start, end and stop, in frames
        self._committed = 0
        self._origin = 0  # the frame at which the sound starts, after any lead-in
        self._at = 0  # the next frame to render
        self._held: Samples | None = None
        self._fresh = True

    @property
    def progress(self) -> Progress:
        """What the planner needs to know."""
        mid_word = self._committed > 0 and self._words[self._committed - 1][2] > self._at
        ahead = self._words[self._committed - 1 if mid_word else self._committed : self._order.safe]
        stops_s = [(stop - self._at) * self._frame_s for *_, stop in ahead]
        return Progress(self._order, self._committed, mid_word, stops_s, self._fresh)

    def times_s(self, index: int) -> tuple[float, float]:
        """When a word starts and ends."""
        start, end, _ = self._words[index]
        return (start - self._origin) * self._frame_s, (end - self._origin) * self._frame_s

    def tempo(self, index: int) -> float:
        """The part of a word's speed that the model leaves to a time-stretch."""
        rate = next((reading.rate for reading in self._order.readings[index:]), 1.0)
        return self._voice.tempo(self._style.at(rate).speed)

    def encode(self, order: Encode) -> None:
        """Read the utterance again. What has been rendered stays."""
        if not self._committed and order.sounds_like(self._order):
            self._order = order
            return
        readings, lead_in = list(order.readings), self._lead_in(order)
        if order.goes_on:
            readings.append(Reading(THROWAWAY.get(self._voice.language[:2], "7,")))
        utterance = self._ids(readings, lead_in)
        ranges = utterance.ranges(len(readings))
        done, join = self._committed, None
        if self._encoded and done:
            # With no word left, only the silence after the last one is.
            index = ranges[done][0] if done < len(ranges) else ranges[-1][1]
            join = Join(self._encoded, self._at, index)
        # Mostly all words have one rate, which the model itself takes.
        speed = self._model_speed(readings[min(done, len(order.readings) - 1)])
        stretches = [
            Stretch(first, stop, speed / self._model_speed(reading))
            for reading, (first, _, stop) in zip(readings, ranges, strict=True)
        ]
        self._encoded = encoded = self._voice.engine.encode(
            utterance.ids, replace(self._style, speed=speed), join, stretches, order.goes_on
        )
        edges = encoded.edges
        if not done:
            before = round(BEFORE_ONSET_S / self._frame_s)
            origin = max(0, edges[ranges[0][0]] - before) if lead_in else 0
            self._at, self._origin = self._at - self._origin + origin, origin
        self._words[done:] = [(edges[a], edges[b], edges[c]) for a, b, c in ranges[done:]]
        if done and done == len(readings):
            self._words[-1] = (*self._words[-1][:2], edges[-1])
        self._order, self._fresh = order, True

    def _model_speed(self, reading: Reading) -> float:
        speed = self._style.at(reading.rate).speed
        return speed / self._voice.tempo(speed)

    def _ids(self, readings: Sequence[Reading], lead_in: list[str]) -> PhonemeIds:
        if self._given:
            return PhonemeIds(self._given.ids, dict(enumerate(self._given.words.values())))
        phonemes = self._voice.phonemizer.utterance(readings)
        phonemes = phonemes.after(lead_in) if lead_in else phonemes
        return ids.of_phonemes(self._voice.phonemizer, phonemes)

    def _lead_in(self, order: Encode) -> list[str]:
        voice, opening = self._voice, " ".join(reading.text for reading in order.readings[:2])
        is_short = any(word[-1] in ".,!?" for word in opening.split()[:SHORT_WORDS])
        helps = voice.garbles_short_phrases and voice.engine.can_join and not self._given
        text = LEAD_IN.get(voice.language[:2])
        if text and is_short and helps and self._committed < SHORT_WORDS:
            return _symbols(voice.phonemizer, text)
        return []

    def render(self, seconds: float) -> Samples:
        """The next samples, but for the frame that is held back."""
        assert self._encoded
        hop, start = self._hop, self._at
        self._at += round(seconds / self._frame_s)
        safe = self._words[: self._order.safe]
        begun = sum(first < self._at or stop <= self._at for first, _, stop in safe)
        self._committed = max(self._committed, begun)
        if self._at == start:
            return joined([])
        held, again = self._held, self._fresh and self._held is not None
        samples = self._voice.render(self._encoded, start - 1 if again else start, self._at)
        if held is not None and again:
            samples[:hop] = held + (samples[:hop] - held) * _ramp(hop)
        elif held is not None:
            samples = joined([held, samples])
        elif start:
            samples[:hop] *= _ramp(hop)
        self._fresh, self._held = False, samples[-hop:]
        if self._order.final and not self.progress.stops_s:
            return samples if self._given else joined([samples[:-hop], self.fade_out()])
        return samples[:-hop]

    def fade_out(self) -> Samples:
        """The held frame, faded out. What follows will be faded in."""
        held, self._held = self._held, None
        return joined([]) if held is None else held * _ramp(self._hop)[::-1]

    def close(self) -> None:
        """Free the encoded utterance, which is most of a speech's memory."""
        self._encoded = None


@functools.cache
def _symbols(phonemizer: Phonemizer, text: str) -> list[str]:
    """Remembered, since a lead-in is on the way to the first sound."""
    return next(phonemizer.sentences(text.split())).symbols


@functools.cache
def _ramp(length: int) -> Samples:
    return np.sin(np.linspace(0, np.pi / 2, length, dtype=np.float32)) ** 2
