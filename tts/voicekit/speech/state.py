"""How far a speech has got: the one state that its source, synthesis and consumer share."""

import os
import threading
import time
from collections.abc import Callable
from enum import Enum

from voicekit.errors import VoicekitError
from voicekit.process.doorbell import Doorbell
from voicekit.speech.playhead import Playhead
from voicekit.speech.transcript import Transcript


class Stage(Enum):
    """Each is reached once, and never left."""

    STARTED = "a consumer has begun"
    READING = "the source has been opened"
    WRITTEN = "some text has come"
    ENDED = "all text has come"
    MADE = "all audio has been made, or synthesis has failed"
    COLLECTED = "the consumer has taken all of it"
    INTERRUPTED = "nothing more is read, made or heard"


class SpeechState:
    """What the threads of one speech share.

    Nothing here waits for a lock, since a signal handler or a finalizer may interrupt.
    """

    def __init__(self) -> None:
        self.transcript, self.playhead = Transcript(time.perf_counter()), Playhead()
        self.source, self.synthesis, self.consumer = Doorbell(), Doorbell(), Doorbell()
        self.paused = False
        self.error: BaseException | None = None  # the consumer raises it, after the last audio
        self.work_s = 0.0  # the time that synthesis has had a core for
        self.first_text_read = threading.Event()  # all that was there when the speech started
        self.on_interrupt: Callable[[], None] = lambda: None
        self._reached: dict[Stage, object] = {}
        self._pid = os.getpid()

    def __contains__(self, stage: Stage) -> bool:
        return stage in self._reached

    def reach(self, stage: Stage) -> bool:
        """True for the first caller alone."""
        return self._reached.setdefault(stage, ticket := object()) is ticket

    @property
    def interrupted(self) -> bool:
        """Whether audio that has been collected but not yet played should be dropped."""
        return Stage.INTERRUPTED in self._reached

    def start(self) -> None:
        """Claim the speech for its one consumer, which must reach COLLECTED or call `close`."""
        self.check_process()
        if not self.reach(Stage.STARTED):
            raise VoicekitError("a speech is consumed once: call speak() again")
        self._pid = os.getpid()

    def interrupt(self) -> None:
        """A forked child must not close the parent's source, nor wake the parent's event loop."""
        self.playhead.stop()
        if self._pid == os.getpid() and self.reach(Stage.INTERRUPTED):
            self.transcript.log("interrupted", time.perf_counter())
            for doorbell in (self.consumer, self.synthesis, self.source):
                doorbell.ring()
            self.on_interrupt()

    def close(self) -> None:
        """Interrupt, unless all of the audio has been collected."""
        if Stage.COLLECTED not in self:
            self.interrupt()

    def pause(self, paused: bool) -> None:
        """Pause the speech, or resume it."""
        self.paused = paused
        if self._pid == os.getpid():
            self.consumer.ring()

    def check_process(self) -> None:
        """Refuse to go on in a forked child."""
        if self._pid != os.getpid() and Stage.STARTED in self:
            raise VoicekitError(
                "this speech began before the process forked, and stays with the parent: "
                "call speak() again in this process"
            )
