"""Each vendor's messages. Nothing here touches a socket."""

import base64
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from voicekit.errors import InputError, VoicekitError
from voicekit.language import locales

SAMPLE_RATE = 22050  # both vendors have it, and it is the default local voice's

Json = dict[str, Any]


class Dropped(VoicekitError):
    """A failure that may pass."""


class Timestamp(NamedTuple):
    """A word or a character, and when it is said."""

    text: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Message:
    """A message from the service."""

    context: str | None
    pcm: bytes = b""
    timestamps: tuple[Timestamp, ...] = ()
    done: bool = False
    error: str | None = None


class Vendor(ABC):
    """One voice of one vendor, with the settings that the environment has now."""

    name: str
    default_url: str
    default_model: str
    times_from_chunk: bool  # whether times count from their own audio, not from the context's
    speeds: tuple[float, float]  # the least and the most that it takes
    max_contexts: int  # on one socket

    def __init__(self, voice_id: str, language: str = "") -> None:
        self.voice_id = voice_id
        self.language = locales.base(language)  # empty leaves it to the service
        self.prefix = self.name.upper()
        self.key = self._setting("API_KEY", "")
        self.model = self._setting("MODEL", self.default_model)
        self.base_url = self._socket_url(self._setting("BASE_URL", self.default_url))
        if not voice_id:
            raise InputError(f"give the voice's id too: {self.name.lower()}:VOICE_ID")
        if not (self.key and self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.name} needs a key: set {self.prefix}_API_KEY")

    def _setting(self, name: str, default: str) -> str:
        return os.environ.get(f"{self.prefix}_{name}", "").strip() or default

    def _socket_url(self, given: str) -> str:
        schemes = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
        try:
            url = urlsplit(given)
            if url.scheme in schemes and url.hostname and url.port != 0:
                return f"{schemes[url.scheme]}://{url.netloc}{url.path.rstrip('/')}"
        except ValueError:
            pass
        raise InputError(f"{self.prefix}_BASE_URL must be a URL such as {self.default_url}")

    @abstractmethod
    def address(self) -> tuple[str, dict[str, str]]:
        """The socket's URL and headers."""

    @abstractmethod
    def say(self, context: str, text: str, speed: float) -> list[Json]:
        """The messages for a whole utterance."""

    @abstractmethod
    def cancel(self, context: str) -> Json:
        """The message that stops an utterance."""

    @abstractmethod
    def parse(self, message: Json) -> Message:
        """What a message means."""


class ElevenLabs(Vendor):
    """multi-stream-input."""

    name = "ElevenLabs"
    default_url = "https://api.elevenlabs.io"
    default_model = "eleven_flash_v2_5"
    times_from_chunk = True
    speeds = 0.7, 1.2
    max_contexts = 5

    def address(self) -> tuple[str, dict[str, str]]:
        path = f"/v1/text-to-speech/{quote(self.voice_id, safe='')}/multi-stream-input"
        query = {
            "model_id": self.model,
            "output_format": f"pcm_{SAMPLE_RATE}",
            "sync_alignment": "true",
            "inactivity_timeout": 180,
            **({"language_code": self.language} if self.language else {}),
        }
        url = f"{self.base_url.removesuffix('/v1')}{path}?{urlencode(query)}"
        return url, {"xi-api-key": self.key}

    def say(self, context: str, text: str, speed: float) -> list[Json]:
        settings = {} if speed == 1 else {"voice_settings": {"speed": speed}}
        return [
            {"context_id": context, "text": " ", **settings},
            {"context_id": context, "text": text + " ", "flush": True},
            self.cancel(context),  # a first close lets what was flushed finish
        ]

    def cancel(self, context: str) -> Json:
        return {"context_id": context, "close_context": True}

    def parse(self, message: Json) -> Message:
        timed = message.get("alignment") or {}
        columns = (
            timed.get(name) or [] for name in ("chars", "charStartTimesMs", "charDurationsMs")
        )
        return Message(
            message.get("contextId") or message.get("context_id"),
            base64.b64decode(message.get("audio") or ""),
            tuple(
                Timestamp(c, at / 1000, (at + ms) / 1000)
                for c, at, ms in zip(*columns, strict=True)
            ),
            bool(message.get("isFinal") or message.get("is_final")),
            str(message.get("message") or message["error"]) if message.get("error") else None,
        )


class Cartesia(Vendor):
    """/tts/websocket."""

    name = "Cartesia"
    default_url = "https://api.cartesia.ai"
    default_model = "sonic-3"
    times_from_chunk = False
    speeds = 0.6, 1.5
    max_contexts = 16  # it states none; this is our own server's

    def address(self) -> tuple[str, dict[str, str]]:
        headers = {"Authorization": f"Bearer {self.key}", "Cartesia-Version": "2026-08-14"}
        return self.base_url.removesuffix("/tts/websocket") + "/tts/websocket", headers

    def say(self, context: str, text: str, speed: float) -> list[Json]:
        audio_format = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": SAMPLE_RATE}
        return [
            {
                "context_id": context,
                "model_id": self.model,
                "voice": {"mode": "id", "id": self.voice_id},
                "output_format": audio_format,
                "transcript": text,
                "continue": False,
                "add_timestamps": True,
                **({"language": self.language} if self.language else {}),
                **({} if speed == 1 else {"generation_config": {"speed": speed}}),
            }
        ]

    def cancel(self, context: str) -> Json:
        return {"context_id": context, "cancel": True}

    def parse(self, message: Json) -> Message:
        kind, timed = message.get("type"), message.get("word_timestamps") or {}
        columns = (timed.get(name) or [] for name in ("words", "start", "end"))
        return Message(
            message.get("context_id"),
            base64.b64decode(message["data"]) if kind == "chunk" else b"",
            tuple(Timestamp(*row) for row in zip(*columns, strict=True)),
            kind == "done",
            str(message.get("message") or message.get("error")) if kind == "error" else None,
        )


VENDORS: dict[str, type[Vendor]] = {"elevenlabs": ElevenLabs, "cartesia": Cartesia}
