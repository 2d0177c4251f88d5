"""Terminal codes. Colours and the like are dropped, and what is erased is not said.

`ollama run` wraps a line by erasing the start of a word, and writing it again on the next line.
That is undone by dropping the repeat, so no word has to wait in case it is erased.
"""

from contextlib import suppress

import regex

from voicekit.text.engine.cursor import Cursor, Pattern, Undecided

LINE_CHARS = 200  # how far back an erasure can reach

_CLEAR = r"\x1b\[0?K"
_ERASE_BACK = Pattern(
    rf"(?:\x1b\[(?P<count>\d{{0,3}})D{_CLEAR}(?P<wrap>\r?\n)?|\x08(?: \x08)?)(?=(?P<next>\S*))"
)
_ERASE_LINE = Pattern(rf"(?:\r|\x1b\[[01]?G){_CLEAR}|\r?\x1b\[[12]K(?:\r|\x1b\[[01]?G)?")
_WRAP = Pattern(rf"(?<= ){_CLEAR}\r?\n")
_SILENT = Pattern(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])")
_PLAIN = regex.compile(r"[^\x08\r\x1b]+")


class Terminal:
    """Copies text from one cursor to another, without its codes."""

    def __init__(self) -> None:
        self._line = ""  # the end of what has been copied
        self._end = 0  # where that ends in the original

    def run(self, source: Cursor, out: Cursor) -> int | None:
        """Go as far as can be decided, or to an erasure: then give the offset that it reaches."""
        with suppress(Undecided):
            while source.at < len(source.text):
                if run := _PLAIN.match(source.text, source.at):
                    self._copy(source, out, run.end())
                elif erased := self._code(source, out):
                    self._line, self._end = self._line[:-erased], self._end - erased
                    return self._end
        return None

    def _code(self, source: Cursor, out: Cursor) -> int:
        """Pass one code, and give the number of characters that it erases."""
        at, line = source.at, self._line.rpartition("\n")[2]
        if match := source.match(_ERASE_BACK):
            erased = line[max(0, len(line) - int(match["count"] or 1)) :]
            repeated = match["wrap"] and match["next"].startswith(erased)
            source.at = match.end() + (len(erased) if repeated else 0)
            return 0 if repeated else len(erased)
        if match := source.match(_ERASE_LINE):
            source.at = match.end()
            return len(line)
        if match := source.match(_WRAP) or source.match(_SILENT):
            source.at = match.end()
        else:
            self._copy(source, out, at + 1)
        return 0

    def _copy(self, source: Cursor, out: Cursor, end: int) -> None:
        self._line = (self._line + source.text[source.at : end])[-LINE_CHARS:]
        out.take(source, source.at, end)
        source.at, self._end = end, source.ends[end - 1]
