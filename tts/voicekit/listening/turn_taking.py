"""Who has the line. Pure logic: time passes only with the caller's audio.

A remark lasts from the caller's first word until they have been quiet for a while. What it does to
our speech depends on how long it is, and on the moment at which it came.
"""

from collections import deque
from enum import Enum
from typing import NamedTuple, Protocol

from voicekit.listening.activity import STEP_MS, Activity

STEP_S = STEP_MS / 1000
REMARK_S = 0.7  # talk that cuts into our speech, and goes on for longer, ends our turn
PATIENCE_S = 10.0  # the same for talk that began in our silence, such as "Hello? Are you there?"
QUIET_S = 0.5  # after a remark, before we go on
MAX_WAIT_S = 2.0  # for that quiet: a sound that outlasts this is noise, and no breath
# After this many pauses in this time, only talk that goes on is listened to.
MAX_PAUSES, PAUSES_IN_S = 3, 10.0


class Moment(NamedTuple):
    """Where our side of the call is."""

    speaking: bool = False  # we are in the middle of what we have to say
    asked: bool = False  # a question is ending, or has just been asked
    yielding: bool = False  # a turn is ending, or there is none
    awaiting: bool = False  # our next words have yet to come from their source


class OurSide(Protocol):
    """What we have to say."""

    @property
    def talks_on(self) -> bool:
        """Whether our sound goes on although a pause is wanted."""

    def __bool__(self) -> bool:
        """Whether there is anything."""

    def moment(self) -> Moment:
        """Now."""


class Verdict(Enum):
    """What the caller has done to our turns, beyond a pause."""

    INTERRUPTED = "interrupted"
    ANSWERED = "answered"


class TurnTaking:
    """Give it every step of the caller's audio."""

    def __init__(self) -> None:
        self.paused = False  # whether we should be silent
        self.in_remark = False
        self.moment: Moment | None = None  # of the last remark, until that has been acted on
        self._now_s = 0.0
        self._patience_s = self._since_s = 0.0  # how long this talk may go on, and since when
        self._voiced_at_s = self._sound_at_s = 0.0  # when each was last heard
        self._pauses_s: deque[float] = deque(maxlen=MAX_PAUSES)

    def step(self, caller: Activity, ours: OurSide) -> Verdict | None:
        """Follow 32 ms of the caller."""
        self._now_s = now_s = self._now_s + STEP_S
        self._sound_at_s = now_s if caller.sound else self._sound_at_s
        self._voiced_at_s = now_s if caller.voiced else self._voiced_at_s
        if not self.in_remark:
            if caller.may_talk:
                self._begin(ours)
            return None
        if self.moment:  # a remark has each moment that it overlaps
            overlapped = Moment(*map(max, self.moment, ours.moment()))
            self.moment = overlapped._replace(speaking=self.moment.speaking)
        if now_s - self._sound_at_s >= QUIET_S or now_s - self._voiced_at_s >= MAX_WAIT_S:
            self.in_remark = self.paused = False
            return Verdict.ANSWERED if self.moment and self.moment.asked else None
        return self._go_on(caller, ours)

    def murmured(self) -> None:
        """What the caller has said so far was a murmur, however long it took."""
        self._since_s = self._now_s

    def yielded(self) -> None:
        """The program has acted on this remark. Its reply need not wait for the quiet."""
        self.paused, self.moment, self._patience_s = False, None, PATIENCE_S

    def _begin(self, ours: OurSide) -> None:
        self.in_remark, self.moment = True, (moment := ours.moment())
        self._since_s = self._voiced_at_s = self._now_s
        self._patience_s = REMARK_S if moment.speaking and not moment.awaiting else PATIENCE_S
        recent = self._pauses_s
        noisy = len(recent) == MAX_PAUSES and self._now_s - recent[0] < PAUSES_IN_S
        self.paused = not (moment.speaking and noisy)
        if self.paused and moment.speaking:
            recent.append(self._now_s)

    def _go_on(self, caller: Activity, ours: OurSide) -> Verdict | None:
        if not ours:  # so that a speech that is queued now does not start on top of the caller
            self.paused, self._since_s = caller.may_talk, self._now_s
        elif ours.talks_on:  # only talk that goes on in our silence is surely no echo
            self._since_s = self._now_s
        elif not self.paused:
            overdue = caller.talking and self._now_s - self._since_s > REMARK_S
            if overdue or (caller.may_talk and self._patience_s == PATIENCE_S):
                self.paused, self._since_s = True, self._now_s
        elif self.moment and self.moment.awaiting and self._patience_s == REMARK_S:
            self._patience_s = PATIENCE_S
        elif caller.talking and self._now_s - self._since_s > self._patience_s:
            self._patience_s, self._since_s = PATIENCE_S, self._now_s
            return Verdict.INTERRUPTED
        return None
