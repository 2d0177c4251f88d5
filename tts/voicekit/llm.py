"""A reply from any OpenAI-compatible chat server, token by token.

No limit is ever sent, since servers differ in whether thinking counts against it, and in how large
it may be. A caller's limit is counted here.
"""

import math
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import httpx2

from voicekit.chat import process
from voicekit.chat.chunks import content_text
from voicekit.chat.connection import ChatConnection, Json, Refused
from voicekit.chat.thinking import ReplyStart
from voicekit.errors import InputError, VoicekitError, brief
from voicekit.process.once import LoadedOnce

__all__ = ["chat_stream"]

DEFAULT_TIMEOUT_S = 60.0
ASSISTANT = "You are a voice assistant. Answer briefly, in plain spoken sentences."
ANSWER_TOKENS = 2000  # a small model may repeat itself without end
# A model that thinks has finished thinking about this within so many tokens.
PROBE, PROBE_TOKENS = [{"role": "user", "content": "Reply with the one word OK."}], 2000


class CutShort(VoicekitError):
    """A reply reached a limit. All of it up to there has been given."""


class _Habits(NamedTuple):
    """What the probe has shown of a model."""

    settings: Json  # for greedy decoding, if it allows that
    unopened_thinking: bool  # whether its thinking has no opening tag, and so looks like a reply


_habits: LoadedOnce[_Habits] = LoadedOnce()


class Reply(Generator[str, None, None]):
    """A reply's tokens. After the last, `finish_reason` is "length" if it was cut, else "stop"."""

    def __init__(self, messages: list[Json], max_tokens: int | None, whole: bool = False) -> None:
        """One that must be `whole` raises if it is empty or cut short."""
        self.finish_reason: str | None = None
        key = os.environ.get("VOICE_LLM_API_KEY", "").strip()
        self._connection = ChatConnection(_base_url(), key, _timeout_s())
        self._tokens = _read(self._connection, messages, max_tokens)
        self._whole, self._said = whole, False

    def send(self, value: None) -> str:
        try:
            token = next(self._tokens)
        except VoicekitError:
            if not self._connection.hung_up:
                raise
        except StopIteration as stop:
            if stop.value and not self._connection.hung_up:
                self._finish(stop.value)
        else:
            self._said = True
            return token
        raise StopIteration

    def throw(self, *error: Any) -> str:
        return self._tokens.throw(*error)

    def close(self) -> None:
        """Hang up at once. Another thread that waits for a token finds the reply at its end."""
        self._connection.hang_up()
        with suppress(ValueError):  # it is running, and ends by itself
            self._tokens.close()

    def _finish(self, reason: str) -> None:
        self.finish_reason, cut = reason, reason == "length"
        if self._whole and not self._said:
            cause = "spent all of its tokens on thinking" if cut else "gave an empty reply"
            raise VoicekitError(
                f"the LLM {cause}: ask again, or set VOICE_LLM_MODEL to another model"
            )
        if self._whole and cut:
            raise CutShort("the reply was cut at its limit: ask for a shorter one")


def chat_stream(messages: Sequence[Mapping[str, Any]], max_tokens: int | None = None) -> Reply:
    """The reply's text as it arrives, decoded greedily. Closing the iterator hangs up.

    The server is the one at VOICE_LLM_URL, else the one that `voice-llm up` started.
    """
    is_list = bool(messages) and not isinstance(messages, str)
    if not is_list or not all(isinstance(message, Mapping) for message in messages):
        raise InputError('messages must be a list such as [{"role": "user", "content": "Hi"}]')
    if max_tokens is not None and (not isinstance(max_tokens, int) or max_tokens < 1):
        raise InputError(f"max_tokens must be a whole number from 1, or None, not {max_tokens!r}")
    return Reply([dict(message) for message in messages], max_tokens)


def answer(question: str) -> Reply:
    """The reply to one question, meant to be spoken. One that is empty or cut short raises."""
    messages = [{"role": "system", "content": ASSISTANT}, {"role": "user", "content": question}]
    return Reply(messages, ANSWER_TOKENS, whole=True)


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


def _read(
    connection: ChatConnection, messages: list[Json], max_tokens: int | None
) -> Generator[str, None, str]:
    """Returns the finish reason."""
    with connection.opened():
        model = os.environ.get("VOICE_LLM_MODEL") or connection.first_model()
        habits = _habits.get((str(connection.url), model), lambda: _probe(connection, model))
        request = {"messages": messages, "model": model, **habits.settings}
        with connection.choices(request) as choices:
            texts = _Texts(choices)
            for count, token in enumerate(texts.spoken(habits.unopened_thinking)):
                if count == max_tokens:
                    return "length"
                yield token
    return "length" if texts.cut else "stop"


def _probe(connection: ChatConnection, model: str, greedy: bool = True) -> _Habits:
    settings = {"temperature": 0} if greedy else {}
    start = ReplyStart(unopened=True)
    try:
        with connection.choices({"messages": PROBE, "model": model, **settings}) as choices:
            for text in islice(_Texts(choices), PROBE_TOKENS):
                start.take(text)
                if start.is_thinking or start.thought:
                    break
    except Refused as refusal:
        if greedy and refusal.status == 400 and "temperature" in str(refusal):
            return _probe(connection, model, greedy=False)
        raise
    return _Habits(settings, start.had_no_opener)


class _Texts:
    """The content of each chunk that has any."""

    def __init__(self, choices: Iterator[Json]) -> None:
        self.cut = False  # whether the server has reached a limit of its own
        self._choices = choices

    def __iter__(self) -> Iterator[str]:
        for choice in self._choices:
            delta = choice.get("delta") or {}
            self.cut |= choice.get("finish_reason") == "length"
            if text := content_text(delta.get("content") or delta.get("refusal")):
                yield text

    def spoken(self, unopened_thinking: bool) -> Iterator[str]:
        start = ReplyStart(unopened_thinking)
        for text in self:
            yield from start.take(text)
        if not (self.cut and unopened_thinking):  # else it was cut off while it thought
            yield from start.rest()
