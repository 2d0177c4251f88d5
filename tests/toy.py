"""A voice that needs no model: each word is a tone of its own pitch, so its sound is known exactly.

As a script, this is the `voicekit` command with a toy in the place of any voice.
"""

import re
import sys
import zlib
from itertools import accumulate

import numpy as np

from voicekit import Audio
from voicekit.__main__ import main
from voicekit.audio.pcm import s16
from voicekit.runtime.slots import CoreSlots
from voicekit.voices import families
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.stream import StreamState
from voicekit.voices.voice import Voice

COMMAND = sys.executable, __file__
RATE = 16000
TONE_S, QUIET = 0.2, 320  # the samples of silence to either side of a tone
STEP_HZ = 20


def pitches(text, name=families.DEFAULT_VOICE):
    """Of each word, in Hz. Voices of different names differ."""
    words = re.findall(r"[\w']+", text.lower())
    return [400 + STEP_HZ * (zlib.crc32(f"{name} {word}".encode()) % 140) for word in words]


def sound(text, name=families.DEFAULT_VOICE, speed=1):
    at_s = np.arange(round(TONE_S * RATE / speed)) / RATE
    tones = [np.pad(0.3 * np.cos(2 * np.pi * hz * at_s), QUIET) for hz in pitches(text, name)]
    return np.concatenate(tones or [np.zeros(2 * QUIET)], dtype=np.float32)


def heard(audio, rate=RATE):
    """The pitch of each tone in s16le or in samples. It survives resampling and lossy codecs."""
    samples = np.frombuffer(audio, "<i2") / 32768 if isinstance(audio, bytes) else audio
    block = rate // 200
    peaks = (
        np.abs(samples[: len(samples) // block * block]).reshape(-1, block).max(axis=1, initial=0)
    )
    edges = np.flatnonzero(np.diff(peaks > 0.1, prepend=False, append=False)).reshape(-1, 2)
    tones = [samples[start * block : end * block] for start, end in edges if end - start > 6]
    return [round(abs(np.fft.rfft(tone, rate)).argmax() / STEP_HZ) * STEP_HZ for tone in tones]


def says(text, audio, rate=RATE, name=families.DEFAULT_VOICE, speed=1):
    """Whether these are the text's tones: sample for sample, if they are s16le at the voice's rate.

    The silences between words are left out, since they depend on when the text came.
    """
    assert heard(audio, rate) == pitches(text, name)
    if isinstance(audio, bytes) and rate == RATE:
        got, wanted = np.frombuffer(audio, "<i2"), s16(sound(text, name, speed))
        assert np.array_equal(got[got != 0], wanted[wanted != 0])
    return True


class Toy(Voice):
    sample_rate, language, locale, backend, can_join = RATE, "en", "en_US", "toy", True

    def __init__(self, name=families.DEFAULT_VOICE):
        self.name, self.cost, self.slots = name, CostModel(0.01, 1e-5, 20, 0.1, 0.1), CoreSlots(2)

    def open_stream(self, style, stopped):
        return ToyStream(self, style)

    def render(self, samples, start, end):
        """All sound goes through here, so that a test can count it or hold it up."""
        return samples[start:end].copy()

    def _windows(self, text, style, hurry):
        yield Audio(sound(text, self.name, style.speed), RATE)


class ToyStream:
    def __init__(self, voice, style):
        self.voice, self.style, self.at = voice, style, 0

    def encode(self, order):
        words = [
            sound(r.text, self.voice.name, self.style.at(r.rate).speed) for r in order.readings
        ]
        self.order, self.fresh, self.samples = order, True, np.concatenate(words)
        self.edges = [0, *accumulate(map(len, words))]

    @property
    def state(self):
        order, at = self.order, self.at
        stops_s = [(edge - at) / RATE for edge in self.edges[: order.safe + 1] if edge > at]
        begun, mid_word = sum(edge < at for edge in self.edges), at not in self.edges
        return StreamState(order.readings, order.final, begun, mid_word, stops_s, self.fresh)

    @property
    def finished(self):
        return self.order.final and self.at == self.edges[-1]

    def times_s(self, index):
        return (self.edges[index] + QUIET) / RATE, (self.edges[index + 1] - QUIET) / RATE

    def render(self, seconds):
        start, self.at, self.fresh = self.at, self.at + round(seconds * RATE), False
        return self.voice.render(self.samples, start, self.at)

    def release(self):
        return self.samples[:0]

    def close(self):
        pass


if __name__ == "__main__":
    families.load = lambda name, *_: Toy(name)
    sys.exit(main())
