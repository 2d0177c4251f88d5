"""The server's ports, which all of its workers share."""

import errno
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from voicekit.errors import VoicekitError, brief

BACKLOG = 1024
# A peer that has vanished without a word is found in a minute. macOS has the second name.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 3}


@dataclass(frozen=True)
class Ports:
    """A socket for each of the host's addresses."""

    http: Sequence[socket.socket]
    wyoming: Sequence[socket.socket]

    @classmethod
    def open(cls, host: str, port: int, wyoming_port: int | None) -> "Ports":
        """Open the ports. This comes before any voice is loaded, so that probes are answered."""
        return cls(_bound(host, port), [] if wyoming_port is None else _bound(host, wyoming_port))

    def announce(self, voices: Iterable[str], device: str, max_calls: int) -> None:
        """Say that the server is ready."""
        urls = [f"http://{_address(self.http[0])}"]
        urls += [f"tcp://{_address(each)} (Wyoming)" for each in self.wyoming[:1]]
        served = f"{', '.join(voices)} on {device}"
        print(f"Serving {served} to {max_calls} calls at {' and '.join(urls)}", flush=True)


def _bound(host: str, port: int) -> list[socket.socket]:
    listeners, failure = [], None
    try:
        found = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
        for family, *_, address in dict.fromkeys(found):
            try:
                listeners.append(socket.create_server(address, family=family, backlog=BACKLOG))
            except OSError as error:
                if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):  # as with no IPv6
                    raise
                failure = error
        if failure and not listeners:
            raise failure
    except (OSError, UnicodeError) as error:
        cause = brief(error).partition(" (while")[0].rpartition("] ")[2]
        raise VoicekitError(
            f"cannot listen on port {port} ({cause}): choose another port or host"
        ) from error
    for listener in listeners:  # connections inherit these
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEP_ALIVE.items():
            with suppress(AttributeError, OSError):  # not every system has each of them
                listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return listeners


def _address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
