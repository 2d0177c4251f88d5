"""Speech as a WebRTC audio track, for aiortc."""

import asyncio
import time
from collections import deque
from fractions import Fraction

from voicekit.audio.framer import FRAMES_PER_S
from voicekit.errors import VoicekitError, extra
from voicekit.speech.frames import Pacer
from voicekit.speech.playback import Playback, Turn
from voicekit.speech.speech import Speech

with extra("webrtc"):
    from aiortc.mediastreams import MediaStreamError, MediaStreamTrack
    from av import AudioFrame

__all__ = ["SpeechTrack"]

SAMPLE_RATE = 48000
FRAME_SAMPLES = SAMPLE_RATE // FRAMES_PER_S
FRAME_BYTES = 2 * FRAME_SAMPLES


class PacedTrack(MediaStreamTrack):
    """A frame every 20 ms: the one that `_next_frame` gives, or silence."""

    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self._pacer = Pacer()
        self._sent = 0

    async def recv(self) -> AudioFrame:
        """The next frame, when it is due."""
        await asyncio.sleep(self._pacer.delay_s(time.perf_counter()))
        if self.readyState != "live":
            raise MediaStreamError
        frame = AudioFrame(format="s16", layout="mono", samples=FRAME_SAMPLES)
        frame.planes[0].update(self._next_frame() or bytes(FRAME_BYTES))
        frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        frame.pts = self._sent
        self._sent += FRAME_SAMPLES
        return frame

    def _next_frame(self) -> bytes | None:
        raise NotImplementedError


class SpeechTrack(PacedTrack):
    """Plays each speech in turn, as 20 ms frames at 48 kHz, with silence in between."""

    def __init__(self) -> None:
        super().__init__()
        self._queue: deque[Playback] = deque()

    def play(self, speech: Speech) -> asyncio.Future[str]:
        """Queue a speech, from the track's event loop. `speech.interrupt()` drops what is left.

        The result may be awaited: it ends with the speech's last frame, or raises its error.
        """
        if self.readyState != "live":
            raise VoicekitError("this track has stopped: make a new SpeechTrack")
        loop = asyncio.get_running_loop()
        turn = Turn(None)
        playback = Playback(speech, SAMPLE_RATE, "s16le", turn, lambda: self._sent / SAMPLE_RATE)
        if not self._queue:
            playback.start()
        self._queue.append(playback)
        playing = asyncio.wrap_future(turn, loop=loop)
        playing.add_done_callback(lambda _: playing.cancelled() and speech.interrupt())
        return playing

    def stop(self) -> None:
        """End the track, and interrupt every speech that it has not finished."""
        while self._queue:
            self._queue.popleft().cut()
        super().stop()

    def _next_frame(self) -> bytes | None:
        frame = self._queue[0].next_frame() if self._queue else None
        if self._queue and self._queue[0].turn.done():
            self._queue.popleft()
        return frame
