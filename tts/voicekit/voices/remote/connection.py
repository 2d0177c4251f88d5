"""WebSockets that many utterances share, opened again whenever they are found closed."""

import json
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

from voicekit.errors import VoicekitError, brief, extra
from voicekit.process import host
from voicekit.process.machine import is_loopback
from voicekit.voices.remote.vendors import Dropped, Message, Vendor

with extra("remote"):
    from websockets.exceptions import InvalidStatus, WebSocketException
    from websockets.sync.client import connect

CONNECT_S = 5.0
FIRST_LATENCY_S = 0.3  # until it has been measured
MAX_MESSAGE_BYTES = 16 * 2**20

Deliver = Callable[[Message | Exception], None]


class _Connection:
    """Its thread deals each message to the utterance that waits for it."""

    def __init__(self, vendor: Vendor, service: str) -> None:
        url, headers = vendor.address()
        self._stack = ExitStack()
        self.socket = self._stack.enter_context(
            connect(
                url,
                additional_headers=headers,
                compression=None,
                open_timeout=CONNECT_S,
                close_timeout=1,
                max_size=MAX_MESSAGE_BYTES,
                proxy=None if is_loopback(urlsplit(url).hostname or "") else True,
            )
        )
        self.open = True
        self.inherited = False
        self.waiting: dict[str, Deliver] = {}
        threading.Thread(target=self._read, args=(vendor, service), daemon=True).start()

    def disown(self, service: str) -> None:
        """In a forked child: close our copy of the parent's socket, and send nothing on it."""
        self.open, self.inherited = False, True
        self.socket.socket.close()
        for deliver in self.waiting.values():
            deliver(Dropped(f"the connection to {service} stayed with the parent process"))

    def _read(self, vendor: Vendor, service: str) -> None:
        ending: Exception = Dropped(f"{service} closed the connection")
        try:
            for data in self.socket:
                message = vendor.parse(json.loads(data))
                for context, deliver in list(self.waiting.items()):
                    if message.context == context or (message.error and message.context is None):
                        deliver(message)
        except WebSocketException as error:
            ending = Dropped(f"{service} dropped the connection ({brief(error)})")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            ending = VoicekitError(
                f"{service} sent a message of another protocol ({brief(error)}): "
                f"check {vendor.prefix}_BASE_URL"
            )
        self.open = False
        for deliver in list(self.waiting.values()):
            deliver(ending)
        self._stack.close()


class SharedConnection:
    """The sockets of one voice, which any thread may use.

    Another is opened when those that are open have as many contexts as the service allows.
    """

    def __init__(self, vendor: Vendor) -> None:
        self.vendor = vendor
        self.latency_s = FIRST_LATENCY_S  # from a request to its first audio, lately
        self.service = f"{vendor.name} at {urlsplit(vendor.base_url).netloc.split('@')[-1]}"
        self._lock = threading.Lock()
        self._connections: list[_Connection] = []

    def connect(self) -> None:
        """Have a socket ready."""
        with self._lock:
            self._with_room()

    def after_fork(self) -> None:
        """A child opens connections of its own."""
        self._lock = threading.Lock()
        while self._connections:
            self._connections.pop().disown(self.service)

    @contextmanager
    def saying(self, text: str, speed: float, deliver: Deliver) -> Iterator[None]:
        """Ask for an utterance. Leaving the block by an exception cancels it.

        After `Dropped`, the socket gets no new utterance, and is closed when its others have ended.
        """
        with self._lock:
            connection, context = self._with_room(), uuid.uuid4().hex
            connection.waiting[context] = deliver
        try:
            with self._explained():
                for message in self.vendor.say(context, text, speed):
                    connection.socket.send(json.dumps(message))
            yield
        except BaseException as error:
            if isinstance(error, Dropped):
                connection.open = False
            if not connection.inherited:
                with suppress(WebSocketException, OSError):
                    connection.socket.send(json.dumps(self.vendor.cancel(context)))
            raise
        finally:
            del connection.waiting[context]
            if not (connection.open or connection.waiting or connection.inherited):
                connection.socket.close_socket()

    def _with_room(self) -> _Connection:
        self._connections = [each for each in self._connections if each.open or each.waiting]
        for connection in self._connections:
            if connection.open and len(connection.waiting) < self.vendor.max_contexts:
                return connection
        with self._explained():
            self._connections.append(_Connection(self.vendor, self.service))
        return self._connections[-1]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        prefix = self.vendor.prefix
        try:
            yield
        except InvalidStatus as error:
            status, body = error.response.status_code, bytes(error.response.body or b"")
            said = brief(body.decode(errors="replace") or "no reason")
            cause = f"{self.service} refused (HTTP {status}: {said})"
            if status == 429 or status >= 500:
                raise Dropped(cause) from error
            raise VoicekitError(
                f"{cause}: check {prefix}_API_KEY, {prefix}_BASE_URL and the voice's id"
            ) from error
        except (WebSocketException, OSError) as error:
            raise Dropped(f"cannot reach {self.service} ({brief(error)})") from error


_connections: dict[str, SharedConnection] = {}


def shared(vendor: Vendor) -> SharedConnection:
    """Voices with the same settings have one socket, so naming a voice for each turn is free."""
    return _connections.setdefault(repr(vars(vendor)), SharedConnection(vendor))


@host.after_fork
def _disown_all() -> None:
    for connection in _connections.values():
        connection.after_fork()
