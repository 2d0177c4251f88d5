"""A call as a stereo WAV file: the caller on the left, and us on the right."""

import logging
import queue
import struct
import threading
import wave
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.audio.framer import FRAME_S
from voicekit.audio.pcm import s16
from voicekit.errors import InputError, VoicekitError, brief
from voicekit.files import writing

FRAMES_A_WRITE = 10
QUIET = 0.003  # a frame of ours with no larger sample may be stretched or skipped

_log = logging.getLogger("voicekit")


class Recording:
    """A thread of its own writes it, so that a slow disk holds up no frame.

    The file's header is brought up to date with each write, so a killed process leaves a good file.
    """

    def __init__(self, path: Path, sample_rate: int) -> None:
        writing.check(path, [".wav"])
        if path.is_file() and path.stat().st_size:
            raise InputError(f"cannot record to {path}: it exists, and would be lost")
        try:
            with ExitStack() as on_failure:
                file = on_failure.enter_context(path.open("wb", buffering=0))
                wav = on_failure.enter_context(wave.Wave_write(file))
                wav.setparams((2, 2, sample_rate, 0, "NONE", ""))
                wav.writeframes(b"")  # the header
                on_failure.pop_all()
        except OSError as error:
            raise VoicekitError(f"cannot record to {path}: {error.strerror}") from error
        self._on_its_way: deque[Samples] = deque()  # our frames that the caller has yet to hear
        self._frames: list[Samples] = []
        self._fade_outs = 0
        self._writes: queue.SimpleQueue[list[Samples] | None] = queue.SimpleQueue()
        self._writer = threading.Thread(
            target=self._write, args=(file, wav), name="voicekit-recording", daemon=True
        )
        self._writer.start()

    def add(self, theirs: Samples, sent: Samples, delay_s: float, fade_outs: int) -> None:
        """A frame each way. Ours is put where it is heard; a new delay takes effect in a quiet."""
        if fade_outs > self._fade_outs:  # the transport has dropped what it held
            self._fade_outs = fade_outs
            self._on_its_way.clear()
        waiting, delay = self._on_its_way, round(delay_s / FRAME_S)
        waiting.append(sent)
        while len(waiting) > delay + 1 and _is_quiet(waiting[0]):
            waiting.popleft()
        sounding = self._frames and not _is_quiet(self._frames[-1][1])
        ours = waiting.popleft() if len(waiting) > delay or sounding else np.zeros_like(sent)
        if len(self._frames) >= FRAMES_A_WRITE:
            self._writes.put(self._frames)
            self._frames = []
        self._frames.append(np.stack([theirs, ours]))

    def close(self) -> None:
        """Return once the file is complete."""
        if self._frames:
            self._writes.put(self._frames)
        self._writes.put(None)
        self._writer.join()

    def _write(self, file: BinaryIO, wav: wave.Wave_write) -> None:
        """A failure ends the recording, and not the call."""
        writes = iter(self._writes.get, None)
        try:
            with file, wav:
                for frames in writes:
                    wav.writeframes(s16(np.hstack(frames).T).tobytes())
        except (OSError, struct.error) as error:  # the second is WAV's limit of 4 GiB
            _log.error("the recording %s has stopped: %s", file.name, brief(error))
        for _ in writes:
            pass  # or they would pile up


def _is_quiet(frame: Samples) -> bool:
    return bool(np.abs(frame).max() < QUIET)
