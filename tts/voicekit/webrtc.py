"""Speech as a WebRTC audio track, for aiortc."""

import asyncio
import time
from collections.abc import Callable
from fractions import Fraction

from voicekit.audio.framer import FRAMES_PER_S
from voicekit.errors import InputError, VoicekitError, extra
from voicekit.speech.frame_iterator import Pacer
from voicekit.speech.speech import Speech

with extra("webrtc"):
    from aiortc.mediastreams import MediaStreamError, MediaStreamTrack
    from av import AudioFrame

__all__ = ["SpeechTrack"]

SAMPLE_RATE = 48000
FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_S
FRAME_BYTES = 2 * FRAME_SAMPLES


class PacedTrack(MediaStreamTrack):
    """A frame every 20 ms: the one that is waiting, or silence. It holds no more than that one."""

    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self._pacer = Pacer()
        self._sent = 0
        self._next: tuple[bytes, Callable[[], bool], asyncio.Event] | None = None

    async def put(self, frame: bytes, stale: Callable[[], bool]) -> None:
        """Wait until a frame of s16le has been sent, or dropped because it had gone stale."""
        if self.readyState == "live":
            self._next = frame, stale, (taken := asyncio.Event())
            await taken.wait()

    async def recv(self) -> AudioFrame:
        """The next frame, when it is due."""
        await asyncio.sleep(self._pacer.delay_s(time.perf_counter()))
        if self.readyState != "live":
            raise MediaStreamError
        frame = AudioFrame(format="s16", layout="mono", samples=FRAME_SAMPLES)
        frame.planes[0].update(self._take() or bytes(FRAME_BYTES))
        frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        frame.pts = self._sent
        self._sent += FRAME_SAMPLES
        return frame

    def stop(self) -> None:
        """End the track."""
        super().stop()
        self._take()

    def _take(self) -> bytes | None:
        if self._next is None:
            return None
        (frame, stale, taken), self._next = self._next, None
        taken.set()
        return None if stale() else frame


class SpeechTrack(PacedTrack):
    """Plays each speech in turn, as 20 ms frames at 48 kHz, with silence in between."""

    def __init__(self) -> None:
        super().__init__()
        self._floor = asyncio.Lock()
        self._playing: dict[asyncio.Task[None], Speech] = {}

    def play(self, speech: Speech) -> asyncio.Task[None]:
        """Queue a speech, from the track's event loop. `speech.interrupt()` drops what is left.

        The result may be awaited: it ends with the speech's last frame, or raises its error.
        """
        if not isinstance(speech, Speech):
            raise InputError(f"play takes the result of speak(), not {type(speech).__name__}")
        if self.readyState != "live":
            raise VoicekitError("this track has stopped: make a new SpeechTrack")
        task = asyncio.get_running_loop().create_task(self._play(speech))
        self._playing[task] = speech
        task.add_done_callback(self._forget)
        return task

    def stop(self) -> None:
        """End the track, and interrupt every speech that it has not finished."""
        for speech in self._playing.values():
            speech.interrupt()
        super().stop()

    async def _play(self, speech: Speech) -> None:
        async with self._floor:
            frames = speech.frames(SAMPLE_RATE)
            async for frame in frames:
                await self.put(frame, lambda: frames.interrupted)

    def _forget(self, task: asyncio.Task[None]) -> None:
        speech = self._playing.pop(task)
        if task.cancelled():
            speech.interrupt()
