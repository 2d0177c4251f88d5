"""How long a voice's work takes on this machine, learned as it runs."""

from dataclasses import dataclass, replace

from voicekit.audio import stretch


@dataclass
class CostModel:
    """Running estimates. A voice starts them slow, so that a first guess errs towards no gap."""

    rtf: float
    encode_s_per_char: float
    # Each call's fixed cost, in units of its variable cost. These are not learned.
    encode_overhead_chars: float
    window_overhead_s: float
    first_window_overhead_s: float
    # Of a first window, what cannot be played yet: silence that is trimmed, and a held frame.
    first_window_loss_s: float = 0.0

    def encode_s(self, chars: int) -> float:
        """The time to encode this much text."""
        return self.encode_s_per_char * (chars + self.encode_overhead_chars)

    def render_s(self, audio_s: float, first: bool = False) -> float:
        """The time to render a window."""
        overhead_s = self.first_window_overhead_s if first else self.window_overhead_s
        return self.rtf * (audio_s + overhead_s)

    def delay_s(self, chars: int, audio_s: float) -> float:
        """The time from deciding to encode this much text, to having this much sound."""
        return self.encode_s(chars) + self.render_s(audio_s, first=True)

    def stretched(self, tempo: float) -> "CostModel":
        """The same costs, for seconds of sound that has been through a time-stretch."""
        if tempo == 1:
            return self
        return replace(
            self,
            rtf=self.rtf * tempo,
            window_overhead_s=self.window_overhead_s / tempo,
            first_window_overhead_s=self.first_window_overhead_s / tempo,
            first_window_loss_s=(self.first_window_loss_s + stretch.HOLDS_S) / tempo,
        )

    def encoded(self, chars: int, took_s: float) -> None:
        """Learn from an encoding."""
        self.encode_s_per_char *= _step(took_s / self.encode_s(chars))

    def rendered(self, audio_s: float, first: bool, took_s: float) -> None:
        """Learn from a window."""
        self.rtf *= _step(took_s / self.render_s(audio_s, first))


def _step(ratio: float) -> float:
    """Believe bad news faster than good, but let no single hiccup more than triple an estimate."""
    return 1 + (min(ratio, 5) - 1) * (0.5 if ratio > 1 else 0.25)
