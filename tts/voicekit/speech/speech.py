"""`speak`, and the ways to consume what it gives."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from pathlib import Path
from typing import Self

from voicekit.audio import saving
from voicekit.audio.clip import Audio, whole
from voicekit.audio.framer import Framer
from voicekit.audio.jitter import DEFAULT_PREROLL_MS
from voicekit.speech.frame_iterator import FrameIterator
from voicekit.speech.pipeline import Pipeline
from voicekit.speech.source import Tokens
from voicekit.speech.transcript import Event
from voicekit.text.lexicon import Entries
from voicekit.voices.voice import Voice


def speak(
    source: str | Tokens | Audio | None = None,
    *,
    voice: Voice | str | os.PathLike[str] | None = None,
    sid: int | str = 0,
    speed: float = 1.0,
    policy: str = "live",
    lexicon: Entries | None = None,
) -> Speech:
    """Speech for a text, or for a sync or async iterable of tokens while they still arrive.

    With no source, push text with `write`, `flush` and `end`. An Audio is a prompt made earlier.
    """
    return Speech(
        Pipeline(source, voice=voice, sid=sid, speed=speed, policy=policy, lexicon=lexicon)
    )


class Speech:
    """Made by `speak`. It starts when it is first consumed, and is consumed once.

    Leaving its `with` block, or a loop over it, interrupts what has not been collected.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    @property
    def events(self) -> list[Event]:
        """What has happened so far, in time order."""
        return self._pipeline.events

    def write(self, text: str | None) -> None:
        """Add text. It never blocks, and does nothing after an interruption."""
        self._pipeline.write(text)

    def flush(self) -> None:
        """Say all that has been written, without waiting for more. More may follow."""
        self._pipeline.flush()

    def end(self) -> None:
        """No more text will be written."""
        self._pipeline.end()

    def interrupt(self, played_s: float | None = None) -> str:
        """Stop, and give the text that was heard by `played_s`, or else by the playhead.

        It may be called from any thread, and from a signal handler.
        """
        return self._pipeline.interrupt(played_s)

    def pause(self) -> None:
        """Fade out, under `play` and `frames`. From any thread."""
        self._pipeline.set_paused(True)

    def resume(self) -> None:
        """Go on from the start of the phrase that was cut. From any thread."""
        self._pipeline.set_paused(False)

    def audio(self) -> Audio:
        """All of it, with its words."""
        return whole(self, self._pipeline.sample_rate)

    def __iter__(self) -> Iterator[Audio]:
        return (audio for audio in self._pipeline.windows() if audio)

    async def __aiter__(self) -> AsyncIterator[Audio]:
        async with aclosing(self._pipeline.async_windows()) as windows:
            async for audio in windows:
                if audio:
                    yield audio

    def frames(
        self, sample_rate: int = 16000, encoding: str = "s16le", paced: bool = False
    ) -> FrameIterator:
        """Frames of 20 ms, as a sync or async iterator of bytes that have `words`."""
        framer = Framer(self._pipeline.sample_rate, sample_rate, encoding)
        return FrameIterator(self._pipeline, framer, paced)

    def play(self, *, preroll_ms: float = DEFAULT_PREROLL_MS) -> None:
        """Play on the sound device, and return when all has been heard or it is interrupted."""
        self._pipeline.play(preroll_ms)

    def save(self, path: str | os.PathLike[str], *, sample_rate: int | None = None) -> None:
        """Write a .wav, .flac, .opus or .mp3 file, which appears only when it is complete."""
        saving.save(Path(path), self, self._pipeline.sample_rate, sample_rate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pipeline.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._pipeline.close()
