"""What to do next, and when. Pure logic: the time and the audio in hand are given to it.

One rule runs through it: audio in hand must outlast the wait for more text plus the time to turn
that text into sound. While it does, waiting is free, and buys better prosody.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from voicekit.speech import clauses
from voicekit.speech.token_rate import TokenRate
from voicekit.text.word_queue import QueuedWord, WordQueue, final_readings
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.stream import Encode, StreamState

POLICIES = ("live", "clause", "sentence", "whole")

SAFETY = 1.5  # on predicted work; single calls vary by about that much on a shared machine
WAKE_S = 0.04  # how late a thread may wake
FIRST_WINDOW_S = 0.1  # a little over a player's pre-roll
MAX_WINDOW_S = 1.0  # bounds the delay to a barge-in, and to another stream's first sound
MIN_COMMIT_S = 0.25  # so that encoding again stays a small share of the work
OPEN_WORDS = 8  # how far an open encoding reads ahead; about two are said before the next one
FADE_LEAD_S = 0.02  # this long before running dry, the sound is faded out
SPOKEN_CHARS_PER_S = 15.0
LONG_WORD = 1.1  # how much longer than its letters suggest a word may well be
SLOW_ENCODING_S = 0.08  # worth saving, though an open encoding sounds a little worse
SENTENCE_S = 4.0  # a typical one
CLAUSE_WAIT_S = 1.5
SURE_PATIENCE_S = 0.15  # after "… that up."
UNSURE_PATIENCE_S = 0.7  # after "$18.", "Dr." or half a word


@dataclass(frozen=True)
class Render:
    """Render this much of the current utterance."""

    seconds: float


@dataclass(frozen=True)
class Wait:
    """For this long, or until more text comes."""

    seconds: float = math.inf


@dataclass(frozen=True)
class Silence:
    """A pause that a tag asked for."""

    seconds: float


class Flush:
    """Settle the open text."""


@dataclass(frozen=True)
class Starved:
    """Nothing more is coming in time: let the sound end cleanly."""

    our_fault: bool = False  # the text is there, and synthesis is late


class Done:
    """All has been said."""


Action = Encode | Render | Silence | Wait | Flush | Starved | Done


class Scheduler:
    """`lead_s` is the audio in hand. `sounding` says that there has been audio since `Starved`.

    Under "whole", text is kept from the word queue until all of it has come.
    """

    def __init__(self, policy: str, word_queue: WordQueue, cost: CostModel, speed: float) -> None:
        self.policy = policy
        self.token_rate = TokenRate()
        self.slack_s = 0.0  # how much of a first window the listener holds back, and cannot play
        self._word_queue = word_queue
        self._cost = cost
        self._spoken_chars_per_s = SPOKEN_CHARS_PER_S * speed
        self._pending_since_s: float | None = None

    def next(
        self, now_s: float, lead_s: float, sounding: bool, state: StreamState | None
    ) -> Action:
        """The next thing to do."""
        action = self._choose(now_s, lead_s, state)
        if not sounding or (state and state.mid_word):
            return action
        match action:
            case Wait(seconds):
                return (
                    Starved() if lead_s <= FADE_LEAD_S else Wait(min(seconds, lead_s - FADE_LEAD_S))
                )
            case Encode() if self._cost.encode_s(action.chars) > lead_s:
                return Starved(our_fault=True)
            case Render(seconds) if state and self._late(seconds, state, lead_s):
                return Starved(our_fault=True)
        return action

    def _choose(self, now_s: float, lead_s: float, state: StreamState | None) -> Action:
        if state and (state.final or state.mid_word):
            self._pending_since_s = None
            return self._window(state, lead_s, math.inf)
        word_queue = self._word_queue
        if word_queue.pause_s:
            return Silence(word_queue.pause_s)
        if word_queue.ended and not word_queue.items:
            return Done()
        if count := word_queue.closed(state.committed if state else 0):
            return self._closed(count, lead_s, state)
        if self.policy == "whole":
            return Wait()
        if (spare_s := lead_s - self._reserve_s()) > 0:
            return Wait(spare_s)
        return self._open(now_s, lead_s, state) or self._starving(now_s)

    def _pass_s(self, chars: int, audio_s: float = MIN_COMMIT_S) -> float:
        """From deciding to encode, to having sound."""
        cost = self._cost
        return cost.encode_s(chars) + cost.render_s(audio_s, first=True) + 2 * cost.queue_s

    def _reserve_s(self) -> float:
        """The audio in hand at which work on an open sentence must begin."""
        chars = clauses.chars(self._word_queue.items)
        return SAFETY * self._pass_s(chars, 2 * MIN_COMMIT_S) + WAKE_S + FADE_LEAD_S

    def _closed(self, count: int, lead_s: float, state: StreamState | None) -> Action:
        items = self._word_queue.items
        chars = clauses.chars(items[:count])
        if state and state.stops_s and 0 < lead_s < SAFETY * self._pass_s(chars):
            return self._window(state, lead_s, self._reserve_s())  # no time to encode first
        slow = self._cost.encode_s(chars) > SLOW_ENCODING_S
        if state and slow and lead_s <= 0 and max(state.stops_s, default=0) >= self._start_s():
            return self._window(state, lead_s, 0)  # the first sound need not wait for it
        if state and (part := self._in_time(items[:count], lead_s, state)) < count:
            return Encode(tuple(item.reading for item in items[:part]), part - 1, goes_on=True)
        if self.policy == "clause":
            # With the encoder's share, which for a voice that cannot be cut is all of the work.
            rtf = self._cost.rtf + self._cost.encode_s_per_char * self._spoken_chars_per_s
            if count == 1:
                count = clauses.with_next(items, rtf)
            elif lead_s < self._pass_s(chars, chars / self._spoken_chars_per_s):
                count = clauses.cut_sentence(items[:count], rtf)
        return _final(items[:count])

    def _open(self, now_s: float, lead_s: float, state: StreamState | None) -> Action | None:
        """What can be said of a sentence that is still being written."""
        if self.policy == "live":
            return self._live(lead_s, state)
        items = self._word_queue.items
        if self.policy != "clause" or not items:
            return None
        if self._pending_since_s is None:
            self._pending_since_s = now_s
        # The first part must last until another clause has been written and made.
        clause_chars = 6 * clauses.WORDS_BEFORE_MARK
        needed_s = clause_chars / self.token_rate.chars_per_s + self._pass_s(clause_chars)
        count = clauses.earliest_cut(items, needed_s * self._spoken_chars_per_s)
        if count or now_s >= self._pending_since_s + CLAUSE_WAIT_S:
            return _final(items[: count or len(items)])
        return None

    def _live(self, lead_s: float, state: StreamState | None) -> Action | None:
        word_queue = self._word_queue
        likely = word_queue.likely()
        end = next((n for n, item in enumerate(likely, 1) if item.ends_utterance), 0)
        likely = likely[: end or None]
        # A word needs a real word, or punctuation, after it: its sound depends on what follows.
        complete = word_queue.flushed or (bool(likely) and bool(likely[-1].mark))
        safe = min(word_queue.certain(likely), len(likely) - (not complete))
        committed, spare = (state.committed, len(state.stops_s)) if state else (0, 0)
        readings = tuple(item.reading for item in likely)
        if safe <= committed:
            return None
        current = state and (readings, safe) == (state.readings, committed + spare)
        # A fresh encoding is used though more has come: encoding may take longer than a token does.
        hurried = 0 < lead_s < self._pass_s(clauses.chars(likely))
        may_start = lead_s > 0 or word_queue.flushed
        enough = state and spare and (may_start or state.stops_s[-1] >= self._start_s())
        if state and enough and (current or state.fresh or hurried):
            return self._window(state, lead_s, self._reserve_s() + MIN_COMMIT_S - lead_s)
        if current or not (may_start or end or self._may_suffice(likely[:safe])):
            return None
        worth = likely[: committed + OPEN_WORDS] if lead_s > 0 and not end else likely
        if state and (part := self._in_time(worth, lead_s, state)) <= safe and part < len(likely):
            return Encode(readings[:part], part - 1, goes_on=True)
        return Encode(readings, safe, goes_on=not end)

    def _may_suffice(self, safe: Sequence[QueuedWord]) -> bool:
        """Whether to try to start with these. A vain encoding holds up the one that is needed."""
        if self._cost.encode_s(clauses.chars(safe)) < self.token_rate.next_word_s:
            return True
        return LONG_WORD * clauses.chars(safe) / self._spoken_chars_per_s >= self._start_s()

    def _in_time(self, items: Sequence[QueuedWord], lead_s: float, state: StreamState) -> int:
        """How many words to encode: all, unless only fewer can be before the audio runs out."""
        counts = range(len(items), state.committed + len(state.stops_s) + 1, -1)
        for count in counts:
            if self._pass_s(clauses.chars(items[:count])) + FADE_LEAD_S < lead_s:
                gain_s = (
                    clauses.chars(items[state.committed : count - 1]) / self._spoken_chars_per_s
                )
                return count if gain_s > lead_s else len(items)
        return len(items)

    def _start_s(self) -> float:
        """The audio that must be ready to say before it is safe to break a silence."""
        # It plays while the rest of itself is rendered, the next word comes, and that is made.
        needed_s = self.token_rate.next_word_s + self._pass_s(clauses.chars(self._word_queue.items))
        needed_s /= max(1 - SAFETY * self._cost.rtf, 0.1)
        # A source that is slower than speech needs a head start for the whole sentence.
        supply = self.token_rate.chars_per_s / self._spoken_chars_per_s
        return needed_s + self.slack_s + SENTENCE_S * max(0, 1 - supply)

    def _starving(self, now_s: float) -> Action:
        """Audio is about to run out, or has. If the source has paused, say what is left."""
        word_queue, wait_s = self._word_queue, math.inf
        if self._pending_since_s is not None:
            wait_s = self._pending_since_s + CLAUSE_WAIT_S - now_s
        likely = [] if word_queue.flushed else word_queue.likely()
        ends = any(item.ends_utterance for item in likely)
        if not likely or (self.policy == "sentence" and not ends):
            return Wait(wait_s)
        if ends and _surely_ends(likely[-1]):
            patience_s = min(
                max(SURE_PATIENCE_S, self.token_rate.next_word_s), UNSURE_PATIENCE_S / 2
            )
        else:
            patience_s = max(UNSURE_PATIENCE_S, 3 * self.token_rate.next_word_s)
        left_s = self.token_rate.last_s + patience_s - now_s
        return Flush() if left_s <= 0 else Wait(min(wait_s, left_s))

    def _window(self, state: StreamState, lead_s: float, wanted_s: float) -> Render:
        """As much as can be made before the audio in hand runs out, in whole words if need be."""
        stops_s, cost = state.stops_s, self._cost
        if lead_s <= 0 and not state.mid_word:
            return Render(self._opening(stops_s))
        time_s = (lead_s - cost.queue_s - FADE_LEAD_S) / SAFETY - cost.render_s(0, state.fresh)
        most_s = min(MAX_WINDOW_S, time_s / cost.rtf)
        seconds = stops_s[0]
        for stop_s in stops_s[1:]:
            if seconds >= wanted_s or stop_s > most_s:
                break
            seconds = stop_s
        part_s = max(most_s, self._part_s(seconds))
        if part_s + FIRST_WINDOW_S < seconds:
            return Render(part_s)
        # If a gap cannot be avoided, one is better than many, and best before the sentence.
        if not state.mid_word and (not state.committed or self._late(seconds, state, lead_s)):
            seconds = max(seconds, self._opening(stops_s))
        return Render(seconds)

    def _late(self, seconds: float, state: StreamState, lead_s: float) -> bool:
        return self._cost.render_s(seconds, state.fresh) > lead_s

    def _part_s(self, word_s: float) -> float:
        """The least part of a word that may go ahead of the rest, which must follow in time."""
        cost = self._cost
        rest_s = min(word_s, MAX_WINDOW_S) if SAFETY * cost.rtf < 1 else word_s
        needed_s = SAFETY * cost.render_s(rest_s) + 2 * cost.queue_s + WAKE_S
        return max(FIRST_WINDOW_S, needed_s) + self.slack_s

    def _opening(self, stops_s: Sequence[float]) -> float:
        """The shortest first window after which each word is ready before it is due."""
        render_s, first_s, loss_s = self._cost.render_s, stops_s[0], self._cost.first_window_loss_s
        part_s = self._part_s(first_s) + loss_s
        stops = [part_s, *stops_s] if part_s + FIRST_WINDOW_S / 2 < first_s else list(stops_s)
        shortfall_s, best_s = 0.0, stops[-1]
        for index in range(len(stops) - 2, -1, -1):
            length_s = stops[index + 1] - stops[index]
            shortfall_s = render_s(length_s) + max(0, shortfall_s - length_s)
            if stops[index] >= shortfall_s + FADE_LEAD_S + self.slack_s + loss_s:
                best_s = stops[index]
        return best_s


def _final(items: Sequence[QueuedWord]) -> Encode:
    return Encode(final_readings(items), len(items), final=True)


def _surely_ends(item: QueuedWord) -> bool:
    """Whether the stop follows a plain word, which is as long spoken as written."""
    plain = len(item.spoken) == item.span[1] - item.span[0] > 1 and " " not in item.spoken
    return item.mark != "." or plain
