"""The messages of Twilio's Media Streams, to and from a line. Nothing here touches a socket."""

import base64
import math
from typing import Any

from voicekit.audio.framer import FRAME_S
from voicekit.errors import VoicekitError
from voicekit.phone.line import Line

Json = dict[str, Any]

FRAME_BYTES = 160
MARK_EVERY_FRAMES = 10
MAX_BACKLOG_S = 0.1  # over the least delay that has been seen


class MediaStream:
    """A frame goes out for each that comes in.

    Twilio returns a mark when the audio before it has played. The frames that we have sent
    meanwhile are the line's delay. It includes the mark's way back, so it errs towards not heard.
    """

    def __init__(self, start: Json) -> None:
        audio_format = start.get("mediaFormat") or {}
        encoding = audio_format.get("encoding", "audio/x-mulaw")
        found = encoding, int(audio_format.get("sampleRate", 8000))
        if found != ("audio/x-mulaw", 8000):
            raise VoicekitError(f"Twilio's stream must be mu-law at 8000 Hz, not {found}")
        self.line = Line(8000, "mulaw")
        self._sid = start["streamSid"]
        self._rest = b""
        self._sent = self._cleared_at = self._fade_outs = 0
        self._silent_frames = 0
        self._least_delay_s = math.inf

    def frames(self, media: Json) -> list[bytes]:
        """The caller's frames that this message completes."""
        if not media.get("track", "inbound").startswith("inbound"):
            return []
        data = self._rest + base64.b64decode(media["payload"])
        whole = len(data) - len(data) % FRAME_BYTES
        self._rest = data[whole:]
        return [data[at : at + FRAME_BYTES] for at in range(0, whole, FRAME_BYTES)]

    def mark(self, mark: Json) -> None:
        """Marks that a `clear` sent back early, and those of others, say nothing of the delay."""
        name = str(mark.get("name"))
        if name.isdecimal() and self._cleared_at < int(name) <= self._sent:
            self.line.delay_s = (self._sent - int(name)) * FRAME_S
            self._least_delay_s = min(self._least_delay_s, self.line.delay_s)

    def exchange(self, received: bytes) -> tuple[list[Json], bytes]:
        """The messages to send for a frame, and that frame without our echo."""
        line, fade_outs = self.line, self.line.fade_outs
        frame, messages = line.exchange(received), []
        self._silent_frames = 0 if frame.strip(b"\xff\x7f") else self._silent_frames + 1
        # After a stall Twilio holds more for good. Drop that while it is all silence.
        has_backlog = line.delay_s > self._least_delay_s + MAX_BACKLOG_S
        holds_only_silence = line.delay_s < self._silent_frames * FRAME_S
        if fade_outs > self._fade_outs or (has_backlog and holds_only_silence):
            messages.append(self._message("clear"))
            self._fade_outs, self._cleared_at = fade_outs, self._sent
            line.delay_s = min(line.delay_s, self._least_delay_s)
        messages.append(self._message("media", payload=base64.b64encode(frame).decode()))
        self._sent += 1
        if self._sent % MARK_EVERY_FRAMES == 0:
            messages.append(self._message("mark", name=str(self._sent)))
        return messages, line.caller_audio

    def _message(self, event: str, **fields: str) -> Json:
        return {"event": event, "streamSid": self._sid, **({event: fields} if fields else {})}
