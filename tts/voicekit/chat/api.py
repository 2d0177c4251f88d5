"""The part of OpenAI's chat API that a voice agent needs: /v1/models and /v1/chat/completions."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from voicekit.chat.model import ChatModel
from voicekit.errors import InputError


def application(model: ChatModel) -> web.Application:
    """The server for one model, which answers to any model name."""

    async def models(_: web.Request) -> web.Response:
        entry = {"id": model.name, "object": "model", "created": 0, "owned_by": "voicekit"}
        return web.json_response({"object": "list", "data": [entry]})

    async def completions(request: web.Request) -> web.StreamResponse:
        return await _complete(model, request)

    app = web.Application(middlewares=[_guard])
    app.add_routes([web.get("/v1/models", models), web.post("/v1/chat/completions", completions)])
    return app


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    # There is no key, so web pages, which can reach loopback too, are turned away.
    if "Origin" in request.headers or request.url.host not in ("127.0.0.1", "localhost"):
        return _error(403, "only programs on this machine may use this server")
    try:
        return await handler(request)
    except InputError as error:
        return _error(400, str(error))


def _error(status: int, message: str) -> web.Response:
    body = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return web.json_response({"error": body}, status=status)


async def _complete(model: ChatModel, request: web.Request) -> web.StreamResponse:
    messages, limit, temperature, streamed = _parse(await request.read())
    prompt = model.prompt(messages)
    room = model.context_tokens - len(prompt)
    max_tokens = min(limit or room, room)
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model.name}
    tokens: list[str] = []

    def answer(kind: str, **choice: Any) -> dict[str, Any]:
        return {**head, "object": kind, "choices": [{"index": 0, "finish_reason": None, **choice}]}

    def reason() -> str:
        return "length" if len(tokens) >= max_tokens else "stop"

    async with aclosing(_written(model, prompt, max_tokens, temperature)) as reply:
        if not streamed:
            tokens += [token async for token in reply]
            message = {"role": "assistant", "content": "".join(tokens)}
            whole = answer("chat.completion", message=message, finish_reason=reason())
            usage = {"prompt_tokens": len(prompt), "completion_tokens": len(tokens)}
            return web.json_response(
                {**whole, "usage": {**usage, "total_tokens": sum(usage.values())}}
            )
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

        async def send(**choice: Any) -> None:
            chunk = json.dumps(answer("chat.completion.chunk", **choice))
            await response.write(f"data: {chunk}\n\n".encode())

        with suppress(ConnectionError):  # the client has heard enough
            await response.prepare(request)
            await send(delta={"role": "assistant", "content": ""})
            async for token in reply:
                tokens.append(token)
                await send(delta={"content": token})
            await send(delta={}, finish_reason=reason())
            await response.write(b"data: [DONE]\n\n")
        return response


async def _written(
    model: ChatModel, prompt: list[str], max_tokens: int, temperature: float
) -> AsyncGenerator[str, None]:
    reply = model.reply(prompt, max_tokens, temperature)
    try:
        while (token := await asyncio.to_thread(next, reply, None)) is not None:
            yield token
    finally:
        await asyncio.to_thread(reply.close)


def _parse(data: bytes) -> tuple[list[dict[str, str]], int | None, float, bool]:
    try:
        body = json.loads(data)
        messages = [{"role": m["role"], "content": _text(m["content"])} for m in body["messages"]]
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            "the body must be JSON with messages, each with a role and text"
        ) from error
    limits = body.get("max_completion_tokens"), body.get("max_tokens")
    max_tokens = next((limit for limit in limits if limit is not None), None)
    temperature = body.get("temperature") or 0
    if not messages:
        raise InputError("messages is empty")
    if max_tokens is not None and (not isinstance(max_tokens, int) or max_tokens < 1):
        raise InputError("max_tokens must be a whole number from 1")
    if not isinstance(temperature, int | float) or not 0 <= temperature <= 2:
        raise InputError("temperature must be from 0 to 2")
    return messages, max_tokens, temperature, bool(body.get("stream"))


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(part["text"] for part in content)
