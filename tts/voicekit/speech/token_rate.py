"""How fast the source is writing, learned as it writes."""

PRIOR_INTERVAL_S = 0.1  # until two tokens have come


class TokenRate:
    """Running estimates from the tokens' times."""

    def __init__(self) -> None:
        self.last_s = 0.0
        self.interval_s = PRIOR_INTERVAL_S
        self.chars_per_token = 4.0
        self._longest_s = 0.0
        self._count = 0

    def token(self, at_s: float, chars: int, after_pause: bool) -> None:
        """Learn from a token. A pause of the source, such as a tool call, is no rate."""
        if self._count and not after_pause:
            interval_s = max(0, at_s - self.last_s)
            self.interval_s += (interval_s - self.interval_s) / min(self._count, 8)
            self._longest_s = max(interval_s, 0.9 * self._longest_s)
            self._count += 1
        self._count = max(1, self._count)
        self.chars_per_token += (chars - self.chars_per_token) / 8
        self.last_s = at_s

    @property
    def next_word_s(self) -> float:
        """How long one more word may take: two tokens, or the gap between bursts."""
        return max(2 * self.interval_s, self._longest_s)

    @property
    def chars_per_s(self) -> float:
        """The rate of text."""
        return self.chars_per_token / max(self.interval_s, 1e-4)
