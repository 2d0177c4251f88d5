"""The server's work for one turn: text is pushed in, and encoded audio comes out."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from voicekit.audio.clip import Audio, Word, split
from voicekit.audio.formats import AudioEncoder, Format
from voicekit.audio.pcm import limited
from voicekit.errors import InputError
from voicekit.server import limits
from voicekit.server.service import Service
from voicekit.speech.audio_queue import Gap
from voicekit.speech.options import Options
from voicekit.speech.speech import RawSpeech

MAX_CHUNK_S = 0.4  # as a line of JSON, under the 64 KiB that clients read at once
NOTHING_TO_SAY_S = 0.1  # clients take text that gives no audio, such as an emoji, for a failure


@dataclass(frozen=True)
class Chunk:
    """Times count from the start of the turn. `data` may be empty."""

    data: bytes
    start_s: float
    end_s: float
    words: tuple[Word, ...] = ()
    starved: bool = False  # nothing more is coming for now
    marked: bool = False  # all the text before a `mark` has been said


class Job:
    """A speech, with limits. Used from the event loop alone. Synthesis starts with `chunks`."""

    def __init__(
        self, service: Service, options: Options, audio_format: Format, volume: float = 1
    ) -> None:
        self._volume = volume
        self._lexicon, voice = service.lexicon, options.loaded_voice()
        self._encoder = AudioEncoder(voice.sample_rate, audio_format)
        self._use(options)
        self.voices = [voice]
        self.audio_format, self.weight = audio_format, service.weight(voice)
        self.on_more_work: Callable[[], None] = lambda: None  # it may refuse, by raising
        self.on_idle: Callable[[], None] = lambda: None  # called on any thread
        self.max_ahead_s = math.inf  # a chunk waits until the listener has no more than this left
        self.chars = 0
        self.ended = False
        self._begun, self._interrupted = asyncio.Event(), asyncio.Event()
        self._metrics = service.metrics
        self._written_at_s: float | None = None
        self._unwritten = ""
        self._sent_s = 0.0
        self._marks = 0
        self._last_word_at = -1  # in the text
        self._stop_at: int | None = None

    @property
    def interrupted(self) -> bool:
        """Whether no chunk will follow."""
        return self._interrupted.is_set()

    @property
    def working(self) -> bool:
        """Whether it has anything to make, or waits for its first text or a sentence's end."""
        return not (self.interrupted or (self._written_at_s and self.speech.synthesis.idle))

    @property
    def file_start(self) -> bytes:
        """The file's first bytes again, with its true length. All chunks must have come."""
        return self._encoder.file_start()

    def set_speed(self, speed: float) -> None:
        """Change the speed. This has no effect once there is text."""
        if not self._begun.is_set() and speed != self._options.speed:
            self._use(replace(self._options, speed=speed))

    def write(self, text: str) -> None:
        """Add text. A text that is refused leaves the turn as it was."""
        if self.ended and text.strip():
            raise InputError("this context has ended: use a new context id")
        if self.chars + len(text) > limits.TURN_CHARS:
            raise InputError(f"a turn may have {limits.TURN_CHARS:,} characters: start another")
        if self.ended:
            return
        if text.strip() and not self.working:
            self.on_more_work()
        self.chars += len(text)
        if self._written_at_s is None and text.strip():
            self._written_at_s = time.perf_counter()
            self._begun.set()
        # A blank that only opens a context must not count as a token, or the LLM would seem slow.
        self._unwritten += text
        if self._written_at_s is not None:
            text, self._unwritten = self._unwritten, ""
            self.speech.write(text)

    def write_sentence(self, text: str) -> None:
        """Add a sentence from a client that does its own splitting, and strips the spaces."""
        self.write(text + " ")
        if text.strip():
            self.speech.flush()

    def mark(self) -> None:
        """Say what has been written, and show where its audio ends."""
        if self._marks >= limits.TURN_MARKS:
            raise InputError(f"a turn may have {limits.TURN_MARKS:,} flushes: start another")
        self._marks += 1
        self.speech.mark()
        self._begun.set()

    def end(self, at: int | None = None) -> None:
        """No more text will come. What has not been said from the offset `at` on is dropped."""
        self.ended, self._stop_at = True, at
        self.speech.end()
        self._begun.set()
        if at is None or at >= self.chars:
            return
        has_been_reached = at == 0 or at <= self._last_word_at
        if has_been_reached:
            self.interrupt()

    def interrupt(self) -> None:
        """Stop the turn. No chunk follows this."""
        self.ended = True
        self.speech.interrupt()
        self._interrupted.set()
        self._begun.set()

    async def wait(self, seconds: float) -> None:
        """Wait this long, or until an interruption."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._interrupted.wait(), seconds)

    async def chunks(self) -> AsyncGenerator[Chunk, None]:
        """The audio, as fast as it is made and collected, up to `max_ahead_s`."""
        silent = True
        with self._metrics.streams.track_inprogress():
            async with aclosing(self._all()) as chunks:
                async for chunk in chunks:
                    if self.interrupted:
                        return
                    if chunk.data and silent and self._written_at_s:
                        silent = False
                        waited_s = time.perf_counter() - self._written_at_s
                        self._metrics.first_sound_s.observe(waited_s)
                    yield chunk
                    ahead_s = chunk.end_s - self.speech.state.playhead.played_s()
                    if ahead_s > self.max_ahead_s:
                        await self.wait(ahead_s - self.max_ahead_s)

    def _use(self, options: Options) -> None:
        """Take a new speech. The encoder must hold nothing of the last one."""
        options = replace(options, lexicon=self._lexicon)
        self.speech, self._options = RawSpeech(None, options), options
        self._rate = self.speech.synthesis.voice.sample_rate
        self._encoder.set_input_rate(self._rate)

    async def _all(self) -> AsyncGenerator[Chunk, None]:
        await self._begun.wait()  # until then, the speed may change
        async with aclosing(self._said()) as chunks:
            async for chunk in chunks:
                yield chunk
        if not self._sent_s and (self._written_at_s or self._encoder.compresses):
            silence = np.zeros(round(NOTHING_TO_SAY_S * self._rate), np.float32)
            yield await self._chunk(Audio(silence, self._rate), 0)
        yield await self._drained(self._encoder.close)

    async def _said(self) -> AsyncGenerator[Chunk, None]:
        speech, said_s = self.speech, 0.0
        speech.synthesis.on_idle = self.on_idle
        try:
            async with aclosing(speech.async_windows(self._encoder.holds_s)) as items:
                async for item in items:
                    if isinstance(item, Gap):
                        yield await self._drained(self._encoder.drain)
                        if item is Gap.MARK:
                            yield Chunk(b"", self._sent_s, self._sent_s, starved=True, marked=True)
                        continue
                    kept, offset_s = self._kept(item, said_s), self._sent_s - said_s
                    for window in split(kept, min(MAX_CHUNK_S, self.max_ahead_s), said_s):
                        yield await self._chunk(window, offset_s)
                    said_s += len(item.array) / self._rate
                    if kept is not item:
                        break
        finally:
            self._metrics.underruns.inc(sum(event.name == "underrun" for event in speech.events))
            if said_s and not self.interrupted:
                self._metrics.rtf.observe(speech.state.work_s / said_s)

    def _kept(self, audio: Audio, start_s: float) -> Audio:
        """The audio up to the first word that `end` has dropped."""
        for index, word in enumerate(audio.words):
            if self._stop_at is not None and word.span[0] >= self._stop_at:
                count = max(0, round((word.start_s - start_s) * self._rate))
                return Audio(audio.array[:count], self._rate, audio.words[:index])
            self._last_word_at = word.span[0]
        return audio

    async def _chunk(self, audio: Audio, offset_s: float) -> Chunk:
        samples = audio.array if self._volume == 1 else limited(audio.array * self._volume)
        data, start_s = await self._run(partial(self._encoder.push, samples)), self._sent_s
        self._sent_s += len(audio.array) / self._rate
        words = (
            replace(word, start_s=word.start_s + offset_s, end_s=word.end_s + offset_s)
            for word in audio.words
        )
        return Chunk(data, start_s, self._sent_s, tuple(words))

    async def _drained(self, drain: Callable[[], bytes]) -> Chunk:
        start_s, padded_s = self._sent_s, self._encoder.padded_s
        data = await self._run(drain)
        self._sent_s += self._encoder.padded_s - padded_s
        return Chunk(data, start_s, self._sent_s, starved=True)

    async def _run(self, encode: Callable[[], bytes]) -> bytes:
        return await asyncio.to_thread(encode) if self._encoder.compresses else encode()
