"""A voice that needs no model: each word is a tone of its own pitch, so its sound is known exactly.

As a script, this is the `voicekit` command with a toy in the place of any voice.
"""

import re
import sys
import zlib

import numpy as np

from voicekit import Audio
from voicekit.__main__ import main
from voicekit.audio.pcm import s16
from voicekit.voices import families
from voicekit.voices.names import DEFAULT_VOICE
from voicekit.voices.stream import Wait, Window, Work
from voicekit.voices.voice import Voice

COMMAND = sys.executable, __file__
RATE = 16000
TONE_S, QUIET = 0.2, 320  # the samples of silence to either side of a tone
STEP_HZ = 20


def pitches(text, name=DEFAULT_VOICE):
    """Of each word, in Hz. Voices of different names differ."""
    words = re.findall(r"[\w']+", text.lower())
    return [400 + STEP_HZ * (zlib.crc32(f"{name} {word}".encode()) % 140) for word in words]


def sound(text, name=DEFAULT_VOICE, speed=1):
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


def says(text, audio, rate=RATE, name=DEFAULT_VOICE, speed=1):
    """Whether these are the text's tones: sample for sample, if they are s16le at the voice's rate.

    The silences between words are left out, since they depend on when the text came.
    """
    assert heard(audio, rate) == pitches(text, name)
    if isinstance(audio, bytes) and rate == RATE:
        got, wanted = np.frombuffer(audio, "<i2"), s16(sound(text, name, speed))
        assert np.array_equal(got[got != 0], wanted[wanted != 0])
    return True


class Toy(Voice):
    sample_rate, language, _locale, backend = RATE, "en", "en_US", "toy"
    incremental = varies_rate = True

    def __init__(self, name=DEFAULT_VOICE):
        self.name = name

    def delay_s(self, chars, audio_s):
        return 0.001 + 0.01 * audio_s

    def open_stream(self, style, wake):
        return ToyStream(self, style)

    def render(self, text, speed):
        """All sound goes through here, so that a test can count it or hold it up."""
        return sound(text, self.name, speed)

    def _windows(self, text, style, hurry):
        yield Audio(sound(text, self.name, style.speed), RATE)


class ToyStream:
    """A window is one word at first, and then up to a second of whole words."""

    def __init__(self, voice, style):
        self.voice, self.style, self.said, self.at, self.ended = voice, style, 0, 0, False

    def push(self, words):
        self.words = words

    def end(self):
        self.ended = True

    def pull(self, budget):
        return Work(self.window, 0.001) if self.said < self.words.safe or self.ended else Wait()

    def window(self):
        parts, times_s, limit = [np.zeros(0, np.float32)], [], self.at and self.at + 0.75 * RATE
        while self.said < self.words.safe and self.at <= limit:
            reading = self.words.readings[self.said]
            parts.append(self.voice.render(reading.text, self.style.at(reading.rate).speed))
            start, self.at, self.said = self.at, self.at + len(parts[-1]), self.said + 1
            times_s.append(((start + QUIET) / RATE, (self.at - QUIET) / RATE))
        last = self.ended and self.said == self.words.safe
        return Window(np.concatenate(parts), tuple(times_s), last=last)

    def close(self):
        pass


if __name__ == "__main__":
    families.load = lambda name, *_: Toy(name)
    sys.exit(main())
