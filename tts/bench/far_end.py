"""A simulated phone line, in the line's own time: echo, noise, jitter, and a caller's remarks."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from lab.listening import AUDIBLE

import numpy as np
import soxr

from voicekit.audio.clip import Samples
from voicekit.audio.framer import FRAME_S
from voicekit.audio.wire_formats import PLAIN, decoded
from voicekit.models import tts
from voicekit.phone import Line

RATE = 8000
SIZE = RATE // 50
CALLER = "en_US-john-medium"
SLIP_EVERY_FRAMES = 400
LOSS = 0.005


@functools.cache
def remark(text: str, voice: str = CALLER) -> Samples:
    """In the caller's voice, from its first audible sample to its last."""
    said = tts(voice, variation=0).generate(text)
    loud = np.flatnonzero(np.abs(said.array) > AUDIBLE * np.abs(said.array).max())
    samples = soxr.resample(said.array[loud[0] : loud[-1] + 1], said.sample_rate, RATE)
    # A phone passes 300 to 3,400 Hz, and is spoken into at a usual loudness all the same.
    hertz = np.fft.rfftfreq(len(samples), 1 / RATE)
    passed = np.fft.irfft(np.fft.rfft(samples) * ((hertz > 300) & (hertz < 3400)), len(samples))
    return np.asarray(passed * samples.std() / passed.std(), np.float32)


@dataclass
class FarEnd:
    """The caller's end. Jitter makes its buffer slip by a frame now and then, and loses frames."""

    echo_ms: float = 200
    echo_db: float = -20
    noise_db: float = -55
    jitter: bool = False
    seed: int = 0
    got: list[Samples] = field(default_factory=list)  # what the caller has been played

    def __post_init__(self) -> None:
        self._random = np.random.default_rng(self.seed)
        # A hybrid or a handset smears the echo over a few milliseconds.
        smear = self._random.standard_normal(32) * np.exp(-np.arange(32) / 5)
        self._path = smear / np.linalg.norm(smear) * 10 ** (self.echo_db / 20)
        self._past = np.zeros(RATE, np.float32)
        self._saying = np.zeros(0, np.float32)
        self._slip = 0

    @property
    def talking(self) -> bool:
        """Whether any of the caller's sound is still to be sent."""
        return bool(len(self._saying))

    def say(self, samples: Samples) -> None:
        """From the next frame on."""
        self._saying = np.concatenate([self._saying, samples])

    def frame(self) -> bytes:
        """The next 20 ms from the caller, in mu-law."""
        random = self._random
        if self.jitter and random.random() < 1 / SLIP_EVERY_FRAMES:
            self._slip = SIZE - self._slip
        start = len(self._past) - round(self.echo_ms * RATE / 1000) - self._slip
        samples = np.convolve(self._past[start - 31 : start + SIZE], self._path, "valid")
        samples += 10 ** (self.noise_db / 20) * random.standard_normal(SIZE)
        voice, self._saying = self._saying[:SIZE], self._saying[SIZE:]
        samples[: len(voice)] += voice
        lost = self.jitter and random.random() < LOSS
        return PLAIN["mulaw"](samples.astype(np.float32) * (not lost))

    def play(self, frame: bytes) -> None:
        """20 ms for the caller."""
        self.got.append(decoded(frame, "mulaw"))
        self._past = np.concatenate([self._past[SIZE:], self.got[-1]])


class Call:
    """A line with an echo, noise and a caller's loudness that are drawn from the seed."""

    def __init__(self, seed: int) -> None:
        self.random = random = np.random.default_rng(seed)
        drawn = random.uniform(60, 400), random.uniform(-35, -10), random.uniform(-60, -45)
        self.line, self.far_end = Line(), FarEnd(*drawn, jitter=True, seed=seed)
        self.cpu_s = 0.0

    def run(self, until: Callable[[], bool], most_s: float = 60) -> float:
        """Exchange frames, and give the time that it took on the line."""
        frames = 0
        while not until() and frames * FRAME_S < most_s:
            received, start_s = self.far_end.frame(), time.process_time()
            sent = self.line.exchange(received)
            self.cpu_s += time.process_time() - start_s
            self.far_end.play(sent)
            frames += 1
        return frames * FRAME_S

    def wait(self, seconds: float) -> None:
        self.run(lambda: False, seconds)

    def say(self, text: str, voice: str = CALLER) -> None:
        self.far_end.say(remark(text, voice) * np.float32(10 ** (self.random.uniform(-8, 2) / 20)))
