"""A reasoning model's thinking, where it comes as part of the reply's text."""

OPEN, CLOSE = "<think>", "</think>"


class ThinkingFilter:
    """Takes a reply's tokens, and gives those that are not thinking.

    Some servers leave out the opening tag. For those, `unopened` holds the reply back until the
    closing one. It is also set when that tag comes unexpectedly.
    """

    def __init__(self, unopened: bool) -> None:
        self.unopened = unopened
        self.thought = False  # whether an opening tag has been seen
        self.closed = False  # and a closing one
        self._passing = False
        self._text = ""  # what is held back, or while passing the last few characters
        self._held: list[str] = []  # its tokens, unless it follows the closing tag

    def take(self, token: str) -> str:
        """What is now known to be reply."""
        if self._passing:
            self._text = self._text[-len(CLOSE) :] + token
            self.unopened |= CLOSE in self._text and not self.closed
            return token
        self._text += token
        self._held += [token] * bool(token)
        self.thought |= self._text.lstrip().startswith(OPEN)
        if CLOSE in self._text:
            self._text, self.closed = self._text.partition(CLOSE)[2], True
        start = self._text.lstrip()
        inside = start.startswith(OPEN) or (self.unopened and not self.closed)
        self._passing = not (inside or OPEN.startswith(start) or CLOSE.startswith(start))
        return (start if self.closed else self._text) if self._passing else ""

    def rest(self) -> list[str]:
        """Give the text that was held back as possible thinking. Call it at a reply's end."""
        if self._passing or not (start := self._text.lstrip()) or start.startswith(OPEN):
            return []
        return [start] if self.closed else self._held
