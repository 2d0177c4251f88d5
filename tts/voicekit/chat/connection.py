"""The HTTP side of a chat: streamed choices, clear errors, and hanging up from any thread."""

import json
import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from voicekit.errors import VoicekitError, brief
from voicekit.process.machine import is_loopback

Json = dict[str, Any]

_CURES = {
    **dict.fromkeys((401, 403), "check VOICE_LLM_API_KEY"),
    **dict.fromkeys((404, 405), "check VOICE_LLM_URL and VOICE_LLM_MODEL"),
}
_TOO_LONG = re.compile("too long|too large|context (length|size|window)")


class Refused(Exception):
    """The server answered, with an error. It has no status if the reply had begun."""

    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(f"HTTP {status}: {reason}" if status else reason)
        self.status = status


class ChatConnection:
    """To an OpenAI-compatible server, for one reply."""

    def __init__(self, url: httpx2.URL, key: str, timeout_s: float) -> None:
        self.url, self.hung_up = url, False
        self._key, self._timeout_s = key, timeout_s
        self._socket: socket.socket | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Make requests in this block. Any failure in it becomes a VoicekitError."""
        with (
            _explained(self.url, self._timeout_s),
            httpx2.Client(
                base_url=self.url.copy_with(query=None),
                params=self.url.params,
                headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                timeout=self._timeout_s,
                trust_env=not is_loopback(self.url.host),  # a proxy cannot reach our loopback
            ) as self._client,
        ):
            yield

    def hang_up(self) -> None:
        """End a read that another thread is blocked in. Closing the client would not."""
        self.hung_up = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # beneath any TLS

    def first_model(self) -> str:
        """The name of the first model that the server lists."""
        response = self._client.get("models", extensions={"trace": self._note_socket})
        _check(response)
        return str(response.json()["data"][0]["id"])

    @contextmanager
    def choices(self, request: Json) -> Iterator[Iterator[Json]]:
        """Each chunk's first choice. Leaving the block ends the request."""
        body, trace = request | {"stream": True}, {"trace": self._note_socket}
        with self._client.stream("POST", "chat/completions", json=body, extensions=trace) as reply:
            _check(reply)
            yield _choices(reply, self._timeout_s)

    def _note_socket(self, event: str, details: Json) -> None:
        """It is wanted before the response's head, which may take as long as the thinking."""
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")
        if self.hung_up:
            self.hang_up()


def _check(response: httpx2.Response) -> None:
    if not response.is_success:
        response.read()
        try:
            raise Refused(_message(response.json()), response.status_code)
        except ValueError:
            raise Refused(response.text, response.status_code) from None


def _choices(response: httpx2.Response, timeout_s: float) -> Iterator[Json]:
    finished, progress_at = False, time.monotonic()
    if "text/event-stream" not in (kind := response.headers.get("Content-Type", "")):
        raise ValueError(f"it sent {kind or 'data'}, not a stream of events")
    for line in _lines(response):
        data = line[5:].strip() if line.startswith(b"data:") else b""
        if data == b"[DONE]":
            return
        body = json.loads(data or b"{}")
        if body.get("error"):
            raise Refused(_message(body))
        for choice in (body.get("choices") or [])[:1]:
            finished = finished or bool(choice.get("finish_reason"))
            yield choice
            if any((choice.get("delta") or {}).values()):  # thinking is progress too
                progress_at = time.monotonic()
        if time.monotonic() - progress_at > timeout_s:
            raise httpx2.ReadTimeout("only keep-alives")
    if not finished:
        raise httpx2.RemoteProtocolError("the reply stopped before its end")


def _lines(response: httpx2.Response) -> Iterator[bytes]:
    """The client's own event reader hides keep-alives, behind which a stall would go unnoticed."""
    rest = b""
    for block in response.iter_bytes():
        *lines, rest = (rest + block).split(b"\n")
        yield from lines
    yield rest


def _message(body: Any) -> str:
    """Servers put their reason in different places."""
    if isinstance(body, dict):
        inner = next(filter(None, map(body.get, ("error", "message", "detail"))), None)
        return _message(inner) if inner else str(body)
    return _message(body[0]) if isinstance(body, list) and body else str(body)


@contextmanager
def _explained(url: httpx2.URL, timeout_s: float) -> Iterator[None]:
    server = f"the LLM at {url.copy_with(userinfo=b'', query=None)}"
    try:
        yield
    except httpx2.ReadTimeout as error:
        raise VoicekitError(
            f"{server} sent nothing for {timeout_s:g} s: restart it, or raise VOICE_LLM_TIMEOUT_S"
        ) from error
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.UnsupportedProtocol) as error:
        raise VoicekitError(
            f"cannot reach {server} ({brief(error)}): start it, or correct VOICE_LLM_URL"
        ) from error
    except Refused as error:
        usual = "shorten the question" if _TOO_LONG.search(str(error)) else "try again"
        cure = _CURES.get(error.status, usual)
        raise VoicekitError(f"{server} refused ({brief(error)}): {cure}") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise VoicekitError(
            f"{server} does not answer as an OpenAI-compatible server does ({brief(error)}): "
            "check VOICE_LLM_URL and VOICE_LLM_MODEL"
        ) from error
    except httpx2.HTTPError as error:
        raise VoicekitError(
            f"{server} hung up ({brief(error)}): restart it and try again"
        ) from error
