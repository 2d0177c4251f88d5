"""One speech from its source to its consumer: starting it, and stopping it from anywhere.

`Speech` is the public face of this. The server and the command use it directly, for what they need
beyond that face.
"""

import os
import threading
import time
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    Callable,
    Generator,
    Iterable,
    Iterator,
)
from contextlib import contextmanager

from voicekit.audio import playback
from voicekit.audio.clip import Audio, Samples, Word
from voicekit.errors import InputError, VoicekitError
from voicekit.models import tts
from voicekit.speech.audio_queue import AudioQueue
from voicekit.speech.recording import Recording
from voicekit.speech.scheduler import POLICIES
from voicekit.speech.source import SourceReader, Tokens
from voicekit.speech.synthesis_thread import SynthesisThread
from voicekit.speech.text_queue import Signal
from voicekit.speech.transcript import Event
from voicekit.text.lexicon import Entries
from voicekit.voices.voice import Voice


class Pipeline:
    """The arguments are those of `speak`.

    `interrupt`, `set_paused` and `close` wait for no lock, since a signal handler or the garbage
    collector may call them on a thread that holds any of ours.
    """

    def __init__(
        self,
        source: str | Tokens | Audio | None = None,
        *,
        voice: Voice | str | os.PathLike[str] | None = None,
        sid: int | str = 0,
        speed: float = 1.0,
        policy: str = "live",
        lexicon: Entries | None = None,
    ) -> None:
        if policy not in POLICIES:
            raise InputError(f"policy must be one of {', '.join(POLICIES)}, not {policy!r}")
        kinds = Iterable, AsyncIterable, Audio, type(None)
        if isinstance(source, bytes) or not isinstance(source, kinds):
            raise InputError(
                "the source must be a str, an iterable of str or an Audio, "
                f"not {type(source).__name__}"
            )
        self._maker: SynthesisThread | Recording
        if isinstance(source, Audio):
            if speed != 1:
                raise InputError("an Audio has its speed already: give speed when you make it")
            self._maker = Recording(source)
            self.sample_rate, self.policy = int(source.sample_rate), policy
        else:
            voice = _loaded(voice)
            self.sample_rate = voice.sample_rate
            self.policy = "clause" if policy == "live" and not voice.can_join else policy
            self._maker = SynthesisThread(voice, voice.style(sid, speed), self.policy, lexicon)
        self._text, self._audio = self._maker.text_queue, self._maker.audio_queue
        self._transcript = self._maker.transcript
        self.paused = False
        self._pushed = source is None
        self._reader: SourceReader | None = None
        self._heard_s = self._audio.played_s
        self._pid = os.getpid()
        # Each is taken once, without waiting, and never released.
        self._started, self._stopped = threading.Lock(), threading.Lock()
        self._stops_s: list[float] = []  # the playhead at each interruption; the first one counts
        self.collected = False
        if isinstance(source, str):
            self._text.write(source)
            self._text.signal(Signal.END)
        elif not isinstance(source, Audio | None):
            self._reader = SourceReader(source, self._text)

    @property
    def events(self) -> list[Event]:
        """What has happened so far, in time order."""
        return self._transcript.events

    @property
    def interrupted(self) -> bool:
        """Whether audio that has been collected but not yet played should be dropped."""
        return self._audio.dropped

    @property
    def audio_s(self) -> float:
        """How much audio has been made."""
        return self._audio.emitted_s

    @property
    def work_s(self) -> float:
        """The time that synthesis has taken."""
        return self._maker.work_s

    @property
    def idle(self) -> bool:
        """Whether all that was written has been made, up to a flush or the end."""
        return self._maker.idle

    def on_word(self, listener: Callable[[Word], object]) -> None:
        """Have this called with each word as it is made, on the thread that makes it."""
        self._transcript.on_word = listener

    def write(self, text: str | None) -> None:
        """Add text."""
        self._check_pushed()
        self._text.write(text)

    def flush(self) -> None:
        """Say all that has been written."""
        self._check_pushed()
        self._text.signal(Signal.FLUSH)

    def end(self) -> None:
        """No more text will be written."""
        self._check_pushed()
        self._text.signal(Signal.END)

    def played_s(self) -> float:
        """The playhead."""
        return self._heard_s()

    def interrupt(self, played_s: float | None = None) -> str:
        """Stop, and give the text that was heard by `played_s`, or else by the playhead."""
        if played_s is not None and not (isinstance(played_s, int | float) and played_s >= 0):
            raise InputError(f"played_s must be a number of seconds from 0, not {played_s!r}")
        if not self._stops_s:
            self._stops_s.append(self.played_s())
        # A forked child must not close the parent's source, nor wake the parent's event loop.
        if self._pid == os.getpid():
            self._audio.drop()
            self._text.close()
            if self._stopped.acquire(blocking=False):
                self._transcript.log("interrupted", time.perf_counter())
                if self._reader:
                    self._reader.stop()
        return self.heard(self._stops_s[0] if played_s is None else played_s)

    def heard(self, played_s: float) -> str:
        """The text up to this point."""
        return self._transcript.heard(played_s)

    def set_paused(self, paused: bool) -> None:
        """For a consumer that has a playhead."""
        self.paused = paused
        if self._pid == os.getpid():
            self._audio.notify()

    def close(self) -> None:
        """Interrupt, unless all of the audio has been collected."""
        if not self.collected:
            self.interrupt()

    def windows(self, holds_s: float = 0) -> Generator[Audio | None, None, None]:
        """Consume the audio. Yields None when it stops for now, so that the caller can flush."""
        with self._consuming(holds_s, blocking=True):
            for audio in self._audio:
                yield audio
                self.check_process()

    async def async_windows(self, holds_s: float = 0) -> AsyncGenerator[Audio | None, None]:
        """As `windows`."""
        with self._consuming(holds_s, blocking=False):
            async for audio in self._audio:
                yield audio
                self.check_process()

    def play(
        self, preroll_ms: float, on_output: Callable[[Samples, int], None] | None = None
    ) -> None:
        """Consume the audio on the sound device."""

        def underrun() -> None:
            self._transcript.log("underrun", time.perf_counter(), "device")

        with (
            playback.Player(self.sample_rate, preroll_ms, self, underrun, on_output) as player,
            self._consuming(player.holds_s, True, player.taken_s),
        ):
            self._heard_s = player.heard_s
            try:
                for audio in self._audio:
                    player.put(audio)
            except Exception:
                player.finish()  # an error comes after what was already said
                raise
            player.finish()

    def start(
        self, holds_s: float, blocking: bool, playhead_s: Callable[[], float] | None = None
    ) -> AudioQueue:
        """Begin, for the one consumer, which must set `collected` at the end, or else `close`.

        `holds_s` is how much it keeps back between flushes, in a resampler or an encoder.
        `blocking` says that it will block this thread, and any event loop on it.
        """
        self.check_process()
        if not self._started.acquire(blocking=False):
            raise VoicekitError("a speech is consumed once: call speak() again")
        self._pid, self._audio.playhead_s = os.getpid(), playhead_s
        if self._reader:
            self._reader.start(blocking)
        self._maker.start(holds_s)
        return self._audio

    @contextmanager
    def _consuming(
        self, holds_s: float, blocking: bool, playhead_s: Callable[[], float] | None = None
    ) -> Iterator[None]:
        self.start(holds_s, blocking, playhead_s)
        try:
            yield
            self.collected = True
        finally:
            self.close()

    def _check_pushed(self) -> None:
        self.check_process()
        if not self._pushed:
            raise VoicekitError(
                "this speech reads its source: to push text, call speak() with none"
            )

    def check_process(self) -> None:
        """Refuse to go on in a forked child."""
        if self._pid != os.getpid() and self._started.locked():
            raise VoicekitError(
                "this speech began before the process forked, and stays with the parent: "
                "call speak() again in this process"
            )


def _loaded(voice: object) -> Voice:
    if voice is None or isinstance(voice, str | os.PathLike):
        return tts() if voice is None else tts(voice)
    if not isinstance(voice, Voice):
        raise InputError(f"voice must be a name, a path or from tts(), not {type(voice).__name__}")
    return voice
