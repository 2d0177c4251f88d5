"""Exact 20 ms frames, at another rate and in a wire encoding."""

import numpy as np

from voicekit.audio.clip import Audio, Samples, Word
from voicekit.audio.pcm import s16
from voicekit.audio.replay import ReplayBuffer
from voicekit.audio.resample import Resampler
from voicekit.audio.wire_formats import PLAIN, checked
from voicekit.errors import InputError, extra

FRAMES_PER_S = 50
FRAME_S = 1 / FRAMES_PER_S
RATES = range(8000, 48001, FRAMES_PER_S)
OPUS_RATES = (8000, 12000, 16000, 24000, 48000)
OPUS_BITS_PER_S = 32000
OPUS_DELAY_S = 0.0065


class _Opus:
    """One packet for each frame."""

    def __init__(self, rate: int) -> None:
        if rate not in OPUS_RATES:
            raise InputError(f"Opus takes a sample rate in {OPUS_RATES}, not {rate}")
        with extra("opus"):
            import av
        self._frame = av.AudioFrame
        self._codec = av.CodecContext.create("libopus", "w")
        self._codec.sample_rate, self._codec.layout, self._codec.format = rate, "mono", "s16"
        self._codec.bit_rate = OPUS_BITS_PER_S
        self._codec.open()

    def __call__(self, samples: Samples) -> bytes:
        frame = self._frame.from_ndarray(s16(samples)[None], format="s16", layout="mono")
        frame.sample_rate = self._codec.sample_rate
        [packet] = self._codec.encode(frame)
        return bytes(packet)


class Frame(bytes):
    """20 ms of encoded audio, with the words that start in it."""

    words: tuple[Word, ...] = ()


def frame_samples(sample_rate: int) -> int:
    """How many samples a frame has."""
    if not isinstance(sample_rate, int) or sample_rate not in RATES:
        raise InputError(
            f"sample_rate must be from 8000 to 48000 and a multiple of 50, so that 20 ms is "
            f"whole samples, not {sample_rate!r}"
        )
    return sample_rate // FRAMES_PER_S


class Framer:
    """Takes a speech's audio in windows of any size. A frame is encoded when it is asked for."""

    def __init__(self, sr_in: int, sample_rate: int, encoding: str) -> None:
        self._size, encoding = frame_samples(sample_rate), checked(encoding, "opus")
        self._encode = PLAIN.get(encoding) or _Opus(sample_rate)
        self._delay = round(OPUS_DELAY_S * sample_rate) if encoding == "opus" else 0
        self._resampler = Resampler(sr_in, sample_rate)
        self._draining = False
        self._owed = 0  # zeros that must follow, to push the last sound out of the codec
        self.buffer = ReplayBuffer(sample_rate)
        self.holds_s = self._resampler.holds_s + FRAME_S

    def push(self, audio: Audio | None) -> None:
        """Add audio. None says that no more is coming for now, so zeros may fill the last frame."""
        if audio:
            self.buffer.add(self._resampler.push(audio.array), audio.words)
        elif not self._draining:
            self.buffer.add(self._resampler.drain())
            self._owed = self._delay if self.buffer.ahead else 0
        self._draining = audio is None

    def pop(self) -> Frame | None:
        """The next frame, if there is one."""
        buffer = self.buffer
        if buffer.ahead < self._size and not self._draining:
            return None
        samples = buffer.take(self._size)
        words = buffer.new_words(all_of_them=self._draining and not buffer.ahead)
        if not (len(samples) or words or self._owed > 0):
            return None
        self._owed -= self._size - len(samples)
        return self.frame(samples, words)

    def frame(self, samples: Samples, words: tuple[Word, ...] = ()) -> Frame:
        """A frame that starts with these samples."""
        missing = self._size - len(samples)
        frame = Frame(self._encode(np.pad(samples, (0, missing)) if missing else samples))
        frame.words = words
        return frame
