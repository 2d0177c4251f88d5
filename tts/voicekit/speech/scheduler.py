"""When a voice gets its words, and by when it must answer. Pure logic, with no clock of its own.

One rule runs through it: audio in hand must outlast the wait for more text plus the time to turn
that text into sound. While it does, waiting is free, and buys better prosody.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from voicekit.speech import clauses
from voicekit.speech.token_rate import TokenRate
from voicekit.text.word_queue import QueuedWord, WordQueue, final_readings
from voicekit.voices import stream
from voicekit.voices.stream import FADE_LEAD_S, MIN_STEP_S, SAFETY, Budget, Wait, Words

POLICIES = ("live", "clause", "sentence", "whole")

MAX_AHEAD_WORDS = 24  # of an open sentence, so that an endless one can still be cut at a clause
SENTENCE_S = 4.0  # a typical one
CLAUSE_WAIT_S = 1.5
SURE_PATIENCE_S = 0.15  # after "… that up."
UNSURE_PATIENCE_S = 0.7  # after "Dr." or half a word


class Push(NamedTuple):
    """Words for the voice."""

    words: Words
    ends: bool  # whether they are the whole utterance


class Stall:
    """The source has paused: say what no later text could change."""


class Scheduler:
    """Decides when the voice gets its words.

    `delay_s` is the voice's. `lead_s` is always the audio that the listener has in hand.

    Under "whole", text is kept from the word queue until all of it has come.
    """

    def __init__(
        self,
        policy: str,
        word_queue: WordQueue,
        delay_s: Callable[[int, float], float],
        speed: float,
    ) -> None:
        self.policy, self.token_rate = policy, TokenRate()
        self.slack_s = 0.0  # how much of a first window the consumer holds back, and cannot play
        self.queue_s = 0.0  # the usual wait for a core
        self._word_queue, self._delay_s = word_queue, delay_s
        self._spoken_chars_per_s = stream.SPOKEN_CHARS_PER_S * speed
        self._pending_since_s: float | None = None

    def budget(self, lead_s: float, ended: bool) -> Budget:
        """The time that the current utterance has. It has `ended` if the voice has all of it."""
        chars, rate = clauses.chars(self._word_queue.items), self.token_rate
        reserve_s = SAFETY * self._pass_s(chars, 2 * MIN_STEP_S) + stream.WAKE_S + FADE_LEAD_S
        start_s = self._start_s(chars) if ended or not self._word_queue.source_paused else 0
        return Budget(lead_s, reserve_s, start_s, self.slack_s, self.queue_s, rate.next_word_s)

    def push(self, now_s: float, budget: Budget, said: int, pushed: int) -> Push | None:
        """What to give the voice, which has said and been given this many of the words."""
        items = self._word_queue.items
        if count := self._word_queue.closed(pushed):
            if self.policy == "clause":
                count = self._clause_of_sentence(count, budget.lead_s)
        elif budget.lead_s > budget.reserve_s:
            return None
        elif self.policy == "live":
            return self._live(said)
        elif not (count := self._open_clause(now_s) if self.policy == "clause" and items else 0):
            return None
        self._pending_since_s = None
        return Push(Words(final_readings(items[:count]), count), ends=True)

    def idle(self, now_s: float, budget: Budget) -> Wait | Stall:
        """The voice needs more words. If the audio runs out and none come, the source stalls."""
        word_queue, rate, wait_s = self._word_queue, self.token_rate, math.inf
        if budget.lead_s > budget.reserve_s:
            return Wait(budget.lead_s - budget.reserve_s)
        if self._pending_since_s is not None:
            wait_s = self._pending_since_s + CLAUSE_WAIT_S - now_s
        if word_queue.source_paused or self.policy == "whole":
            return Wait(wait_s)
        likely = word_queue.likely()
        ends = any(item.ends_utterance for item in likely)
        if not likely or (self.policy == "sentence" and not ends):
            return Wait(wait_s)
        if ends and _surely_ends(likely[-1]):
            patience_s = min(max(SURE_PATIENCE_S, rate.next_word_s), UNSURE_PATIENCE_S / 2)
        else:
            patience_s = max(UNSURE_PATIENCE_S, 3 * rate.next_word_s)
        left_s = rate.last_s + patience_s - now_s
        return Stall() if left_s <= 0 else Wait(min(wait_s, left_s))

    def _pass_s(self, chars: int, audio_s: float = MIN_STEP_S) -> float:
        """From giving the voice text, to having sound. It may wait for a core twice."""
        return self._delay_s(chars, audio_s) + 2 * self.queue_s

    def _rtf(self, chars_per_s: float) -> float:
        """The time that one more second of sound takes, with this much more text for it."""
        return self._delay_s(round(chars_per_s), 1) - self._delay_s(0, 0)

    def _start_s(self, chars: int) -> float:
        """The audio that must be ready to say before it is safe to break a silence."""
        # It plays while the rest of itself is made, the next word comes, and that is made.
        needed_s = self.token_rate.next_word_s + self._pass_s(chars)
        needed_s /= max(1 - SAFETY * self._rtf(0), 0.1)
        # A source that is slower than speech needs a head start for the whole sentence.
        supply = self.token_rate.chars_per_s / self._spoken_chars_per_s
        return needed_s + self.slack_s + SENTENCE_S * max(0, 1 - supply)

    def _clause_of_sentence(self, count: int, lead_s: float) -> int:
        items, rtf = self._word_queue.items, self._rtf(self._spoken_chars_per_s)
        if count == 1:
            return clauses.with_next(items, rtf)
        chars = clauses.chars(items[:count])
        in_time = lead_s >= self._pass_s(chars, chars / self._spoken_chars_per_s)
        return count if in_time else clauses.cut_sentence(items[:count], rtf)

    def _open_clause(self, now_s: float) -> int:
        """The first part must last until another clause has been written and made."""
        if self._pending_since_s is None:
            self._pending_since_s = now_s
        items, clause_chars = self._word_queue.items, 6 * clauses.WORDS_BEFORE_MARK
        needed_s = clause_chars / self.token_rate.chars_per_s + self._pass_s(clause_chars)
        count = clauses.earliest_cut(items, needed_s * self._spoken_chars_per_s)
        return count or len(items) * (now_s >= self._pending_since_s + CLAUSE_WAIT_S)

    def _live(self, said: int) -> Push | None:
        word_queue = self._word_queue
        known = word_queue.likely()
        end = next((n for n, item in enumerate(known, 1) if item.ends_utterance), 0)
        likely = known[: end or said + MAX_AHEAD_WORDS]
        # A word needs a real word, or punctuation, after it: its sound depends on what follows.
        complete = word_queue.source_paused and (bool(end) or len(likely) == len(known))
        safe = min(word_queue.certain(likely), len(likely) - (not (complete or _marked(likely))))
        words = Words(tuple(item.reading for item in likely), safe, goes_on=not end)
        return Push(words, ends=False) if safe > 0 or said else None


def _marked(items: Sequence[QueuedWord]) -> bool:
    return bool(items and items[-1].mark)


def _surely_ends(item: QueuedWord) -> bool:
    """Whether the stop follows a plain word, which is as long spoken as written."""
    plain = len(item.spoken) == item.span[1] - item.span[0] > 1 and " " not in item.spoken
    return item.mark != "." or plain
