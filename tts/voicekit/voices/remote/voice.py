"""A hosted voice: it asks for a text, and after a drop asks again for what is left."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing

from voicekit.audio.clip import Audio
from voicekit.errors import VoicekitError, brief
from voicekit.language import locales
from voicekit.process.doorbell import Doorbell
from voicekit.voices.remote.alignment import Alignment
from voicekit.voices.remote.connection import shared
from voicekit.voices.remote.stream import RemoteStream, Request
from voicekit.voices.remote.vendors import SAMPLE_RATE, VENDORS, Dropped, Message
from voicekit.voices.stream import Wait
from voicekit.voices.voice import Style, Voice

QUIET_S = 10.0  # an utterance that gets nothing for this long is asked for again
RETRY_AFTER_S = (0, 0.1, 0.4, 1, 2)  # between tries that got no further
_log = logging.getLogger("voicekit")
_warned: set[str] = set()  # the vendors whose speeds have been exceeded


class RemoteVoice(Voice):
    """A voice of a hosted service. `name` is VENDOR:VOICE_ID."""

    sample_rate = SAMPLE_RATE

    def __init__(self, name: str, language: str | None) -> None:
        self.backend, _, voice_id = name.partition(":")
        self.name = name
        given = language or os.environ.get("VOICEKIT_REMOTE_LANGUAGE", "").strip()
        self.language, self.text_language = given or "en", given or locales.UNKNOWN
        self._shared = shared(VENDORS[self.backend](voice_id, given))
        self._cure = f"check the network and {self._shared.vendor.prefix}_BASE_URL"
        try:
            self._shared.connect()  # now, so that no first sound waits for a handshake
        except Dropped as error:
            raise VoicekitError(f"{error}: {self._cure}") from error

    def open_stream(self, style: Style, wake: Callable[[], None]) -> RemoteStream:
        return RemoteStream(lambda text, rate: self._request(text, style.at(rate), wake))

    def delay_s(self, chars: int, audio_s: float) -> float:
        return self._shared.latency_s

    def _windows(self, text: str, style: Style, hurry: bool) -> Generator[Audio, None, None]:
        doorbell = Doorbell()
        with closing(self._request(text, style, doorbell.ring)) as request:
            for audio in request:
                if isinstance(audio, Wait):
                    doorbell.wait(audio.seconds)
                else:
                    yield audio

    def _request(self, text: str, style: Style, wake: Callable[[], None]) -> Request:
        """The text's audio as it arrives, and a Wait where none has. Closing this cancels it."""
        alignment, failures = Alignment(text, self._shared.vendor.times_from_chunk), 0
        while rest := alignment.rest():
            whole = alignment.whole
            try:
                return (yield from self._attempt(rest, float(style.speed), alignment, wake))
            except Dropped as error:
                failures = 0 if alignment.whole > whole else failures
                if failures == len(RETRY_AFTER_S):
                    raise VoicekitError(f"{error}: {self._cure}") from error
                yield from _waiting(RETRY_AFTER_S[failures])
                failures += 1

    def _attempt(
        self, text: str, speed: float, alignment: Alignment, wake: Callable[[], None]
    ) -> Request:
        connection, asked_s, heard = self._shared, time.monotonic(), False
        arrived: deque[Message | Exception] = deque()

        def deliver(message: Message | Exception) -> None:
            arrived.append(message)
            wake()

        with connection.saying(text, self._nearest(speed), deliver):
            while not (message := (yield from self._next(arrived))).done:
                if message.pcm and not heard:
                    connection.latency_s += (time.monotonic() - asked_s - connection.latency_s) / 2
                    heard = True
                if len((audio := alignment.take(message)).array) or audio.words:
                    yield audio
        if len((audio := alignment.take(message)).array) or audio.words:
            yield audio

    def _nearest(self, speed: float) -> float:
        """The nearest speed that the service takes."""
        vendor = self._shared.vendor
        nearest = min(max(speed, vendor.speeds[0]), vendor.speeds[1])
        if nearest != speed and vendor.name not in _warned:
            _warned.add(vendor.name)
            _log.warning(
                "%s takes speeds of %g to %g: using the nearest", vendor.name, *vendor.speeds
            )
        return nearest

    def _next(self, arrived: deque[Message | Exception]) -> Generator[Wait, None, Message]:
        service, quiet_s = self._shared.service, QUIET_S
        yield from _waiting(quiet_s, lambda: arrived)
        if not arrived:
            raise Dropped(f"{service} sent nothing for {quiet_s:g} s")
        if isinstance(message := arrived.popleft(), Exception):
            raise message
        if message.error:
            raise VoicekitError(f"{service} refused the text: {brief(message.error)}")
        return message


def _waiting(seconds: float, ready: Callable[[], object] = bool) -> Generator[Wait, None, None]:
    deadline_s = time.monotonic() + seconds
    while not ready() and (left_s := deadline_s - time.monotonic()) > 0:
        yield Wait(left_s)
