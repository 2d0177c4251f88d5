"""Reading a sync or async source of tokens, on a thread or a task of its own."""

import asyncio
import inspect
import threading
from collections.abc import AsyncIterable, Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from voicekit.errors import VoicekitError
from voicekit.speech.text_queue import Signal, TextQueue

Tokens = Iterable[str | None] | AsyncIterable[str | None]


class SourceReader:
    """Copies a source into an text_queue, and closes the source when either is done."""

    def __init__(self, source: Tokens, text_queue: TextQueue) -> None:
        self._source = source
        self._text_queue = text_queue
        self._home = _running_loop()  # an async source may be tied to the loop that made it
        self._cancel: Callable[[], object] | None = None

    def start(self, blocking: bool) -> None:
        """`blocking` says that the consumer will block this thread, and any loop on it."""
        if not isinstance(self._source, AsyncIterable):
            return _spawn(self._read)
        here = _running_loop()
        loop = self._home if blocking or not here else here
        if loop and loop.is_running() and not (blocking and loop is here):
            self._future: Future[None] = asyncio.run_coroutine_threadsafe(self._aread(), loop)
        else:
            _spawn(lambda: asyncio.run(self._aread()))

    def stop(self) -> None:
        """Call this once the text_queue is closed. It does not wait."""
        if self._cancel:
            with suppress(RuntimeError):  # its loop has closed
                self._cancel()
        elif not isinstance(self._source, AsyncIterable) and not inspect.isgenerator(self._source):
            # Closing a network stream ends a read that is blocked on it. A running generator
            # cannot be closed from outside; the reader closes it at its next token.
            _spawn(lambda: _close(self._source))

    def _read(self) -> None:
        assert isinstance(self._source, Iterable)
        text_queue, tokens = self._text_queue, None
        error: BaseException | None = None
        try:
            tokens = iter(self._source)
            while not text_queue.closed:
                text_queue.write(next(tokens))
                text_queue.wait_for_room()
        except StopIteration:
            pass
        except BaseException as caught:
            error = caught
        if text_queue.closed or error:
            _close(tokens, self._source)
        text_queue.signal(Signal.END, error)

    async def _aread(self) -> None:
        assert isinstance(self._source, AsyncIterable)
        text_queue, tokens = self._text_queue, None
        error: BaseException | None = None
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task
        self._cancel = lambda: loop.call_soon_threadsafe(lambda: self._cancel and task.cancel())
        try:
            tokens = aiter(self._source)
            while not text_queue.closed:
                text_queue.write(await anext(tokens))
                while text_queue.full:
                    await asyncio.sleep(0.1)
        except StopAsyncIteration:
            pass
        except asyncio.CancelledError:
            error = VoicekitError("the source was cancelled before its end")
        except Exception as caught:
            error = caught
        self._cancel = None
        text_queue.signal(Signal.END, error)
        if text_queue.closed or error:
            await _aclose(tokens, self._source)


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _spawn(work: Callable[[], object]) -> None:
    threading.Thread(target=work, name="voicekit-source", daemon=True).start()


def _close(*things: Any) -> None:
    for thing in things:
        with suppress(Exception):  # it may have no close, and its errors no longer matter
            thing.close()


async def _aclose(*things: Any) -> None:
    for thing in things:
        with suppress(Exception):
            await (thing.aclose if hasattr(thing, "aclose") else thing.close)()
