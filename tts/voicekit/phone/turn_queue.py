"""Our side of a call: the turns that we have to say, and where in them the caller is."""

from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from voicekit.audio.framer import FRAME_S, Frame
from voicekit.speech.playback import Playback, Turn
from voicekit.speech.speech import Speech
from voicekit.speech.state import Stage

BETWEEN_TURNS_S = 0.2
LAST_WORDS_S = 1.2  # of a question or a turn: a caller who talks over these is answering it
ANSWER_WITHIN_S = 3.0  # after a question, if we talk on
TRAILING_S = 0.5  # the most silence that a voice leaves after its last word
MAX_READING_S = 1.0  # a long text takes a few hundredths of that


class Moment(NamedTuple):
    """Where our side of the call is."""

    speaking: bool = False  # we are in the middle of what we have to say
    asked: bool = False  # a question is ending, or has just been asked
    yielding: bool = False  # a turn is ending, or there is none
    awaiting: bool = False  # our next words have yet to come from their source


class QueuedTurn(Playback):
    """A speech on a line. Its times count from its start, and 0 stands for none."""

    interruptible = True
    ending = False  # whether it is to be cut as soon as it may be
    understood_s = 0.0  # how far it counts as heard, since the caller has answered it
    questions_past = 0

    @property
    def stopped_by_program(self) -> bool:
        return self._state.interrupted

    @property
    def must_be_heard(self) -> bool:
        """Whether it is uninterruptible, or has such a word still to come, or may have."""
        transcript, is_unread = self._state.transcript, not self._state.first_text_read.is_set()
        has_one = (
            transcript.uninterruptible_ahead or self.heard_s < transcript.uninterruptible_end_s
        )
        return not self.interruptible or has_one or is_unread

    @property
    def in_uninterruptible_word(self) -> bool:
        return self._frames.must_play_on(self.heard_s)

    @property
    def heard_s(self) -> float:
        return self._state.playhead.heard_s()

    @property
    def question_end_s(self) -> float:
        """Where a question ends, if the caller is hearing its last words."""
        questions_s = self._state.transcript.questions_s
        at = bisect_right(questions_s, self.heard_s + FRAME_S)
        return self._if_near(questions_s[at]) if at < len(questions_s) else 0

    @property
    def end_s(self) -> float:
        """Where the turn's words end, if the caller is hearing the last of them, or has."""
        end_s = self._state.transcript.words_end_s or self._frames.made_s
        return self._if_near(end_s) if Stage.MADE in self._state else 0

    @property
    def last_words_end_s(self) -> float:
        return self.question_end_s or self.end_s

    def awaits_words(self, after_s: float) -> bool:
        """Whether more text may come, and there is nothing to say beyond this place until then."""
        is_open = Stage.ENDED not in self._state and Stage.MADE not in self._state
        has_sound = self._frames.made_s > after_s + (TRAILING_S if self.begun else 0)
        return is_open and not has_sound and self._state.transcript.words_end_s <= after_s

    def passes_question(self) -> bool:
        """True once for each question, when its end goes out."""
        before, played_s = self.questions_past, self._state.playhead.played_s()
        if self.begun:
            self.pass_questions(played_s + FRAME_S)
        return self.questions_past > before

    def pass_questions(self, up_to_s: float) -> None:
        count = bisect_right(self._state.transcript.questions_s, up_to_s)
        self.questions_past = max(self.questions_past, count)

    def wait_until_read(self) -> None:
        """Only once its text has been read is it known whether the turn may be cut."""
        self._state.first_text_read.wait(MAX_READING_S)

    def _if_near(self, end_s: float) -> float:
        return end_s if self.begun and end_s <= self.heard_s + LAST_WORDS_S else 0


