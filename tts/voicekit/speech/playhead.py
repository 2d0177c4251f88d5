"""Where the listener is in a speech."""

import math
import time
from collections import deque
from collections.abc import Callable

MAX_MARKS = 256  # over 5 s of frames, which is the longest delay


class Playhead:
    """The position of a player that starts with the first audio and plays all it is given.

    The consumer moves it. Any thread may read it, and nothing here takes a lock.
    """

    def __init__(self) -> None:
        self.clock: Callable[[], float] = time.perf_counter
        self.delay_s = 0.0  # from being played to reaching the ear
        # Each position that has been handed over, and when the player gets there.
        self._marks = deque([(0.0, -math.inf)], MAX_MARKS)
        self._reached_s = 0.0  # the furthest that the listener had got at any pause
        self._stops_s: list[float] = []  # what was heard at each `stop`; the first one counts

    def advance(self, position_s: float, lasts_s: float) -> None:
        """The audio up to here has been handed over, and takes this much longer to play."""
        self._marks.append((position_s, max(self._marks[-1][1], self.clock()) + lasts_s))

    def rewind(self, cut_s: float, position_s: float) -> None:
        """The sound was cut off at one place, and will go on from an earlier one."""
        self._reached_s = max(self._reached_s, cut_s)
        self._marks = deque([(position_s, -math.inf)], MAX_MARKS)

    def stop(self) -> None:
        """Fix the position for good, since nothing more will be heard."""
        if not self._stops_s:
            self._stops_s.append(self.heard_s())

    def played_s(self) -> float:
        """How far the player has got. It never goes back."""
        position_s, at_s = self._marks[-1]
        return max(self._reached_s, position_s - max(0, at_s - self.clock()))

    def at_ear_s(self) -> float:
        """The place that the listener hears now, which may be one that is said again."""
        now_s = self.clock() - self.delay_s
        return max(position_s - max(0, at_s - now_s) for position_s, at_s in self._marks.copy())

    def heard_s(self) -> float:
        """How far the listener has heard. It never goes back."""
        return self._stops_s[0] if self._stops_s else max(self._reached_s, self.at_ear_s())
