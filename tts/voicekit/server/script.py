"""A whole text in several voices, which are played as one speech after another."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import NamedTuple

import numpy as np

from voicekit.audio.clip import Audio, split
from voicekit.audio.formats import Format
from voicekit.errors import InputError
from voicekit.server import limits
from voicekit.server.job import MAX_CHUNK_S, Chunk, Job
from voicekit.server.service import Service
from voicekit.speech.options import Options


class Part(NamedTuple):
    """What one voice says, after a silence."""

    options: Options
    text: str
    pause_s: float = 0.0


class Script(Job):
    """A job that has all of its text. Each part is checked before the first is begun."""

    def __init__(
        self, service: Service, parts: Sequence[Part], audio_format: Format, volume: float
    ) -> None:
        if len(parts) > limits.TURN_MARKS:
            raise InputError(f"a request may change its voice {limits.TURN_MARKS:,} times")
        if sum(len(part.text) for part in parts) > limits.TURN_CHARS:
            raise InputError(f"a turn may have {limits.TURN_CHARS:,} characters: start another")
        super().__init__(service, parts[0].options, audio_format, volume)
        self._parts = parts
        self.voices = [part.options.loaded_voice() for part in parts]
        for part, voice in zip(parts, self.voices, strict=True):
            voice.style(part.options.sid, part.options.speed)
            voice.check(service.lexicon)
        self.weight = max(map(service.weight, self.voices))
        self.write(parts[0].text)
        self.end()

    async def _said(self) -> AsyncGenerator[Chunk, None]:
        for index, part in enumerate(self._parts):
            if self.interrupted:
                return
            if index:
                self._use(part.options)
                self.speech.write(part.text)
                self.speech.end()
            silence = np.zeros(round(part.pause_s * self._rate), np.float32)
            for window in split(Audio(silence, self._rate), MAX_CHUNK_S) if part.pause_s else ():
                yield await self._chunk(window, 0)
            async with aclosing(super()._said()) as chunks:
                async for chunk in chunks:
                    yield chunk
