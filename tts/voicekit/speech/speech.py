"""`speak`, and the ways to consume what it gives."""

import os
import time
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator
from contextlib import aclosing, closing
from pathlib import Path
from typing import Self

import numpy as np

from voicekit.audio import devices, saving
from voicekit.audio.clip import Audio, split, whole
from voicekit.audio.framer import Framer
from voicekit.audio.jitter import DEFAULT_PREROLL_MS
from voicekit.audio.pcm import mono
from voicekit.errors import InputError, VoicekitError
from voicekit.speech.audio_queue import AudioQueue, Gap
from voicekit.speech.frames import Frames
from voicekit.speech.options import AnyVoice, Options
from voicekit.speech.player import OnOutput, Player
from voicekit.speech.source import SourceReader, Tokens
from voicekit.speech.state import SpeechState, Stage
from voicekit.speech.synthesis_thread import SynthesisThread
from voicekit.speech.text_queue import Control, TextQueue
from voicekit.speech.transcript import Event
from voicekit.text.lexicon import Entries

RECORDING_WINDOW_S = 1.0


def speak(
    source: str | Tokens | Audio | None = None,
    *,
    voice: AnyVoice = None,
    sid: int | str = 0,
    speed: float = 1.0,
    policy: str = "live",
    lexicon: Entries | None = None,
) -> "Speech":
    """Speech for a text, or for a sync or async iterable of tokens while they still arrive.

    With no source, push text with `write`, `flush` and `end`. An Audio is a prompt made earlier.
    """
    return Speech(source, Options(voice, sid, speed, policy, lexicon))


