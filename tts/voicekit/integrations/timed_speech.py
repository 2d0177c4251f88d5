"""What both plugins need: a loaded voice, and a reply's frames with their text."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple

from voicekit.audio.clip import Word
from voicekit.audio.framer import FRAME_S
from voicekit.speech.options import Options
from voicekit.speech.speech import Speech

SILENT_FRAMES = 5  # both frameworks take text that gives no audio, such as an emoji, for a failure
_ATTACHED = re.compile("[!-~]+")  # such as a link's target; Pipecat would put a space before it


def warmed(options: Options) -> Options:
    """The same options with their voice loaded. This blocks.

    Speaking once checks the options, and warms the voice up.
    """
    loaded = replace(options, voice=options.loaded_voice())
    Speech("1, 2.", loaded).audio()
    return loaded


class TimedText(NamedTuple):
    """A word, with all of the text between it and the word before."""

    text: str
    length_s: float


class TimedSpeech:
    """Write text to it, and take its frames."""

    def __init__(self, options: Options) -> None:
        self.speech = Speech(None, options)
        self._text = ""
        self._given = 0  # characters

    def write(self, text: str) -> None:
        """Add a token."""
        self.speech.write(text)
        self._text += text

    async def frames(self, sample_rate: int) -> AsyncGenerator[tuple[bytes, list[TimedText]], None]:
        """Yield s16le frames, each with the text that starts in it.

        The frameworks match words with the LLM's text, so none of the text is left out.
        """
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

    def _timed(self, word: Word) -> TimedText:
        start, end = self._given, max(self._given, word.span[1])
        attached = _ATTACHED.match(self._text, end)
        self._given = attached.end() if attached else end
        return TimedText(self._text[start : self._given], word.end_s - word.start_s)
