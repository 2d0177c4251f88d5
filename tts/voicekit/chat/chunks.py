"""The text in what LLM clients stream. They are told apart by their fields, and never imported."""

import re
from typing import Any

from voicekit.errors import InputError, VoicekitError

# Events of OpenAI's Responses API and of its chat helper, whose `delta` is to be said.
_OPENAI_TEXT = (
    "response.output_text.delta",
    "response.refusal.delta",
    "content.delta",
    "refusal.delta",
)
# Their other events, and Anthropic's, by the start of their type. Some repeat text that has come.
_EVENTS = (
    *("response.", "chunk", "content.", "refusal.", "tool_calls.", "logprobs.", "keepalive"),
    *(
        "message_",
        "content_block_",
        "text",
        "thinking",
        "signature",
        "input_json",
        "citation",
        "ping",
    ),
)
_PARTS = "content_block", "item", "message"  # of the chunks of Anthropic, OpenAI and Ollama
_TOOL = re.compile("tool|_call")  # in the type of a block or an event
_CALLS = "tool_calls", "tool_call_chunks", "function_call"


class ChunkReader:
    """Reads one stream. The texts before and after a tool call are kept apart by a space."""

    def __init__(self) -> None:
        self._in_word = False

    def text_of(self, chunk: Any) -> str:
        """The chunk's text, if it has any."""
        text = _text_of(chunk) or ""
        self._in_word = not text[-1].isspace() if text else self._in_word
        if self._in_word and not isinstance(chunk, str) and _is_tool_use(chunk):
            text, self._in_word = text + " ", False
        return text


def _is_tool_use(chunk: Any) -> bool:
    """Whether it is a part of a call, or of its result."""
    deltas = [getattr(choice, "delta", None) for choice in getattr(chunk, "choices", None) or ()]
    parts = [chunk, *deltas, *(getattr(chunk, name, None) for name in _PARTS)]
    has_calls = any(getattr(part, name, None) for part in parts for name in _CALLS)
    return has_calls or any(_TOOL.search(str(getattr(part, "type", ""))) for part in parts)


def _text_of(chunk: Any) -> str | None:
    """The text in a token, or in a chunk of OpenAI, Anthropic, Ollama or LangChain.

    Thinking, tool calls and the results of tools have none.
    """
    if chunk is None or isinstance(chunk, str):
        return chunk
    kind = str(getattr(chunk, "type", ""))
    if hasattr(chunk, "choices"):  # OpenAI's chat and completions
        return "".join(_of_choice(each) for each in chunk.choices or () if not each.index)
    if kind in ("error", "response.failed"):
        error = getattr(getattr(chunk, "response", None), "error", None) or chunk
        raise VoicekitError(f"the LLM failed: {getattr(error, 'message', kind)}")
    if kind in _OPENAI_TEXT:
        return str(chunk.delta)
    if kind == "content_block_delta":  # Anthropic
        return str(chunk.delta.text) if chunk.delta.type == "text_delta" else None
    if kind.startswith(_EVENTS):
        return None
    if kind and hasattr(chunk, "content"):  # a message of LangChain
        return content_text(chunk.content) if kind in ("ai", "AIMessageChunk") else None
    if hasattr(chunk, "done"):  # Ollama's chat, or its generate
        if hasattr(chunk, "message"):
            return content_text(chunk.message.content)
        if hasattr(chunk, "response"):
            return content_text(chunk.response)
    raise InputError(
        "a token must be a str or None, or a chunk of OpenAI, Anthropic, Ollama or LangChain, "
        f"not {type(chunk).__name__}"
    )


def content_text(content: Any) -> str:
    """The text in a message's content, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "".join(" " if _is_call(block) else content_text(block) for block in content)
    if isinstance(content, dict):
        return content_text(content.get("text")) if content.get("type") == "text" else ""
    if not isinstance(content, str | None):
        raise TypeError(f"content must be text, not {type(content).__name__}")
    return content or ""


def _is_call(block: Any) -> bool:
    return isinstance(block, dict) and bool(_TOOL.search(str(block.get("type"))))


def _of_choice(choice: Any) -> str:
    if not hasattr(choice, "delta"):
        return content_text(choice.text)
    delta = choice.delta  # Azure sends none with its content filter's results
    return content_text(delta and (delta.content or getattr(delta, "refusal", None)))
