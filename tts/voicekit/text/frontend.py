"""The incremental front end. It has no thread, clock or I/O.

text → markup is stripped → the lexicon's entries are marked → words and boundaries are read
"""

import copy
from collections.abc import Mapping

from voicekit.errors import InputError
from voicekit.text.cursor import Cursor
from voicekit.text.elements import Element
from voicekit.text.lexicon import compiled
from voicekit.text.markup import Stripper
from voicekit.text.reader import Reader

BLOCK = 4096  # a long text is worked through in blocks, so that the cost stays linear


class FrontEnd:
    """Feed it text, and it gives the elements that no further text can change."""

    def __init__(self, language: str = "en", lexicon: Mapping[str, str] | None = None) -> None:
        if not isinstance(language, str) or not language:
            raise InputError(f"language must be a code such as 'en' or 'de_DE', not {language!r}")
        self._lexicon = compiled({} if lexicon is None else lexicon)
        self._stripper = Stripper()
        self._reader = Reader(language.lower().replace("_", "-").split("-")[0], self._lexicon)
        self._raw, self._stripped, self._marked = Cursor(), Cursor(), Cursor()
        self._length = 0

    def feed(self, text: str) -> list[Element]:
        """Add text."""
        if not isinstance(text, str):
            raise InputError(f"a token must be a str, not {type(text).__name__}")
        elements = []
        for at in range(0, len(text), BLOCK):
            block, start = text[at : at + BLOCK], self._length
            self._length += len(block)
            self._raw.add(block, range(start, self._length), range(start + 1, self._length + 1))
            elements += self._run(settling=False)
        return elements

    def flush(self) -> list[Element]:
        """Settle what is pending, as if the text ended here. More may still be fed."""
        return self._run(settling=True)

    def end(self) -> list[Element]:
        """Flush, and close the last sentence."""
        return self.flush() + self._reader.close(self._length)

    def peek(self) -> list[Element]:
        """What a flush would give: the likely reading of what is still open. Changes nothing."""
        twin = copy.copy(self)
        twin._stripper, twin._reader = copy.copy(self._stripper), self._reader.copy()
        twin._raw, twin._stripped = self._raw.copy(), self._stripped.copy()
        twin._marked = self._marked.copy()
        return twin.flush()

    def _run(self, settling: bool) -> list[Element]:
        cursors = self._raw, self._stripped, self._marked
        for cursor in cursors:
            cursor.settling = settling
        self._stripper.run(self._raw, self._stripped)
        self._lexicon.run(self._stripped, self._marked)
        elements = self._reader.run(self._marked, self._length)
        for cursor in cursors:
            cursor.forget()
        return elements
