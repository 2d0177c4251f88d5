"""The sound device, fed through a jitter buffer."""

import threading
import time
from collections.abc import Callable
from typing import Any, Self

from voicekit.audio.clip import Audio, Samples
from voicekit.audio.jitter import JitterBuffer
from voicekit.audio.resample import Resampler
from voicekit.errors import VoicekitError, brief

BLOCK_S = 0.01
LATENCY_S = 0.04  # asked of the device; less, and a busy interpreter cannot feed it in time
MAX_BUFFERED_S = 2.0
_CURE = "write a file instead, with -o FILE or save()"


class Player:
    """An open output stream. Once `stopped()` is true, it drops what has not been played."""

    def __init__(
        self,
        sample_rate: int,
        preroll_ms: float,
        on_underrun: Callable[[], None],
        stopped: Callable[[], bool],
    ) -> None:
        JitterBuffer(sample_rate, preroll_ms)  # refuse a bad pre-roll before touching the device
        self._changed = threading.Condition()
        self._stopped = stopped
        self._on_underrun = on_underrun
        self._stream, self._rate = _open(sample_rate, self._fill)
        self._buffer = JitterBuffer(self._rate, preroll_ms)
        self._resampler = Resampler(sample_rate, self._rate)
        self._filled_at_s = 0.0  # when the device last took audio
        self.holds_s = self._resampler.holds_s + 2 * BLOCK_S

    def __enter__(self) -> Self:
        self._stream.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.abort()
        self._stream.close()

    def taken_s(self) -> float:
        """How much audio the device has been given."""
        return self._buffer.taken / self._rate

    def put(self, audio: Audio | None) -> None:
        """Queue audio, or None for None. It blocks while the buffer is full."""
        samples = self._resampler.push(audio.array) if audio else self._resampler.drain()
        with self._changed:
            self._wait_for(lambda: self._buffer.level < MAX_BUFFERED_S * self._rate)
            if not self._stopped():
                self._buffer.push(samples)
                if audio is None:
                    self._buffer.drain()

    def finish(self) -> None:
        """Return once all has been heard."""
        with self._changed:
            self._wait_for(lambda: not self._buffer.level)
            self._changed.wait_for(self._stopped, self._stream.latency + 2 * BLOCK_S)

    def heard_s(self) -> float:
        """How much audio has come out of the device. This takes no lock."""
        in_device_s = self._filled_at_s + LATENCY_S - time.perf_counter()
        return max(0, self.taken_s() - max(0, in_device_s))

    def _wait_for(self, condition: Callable[[], bool]) -> None:
        while not self._changed.wait_for(condition, timeout=0.5):
            if not self._stream.active:
                raise VoicekitError(f"the sound device has stopped: check it, or {_CURE}")

    def _fill(self, out: Samples, count: int, *_: object) -> None:
        with self._changed:
            if self._stopped():
                self._buffer.clear()
                self._changed.notify_all()
            taken, underruns = self._buffer.taken, self._buffer.underruns
            out[:, 0] = self._buffer.pull(count)
            if self._buffer.taken > taken:
                self._filled_at_s = time.perf_counter()
                self._changed.notify_all()
        if self._buffer.underruns > underruns:
            self._on_underrun()


def _open(sample_rate: int, fill: Callable[..., None]) -> tuple[Any, int]:
    """A stream at the voice's rate, or else at the device's own."""
    try:
        import sounddevice
    except OSError as error:
        raise VoicekitError(
            f"cannot play sound ({brief(error)}): install PortAudio (libportaudio2), or {_CURE}"
        ) from error
    try:
        try:
            sounddevice.check_output_settings(samplerate=sample_rate, channels=1)
        except sounddevice.PortAudioError:
            sample_rate = int(sounddevice.query_devices(kind="output")["default_samplerate"])
        block = round(BLOCK_S * sample_rate)
        stream = sounddevice.OutputStream(
            sample_rate, block, channels=1, dtype="float32", latency=LATENCY_S, callback=fill
        )
    except sounddevice.PortAudioError as error:
        raise VoicekitError(f"there is no sound device ({brief(error)}): {_CURE}") from error
    return stream, sample_rate
