"""The agent that the `phone` benchmark calls: `python -m bench.phone_agent [VOICE]`.

It answers each remark with a reply whose tokens come at an LLM's rate. With no voice, the replies
are prompts that were made beforehand. It prints its port, and `/figures` gives its running totals.
"""

import asyncio
import gc
import socket
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator
from itertools import count

import psutil
from aiohttp import web

import voicekit
from bench.replies import REPLIES, tokens
from voicekit.audio.clip import Samples
from voicekit.phone import Line, twilio

TOKENS_PER_S = 30

_totals = Counter[str]()
_first_sounds_ms: list[float] = []
_listen = Line._listen  # noqa: SLF001 - all that a line does with a frame of the caller's


def _timed_listen(line: Line, received: Samples, sent: Samples) -> None:
    start_ns = time.thread_time_ns()
    _listen(line, received, sent)
    _totals["listening_ns"] += time.thread_time_ns() - start_ns


async def _llm(text: str) -> AsyncIterator[str]:
    for token in tokens(text):
        yield token
        await asyncio.sleep(1 / TOKENS_PER_S)


async def _figures(request: web.Request) -> web.Response:
    now = {"cpu_s": time.process_time(), "rss": psutil.Process().memory_info().rss}
    totals = {name: _totals[name] for name in ("listening_ns", "gaps")}
    return web.json_response(now | totals | {"first_sounds_ms": _first_sounds_ms})


def main(name: str | None) -> None:
    """Serve until it is killed."""
    voice, calls = voicekit.models.tts(name) if name else None, count()
    prompts = [voicekit.speak(reply, voice=voice).audio() for reply in REPLIES]  # warms it, too

    async def answer(request: web.Request) -> web.WebSocketResponse:
        await (websocket := web.WebSocketResponse()).prepare(request)
        async with twilio.connect(websocket) as call:
            for turn in count(next(calls)):
                at = turn % len(REPLIES)
                speech = voicekit.speak(_llm(REPLIES[at]) if voice else prompts[at], voice=voice)
                await call.line.play(speech)
                _totals["gaps"] += sum(event.name == "underrun" for event in speech.events)
                _first_sounds_ms.extend([e.t_ms for e in speech.events if e.name == "audio"][:1])
                if not await anext(call.line.remarks(), None):
                    break
        return websocket

    Line._listen = _timed_listen  # type: ignore[assignment,method-assign]  # noqa: SLF001
    (app := web.Application()).add_routes([web.get("/", answer), web.get("/figures", _figures)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    gc.freeze()  # as docs/deploying.md advises
    web.run_app(app, sock=listener, print=None)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
