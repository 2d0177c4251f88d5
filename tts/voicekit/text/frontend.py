"""The incremental front end. It has no thread, clock or I/O.

text → Unicode is normalized → terminal codes → markup is stripped → words and boundaries are read
"""

import copy

from voicekit.errors import InputError
from voicekit.text import characters
from voicekit.text.engine.cursor import Cursor
from voicekit.text.engine.elements import Element
from voicekit.text.engine.reader import Reader
from voicekit.text.languages import load
from voicekit.text.lexicon import Entries, compiled
from voicekit.text.markup.stripper import Silenced, Stripper
from voicekit.text.terminal import Terminal

BLOCK = 4096  # a long text is worked through in blocks, so that the cost stays linear


class FrontEnd:
    """Feed it text, and it gives the elements that no further text can change."""

    def __init__(self, language: str = "en", lexicon: Entries | None = None) -> None:
        if not isinstance(language, str) or not language:
            raise InputError(f"language must be a code such as 'en' or 'de_DE', not {language!r}")
        entries, loaded = compiled({} if lexicon is None else lexicon), load(language)
        self._terminal, self._stripper = Terminal(), Stripper(loaded, entries)
        self._reader = Reader(loaded, entries)
        self.language = loaded
        self._texts = [Cursor() for _ in range(4)]  # the input of each stage, in order
        self._length = 0

    def feed(self, text: str) -> list[Element]:
        """Add text."""
        if not isinstance(text, str):
            raise InputError(f"a token must be a str, not {type(text).__name__}")
        elements = []
        for at in range(0, len(text), BLOCK):
            block, start = text[at : at + BLOCK], self._length
            self._length += len(block)
            self._texts[0].add(
                block, range(start, self._length), range(start + 1, self._length + 1)
            )
            elements += self._run(settling=False)
        return elements

    def flush(self) -> list[Element]:
        """Settle what is pending, as if the text ended here. More may still be fed."""
        return self._run(settling=True)

    def end(self) -> list[Element]:
        """Flush, and close the last sentence."""
        self._stripper.ended = True
        return self.flush() + self._reader.close(self._length)

    def take_silenced(self) -> list[Silenced]:
        """What has been left out since the last call."""
        found, self._stripper.silenced = self._stripper.silenced, []
        return found

    def peek(self, more: str = "") -> list[Element]:
        """What a flush would give, after `more`: the likely reading of what is still open."""
        twin = self.copy()
        twin._stripper.peeking = True
        return twin.feed(more) + twin.flush()

    def copy(self) -> "FrontEnd":
        """A front end that goes on from here by itself."""
        twin = copy.copy(self)
        twin._terminal, twin._stripper = copy.copy(self._terminal), self._stripper.copy()
        twin._reader, twin._texts = self._reader.copy(), [text.copy() for text in self._texts]
        return twin

    def _run(self, settling: bool) -> list[Element]:
        raw, normal, *rest = self._texts
        raw.settling = normal.settling = settling
        characters.normalize(raw, normal)
        elements: list[Element] = []
        while (erased_from := self._terminal.run(normal, rest[0])) is not None:
            elements += self._read(settling=False)
            if erased := [span for text in rest for span in text.erase(erased_from)]:
                self._stripper.silenced.append(Silenced(min(erased)[0], max(erased)[1]))
        elements += self._read(settling)
        for text in self._texts:
            text.forget()
        return elements

    def _read(self, settling: bool) -> list[Element]:
        *_, marked_up, stripped = self._texts
        marked_up.settling = stripped.settling = settling
        self._reader.expect(self._stripper.run(marked_up, stripped))
        return self._reader.run(stripped, self._length)
