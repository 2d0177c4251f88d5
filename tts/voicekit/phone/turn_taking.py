"""Who has the line, as a state machine. Pure logic: time passes only with the caller's audio.

A remark lasts from the caller's first word until they have been quiet for a while. TRANSITIONS says
all that it can do to our speech. docs/phone.md has the same table, and explains each name.
"""

import math
from collections import deque
from enum import Enum, auto

from voicekit.listening.activity import STEP_MS, Activity
from voicekit.listening.murmurs import is_hello, is_murmur
from voicekit.phone.turn_queue import Moment, QueuedTurn, TurnQueue

STEP_S = STEP_MS / 1000
QUIET_S = 0.5  # after a remark, before we go on
MAX_WAIT_S = 2.0  # for that quiet: a sound that outlasts this is noise, and no breath
GO_ON_S = 2.0  # after we resume, more talk within this time is the rest of the same thought
MAX_PAUSES, PAUSES_IN_S = 3, 10.0  # more pauses than this mean a noisy line


class LineState(Enum):
    OUR_TURN = auto()  # the caller is quiet
    CALLER_CUT_IN = auto()  # we have paused in mid-speech, and will resume if it was a murmur
    RESUMED = auto()  # we have just done so
    CALLER_WENT_ON = auto()  # and the caller has begun again
    OVER_NOISE = auto()  # we speak on through a sound that is probably not talk
    CALLERS_TURN = auto()  # the caller talks, and cut nothing short; what we have to say waits
    REPLYING = auto()  # we may speak, though the remark has not yet had its quiet
    GREETING = auto()  # the program waits to hear who has answered


class LineEvent(Enum):
    CUT_IN = auto()  # a remark begins while we speak
    NOISE = auto()  # the same, on a noisy line
    TALK = auto()  # a remark begins in our silence, or goes on
    TALKED_ON = auto()  # for longer than the state's patience
    OUT_OF_WORDS = auto()  # we have nothing to say, or are waiting for it
    LULL = auto()  # we have no turn, and the caller is not talking
    BROKE_OFF = auto()  # talk that paused us has ended; STOPPED follows
    STOPPED = auto()  # the remark has ended
    SETTLED = auto()  # GO_ON_S has passed, or the program has had the remark's text
    REPLY = auto()  # the program has taken up the remark
    ASKED_WHO = auto()  # it has called `answered_by`
    GREETED = auto()  # and has its answer


S, E = LineState, LineEvent
CUT_SHORT = {S.CALLER_CUT_IN, S.CALLER_WENT_ON}
# From any of these states, this event leads to this state. No other event changes anything.
TRANSITIONS = (
    ({S.OUR_TURN}, E.CUT_IN, S.CALLER_CUT_IN),
    ({S.RESUMED}, E.CUT_IN, S.CALLER_WENT_ON),
    ({S.OUR_TURN, S.RESUMED}, E.NOISE, S.OVER_NOISE),
    ({S.OUR_TURN, S.RESUMED, S.REPLYING}, E.TALK, S.CALLERS_TURN),
    ({S.OVER_NOISE}, E.TALKED_ON, S.CALLER_CUT_IN),
    ({*CUT_SHORT, S.CALLERS_TURN}, E.TALKED_ON, S.CALLERS_TURN),  # this ends our turns
    ({*CUT_SHORT, S.OVER_NOISE}, E.OUT_OF_WORDS, S.CALLERS_TURN),
    ({S.CALLERS_TURN}, E.LULL, S.REPLYING),
    (CUT_SHORT, E.BROKE_OFF, S.RESUMED),
    ({*CUT_SHORT, S.OVER_NOISE, S.CALLERS_TURN, S.REPLYING}, E.STOPPED, S.OUR_TURN),
    ({S.RESUMED}, E.SETTLED, S.OUR_TURN),
    ({*CUT_SHORT, S.OVER_NOISE, S.CALLERS_TURN}, E.REPLY, S.REPLYING),
    (set(S), E.ASKED_WHO, S.GREETING),
    ({S.GREETING}, E.GREETED, S.OUR_TURN),
)
PAUSED = {*CUT_SHORT, S.CALLERS_TURN, S.GREETING}
# How long the caller may talk in each state. "Hello? Are you there?" must not end a late reply.
PATIENCE_S = {S.CALLER_CUT_IN: 0.7, S.CALLER_WENT_ON: 0, S.OVER_NOISE: 0.7, S.CALLERS_TURN: 10}
_NEXT = {(state, event): to for states, event, to in TRANSITIONS for state in states}


