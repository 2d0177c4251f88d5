"""A reply from any OpenAI-compatible chat server, token by token."""

import json
import math
import os
import re
import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import httpx2

from voicekit.chat import process
from voicekit.chat.thinking import ThinkingFilter
from voicekit.errors import InputError, VoicekitError, brief
from voicekit.runtime.llm_chunks import content_text
from voicekit.runtime.machine import is_loopback

__all__ = ["chat_stream"]

DEFAULT_TIMEOUT_S = 60.0
ASSISTANT = "You are a voice assistant. Answer briefly, in plain spoken sentences."
ANSWER_TOKENS = 400
THINKING_TOKENS = 8000  # on top of the reply's own, for a model that is seen to think
MIN_THINKING_TOKENS = 500
# A model that does not think answers this in far fewer tokens.
PROBE, PROBE_TOKENS = [{"role": "user", "content": "Reply with the one word OK."}], 24
_CURES = {
    **dict.fromkeys((401, 403), "check VOICE_LLM_API_KEY"),
    **dict.fromkeys((404, 405), "check VOICE_LLM_URL and VOICE_LLM_MODEL"),
}


class CutShort(VoicekitError):
    """A reply reached its limit. All of it up to there has been given."""


@dataclass
class _Habits:
    """What has been learned of a model, so that only its first request need be made twice."""

    thinks: bool = False
    unopened_thinking: bool | None = None  # None until it has been asked
    closes_thinking: bool = False  # whether its last reply had a closing tag
    limit_field: str = "max_tokens"
    takes_temperature: bool = True

    def request(self, max_tokens: int, thinking_tokens: int) -> dict[str, Any]:
        limit = {self.limit_field: max_tokens + thinking_tokens * self.thinks}
        return limit | ({"temperature": 0} if self.takes_temperature else {}) | {"stream": True}

    def learn_from(self, refusal: "_Refusal") -> bool:
        """Whether another request is worth making."""
        before = replace(self)
        if refusal.status == 400 and "max_completion_tokens" in str(refusal):
            self.limit_field, self.thinks = "max_completion_tokens", True
            self.unopened_thinking = False  # such a server keeps the thinking to itself
        elif refusal.status == 400 and "temperature" in str(refusal):
            self.takes_temperature = False
        return self != before


_habits: defaultdict[tuple[str, str], _Habits] = defaultdict(_Habits)


class _Ending(NamedTuple):
    said: bool  # whether the reply had any text
    cut: bool  # whether it reached its limit


class Reply(Generator[str, None, None]):
    """A reply's tokens. After the last, `finish_reason` is "length" if it was cut, else "stop"."""

    def __init__(self, tokens: Generator[str, None, _Ending]) -> None:
        self.finish_reason: str | None = None
        self._tokens = tokens

    def send(self, value: None) -> str:
        try:
            return next(self._tokens)
        except StopIteration as stop:
            if stop.value:
                self.finish_reason = "length" if stop.value.cut else "stop"
            raise StopIteration from None

    def throw(self, *error: Any) -> str:
        return self._tokens.throw(*error)


def chat_stream(messages: Sequence[Mapping[str, Any]], max_tokens: int = 80) -> Reply:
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
    return Reply(_reply(_base_url(), _timeout_s(), [dict(m) for m in messages], max_tokens))


def answer(question: str) -> Generator[str, None, None]:
    """The reply to one question, meant to be spoken. One that is empty or cut short raises."""
    messages = [{"role": "system", "content": ASSISTANT}, {"role": "user", "content": question}]
    return _whole(_reply(_base_url(), _timeout_s(), messages, ANSWER_TOKENS))


