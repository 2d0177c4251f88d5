"""Reading a sync or async source of tokens, on a thread or a task of its own."""

import _thread
import asyncio
import inspect
import threading
from collections.abc import AsyncIterable, Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from voicekit.chat.chunks import ChunkReader
from voicekit.errors import VoicekitError
from voicekit.speech.state import SpeechState, Stage
from voicekit.speech.text_queue import Control, TextQueue

Tokens = Iterable[object] | AsyncIterable[object]  # of strings, or of an LLM client's chunks


class SourceReader:
    """Copies a source into a text queue, and closes the source when either is done."""

    def __init__(self, source: Tokens, text_queue: TextQueue, state: SpeechState) -> None:
        self._source, self._text_queue, self._state = source, text_queue, state
        self._chunks = ChunkReader()
        self._home = _running_loop()  # an async source may be tied to the loop that made it
        self._cancel: Callable[[], object] | None = None
        state.on_interrupt = self._interrupt

    def start(self, blocking: bool) -> None:
        """`blocking` says that the consumer will block this thread, and any loop on it."""
        self._start(blocking, _spawn)

    def _interrupt(self) -> None:
        """It waits for nothing, not even for a lock."""
        self._start(False, _spawn_indirectly)  # a reader that starts now only closes its source
        if cancel := self._cancel:
            with suppress(RuntimeError):  # its loop has closed
                cancel()
        elif not isinstance(self._source, AsyncIterable) and not inspect.isgenerator(self._source):
            # Closing a network stream ends a read that is blocked on it. A running generator
            # cannot be closed from outside; the reader closes it at its next token.
            _spawn_indirectly(lambda: _close(self._source))

    def _start(self, blocking: bool, spawn: Callable[[Callable[[], object]], None]) -> None:
        if not self._state.reach(Stage.READING):
            return None
        if not isinstance(self._source, AsyncIterable):
            return spawn(self._read)
        here = _running_loop()
        loop = self._home if blocking or not here else here
        will_be_blocked = blocking and loop is here
        if loop and loop.is_running() and not will_be_blocked:
            self._future: Future[None] = asyncio.run_coroutine_threadsafe(self._aread(), loop)
        else:
            spawn(lambda: asyncio.run(self._aread()))

    def _read(self) -> None:
        assert isinstance(self._source, Iterable)
        text_queue, state, tokens = self._text_queue, self._state, None
        error: BaseException | None = None
        try:
            tokens = iter(self._source)
            while not state.interrupted:
                text_queue.write(self._chunks.text_of(next(tokens)))
                state.source.wait_for(lambda: not text_queue.full)
        except StopIteration:
            pass
        except BaseException as caught:
            error = caught
        if state.interrupted or error:
            _close(tokens, self._source)
        self._end(error)

    async def _aread(self) -> None:
        assert isinstance(self._source, AsyncIterable)
        text_queue, state, tokens = self._text_queue, self._state, None
        error: BaseException | None = None
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        assert task
        self._cancel = lambda: loop.call_soon_threadsafe(lambda: self._cancel and task.cancel())
        try:
            tokens = aiter(self._source)
            while not state.interrupted:
                text_queue.write(self._chunks.text_of(await anext(tokens)))
                await state.source.async_wait_for(lambda: not text_queue.full)
        except StopAsyncIteration:
            pass
        except asyncio.CancelledError:
            error = VoicekitError("the source was cancelled before its end")
        except GeneratorExit:
            error = VoicekitError("the source's event loop was closed before the source's end")
            raise
        except BaseException as caught:  # SystemExit too: it is the consumer's to raise
            error = caught
        finally:
            self._cancel = None
            self._end(error)
        if state.interrupted or error:
            await _aclose(tokens, self._source)

    def _end(self, error: BaseException | None) -> None:
        self._state.error = self._state.error or error
        self._text_queue.control(Control.END)


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _spawn(work: Callable[[], object]) -> None:
    threading.Thread(target=work, name="voicekit-source", daemon=True).start()


def _spawn_indirectly(work: Callable[[], object]) -> None:
    """Starting a Thread waits on a lock, which the code that a signal cut into may be holding."""
    with suppress(RuntimeError):  # the interpreter is shutting down
        _thread.start_new_thread(_spawn, (work,))


def _close(*things: Any) -> None:
    for thing in things:
        with suppress(Exception):  # it may have no close, and its errors no longer matter
            thing.close()


async def _aclose(*things: Any) -> None:
    for thing in things:
        with suppress(Exception):
            await (thing.aclose if hasattr(thing, "aclose") else thing.close)()