class Speech:
    """Made by `speak`. It starts when it is first consumed, and is consumed once.

    Leaving its `with` block, or a loop over it, interrupts what has not been collected.
    """

    def __init__(self, source: str | Tokens | Audio | None, options: Options) -> None:
        kinds = Iterable, AsyncIterable, Audio, type(None)
        if isinstance(source, bytes) or not isinstance(source, kinds):
            kind = type(source).__name__
            raise InputError(
                f"the source must be a str, an iterable of str or an Audio, not {kind}"
            )
        self._state = state = SpeechState()
        self._text, self._audio = TextQueue(state), AudioQueue(state)
        self._pushed = source is None
        self._reader: SourceReader | None = None
        self._maker: SynthesisThread | Audio
        if isinstance(source, Audio):
            if options.speed != 1:
                raise InputError("an Audio has its speed already: give speed when you make it")
            self._maker = checked_audio(source)
            self._rate = self._maker.sample_rate
            return
        self._maker = SynthesisThread(options, state, self._text, self._audio)
        self._rate = self._maker.voice.sample_rate
        if isinstance(source, str):
            self._text.write(source)
            self._text.control(Control.END)
        elif source is not None:
            self._reader = SourceReader(source, self._text, state)

    @property
    def events(self) -> list[Event]:
        """What has happened so far, in time order."""
        return self._state.transcript.events

    def write(self, text: str | None) -> None:
        """Add text. It never blocks, and does nothing after an interruption."""
        self._pushing().write(text)

    def flush(self) -> None:
        """Say all that has been written, without waiting for more. More may follow."""
        self._pushing().control(Control.FLUSH)

    def end(self) -> None:
        """Say that no more text will be written."""
        self._pushing().control(Control.END)

    def interrupt(self, played_s: float | None = None) -> str:
        """Stop, and give the text that was heard by `played_s`, or else by the playhead.

        It may be called from any thread, and from a signal handler.
        """
        if played_s is not None and not (isinstance(played_s, int | float) and played_s >= 0):
            raise InputError(f"played_s must be a number of seconds from 0, not {played_s!r}")
        (state := self._state).interrupt()
        return state.transcript.heard(state.playhead.heard_s() if played_s is None else played_s)

    def pause(self) -> None:
        """Fade out, under `play` and `frames`. From any thread."""
        self._state.pause(True)

    def resume(self) -> None:
        """Go on from the start of the phrase that was cut. From any thread."""
        self._state.pause(False)

    def audio(self) -> Audio:
        """Wait for all of the audio, and give it with its words."""
        return whole(self, self._rate)

    def __iter__(self) -> Iterator[Audio]:
        return (item for item in self._windows(0) if isinstance(item, Audio))

    async def __aiter__(self) -> AsyncGenerator[Audio, None]:
        async with aclosing(self._async_windows(0)) as windows:
            async for item in windows:
                if isinstance(item, Audio):
                    yield item

    def frames(
        self, sample_rate: int = 16000, encoding: str = "s16le", paced: bool = False
    ) -> Frames:
        """Frames of 20 ms, as a sync or async iterator of bytes that have `words`."""
        framer = Framer(self._rate, sample_rate, encoding)
        return Frames(self._state, self._audio, self._start, framer, paced)

    def play(self, *, preroll_ms: float = DEFAULT_PREROLL_MS) -> None:
        """Play on the sound device, and return when all has been heard or it is interrupted."""
        self._play(preroll_ms, None)

    def save(self, path: str | os.PathLike[str], *, sample_rate: int | None = None) -> None:
        """Write a .wav, .flac, .opus or .mp3 file, which appears only when it is complete."""
        saving.save(Path(path), self, self._rate, sample_rate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._state.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._state.close()

    def _pushing(self) -> TextQueue:
        self._state.check_process()
        if not self._pushed:
            raise VoicekitError(
                "this speech reads its source: to push text, call speak() with none"
            )
        return self._text

    def _start(self, holds_s: float, blocking: bool) -> None:
        """`holds_s` is how much the consumer keeps back between gaps, in a resampler or a codec.

        `blocking` says that it will block this thread, and any event loop on it.
        """
        self._state.start()
        self._audio.slack_s = holds_s
        if isinstance(self._maker, Audio):
            _queue_recording(self._maker, self._state, self._audio)
        else:
            self._maker.start()
        if self._reader:
            self._reader.start(blocking)

    def _windows(self, holds_s: float) -> Generator[Audio | Gap, None, None]:
        self._start(holds_s, blocking=True)
        with closing(self._state):
            while self._audio.wait():
                yield self._collect()
            self._state.reach(Stage.COLLECTED)

    async def _async_windows(self, holds_s: float) -> AsyncGenerator[Audio | Gap, None]:
        self._start(holds_s, blocking=False)
        with closing(self._state):
            while await self._audio.async_wait():
                yield self._collect()
            self._state.reach(Stage.COLLECTED)

    def _collect(self) -> Audio | Gap:
        before_s, item = self._audio.popped_s, self._audio.pop()
        self._state.playhead.advance(self._audio.popped_s, self._audio.popped_s - before_s)
        return item

    def _play(self, preroll_ms: float, on_output: OnOutput | None) -> None:
        state = self._state
        with Player(self._rate, preroll_ms, state, on_output) as player:
            self._start(player.holds_s, blocking=True)
            state.playhead.delay_s = devices.LATENCY_S
            with closing(state):
                try:
                    while self._audio.wait():
                        player.put(self._audio.pop())
                except Exception:
                    player.finish()  # an error comes after what was already said
                    raise
                player.finish()
                state.reach(Stage.COLLECTED)


class RawSpeech(Speech):
    """A speech of text, with what the server and the command need beyond the public names."""

    def __init__(self, source: str | Tokens | None, options: Options) -> None:
        super().__init__(source, options)
        assert isinstance(self._maker, SynthesisThread)
        self.state, self.synthesis, self.queue = self._state, self._maker, self._audio

    def windows(self, holds_s: float) -> Generator[Audio | Gap, None, None]:
        """The audio and its gaps, for a consumer that holds this much back until a gap."""
        return self._windows(holds_s)

    def async_windows(self, holds_s: float) -> AsyncGenerator[Audio | Gap, None]:
        """Like `windows`, for a task."""
        return self._async_windows(holds_s)

    def play_through(self, on_output: OnOutput | None) -> None:
        """Like `play`, and `on_output` is given each block that goes out, with its rate."""
        self._play(DEFAULT_PREROLL_MS, on_output)

    def mark(self) -> None:
        """Like `flush`, and `Gap.MARK` will follow the audio of the text so far."""
        self._pushing().control(Control.MARK)


def checked_audio(audio: Audio) -> Audio:
    """A user's own, with mono float32 samples."""
    rate = audio.sample_rate
    if not (isinstance(rate, int | np.integer) and 8000 <= rate <= 192000):
        raise InputError(f"an Audio's sample_rate must be from 8000 to 192000, not {rate!r}")
    return Audio(mono(audio.array), int(rate), tuple(audio.words))


def _queue_recording(audio: Audio, state: SpeechState, queue: AudioQueue) -> None:
    """Its text is its words, with a space wherever the source had anything between two."""
    end = 0
    for word in audio.words:
        space = "" if word.span[0] == end else " "
        state.transcript.add(space + word.text + word.detached, word)
        end = word.span[1]
    if len(audio.array):
        state.transcript.log("audio", time.perf_counter())
        for window in split(audio, RECORDING_WINDOW_S):
            queue.put(window)
    state.transcript.log("done", time.perf_counter())
    state.first_text_read.set()
    queue.finish()
