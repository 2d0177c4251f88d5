"""What both plugins need: a loaded voice, and a reply's frames with their text."""

import os
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import NamedTuple

import voicekit
from voicekit.models import tts
from voicekit.text.lexicon import Entries
from voicekit.voices.voice import Voice

FRAME_S = 0.02
SILENT_FRAMES = 5  # both frameworks take text that gives no audio, such as an emoji, for a failure
_ATTACHED = re.compile("[!-~]+")  # such as a link's target; Pipecat would put a space before it

AnyVoice = Voice | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Options:
    """As for `speak`."""

    voice: AnyVoice
    speed: float
    lexicon: Entries | None

    def loaded(self) -> "Options":
        """This blocks, so run it on a thread. Speaking once checks the options and warms up."""
        voice = self.voice
        if not isinstance(voice, Voice):
            voice = tts() if voice is None else tts(voice)
        loaded = Options(voice, self.speed, self.lexicon)
        loaded.speak("1, 2.").audio()
        return loaded

    def speak(self, text: str | None = None) -> voicekit.Speech:
        """With these options."""
        return voicekit.speak(text, voice=self.voice, speed=self.speed, lexicon=self.lexicon)


class Timed(NamedTuple):
    """A word, with all of the text between it and the word before."""

    text: str
    length_s: float


class Reply:
    """Write text to it, and take its frames."""

    def __init__(self, options: Options) -> None:
        self.speech = options.speak()
        self._text = ""
        self._given = 0  # characters

    def write(self, text: str) -> None:
        """Add a token."""
        self.speech.write(text)
        self._text += text

    async def frames(self, sample_rate: int) -> AsyncGenerator[tuple[bytes, list[Timed]], None]:
        """Of s16le. The frameworks match words with the text, so none of the text is left out."""
        silent = True
        async with aclosing(self.speech.frames(sample_rate)) as frames:
            async for frame in frames:
                silent = False
                yield frame, [self._timed(word) for word in frame.words]
        if silent and self._text.strip():
            yield bytes(2 * round(SILENT_FRAMES * FRAME_S * sample_rate)), []

    def rest(self) -> str:
        """The text after the last word."""
        return self._text[self._given :]

    def _timed(self, word: voicekit.Word) -> Timed:
        start, end = self._given, max(self._given, word.span[1])
        attached = _ATTACHED.match(self._text, end)
        self._given = attached.end() if attached else end
        return Timed(self._text[start : self._given], word.end_s - word.start_s)
