"""`speak`, and the ways to consume what it gives."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Iterable,
    Iterator,
    Mapping,
)
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from voicekit.audio import playback, saving
from voicekit.audio.clip import Audio
from voicekit.audio.framer import Framer
from voicekit.audio.jitter import DEFAULT_PREROLL_MS
from voicekit.errors import InputError, VoicekitError
from voicekit.models import tts
from voicekit.speech.frame_iterator import Frames
from voicekit.speech.pipeline import Pipeline
from voicekit.speech.scheduler import POLICIES
from voicekit.speech.source import SourceReader, Tokens
from voicekit.speech.text_queue import Signal
from voicekit.speech.transcript import Event
from voicekit.voices.families import DEFAULT_VOICE
from voicekit.voices.voice import Voice


def speak(
    source: str | Tokens | None = None,
    *,
    voice: Voice | str | os.PathLike[str] | None = None,
    sid: int | str = 0,
    speed: float = 1.0,
    policy: str = "live",
    lexicon: Mapping[str, str] | None = None,
) -> Speech:
    """Speech for a text, or for a sync or async iterable of tokens while they still arrive.

    With no source, push text with `write`, `flush` and `end`.
    """
    if policy not in POLICIES:
        raise InputError(f"policy must be one of {', '.join(POLICIES)}, not {policy!r}")
    if isinstance(source, bytes) or not isinstance(source, Iterable | AsyncIterable | None):
        raise InputError(
            f"the source must be a str or an iterable of str, not {type(source).__name__}"
        )
    if voice is None or isinstance(voice, str | os.PathLike):
        voice = tts(DEFAULT_VOICE if voice is None else voice)
    if not isinstance(voice, Voice):
        raise InputError(f"voice must be a name, a path or from tts(), not {type(voice).__name__}")
    if policy == "live" and not voice.can_join:
        policy = "clause"
    return Speech(source, Pipeline(voice, voice.style(sid, speed), policy, lexicon))


def statistics(speech: Speech) -> str:
    """One line on how a speech went."""
    pipeline, events = speech._pipeline, speech.events
    audio_s = pipeline.audio_queue.emitted_s
    first = {event.name: event.t_ms for event in reversed(events)}
    if not audio_s:
        return "no audio"
    return (
        f"first audio {first['audio'] - first['first_token']:.0f} ms after the first token; "
        f"{audio_s:.2f} s of audio; RTF {pipeline.work_s / audio_s:.3f}; "
        f"underruns {sum(event.name == 'underrun' for event in events)}; "
        f"policy {pipeline.scheduler.policy}; backend {pipeline.voice.backend}"
    )


def is_interrupted(speech: Speech) -> bool:
    """Whether audio that has been collected but not yet played should be dropped."""
    return speech._stopped.is_set()


def work_s(speech: Speech) -> float:
    """The time that synthesis has taken."""
    return speech._pipeline.work_s


async def with_starvation(speech: Speech, holds_s: float = 0) -> AsyncGenerator[Audio | None, None]:
    """Consume a speech, for one who holds `holds_s` back and must let it go at a None."""
    speech._pipeline.allow_for(holds_s)
    with speech._running(blocking=False):
        async for audio in speech._pipeline.audio_queue:
            yield audio


class Speech:
    """Starts when it is first consumed, and is consumed once.

    Leaving its `with` block, or a loop over it, interrupts what has not been collected.
    """

    def __init__(self, source: str | Tokens | None, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._sample_rate = pipeline.voice.sample_rate
        self._pushed = source is None
        self._reader: SourceReader | None = None
        self._player: playback.Player | None = None
        self._lock = threading.RLock()
        self._consumed = False
        self._reading = False
        self._collected = False
        self._stopped = threading.Event()
        self._stopped_at_s = 0.0
        if isinstance(source, str):
            pipeline.text_queue.write(source)
            pipeline.text_queue.signal(Signal.END)
        elif source is not None:
            self._reader = SourceReader(source, pipeline.text_queue)

    @property
    def events(self) -> list[Event]:
        """What has happened so far, in time order."""
        return self._pipeline.transcript.events

    def write(self, text: str | None) -> None:
        """Add text. It never blocks, and does nothing after an interruption."""
        self._check_pushed()
        self._pipeline.text_queue.write(text)

    def flush(self) -> None:
        """Say all that has been written, without waiting for more. More may follow."""
        self._check_pushed()
        self._pipeline.text_queue.signal(Signal.FLUSH)

    def end(self) -> None:
        """No more text will be written."""
        self._check_pushed()
        self._pipeline.text_queue.signal(Signal.END)

    def interrupt(self, played_s: float | None = None) -> str:
        """Stop, and give the text that was heard by `played_s`, or else by the playhead."""
        if played_s is not None and not (isinstance(played_s, int | float) and played_s >= 0):
            raise InputError(f"played_s must be a number of seconds from 0, not {played_s!r}")
        with self._lock:
            if not self._stopped.is_set():
                self._stopped.set()
                audio_queue = self._pipeline.audio_queue
                self._stopped_at_s = self._player.stop() if self._player else audio_queue.played_s()
                self._pipeline.stop()
                self._pipeline.transcript.log("interrupted", time.perf_counter())
                self._start_reading(blocking=False)  # one that never began only closes its source
                if self._reader:
                    self._reader.stop()
        return self._pipeline.transcript.heard(self._stopped_at_s if played_s is None else played_s)

    def __iter__(self) -> Iterator[Audio]:
        return (audio for audio in self._items() if audio)

    async def __aiter__(self) -> AsyncIterator[Audio]:
        with self._running(blocking=False):
            async for audio in self._pipeline.audio_queue:
                if audio:
                    yield audio

    def frames(
        self, sample_rate: int = 16000, encoding: str = "s16le", paced: bool = False
    ) -> Frames:
        """Frames of 20 ms, as a sync or async iterator of bytes."""
        framer = Framer(self._sample_rate, sample_rate, encoding)
        self._pipeline.allow_for(framer.holds_s)
        return Frames(self._pipeline.audio_queue, self._running, framer, paced, self._stopped)

    def play(self, *, preroll_ms: float = DEFAULT_PREROLL_MS) -> None:
        """Play on the sound device, and return when all has been heard or it is interrupted."""

        def underrun() -> None:
            self._pipeline.transcript.log("underrun", time.perf_counter(), "device")

        with playback.Player(self._sample_rate, preroll_ms, underrun) as player:
            with self._lock:
                self._check_unconsumed()
                self._player, self._pipeline.audio_queue.device_s = player, player.taken_s
                self._pipeline.allow_for(player.holds_s)
            with self._running(blocking=True):
                try:
                    for audio in self._pipeline.audio_queue:
                        player.put(audio)
                except Exception:
                    player.finish()  # an error comes after what was already said
                    raise
                player.finish()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .wav, .flac, .opus or .mp3 file, which appears only when it is complete."""
        saving.save(Path(path), self, self._sample_rate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._collected:
            self.interrupt()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.__exit__()

    def _items(self) -> Iterator[Audio | None]:
        with self._running(blocking=True):
            yield from self._pipeline.audio_queue

    @contextmanager
    def _running(self, blocking: bool) -> Iterator[None]:
        with self._lock:
            self._check_unconsumed()
            self._consumed = True
            self._start_reading(blocking)
            self._pipeline.start()
        try:
            yield
            self._collected = True
        finally:
            self.__exit__()

    def _start_reading(self, blocking: bool) -> None:
        if self._reader and not self._reading:
            self._reading = True
            self._reader.start(blocking)

    def _check_unconsumed(self) -> None:
        if self._consumed:
            raise VoicekitError("a speech is consumed once: call speak() again")

    def _check_pushed(self) -> None:
        if not self._pushed:
            raise VoicekitError(
                "this speech reads its source: to push text, call speak() with none"
            )
