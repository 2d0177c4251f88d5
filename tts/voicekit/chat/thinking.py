"""A reply without the thinking that it starts with. The text rules' own filter finds that."""

from voicekit.text.engine.cursor import Cursor
from voicekit.text.engine.directives import Retraction
from voicekit.text.languages import load
from voicekit.text.lexicon import compiled
from voicekit.text.markup.stripper import ONLY_THINKING, Stripper


class ReplyStart:
    """Holds tokens until the reply is known to have begun, and passes all that come after.

    Some servers leave out the opening tag. For those, `unopened` holds all until the closing one.
    """

    def __init__(self, unopened: bool) -> None:
        self.thought = False  # whether any thinking has ended
        self.had_no_opener = False  # whether some has, that began with no tag
        self._begun = False
        self._unopened = unopened
        self._stripper = Stripper(load("en"), compiled({}), ONLY_THINKING)
        self._source, self._stripped = Cursor(), Cursor()
        self._held: list[str] = []
        self._start = 0  # where the thinking ends

    @property
    def is_thinking(self) -> bool:
        """Whether an opening tag has come, and its end has not."""
        return self._stripper.is_hiding

    def take(self, token: str) -> list[str]:
        """The tokens that are now known to be reply."""
        if self._begun:
            return [token]
        source, length = self._source, len(self._source.text)
        self._held.append(token)
        end = length + len(token)
        source.add(token, range(length, end), range(length + 1, end + 1))
        self._strip()
        decided = source.text[self._start : source.at]
        may_be_thinking = self.is_thinking or (self._unopened and not self.thought)
        self._begun = bool(decided.strip()) and not may_be_thinking
        return self._reply() if self._begun else []

    def rest(self) -> list[str]:
        """What was held back for nothing. Call it at the reply's end."""
        if self._begun:
            return []
        self._source.settling = self._stripper.ended = True
        self._strip()
        return self._reply()

    def _strip(self) -> None:
        directives = self._stripper.run(self._source, self._stripped)
        self.had_no_opener |= any(isinstance(each, Retraction) for _, each in directives)
        for span in self._stripper.silenced:
            if not self._source.text[self._start : span.start].strip():
                self.thought, self._start = True, max(self._start, span.end)

    def _reply(self) -> list[str]:
        text = self._source.text[self._start :].lstrip()
        if not text:
            return []
        return [text] if self.thought else self._held
