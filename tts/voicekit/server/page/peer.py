"""The page's WebRTC connection, which carries its audio in place of the WebSocket."""

import asyncio
import re
from collections.abc import AsyncIterator

from voicekit.errors import InputError, brief, extra
from voicekit.server.job import Chunk, Job
from voicekit.webrtc import FRAME_BYTES, PacedTrack

with extra("webrtc"):
    from aiortc import RTCConfiguration, RTCIceServer, RTCPeerConnection, RTCSessionDescription

# Looking up a browser's hidden address would take a multicast query. Its checks reveal it anyway.
_UNWANTED = re.compile(r"^a=(candidate:.* \S+\.local |end-of-candidates).*\n", re.M)


class _Track(PacedTrack):
    """It holds one frame, of a job that may be interrupted meanwhile."""

    _held: tuple[bytes, Job, asyncio.Event] | None = None

    async def put(self, frame: bytes, job: Job) -> None:
        """Wait until the frame has been sent or dropped."""
        if self.readyState == "live":
            self._held = frame, job, (taken := asyncio.Event())
            await taken.wait()

    def stop(self) -> None:
        super().stop()
        self._next_frame()

    def _next_frame(self) -> bytes | None:
        if not self._held:
            return None
        (frame, job, taken), self._held = self._held, None
        taken.set()
        return None if job.interrupted else frame


class Peer:
    """Given no servers, aiortc would use a public STUN server, so it is always given a list."""

    def __init__(self, stun: str | None) -> None:
        self._connection = RTCPeerConnection(RTCConfiguration([RTCIceServer(stun)] if stun else []))
        self._track = _Track()
        self._connection.on("connectionstatechange", self._changed)

    @property
    def connected(self) -> bool:
        """Whether audio would arrive."""
        return self._connection.connectionState == "connected"

    async def answer(self, offer: str) -> str:
        """SDP for SDP."""
        connection = self._connection
        connection.addTrack(self._track)
        try:
            description = RTCSessionDescription(_UNWANTED.sub("", offer), "offer")
            await connection.setRemoteDescription(description)
            await connection.setLocalDescription(await connection.createAnswer())
        except Exception as error:  # aiortc meets bad SDP with any error, assertions too
            raise InputError(f"the offer is not usable SDP: {brief(error)}") from error
        return connection.localDescription.sdp

    async def play(self, job: Job, chunks: AsyncIterator[Chunk]) -> AsyncIterator[Chunk]:
        """Send chunks of s16le at 48 kHz in real time, and give each as it begins."""
        rest = b""
        async for chunk in chunks:
            yield chunk
            rest += chunk.data
            rest += bytes(-len(rest) % FRAME_BYTES if chunk.starved else 0)
            while len(rest) >= FRAME_BYTES and not job.interrupted:
                await self._track.put(rest[:FRAME_BYTES], job)
                rest = rest[FRAME_BYTES:]

    async def close(self) -> None:
        """Hang up."""
        self._track.stop()
        await self._connection.close()

    def _changed(self) -> None:
        if self._connection.connectionState in ("failed", "closed"):
            self._track.stop()
