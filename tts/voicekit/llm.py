"""A reply from any OpenAI-compatible chat server, token by token."""

import json
import math
import os
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import httpx2

from voicekit.chat import process
from voicekit.errors import InputError, VoicekitError, brief
from voicekit.machine import is_loopback

__all__ = ["chat_stream"]

DEFAULT_TIMEOUT_S = 60.0
ASSISTANT = "You are a voice assistant. Answer briefly, in plain spoken sentences."
ANSWER_TOKENS = 400


def chat_stream(
    messages: Sequence[Mapping[str, Any]], max_tokens: int = 80
) -> Generator[str, None, None]:
    """The reply's text as it arrives, decoded greedily. Closing the iterator hangs up.

    The server is the one at VOICE_LLM_URL, else the one that `voice-llm up` started.
    """
    if (
        isinstance(messages, str)
        or not messages
        or not all(isinstance(m, Mapping) for m in messages)
    ):
        raise InputError('messages must be a list such as [{"role": "user", "content": "Hi"}]')
    if not isinstance(max_tokens, int) or max_tokens < 1:
        raise InputError(f"max_tokens must be a whole number from 1, not {max_tokens!r}")
    request = {"messages": [dict(m) for m in messages], "max_tokens": max_tokens}
    return _reply(_base_url(), _timeout_s(), {**request, "temperature": 0, "stream": True})


def answer(question: str) -> Generator[str, None, None]:
    """The reply to one question, meant to be spoken."""
    messages = [{"role": "system", "content": ASSISTANT}, {"role": "user", "content": question}]
    return chat_stream(messages, ANSWER_TOKENS)


def _base_url() -> httpx2.URL:
    given = process.current_url()
    if given is None:
        raise VoicekitError("no LLM is running: run `voice-llm up`, or set VOICE_LLM_URL")
    try:
        url = httpx2.URL(given if "://" in given else f"http://{given}")
    except httpx2.InvalidURL as error:
        raise InputError(f"VOICE_LLM_URL is not a URL: {brief(error)}") from error
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")


def _timeout_s() -> float:
    given = os.environ.get("VOICE_LLM_TIMEOUT_S") or DEFAULT_TIMEOUT_S
    try:
        if 0 < float(given) < math.inf:
            return float(given)
    except ValueError:
        pass
    raise InputError(f"VOICE_LLM_TIMEOUT_S must be a positive number of seconds, not {given!r}")


def _reply(
    url: httpx2.URL, timeout_s: float, request: dict[str, Any]
) -> Generator[str, None, None]:
    key = os.environ.get("VOICE_LLM_API_KEY", "").strip()
    with (
        _explained(url, timeout_s),
        httpx2.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=timeout_s,
            trust_env=not is_loopback(url.host),  # a proxy cannot reach our loopback
        ) as client,
    ):
        model = os.environ.get("VOICE_LLM_MODEL") or _first_model(client)
        with client.stream(
            "POST", "chat/completions", json={**request, "model": model}
        ) as response:
            _check(response)
            yield from _tokens(response, timeout_s)


def _first_model(client: httpx2.Client) -> str:
    response = client.get("models")
    _check(response)
    return str(response.json()["data"][0]["id"])


def _check(response: httpx2.Response) -> None:
    if not response.is_success:
        response.read()
        try:
            raise _Refusal(f"HTTP {response.status_code}: {_message(response.json())}")
        except ValueError:
            raise _Refusal(f"HTTP {response.status_code}: {response.text}") from None


def _tokens(response: httpx2.Response, timeout_s: float) -> Iterator[str]:
    finished, progress_at = False, time.monotonic()
    if "text/event-stream" not in (kind := response.headers.get("Content-Type", "")):
        raise ValueError(f"it sent {kind or 'data'}, not a stream of events")
    for line in _lines(response):
        data = line[5:].strip() if line.startswith(b"data:") else b""
        if data == b"[DONE]":
            return
        body = json.loads(data or b"{}")
        if body.get("error"):
            raise _Refusal(_message(body))
        for choice in (body.get("choices") or [])[:1]:
            finished = finished or bool(choice.get("finish_reason"))
            delta = choice.get("delta") or {}
            if delta.get("content"):
                yield delta["content"]
            if any(delta.values()):  # a model's reasoning is progress too, though it is not said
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
    error = body.get("error", body) if isinstance(body, dict) else body
    return str(error.get("message", error) if isinstance(error, dict) else error)


class _Refusal(Exception):
    """The server answered, with an error."""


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
    except _Refusal as error:
        raise VoicekitError(
            f"{server} refused ({brief(error)}): "
            "check VOICE_LLM_URL, VOICE_LLM_MODEL and VOICE_LLM_API_KEY"
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise VoicekitError(
            f"{server} does not answer as an OpenAI-compatible server does ({brief(error)}): "
            "check VOICE_LLM_URL and VOICE_LLM_MODEL"
        ) from error
    except httpx2.HTTPError as error:
        raise VoicekitError(
            f"{server} hung up ({brief(error)}): restart it and try again"
        ) from error
