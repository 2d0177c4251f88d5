"""When to encode an utterance again, and how much of it to render at a time.

Encoding late gives better prosody, since more words are known. Rendering much at once is cheaper.
Both are done as far as the audio in hand allows.
"""

import math
from collections.abc import Sequence

from voicekit.types import Reading
from voicekit.voices import stream
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.splicing.splicer import Encode, Progress
from voicekit.voices.stream import FADE_LEAD_S, SAFETY, Budget, Words

FIRST_WINDOW_S = 0.1  # a little over a player's pre-roll
MAX_WINDOW_S = 1.0  # bounds the delay to a barge-in, and to another stream's first sound
OPEN_WORDS = 8  # how far an open encoding reads ahead; about two are said before the next one
LONG_WORD = 1.1  # how much longer than its letters suggest a word may well be
SLOW_ENCODING_S = 0.08  # worth saving, though an open encoding sounds a little worse


class Plan:
    """One decision: an encoding, a number of seconds to render, or None to wait. Pure logic."""

    def __init__(self, progress: Progress, budget: Budget, cost: CostModel, speed: float) -> None:
        self._progress, self._budget, self._cost = progress, budget, cost
        self._chars_per_s = stream.SPOKEN_CHARS_PER_S * speed

    def next(self, words: Words, ended: bool) -> Encode | float | None:
        if self._progress.order.final or self._progress.mid_word:
            return self._window(math.inf)
        return self._ended(words.readings) if ended else self._open(words)

    def _ended(self, readings: tuple[Reading, ...]) -> Encode | float:
        budget, stops_s = self._budget, self._progress.stops_s
        if stops_s and 0 < budget.lead_s < SAFETY * self._pass_s(readings):
            return self._window(budget.reserve_s)  # no time to encode first
        slow = self._cost.encode_s(_chars(readings)) > SLOW_ENCODING_S
        if stops_s and slow and budget.lead_s <= 0 and stops_s[-1] >= budget.start_s:
            return self._window(0)  # the first sound need not wait for it
        if (part := self._in_time(readings)) < len(readings):
            return Encode(readings[:part], part - 1, goes_on=True)
        return Encode(readings, len(readings), final=True)

    def _open(self, words: Words) -> Encode | float | None:
        (order, committed, _, stops_s, fresh), budget = self._progress, self._budget
        (readings, safe, goes_on), lead_s = words, budget.lead_s
        if safe <= committed or lead_s > budget.reserve_s:
            return None
        current = (readings, safe) == (order.readings, committed + len(stops_s))
        # A fresh encoding is used though more has come: encoding may take longer than a token does.
        hurried = 0 < lead_s < self._pass_s(readings)
        enough = stops_s and (lead_s > 0 or stops_s[-1] >= budget.start_s)
        if enough and (current or fresh or hurried):
            return self._window(budget.reserve_s + stream.MIN_STEP_S - lead_s)
        if current or not (lead_s > 0 or not goes_on or self._may_suffice(readings[:safe])):
            return None
        worth = readings[: committed + OPEN_WORDS] if lead_s > 0 and goes_on else readings
        if order.readings and (part := self._in_time(worth)) <= safe and part < len(readings):
            return Encode(readings[:part], part - 1, goes_on=True)
        return Encode(readings, safe, goes_on=goes_on)

    def _pass_s(self, readings: Sequence[Reading]) -> float:
        """From deciding to encode, to having sound. Each of the two steps waits for a core."""
        return self._cost.delay_s(_chars(readings), stream.MIN_STEP_S) + 2 * self._budget.queue_s

    def _may_suffice(self, safe: Sequence[Reading]) -> bool:
        """Whether to try to start with these. A vain encoding holds up the one that is needed."""
        if self._cost.encode_s(_chars(safe)) < self._budget.next_word_s:
            return True
        return LONG_WORD * _chars(safe) / self._chars_per_s >= self._budget.start_s

    def _in_time(self, readings: Sequence[Reading]) -> int:
        """How many words to encode: all, unless only fewer can be before the audio runs out."""
        (order, committed, _, stops_s, _), lead_s = self._progress, self._budget.lead_s
        for count in range(len(readings), committed + len(stops_s) + 1, -1):
            if order.readings and self._pass_s(readings[:count]) + FADE_LEAD_S < lead_s:
                gain_s = _chars(readings[committed : count - 1]) / self._chars_per_s
                return count if gain_s > lead_s else len(readings)
        return len(readings)

    def _window(self, wanted_s: float) -> float:
        """As much as can be made before the audio in hand runs out, in whole words if need be."""
        _, committed, mid_word, stops_s, fresh = self._progress
        cost, lead_s = self._cost, self._budget.lead_s
        if lead_s <= 0 and not mid_word:
            return self._opening()
        time_s = (lead_s - self._budget.queue_s - FADE_LEAD_S) / SAFETY - cost.render_s(0, fresh)
        most_s = min(MAX_WINDOW_S, time_s / cost.rtf)
        seconds = stops_s[0]
        for stop_s in stops_s[1:]:
            if seconds >= wanted_s or stop_s > most_s:
                break
            seconds = stop_s
        part_s = max(most_s, self._part_s(seconds))
        if part_s + FIRST_WINDOW_S < seconds:
            return part_s
        # If a gap cannot be avoided, one is better than many, and best before the sentence.
        if not mid_word and (not committed or cost.render_s(seconds, fresh) > lead_s):
            seconds = max(seconds, self._opening())
        return seconds

    def _part_s(self, word_s: float) -> float:
        """The least part of a word that may go ahead of the rest, which must follow in time."""
        cost = self._cost
        rest_s = min(word_s, MAX_WINDOW_S) if SAFETY * cost.rtf < 1 else word_s
        needed_s = SAFETY * cost.render_s(rest_s) + 2 * self._budget.queue_s + stream.WAKE_S
        return max(FIRST_WINDOW_S, needed_s) + self._budget.slack_s

    def _opening(self) -> float:
        """The shortest first window after which each word is ready before it is due."""
        stops_s, loss_s = self._progress.stops_s, self._cost.first_window_loss_s
        part_s = self._part_s(stops_s[0]) + loss_s
        stops = [part_s, *stops_s] if part_s + FIRST_WINDOW_S / 2 < stops_s[0] else list(stops_s)
        shortfall_s, best_s = 0.0, stops[-1]
        for index in range(len(stops) - 2, -1, -1):
            length_s = stops[index + 1] - stops[index]
            shortfall_s = self._cost.render_s(length_s) + max(0, shortfall_s - length_s)
            if stops[index] >= shortfall_s + FADE_LEAD_S + self._budget.slack_s + loss_s:
                best_s = stops[index]
        return best_s


def _chars(readings: Sequence[Reading]) -> int:
    """A measure of how long these take to say."""
    return sum(len(reading.text.rstrip(".,;:!?")) + 1 for reading in readings)