def _whole(reply: Generator[str, None, _Ending]) -> Generator[str, None, None]:
    said, cut = yield from reply
    if not said:
        cause = "spent all of its tokens on thinking" if cut else "gave an empty reply"
        raise VoicekitError(f"the LLM {cause}: ask again, or set VOICE_LLM_MODEL to another model")
    if cut:
        raise CutShort(f"the reply was cut at {ANSWER_TOKENS} tokens: ask for a shorter one")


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
    url: httpx2.URL,
    timeout_s: float,
    messages: Sequence[Mapping[str, Any]],
    max_tokens: int,
) -> Generator[str, None, _Ending]:
    key = os.environ.get("VOICE_LLM_API_KEY", "").strip()
    with (
        _explained(url, timeout_s),
        httpx2.Client(
            base_url=url.copy_with(query=None),
            params=url.params,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=timeout_s,
            trust_env=not is_loopback(url.host),  # a proxy cannot reach our loopback
        ) as client,
    ):
        model = os.environ.get("VOICE_LLM_MODEL") or _first_model(client)
        habits, spare = _habits[str(url), model], THINKING_TOKENS
        while True:
            probing = habits.unopened_thinking is None
            limits = habits.request(PROBE_TOKENS if probing else max_tokens, spare)
            request = {"messages": PROBE if probing else messages, "model": model, **limits}
            with client.stream("POST", "chat/completions", json=request) as response:
                try:
                    _check(response)
                except _Refusal as refusal:
                    if refusal.too_long and habits.thinks and spare > MIN_THINKING_TOKENS:
                        spare //= 2  # some servers want all of it to fit in their context
                    elif not habits.learn_from(refusal):
                        raise
                    continue
                choices = _choices(response, timeout_s)
                if probing:
                    _learn_how_it_thinks(choices, habits)
                elif ending := (yield from _content(choices, habits, max_tokens)):
                    return ending


def _learn_how_it_thinks(choices: Iterator[dict[str, Any]], habits: _Habits) -> None:
    """From its answer to PROBE. Thinking with no opening tag looks like a reply until it ends."""
    thinking, text, cut = ThinkingFilter(unopened=False), "", False
    for choice in choices:
        delta, cut = choice.get("delta") or {}, cut or choice.get("finish_reason") == "length"
        text += thinking.take(content_text(delta.get("content")))
        if thinking.thought or thinking.unopened or _has_reasoning(delta):
            habits.thinks, habits.unopened_thinking = True, thinking.unopened
            habits.closes_thinking = thinking.unopened
            return
    habits.thinks = habits.unopened_thinking = cut and len(text) >= PROBE_TOKENS


def _content(
    choices: Iterator[dict[str, Any]], habits: _Habits, max_tokens: int
) -> Generator[str, None, _Ending | None]:
    """Returns None if the model is to be asked again, with tokens to think with."""
    thinking, count, cut = ThinkingFilter(bool(habits.unopened_thinking)), 0, False
    for choice in choices:
        delta, cut = choice.get("delta") or {}, cut or choice.get("finish_reason") == "length"
        text = thinking.take(content_text(delta.get("content") or delta.get("refusal")))
        thinks = thinking.thought or _has_reasoning(delta)
        if (thinks or (cut and not text)) and not count and not habits.thinks:
            habits.thinks = True
            return None
        if thinking.unopened:
            habits.thinks = habits.unopened_thinking = True
        if text:
            if habits.thinks and count == max_tokens:
                return _Ending(said=True, cut=True)
            count += 1
            yield text
    if rest := [] if cut else thinking.rest():
        # It was held back for nothing. A model that thought the last time is asked again.
        habits.unopened_thinking = None if habits.closes_thinking else False
    habits.closes_thinking = thinking.closed
    yield from rest[:max_tokens]
    return _Ending(bool(count or rest), cut or len(rest) > max_tokens)


def _has_reasoning(delta: dict[str, Any]) -> bool:
    blocks = content if isinstance(content := delta.get("content"), list) else []  # as Mistral's
    in_content = any(isinstance(each, dict) and each.get("type") == "thinking" for each in blocks)
    return in_content or bool(delta.get("reasoning") or delta.get("reasoning_content"))


def _first_model(client: httpx2.Client) -> str:
    response = client.get("models")
    _check(response)
    return str(response.json()["data"][0]["id"])


def _check(response: httpx2.Response) -> None:
    if not response.is_success:
        response.read()
        try:
            raise _Refusal(_message(response.json()), response.status_code)
        except ValueError:
            raise _Refusal(response.text, response.status_code) from None


def _choices(response: httpx2.Response, timeout_s: float) -> Iterator[dict[str, Any]]:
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


class _Refusal(Exception):
    """The server answered, with an error. It has no status if the reply had begun."""

    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(f"HTTP {status}: {reason}" if status else reason)
        self.status = status
        self.too_long = bool(re.search("too long|too large|context (length|size|window)", reason))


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
        cure = _CURES.get(error.status, "shorten the question" if error.too_long else "try again")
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