class TurnTaking:
    """Give it every step of the caller's audio. It pauses and ends the turns of our queue."""

    def __init__(self, ours: TurnQueue) -> None:
        self.state, self.in_remark, self._ours = S.OUR_TURN, False, ours
        self._now_s = self._since_s = 0.0  # the second is when the state's time began to count
        self._voiced_at_s = self._sound_at_s = 0.0  # when each was last heard
        self._pauses_s = deque([-math.inf] * MAX_PAUSES, MAX_PAUSES)
        # Of the last remark: the turns that it began over, whether it was talk that paused them,
        # and each moment that it overlapped, until the program has replied to it.
        self._overlapped: list[QueuedTurn] = []
        self._paused_us = False
        self._moment: Moment | None = None

    @property
    def paused(self) -> bool:
        return self.state in PAUSED

    @property
    def in_greeting(self) -> bool:
        return self.state is S.GREETING

    def hear(self, caller: Activity) -> None:
        """Follow 32 ms of the caller."""
        self._now_s = now_s = self._now_s + STEP_S
        self._sound_at_s = now_s if caller.sound else self._sound_at_s
        self._voiced_at_s = now_s if caller.voiced else self._voiced_at_s
        is_quiet = now_s - self._sound_at_s >= QUIET_S or now_s - self._voiced_at_s >= MAX_WAIT_S
        if self.in_remark:
            self._note_moment()
            self._end_remark() if is_quiet else self._continue_remark(caller)
        elif caller.may_talk:
            self._begin_remark()
        elif now_s - self._since_s >= GO_ON_S or not self._still_has_turn():
            self._fire(E.SETTLED)

    def caller_said(self, text: str) -> bool:
        """Take a recognizer's word on the last remark. True if it calls for a reply."""
        now = self._ours.moment()
        then, murmur = self._moment or now, is_murmur(text)
        asked, awaiting = then.asked or now.asked, then.awaiting or now.awaiting
        is_backchannel = murmur and not (asked or then.yielding or now.yielding)
        is_waiting_for_us = is_hello(text) and (awaiting or not then.speaking)
        needs_no_reply = self._ours.turns and (is_backchannel or is_waiting_for_us)
        self._fire(E.SETTLED)
        if needs_no_reply or self.in_greeting:
            self._since_s, self._paused_us = self._now_s, False  # however long it took
            return False
        self._ours.close_question()
        if not (murmur and awaiting):  # "Sure." must not cancel the tool call that it agrees to
            self._ours.give_way(self._ours.turns, answered=asked)
        self._moment = None
        self._fire(E.REPLY)
        return True

    def await_greeting(self) -> None:
        self._fire(E.ASKED_WHO)

    def greeting_ended(self) -> None:
        self.in_remark, self._moment = False, None
        self._fire(E.GREETED)

    def _fire(self, event: LineEvent) -> None:
        if state := _NEXT.get((self.state, event)):
            self.state, self._since_s = state, self._now_s

    def _begin_remark(self) -> None:
        self.in_remark, self._paused_us, self._voiced_at_s = True, False, self._now_s
        self._overlapped, self._moment = self._ours.turns, self._ours.moment()
        if not self._moment.speaking or self._moment.awaiting:
            self._fire(E.TALK)
        elif self._now_s - self._pauses_s[0] < PAUSES_IN_S:
            self._fire(E.NOISE)
        else:
            self._pauses_s.append(self._now_s)
            self._fire(E.CUT_IN)

    def _continue_remark(self, caller: Activity) -> None:
        ours, moment = self._ours, self._moment or Moment()
        if moment.awaiting or not ours.turns:
            self._fire(E.OUT_OF_WORDS)
        if caller.may_talk:
            self._fire(E.TALK)
        elif not ours.turns:
            self._fire(E.LULL)
        if ours.talks_on or not ours.turns:  # only talk over our pause counts, as that is no echo
            self._since_s = self._now_s
        elif caller.talking:
            self._paused_us = True
            if self._now_s - self._since_s > PATIENCE_S.get(self.state, math.inf):
                if self.paused:
                    ours.give_way(ours.turns, answered=moment.asked)
                self._fire(E.TALKED_ON)

    def _end_remark(self) -> None:
        self.in_remark = False
        if self._moment and self._moment.asked:  # it was the answer
            self._ours.close_question()
            if not self._moment.awaiting:
                self._ours.give_way(self._overlapped, answered=True)
        if self._paused_us and self._still_has_turn():
            self._fire(E.BROKE_OFF)
        self._fire(E.STOPPED)

    def _note_moment(self) -> None:
        """Whether we were speaking is as it was at the remark's start. The rest add up."""
        if self._moment:
            both = Moment(*map(max, self._moment, self._ours.moment()))
            self._moment = both._replace(speaking=self._moment.speaking)

    def _still_has_turn(self) -> bool:
        return any(turn in self._ours.turns for turn in self._overlapped)
