"""The sound device, fed through a jitter buffer."""

import threading
import time
from collections.abc import Callable
from typing import Any, Protocol, Self

from voicekit.audio.clip import Audio, Samples
from voicekit.audio.jitter import JitterBuffer
from voicekit.audio.playhead import Playhead
from voicekit.audio.resample import Resampler
from voicekit.errors import VoicekitError, brief

BLOCK_S = 0.01
LATENCY_S = 0.04  # asked of the device; less, and a busy interpreter cannot feed it in time
MAX_BUFFERED_S = 2.0
_CURE = "write a file instead, with -o FILE or save()"


class Controls(Protocol):
    """What the device's thread looks at before each block."""

    @property
    def interrupted(self) -> bool: ...
    @property
    def paused(self) -> bool: ...


class Player:
    """An open output stream. `on_output` is given each block that goes out, and its rate."""

    def __init__(
        self,
        sample_rate: int,
        preroll_ms: float,
        controls: Controls,
        on_underrun: Callable[[], None],
        on_output: Callable[[Samples, int], None] | None = None,
    ) -> None:
        JitterBuffer(sample_rate, preroll_ms)  # refuse a bad pre-roll before touching the device
        self._changed = threading.Condition()
        self._controls, self._on_underrun, self._on_output = controls, on_underrun, on_output
        self._stream, self._rate = _open(sample_rate, self._fill)
        self._playhead = Playhead(self._rate)
        self._buffer = JitterBuffer(self._rate, preroll_ms)  # it is given little over its pre-roll
        self._resampler = Resampler(sample_rate, self._rate)
        self._draining = False
        self._taken_s = 0.0
        self._filled_at_s = 0.0  # when the device last took audio
        self.holds_s = self._resampler.holds_s + 2 * BLOCK_S

    def __enter__(self) -> Self:
        self._stream.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.abort()
        self._stream.close()

    def taken_s(self) -> float:
        """How far into the speech the device has been given audio."""
        return self._taken_s

    def heard_s(self) -> float:
        """How far into the speech sound has come out of the device. This takes no lock."""
        in_device_s = self._filled_at_s + LATENCY_S - time.perf_counter()
        return max(0, self._taken_s - max(0, in_device_s))

    def put(self, audio: Audio | None) -> None:
        """Queue audio, or None where it stops for now. It blocks while the buffer is full."""
        samples = self._resampler.push(audio.array) if audio else self._resampler.drain()
        with self._changed:
            self._wait_for(lambda: self._playhead.ahead < MAX_BUFFERED_S * self._rate)
            self._playhead.add(samples, audio.words if audio else ())
            self._draining = audio is None

    def finish(self) -> None:
        """Return once all has been heard."""
        with self._changed:
            self._wait_for(lambda: not self._playhead.ahead and not self._buffer.level)
            tail_s = self._stream.latency + 2 * BLOCK_S
            self._changed.wait_for(lambda: self._controls.interrupted, tail_s)

    def _wait_for(self, ready: Callable[[], bool]) -> None:
        while not self._changed.wait_for(lambda: ready() or self._controls.interrupted, 0.5):
            if not self._stream.active:
                raise VoicekitError(f"the sound device has stopped: check it, or {_CURE}")

    def _fill(self, out: Samples, count: int, *_: object) -> None:
        buffer, playhead = self._buffer, self._playhead
        with self._changed:
            taken, underruns = buffer.taken, buffer.underruns
            if self._controls.interrupted:
                buffer.clear()
            elif self._controls.paused:
                fade = playhead.pause(unplayed_s=buffer.level / self._rate)
                buffer.clear()
                buffer.push(fade[:count])
                buffer.drain()
            else:
                self._top_up(count)
            out[:, 0] = buffer.pull(count)
            if buffer.taken > taken:
                position_s = playhead.position_s - buffer.level / self._rate
                self._taken_s = max(self._taken_s, position_s)
                self._filled_at_s = time.perf_counter()
            self._changed.notify_all()
        if buffer.underruns > underruns:
            self._on_underrun()
        if self._on_output:
            self._on_output(out[:, 0].copy(), self._rate)

    def _top_up(self, count: int) -> None:
        wanted = round(self._buffer.preroll_ms * self._rate / 1000) + count - self._buffer.level
        if len(samples := self._playhead.take(max(0, wanted))):
            self._buffer.push(samples)
            self._playhead.new_words()  # nobody asks for them here
        if self._draining and not self._playhead.ahead:
            self._buffer.drain()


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