class TurnQueue:
    """Plays turns in order. Its frames are its only clock. One thread at a time uses it.

    A pause or a cut waits for what must be heard, and for the last words of a question or a turn.
    Were those words cut, they would be lost or said again.
    """

    def __init__(self, sample_rate: int, encoding: str) -> None:
        self.turns: list[QueuedTurn] = []  # those that have not ended; replaced, never changed
        self.now_s = self.delay_s = 0.0  # the second is how long a frame takes to reach the ear
        self.fade_outs = 0
        self.talks_on = False  # whether our sound goes on although a pause is wanted
        self._format = sample_rate, encoding
        self._callbacks = ThreadPoolExecutor(1, "voicekit-callbacks")
        self._fade: Frame | None = None
        self._stopped = False  # whether the first turn has been faded out for a pause
        self._rest_frames = 0  # before the next turn
        self._asked_at_s: float | None = None  # when a question was heard that is still open

    def new_turn(self) -> Turn:
        """A turn whose callbacks run in order, on this queue's thread for them."""
        return Turn(self._callbacks)

    def add(self, speech: Speech, interruptible: bool) -> Turn:
        """Queue a speech. It is made ahead of its turn."""
        queued = QueuedTurn(speech, *self._format, self.new_turn(), lambda: self.now_s)
        queued.interruptible = interruptible
        queued.start()
        self.turns = [*self.turns, queued]
        return queued.turn

    def next_frame(self, paused: bool, start_none: bool) -> Frame | None:
        """None is silence. With `start_none`, even a turn that must be heard does not begin."""
        self._cut_what_is_ending()
        first = self.turns[0] if self.turns else None
        is_held = not first or (start_none and not first.begun)
        self.talks_on = paused and not is_held and self._must_go_on(self.turns[0])
        was_stopped, self._stopped = self._stopped, paused and bool(first) and not self.talks_on
        if self._stopped and not was_stopped:
            self._fade_out()
        if first and first.passes_question():
            self._asked_at_s = self.now_s + self.delay_s
        frame, self._fade = self._fade, None
        self._rest_frames = max(0, self._rest_frames - 1)
        is_resting = self._stopped or self._rest_frames > 0
        if first and not frame and not is_resting:
            frame = first.next_frame(self.delay_s)
            if first.turn.done():
                self.turns = self.turns[1:]
                self._rest_frames = round(max(0, BETWEEN_TURNS_S - self.delay_s) / FRAME_S)
        self.now_s += FRAME_S
        is_stale = self._asked_at_s is not None and self.now_s > self._asked_at_s + ANSWER_WITHIN_S
        if frame and is_stale:  # we have talked on, so the question is no longer open
            self._asked_at_s = None
        return frame

    def moment(self) -> Moment:
        asked = self._asked_at_s is not None
        if not self.turns:
            return Moment(asked=asked, yielding=True)
        first, between_turns = self.turns[0], self._rest_frames > 0
        awaiting = first.awaits_words(first.last_words_end_s or first.heard_s)
        if first.end_s and len(self.turns) > 1:
            awaiting = self.turns[1].awaits_words(0)
        return Moment(
            speaking=first.begun or between_turns,
            asked=asked or first.question_end_s > 0,
            yielding=(between_turns or first.end_s > 0) and not awaiting,
            awaiting=awaiting,
        )

    def is_idle(self) -> bool:
        """Whether nothing is being said, or about to be."""
        if self.turns and not self.turns[0].end_s:
            return self.turns[0].awaits_words(self.turns[0].heard_s)
        return not self.turns or self.moment().awaiting

    def give_way(self, turns: list[QueuedTurn], answered: bool) -> None:
        """End these turns for a caller who talks.

        One counts as heard if it is in its last words, or has a question that is `answered`.
        """
        for queued in turns:
            so_far_s = queued.heard_s if answered and queued.questions_past else 0
            queued.understood_s = queued.understood_s or queued.last_words_end_s or so_far_s
            queued.ending = queued.interruptible
        self._cut_what_is_ending()

    def close_question(self) -> None:
        """The question has had its answer, so the next remark is none."""
        self._asked_at_s = None
        if self.turns and (end_s := self.turns[0].question_end_s):
            self.turns[0].pass_questions(end_s)

    def clear(self) -> None:
        """End the interruptible turns now. Only an uninterruptible word is finished first."""
        for queued in self.turns:
            if queued.interruptible and queued.in_uninterruptible_word:
                queued.ending = True
            elif queued.interruptible:
                self._cut(queued)

    def hang_up(self) -> None:
        """End each turn now, whatever it is."""
        for queued in self.turns:
            self._cut(queued)

    def close(self) -> None:
        """End the callbacks' thread once those that are due have run."""
        self._callbacks.shutdown(wait=False)

    def _must_go_on(self, queued: QueuedTurn) -> bool:
        return queued.must_be_heard or (queued.last_words_end_s > 0 and not self._stopped)

    def _cut_what_is_ending(self) -> None:
        for queued in self.turns:
            if queued.stopped_by_program or (queued.ending and not self._must_go_on(queued)):
                self._cut(queued, queued.understood_s)

    def _cut(self, queued: QueuedTurn, understood_s: float = 0) -> None:
        if queued is self.turns[0]:
            self._fade_out()
        self.turns = [each for each in self.turns if each is not queued]
        queued.cut(understood_s)

    def _fade_out(self) -> None:
        if fade := self.turns[0].fade_out(self.delay_s):
            self._fade, self.fade_outs = fade, self.fade_outs + 1
