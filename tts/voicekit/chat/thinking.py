"""A reasoning model's thinking, where it comes as part of the reply's text."""

OPEN, CLOSE = "<think>", "</think>"


class ThinkingFilter:
    """Takes a reply's tokens, and gives those that are not thinking.

    Some servers leave out the opening tag. That shows only at the closing one, too late for this
    reply: `unopened` is then set, and with it the next reply is held back until that tag.
    """

    def __init__(self, unopened: bool) -> None:
        self.unopened = unopened
        self.thought = False  # whether any thinking has been seen
        self._closed = self._passing = False
        self._text = ""  # what is held back, or while passing the last few characters

    def take(self, token: str) -> str:
        """What is now known to be reply."""
        if self._passing:
            self._text = self._text[-len(CLOSE) :] + token
            self.unopened |= CLOSE in self._text and not self._closed
            return token
        self._text += token
        if CLOSE in self._text:
            self._text, self._closed = self._text.partition(CLOSE)[2], True
        start = self._text.lstrip()
        self.thought |= start.startswith(OPEN)
        inside = start.startswith(OPEN) or (self.unopened and not self._closed)
        self._passing = not (inside or OPEN.startswith(start) or CLOSE.startswith(start))
        return (start if self._closed else self._text) if self._passing else ""

    def rest(self) -> str:
        """At a reply's proper end: what was held back in case it was thinking, and was not."""
        return "" if self._passing or self._text.lstrip().startswith(OPEN) else self._text.strip()
