"""Our side of a call: which turns may be paused or ended, and when."""

import math
from bisect import bisect_right

from voicekit.audio.framer import FRAME_S, Frame
from voicekit.listening.turn_taking import Moment
from voicekit.speech.playlist import Playlist, Queued
from voicekit.speech.state import Stage

BETWEEN_TURNS_S = 0.2
LAST_WORDS_S = 1.2  # of a question or a turn: a caller who talks over these is answering it
ANSWER_WITHIN_S = 3.0  # after a question, if we talk on
TRAILING_S = 0.5  # the most silence that a voice leaves after its last word


class TurnQueue(Playlist):
    """A playlist whose pauses and interruptions wait for what must not be cut.

    That is a turn that is not interruptible, a turn with keypad tones until they are over, and the
    last words of a question or a turn. Were those words cut, they would be lost or said again.
    """

    def __init__(self, sample_rate: int, encoding: str) -> None:
        super().__init__(sample_rate, encoding, BETWEEN_TURNS_S, live=True)
        self.talks_on = False  # whether our sound goes on although a pause is wanted
        self._stopped = False  # whether the first turn has been faded out for a pause
        self._ending: set[Queued] = set()  # those to be cut as soon as they may be
        self._asked_at_s: float | None = None  # when a question was heard that is still open
        self._questions_past: tuple[Queued | None, int] = None, 0  # a turn, and its count of them

    def next_frame(self, paused: bool = False) -> Frame | None:
        """Call this once for each frame that goes out. None is silence."""
        self._cut_what_is_ending()
        self.talks_on = paused and bool(self._queue) and self._must_go_on(self._queue[0])
        stopped = paused and bool(self._queue) and not self.talks_on
        if stopped and not self._stopped:
            self._fade_out()
        self._stopped = stopped
        if self._queue:
            self._note_questions(self._queue[0])
        frame = super().next_frame(stopped)
        if (
            frame
            and self._asked_at_s is not None
            and self.now_s > self._asked_at_s + ANSWER_WITHIN_S
        ):
            self._asked_at_s = None
        return frame

    def turns(self) -> list[Queued]:
        """The turns that have not ended, in order."""
        return list(self._queue)

    def moment(self) -> Moment:
        """Where our side of the call is."""
        asked = self._asked_at_s is not None
        if not self._queue:
            return Moment(asked=asked, yielding=True)
        first, between = self._queue[0], self._rest_frames > 0
        question_s, end_s = _question_ahead_s(first), _end_ahead_s(first)
        awaiting = self._is_awaiting(first, question_s or end_s)
        return Moment(
            speaking=first.begun or between,
            asked=asked or bool(question_s),
            yielding=(between or bool(end_s)) and not awaiting,
            awaiting=awaiting,
        )

    def is_idle(self) -> bool:
        """Whether nothing is being said, or about to be."""
        return not self._queue or self._is_awaiting(self._queue[0], None)

    def give_way(self, turns: list[Queued], answered: bool) -> None:
        """End these turns for a caller who talks.

        One counts as heard if it is in its last words, or has a question that is `answered`.
        """
        for queued in turns:
            if queued.interruptible and queued in self._queue:
                self._ending.add(queued)
                has_asked = self._questions_past[0] is queued
                so_far_s = _heard_s(queued) if answered and has_asked else 0
                last_words_s = _question_ahead_s(queued) or _end_ahead_s(queued)
                queued.counts_as_heard_s = queued.counts_as_heard_s or last_words_s or so_far_s
        self._cut_what_is_ending()

    def clear(self) -> None:
        """End the interruptible turns now. Only tones that have begun are finished first."""
        for queued in self.turns():
            if queued.interruptible and queued.frames.in_tones(_heard_s(queued)):
                self._ending.add(queued)
            elif queued.interruptible:
                queued.counts_as_heard_s = 0
                self._cut(queued)

    def close_question(self) -> None:
        """The question has had its answer, so the next remark is none."""
        self._asked_at_s = None
        if self._queue and _question_ahead_s(first := self._queue[0]):
            questions_s = first.frames.state.transcript.questions_s
            self._questions_past = first, bisect_right(questions_s, _heard_s(first) + FRAME_S) + 1

    def interrupt(self) -> None:
        """End each turn now, whatever it is, as at a hang-up."""
        for queued in self._queue:
            queued.counts_as_heard_s = 0
        super().interrupt()

    def _cut_what_is_ending(self) -> None:
        if self._ending:
            self._ending &= set(self._queue)
            for queued in self.turns():
                if queued in self._ending and not self._must_go_on(queued):
                    self._cut(queued)

    def _must_go_on(self, queued: Queued) -> bool:
        state = queued.frames.state
        tones_to_make = state.tone_tags > state.tone_tags_made and Stage.MADE not in state
        if not queued.interruptible or tones_to_make:
            return True
        if _heard_s(queued) < state.transcript.tones_end_s:
            return True
        return not self._stopped and bool(_question_ahead_s(queued) or _end_ahead_s(queued))

    def _is_awaiting(self, first: Queued, last_words_s: float | None) -> bool:
        """Whether no word is at hand, besides the last ones of a question or of the turn."""
        state, heard_s = first.frames.state, _heard_s(first)
        if _is_open(first):
            reach_s = last_words_s or heard_s
            drained = first.frames.made_s <= reach_s + TRAILING_S * first.begun
            return drained and state.transcript.words_end_s <= reach_s
        following = self._queue[1] if len(self._queue) > 1 and _end_ahead_s(first) else None
        return bool(following and _is_open(following) and not following.frames.made_s)

    def _note_questions(self, first: Queued) -> None:
        state, (turn, count) = first.frames.state, self._questions_past
        past = bisect_right(state.transcript.questions_s, state.playhead.played_s() + FRAME_S)
        if first.begun and past > (count if turn is first else 0):
            self._questions_past, self._asked_at_s = (first, past), self.now_s + self.delay_s


def _heard_s(queued: Queued) -> float:
    return queued.frames.state.playhead.heard_s()


def _is_open(queued: Queued) -> bool:
    """Whether more text may come."""
    return not any(stage in queued.frames.state for stage in (Stage.ENDED, Stage.MADE))


def _question_ahead_s(queued: Queued) -> float | None:
    """Where a question ends, if the caller is hearing its last words."""
    questions_s, heard_s = queued.frames.state.transcript.questions_s, _heard_s(queued)
    at = bisect_right(questions_s, heard_s + FRAME_S)
    end_s = questions_s[at] if at < len(questions_s) else math.inf
    return end_s if queued.begun and end_s <= heard_s + LAST_WORDS_S else None


def _end_ahead_s(queued: Queued) -> float | None:
    """Where the turn's words end, if the caller is hearing the last of them, or has."""
    state = queued.frames.state
    end_s = state.transcript.words_end_s or queued.frames.made_s
    near = queued.begun and Stage.MADE in state and end_s <= _heard_s(queued) + LAST_WORDS_S
    return end_s if near else None
