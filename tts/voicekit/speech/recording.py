"""Audio that was made earlier, in the place of a synthesis thread."""

import time

import numpy as np

from voicekit.audio.clip import Audio, split
from voicekit.audio.pcm import mono
from voicekit.errors import InputError
from voicekit.runtime.doorbell import Doorbell
from voicekit.speech.audio_queue import AudioQueue
from voicekit.speech.text_queue import TextQueue
from voicekit.speech.transcript import Transcript

WINDOW_S = 1.0


class Recording:
    """Its text is its words, with a space wherever the source had anything between two."""

    work_s = 0.0
    idle = True

    def __init__(self, audio: Audio) -> None:
        rate = audio.sample_rate
        if not (isinstance(rate, int | np.integer) and 8000 <= rate <= 192000):
            raise InputError(f"an Audio's sample_rate must be from 8000 to 192000, not {rate!r}")
        self._audio = Audio(mono(audio.array), int(rate), tuple(audio.words))
        self.transcript = Transcript(time.perf_counter())
        self.text_queue = TextQueue(Doorbell(), self.transcript)
        self.audio_queue = AudioQueue(Doorbell())

    def start(self, slack_s: float) -> None:
        """All of it is ready at once."""
        end = 0
        for word in self._audio.words:
            self.transcript.add(" " * (word.span[0] != end), word)
            end = word.span[1]
        if len(self._audio.array):
            self.transcript.log("audio", time.perf_counter())
            for window in split(self._audio, WINDOW_S):
                self.audio_queue.put(window)
        self.transcript.log("done", time.perf_counter())
        self.audio_queue.finish()
