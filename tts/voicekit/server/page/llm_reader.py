"""The LLM's reply, read on a thread of its own so that a slow LLM holds up nothing else."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Generator
from contextlib import closing, suppress

from voicekit.server.limits import Refusal


async def tokens(
    reply: Generator[str, None, None], threads: threading.Semaphore
) -> AsyncGenerator[str, None]:
    """Closing this hangs up at the LLM's next token. A reply's length bounds the queue."""
    loop, left = asyncio.get_running_loop(), threading.Event()
    arrived = asyncio.Queue[str | Exception | None]()

    def put(item: str | Exception | None) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(arrived.put_nowait, item)

    def read() -> None:
        try:
            with closing(reply):
                while not left.is_set() and (token := next(reply, None)) is not None:
                    put(token)
            put(None)
        except Exception as error:
            put(error)
        finally:
            threads.release()

    if not threads.acquire(blocking=False):
        raise Refusal(
            429, "llm_busy", "the LLM has not answered the earlier questions: wait for it"
        )
    threading.Thread(target=read, name="voicekit-llm", daemon=True).start()
    try:
        while (item := await arrived.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        left.set()
