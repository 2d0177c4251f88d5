"""The audio of each of the caller's remarks."""

from collections import deque

from voicekit.audio.clip import Audio, Samples, joined
from voicekit.audio.framer import FRAMES_PER_S

LEAD_IN_FRAMES = FRAMES_PER_S // 2  # a remark is noticed up to this long after it began
MAX_FRAMES = 60 * FRAMES_PER_S  # a longer one is given in parts


class RemarkCutter:
    """Give it every frame of the caller's."""

    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._lead_in: deque[Samples] = deque(maxlen=LEAD_IN_FRAMES)
        self._frames: list[Samples] = []

    def push(self, frame: Samples, in_remark: bool) -> Audio | None:
        """The remark that ended with this frame, if one did."""
        if not (in_remark or self._frames):
            self._lead_in.append(frame)
            return None
        self._frames += [*self._lead_in, frame]
        self._lead_in.clear()
        return None if in_remark and len(self._frames) < MAX_FRAMES else self.flush()

    def flush(self) -> Audio | None:
        """What there is of an open remark."""
        frames, self._frames = self._frames, []
        return Audio(joined(frames), self._rate) if frames else None
