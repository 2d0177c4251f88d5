"""A hosted voice: it asks for a text, and after a drop asks again for what is left."""

import logging
import os
import queue
import time
from collections.abc import Callable, Generator
from contextlib import suppress

from voicekit.audio.clip import Audio
from voicekit.errors import VoicekitError, brief
from voicekit.runtime import host
from voicekit.runtime.slots import CoreSlots
from voicekit.voices.remote.connection import shared
from voicekit.voices.remote.progress import Progress
from voicekit.voices.remote.stream import RemoteStream
from voicekit.voices.remote.vendors import SAMPLE_RATE, VENDORS, Dropped, Reply
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.voice import Style, Voice

QUIET_S = 10.0  # an utterance that gets nothing for this long is asked for again
RETRY_AFTER_S = (0, 0.1, 0.4, 1, 2)  # between tries that got no further
POLL_S = 0.02
_log = logging.getLogger("voicekit")
_warned: set[str] = set()  # the vendors whose speeds have been exceeded
_SLOTS = CoreSlots(100_000)  # no limit: utterances wait on the network, not for a core
host.after_fork(_SLOTS.reset)


class _Stopped(Exception):
    """The listener has interrupted."""


class RemoteVoice(Voice):
    """`name` is VENDOR:VOICE_ID."""

    sample_rate = SAMPLE_RATE

    def __init__(self, name: str, language: str | None) -> None:
        self.backend, _, voice_id = name.partition(":")
        self.name = name
        given = language or os.environ.get("VOICEKIT_REMOTE_LANGUAGE", "").strip()
        self.language = given or "en"
        # Encoding is the wait for a request's first audio, and rendering the wait for the rest.
        self.cost = CostModel(
            rtf=0.1,
            encode_s_per_char=0.0004,
            encode_overhead_chars=20,
            window_overhead_s=0.08,
            first_window_overhead_s=0.2,
        )
        self.slots = _SLOTS
        self._shared = shared(VENDORS[self.backend](voice_id, given))
        self._cure = f"check the network and {self._shared.vendor.prefix}_BASE_URL"
        try:
            self._shared.connect()  # now, so that no first sound waits for a handshake
        except Dropped as error:
            raise VoicekitError(f"{error}: {self._cure}") from error

    def open_stream(self, style: Style, stopped: Callable[[], bool]) -> RemoteStream:
        return RemoteStream(self, style, stopped)

    def _windows(self, text: str, style: Style, hurry: bool) -> Generator[Audio, None, None]:
        return self.until(lambda: False, text, style)

    def until(
        self, stopped: Callable[[], bool], text: str, style: Style
    ) -> Generator[Audio, None, None]:
        """The text's audio as it arrives. Stopping, or closing this, cancels the rest."""
        progress, failures = Progress(text, self._shared.vendor.times_from_chunk), 0
        speed = self._nearest(float(style.speed))
        with suppress(_Stopped):
            while rest := progress.rest():
                whole = progress.whole
                try:
                    with self._shared.saying(rest, speed) as replies:
                        while not (reply := self._next(replies, stopped)).done:
                            if len((audio := progress.take(reply)).array) or audio.words:
                                yield audio
                except Dropped as error:
                    failures = 0 if progress.whole > whole else failures
                    if failures == len(RETRY_AFTER_S):
                        raise VoicekitError(f"{error}: {self._cure}") from error
                    _sleep(RETRY_AFTER_S[failures], stopped)
                    failures += 1
                else:
                    if len((audio := progress.take(reply)).array) or audio.words:
                        yield audio
                    return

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

    def _next(
        self, replies: queue.SimpleQueue[Reply | Exception], stopped: Callable[[], bool]
    ) -> Reply:
        service, deadline_s = self._shared.service, time.monotonic() + QUIET_S
        while time.monotonic() < deadline_s:
            if stopped():
                raise _Stopped
            with suppress(queue.Empty):
                reply = replies.get(timeout=POLL_S)
                if isinstance(reply, Exception):
                    raise reply
                if reply.error:
                    raise VoicekitError(f"{service} refused the text: {brief(reply.error)}")
                return reply
        raise Dropped(f"{service} sent nothing for {QUIET_S:g} s")


def _sleep(seconds: float, stopped: Callable[[], bool]) -> None:
    for _ in range(round(seconds / POLL_S)):
        if stopped():
            raise _Stopped
        time.sleep(POLL_S)
