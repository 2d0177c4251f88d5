"""The LLM's reply, read on a thread of its own so that a slow LLM holds up nothing else."""

import threading
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import closing

from voicekit.llm import Reply
from voicekit.process.doorbell import Doorbell
from voicekit.server.limits import Refusal


async def tokens(reply: Reply, threads: threading.Semaphore) -> AsyncGenerator[str, None]:
    """Closing this hangs up. A reply's length bounds the queue."""
    arrived, doorbell = deque[str | Exception | None](), Doorbell()

    def read() -> None:
        try:
            with closing(reply):
                for token in reply:
                    arrived.append(token)
                    doorbell.ring()
            arrived.append(None)
        except Exception as error:
            arrived.append(error)
        finally:
            threads.release()
            doorbell.ring()

    if not threads.acquire(blocking=False):
        message = "the LLM has not answered the earlier questions: wait for it"
        raise Refusal(429, "llm_busy", message)
    threading.Thread(target=read, name="voicekit-llm", daemon=True).start()
    try:
        while True:
            await doorbell.async_wait_for(lambda: arrived)
            if (item := arrived.popleft()) is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        reply.close()
