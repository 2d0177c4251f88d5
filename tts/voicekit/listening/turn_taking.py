"""Who has the line. Pure logic: time passes only with the caller's audio."""

import re
from collections import deque
from enum import Enum

from voicekit.listening.activity import STEP_MS, Activity

STEP_S = STEP_MS / 1000
REMARK_S = 0.7  # talk that goes on for longer ends our turn
QUIET_S = 0.5  # after a remark, before we go on
MAX_WAIT_S = 2.0  # for that quiet: a sound that outlasts this is noise, and no breath
# After this many pauses in this time, only talk that goes on is listened to.
MAX_PAUSES, PAUSES_IN_S = 3, 10.0

_MURMUR = re.compile(
    r"(?:(?:m+h*m*|h+m+|u+h+ ?huh|u+h+|a+h+a*|o+h+|u+m+|ok|okay|yeah?|yes|yep|yup|right|alright|"
    r"all right|sure|i see|got it|gotcha|go on|good|great|cool|nice|fine|wow|true|exactly|"
    r"thanks|thank you|of course|makes sense) )*"
)


def is_murmur(text: str) -> bool:
    """Whether an English remark only shows that the caller is listening. "Uh-uh" is a no."""
    words = re.findall(r"\w+", re.sub(r"\[.*?\]|\(.*?\)", "", text.lower()))
    said = "".join(f"{word[:20]} " for word in words[:9])
    return len(words) < 9 and said not in ("uh uh ", "mm mm ") and bool(_MURMUR.fullmatch(said))


class Verdict(Enum):
    """What to do about our speech."""

    PAUSE = "pause"
    RESUME = "resume"
    INTERRUPT = "interrupt"


class TurnTaking:
    """Give it every step of the caller's audio."""

    def __init__(self) -> None:
        self.paused = False
        self._now_s = 0.0
        self._remark_at_s: float | None = None  # when the caller began to talk over us
        self._voiced_at_s = self._sound_at_s = 0.0  # when each was last heard
        self._pauses_s: deque[float] = deque(maxlen=MAX_PAUSES)

    def step(self, caller: Activity, ours: bool) -> Verdict | None:
        """`ours` says that we have something to say."""
        self._now_s = now_s = self._now_s + STEP_S
        self._sound_at_s = now_s if caller.sound else self._sound_at_s
        self._voiced_at_s = now_s if caller.voiced else self._voiced_at_s
        if not ours:
            self.reset()
        elif self._remark_at_s is None:
            return self._begin() if caller.may_talk else None
        elif caller.talking and now_s - self._remark_at_s > REMARK_S:
            if not self.paused:  # only talk that goes on in our silence is surely no echo
                return self._pause()
            self.reset()
            return Verdict.INTERRUPT
        elif now_s - self._sound_at_s >= QUIET_S or now_s - self._voiced_at_s >= MAX_WAIT_S:
            was_paused = self.paused
            self.reset()
            return Verdict.RESUME if was_paused else None
        return None

    def murmured(self) -> None:
        """What the caller has said so far was a murmur, however long it took."""
        if self._remark_at_s is not None:
            self._remark_at_s = self._now_s

    def reset(self) -> None:
        """The remark is over, or our turn is."""
        self.paused, self._remark_at_s = False, None

    def _begin(self) -> Verdict | None:
        self._remark_at_s = self._voiced_at_s = self._now_s
        recent = self._pauses_s
        if len(recent) == MAX_PAUSES and self._now_s - recent[0] < PAUSES_IN_S:
            return None
        return self._pause()

    def _pause(self) -> Verdict:
        self._pauses_s.append(self._now_s)
        self.paused, self._remark_at_s = True, self._now_s
        return Verdict.PAUSE
