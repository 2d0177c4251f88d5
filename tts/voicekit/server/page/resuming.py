"""Going on with an LLM's reply after a drop, when it had to be asked for again."""


class Resumed:
    """Takes the new reply's tokens. It goes on only if they repeat all that the page has so far."""

    def __init__(self, known: str, heard_chars: int) -> None:
        self.skip = heard_chars  # how much of the reply is not said again
        self.differs = False
        self._known = known
        self._held: str | None = "" if known else None

    def take(self, token: str | None) -> tuple[str, str]:
        """What to show, and what to say. None is the end. Both are empty until it is decided."""
        if self._held is None:
            return token or "", token or ""
        text, known = self._held + (token or ""), self._known
        # One more character is needed, since the last word heard may go on: "1" may become "10".
        if token is not None and known.startswith(text):
            self._held = text
            return "", ""
        in_word = self.skip > 0 and text[self.skip - 1 : self.skip + 1].isalnum()
        word_grew = in_word and self.skip == len(known) and len(text) > len(known)
        self.differs, self._held = not text.startswith(known) or word_grew, None
        if self.differs:
            self.skip = 0
        return text, text[self.skip :]
