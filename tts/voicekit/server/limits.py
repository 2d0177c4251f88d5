"""What the server refuses, and how it says so."""

import logging
import traceback

from voicekit.errors import InputError, OutOfMemory, VoicekitError

MESSAGE_BYTES = 2 * 2**20
TURN_CHARS = 100_000
TURN_MARKS = 1000
CONTEXTS = 16
OWN_CONTEXTS = 2  # never refused, since a new turn may overlap the end of the last
WAITING_RESPONSES = 1000
REFUSED_CONTEXTS = 1000
QUEUED_REQUESTS, QUEUE_S = 256, 60.0  # of whole texts, in each worker
ID_CHARS = 256
IDLE_S = 600.0  # longer than any tool call that a caller would sit through
HELLO_S = 10.0  # for a socket to show its key
CLOSE_S = 2.0  # for a client to take its last messages
DRAIN_S = 60.0

_log = logging.getLogger("voicekit.server")


class Refusal(VoicekitError):
    """An error for the client, with an HTTP status and a word for programs."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class Full(Refusal):
    """There is no slot for now."""


def refusal(error: Exception) -> Refusal:
    """Any error as the client should see it. A fault of ours is logged."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError):
        return Refusal(400, "invalid_request", str(error))
    if isinstance(error, OutOfMemory):
        return Refusal(503, "system_busy", str(error))
    if isinstance(error, VoicekitError):
        return Refusal(500, "failed", str(error))
    # Without the error's message, which may quote a user's text.
    _log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Refusal(500, "internal_error", "the server failed: see its log")
