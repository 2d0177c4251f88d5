"""A speech on the sound device, fed through a jitter buffer."""

import threading
import time
from collections.abc import Callable
from typing import Self

from voicekit.audio import devices
from voicekit.audio.clip import Audio, Samples
from voicekit.audio.jitter import JitterBuffer
from voicekit.audio.replay import ReplayBuffer
from voicekit.audio.resample import Resampler
from voicekit.errors import VoicekitError
from voicekit.speech.audio_queue import Gap
from voicekit.speech.state import SpeechState

MAX_BUFFERED_S = 2.0

OnOutput = Callable[[Samples, int], None]


class Player:
    """An open output stream. `on_output` is given each block that goes out, and its rate."""

    def __init__(
        self, sample_rate: int, preroll_ms: float, state: SpeechState, on_output: OnOutput | None
    ) -> None:
        JitterBuffer(sample_rate, preroll_ms)  # refuse a bad pre-roll before touching the device
        self._state, self._on_output = state, on_output
        self._stream, self._rate = devices.output(sample_rate, self._fill, self._end)
        self._resampler = Resampler(sample_rate, self._rate)
        self._lock = threading.Lock()  # for the two buffers, which the device's thread empties
        self._replay = ReplayBuffer(self._rate)
        self._jitter = JitterBuffer(self._rate, preroll_ms)  # it is given little over its pre-roll
        self._draining = self._ended = False
        self.holds_s = self._resampler.holds_s + 2 * devices.BLOCK_S

    def __enter__(self) -> Self:
        self._stream.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.abort()
        self._stream.close()

    def put(self, item: Audio | Gap) -> None:
        """Add audio to be played. This blocks while the buffer is full."""
        audio = item if isinstance(item, Audio) else None
        samples = self._resampler.push(audio.array) if audio else self._resampler.drain()
        self._wait_for(lambda: self._replay.ahead < MAX_BUFFERED_S * self._rate)
        with self._lock:
            self._replay.add(samples, audio.words if audio else ())
            self._draining = audio is None

    def finish(self) -> None:
        """Return once all has been heard."""
        self._wait_for(lambda: not self._replay.ahead and not self._jitter.level)
        tail_s = self._stream.latency + 2 * devices.BLOCK_S
        self._state.consumer.wait_for(lambda: self._state.interrupted, tail_s)

    def _wait_for(self, ready: Callable[[], bool]) -> None:
        while not self._state.interrupted:
            with self._lock:
                if ready():
                    return
            if self._ended:
                raise VoicekitError(f"the sound device has stopped: check it, or {devices.CURE}")
            self._state.consumer.wait()

    def _end(self) -> None:
        self._ended = True
        self._state.consumer.ring()

    def _fill(self, out: Samples, count: int, *_: object) -> None:
        state, jitter, replay = self._state, self._jitter, self._replay
        with self._lock:
            taken, underruns = jitter.taken, jitter.underruns
            cut_s = replay.position_s - jitter.level / self._rate
            paused = state.paused and not replay.must_play_on(cut_s)
            if state.interrupted:
                jitter.clear()
            elif paused:
                fade = replay.pause(cut_s)
                state.playhead.rewind(cut_s, replay.position_s)
                jitter.clear()
                jitter.push(fade[:count])
                jitter.drain()
            else:
                self._top_up(count)
            out[:, 0] = jitter.pull(count)
            if jitter.taken > taken and not paused:
                state.playhead.advance(replay.position_s - jitter.level / self._rate, 0)
        state.consumer.ring()
        if jitter.underruns > underruns:
            state.transcript.log("underrun", time.perf_counter(), "device")
        if self._on_output:
            self._on_output(out[:, 0].copy(), self._rate)

    def _top_up(self, count: int) -> None:
        wanted = round(self._jitter.preroll_ms * self._rate / 1000) + count - self._jitter.level
        if len(samples := self._replay.take(max(0, wanted))):
            self._jitter.push(samples)
            self._replay.new_words()  # nobody asks for them here
        if self._draining and not self._replay.ahead:
            self._jitter.drain()
