"""Exact 20 ms frames, at another rate and in a wire encoding."""

import io
from collections import deque
from collections.abc import Callable

import numpy as np
import soundfile

from voicekit.audio.clip import Audio, Samples, Word, joined
from voicekit.audio.pcm import s16
from voicekit.audio.resample import Resampler
from voicekit.errors import InputError, extra

FRAMES_PER_S = 50
FRAME_S = 1 / FRAMES_PER_S
RATES = range(8000, 48001, FRAMES_PER_S)
OPUS_RATES = (8000, 12000, 16000, 24000, 48000)
OPUS_BITS_PER_S = 32000
OPUS_DELAY_S = 0.0065


def _g711(law: str) -> Callable[[Samples], bytes]:
    def encode(samples: Samples) -> bytes:
        data = io.BytesIO()
        soundfile.write(data, s16(samples), 8000, law, format="RAW")
        return data.getvalue()

    return encode


PLAIN: dict[str, Callable[[Samples], bytes]] = {
    "s16le": lambda samples: s16(samples).tobytes(),
    "f32le": lambda samples: np.clip(samples, -1, 1).astype("<f4").tobytes(),
    "mulaw": _g711("ULAW"),
    "alaw": _g711("ALAW"),
}
_ALIASES = {"ulaw": "mulaw", "mu-law": "mulaw", "a-law": "alaw"}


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


class Framer:
    """Takes a speech's audio in windows of any size."""

    def __init__(self, sr_in: int, sample_rate: int, encoding: str) -> None:
        if not isinstance(sample_rate, int) or sample_rate not in RATES:
            raise InputError(
                f"sample_rate must be from 8000 to 48000 and a multiple of 50, so that 20 ms is "
                f"whole samples, not {sample_rate!r}"
            )
        encoding = _ALIASES.get(encoding, encoding)
        if encoding != "opus" and encoding not in PLAIN:
            raise InputError(f"encoding must be {', '.join(PLAIN)} or opus, not {encoding!r}")
        self._encode = PLAIN.get(encoding) or _Opus(sample_rate)
        self._delay = round(OPUS_DELAY_S * sample_rate) if encoding == "opus" else 0
        self._size = sample_rate // FRAMES_PER_S
        self._resampler = Resampler(sr_in, sample_rate)
        self._rest = joined([])
        self._drained = True
        self._words: deque[Word] = deque()  # that no frame has yet
        # In the speech's own time, which leaves out the zeros that fill frames.
        self._pushed_s = self._framed_s = 0.0
        self.holds_s = self._resampler.holds_s + FRAME_S

    def push(self, audio: Audio) -> list[Frame]:
        """The frames that are complete."""
        self._drained = False
        self._words += audio.words
        self._pushed_s += len(audio.array) / audio.sample_rate
        return self._frames(joined([self._rest, self._resampler.push(audio.array)]))

    def drain(self) -> list[Frame]:
        """All that is held, with zeros to fill the last frame. The stream can go on afterwards."""
        if self._drained:
            return []
        self._drained = True
        samples = np.pad(joined([self._rest, self._resampler.drain()]), (0, self._delay))
        if self._words and not len(samples):  # words with no sound still need a frame
            samples = np.zeros(self._size, np.float32)
        frames = self._frames(np.pad(samples, (0, -len(samples) % self._size)))
        if self._words:
            frames[-1].words += tuple(self._words)
            self._words.clear()
        self._framed_s = self._pushed_s
        return frames

    def _frames(self, samples: Samples) -> list[Frame]:
        whole = len(samples) - len(samples) % self._size
        self._rest = samples[whole:]
        return [self._frame(part) for part in samples[:whole].reshape(-1, self._size)]

    def _frame(self, samples: Samples) -> Frame:
        frame = Frame(self._encode(samples))
        self._framed_s += FRAME_S
        while self._words and self._words[0].start_s < self._framed_s:
            frame.words += (self._words.popleft(),)
        return frame
