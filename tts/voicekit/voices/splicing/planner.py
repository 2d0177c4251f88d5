"""The planner: when to encode an utterance again, and how much of it to render at a time.

Encoding late gives better prosody, since more words are known. Rendering much at once is cheaper.
Both are done as far as the budget allows. This is pure logic, with no clock.
"""

import math
from collections.abc import Sequence

from voicekit.language.scripts import spoken_length
from voicekit.types import Reading
from voicekit.voices.budget import FADE_LEAD_S, MIN_STEP_S, SAFETY, WAKE_S, Budget
from voicekit.voices.splicing.cost import CostModel
from voicekit.voices.splicing.splicer import Encode, Progress
from voicekit.voices.stream import Words

FIRST_WINDOW_S = 0.1  # a little over a player's pre-roll
MAX_WINDOW_S = 1.0  # bounds the delay to a barge-in, and to another stream's first sound
LONG_WORD = 1.1  # how much longer than its letters suggest a word may well be
SLOW_ENCODING_S = 0.08  # worth saving, though an open encoding sounds a little worse


class Planner:
    """Makes one decision."""

    def __init__(self, progress: Progress, budget: Budget, cost: CostModel) -> None:
        self._progress, self._budget, self._cost = progress, budget, cost
        self._silent = budget.lead_s <= 0  # whether the listener has nothing to hear
        self._encoded_safe = progress.committed + len(progress.stops_s)  # words
        ready_s = progress.stops_s[-1] if progress.stops_s else -math.inf
        self._can_speak = ready_s >= (budget.start_s if self._silent else 0)

    def next(self, words: Words, ended: bool) -> Encode | float | None:
        """An encoding to make, or a number of seconds to render, or None to wait for words."""
        if self._progress.order.final or self._progress.mid_word:
            return self._window_s(math.inf)
        return self._for_whole(words.readings) if ended else self._for_open(words)

    def _for_whole(self, readings: tuple[Reading, ...]) -> Encode | float:
        """The utterance has ended, and has not had its final encoding."""
        budget, chars = self._budget, _chars(readings)
        no_time_to_encode = 0 < budget.lead_s < SAFETY * budget.pass_s(chars)
        delays_first_sound = self._silent and self._cost.encode_s(chars) > SLOW_ENCODING_S
        if self._can_speak and (no_time_to_encode or delays_first_sound):
            return self._window_s(budget.reserve_s)
        return self._cut_to_fit(Encode(readings, len(readings), final=True))

    def _for_open(self, words: Words) -> Encode | float | None:
        progress, budget, (readings, safe, goes_on) = self._progress, self._budget, words
        if safe <= progress.committed or budget.lead_s > budget.reserve_s:
            return None
        up_to_date = (readings, safe) == (progress.order.readings, self._encoded_safe)
        no_time_to_encode = 0 < budget.lead_s < budget.pass_s(_chars(readings))
        # A fresh encoding is used though more has come: encoding may take longer than a token does.
        if self._can_speak and (up_to_date or progress.fresh or no_time_to_encode):
            return self._window_s(budget.reserve_s + MIN_STEP_S - budget.lead_s)
        too_few_to_start = self._silent and goes_on and not self._may_suffice(readings[:safe])
        if up_to_date or too_few_to_start:
            return None
        return self._cut_to_fit(Encode(readings, safe, goes_on=goes_on))

    def _may_suffice(self, safe: Sequence[Reading]) -> bool:
        """Whether to try to start with these. An encoding in vain delays the one that is needed."""
        budget, chars = self._budget, _chars(safe)
        is_cheap = self._cost.encode_s(chars) < budget.next_word_s
        return is_cheap or LONG_WORD * chars / budget.spoken_chars_per_s >= budget.start_s

    def _cut_to_fit(self, order: Encode) -> Encode:
        """Fewer words, if only those can be encoded before the audio runs out."""
        progress, budget, readings = self._progress, self._budget, order.readings
        for count in range(len(readings), self._encoded_safe + 1, -1):
            if budget.pass_s(_chars(readings[:count])) + FADE_LEAD_S < budget.lead_s:
                gained_chars = _chars(readings[progress.committed : count - 1])
                buys_time = gained_chars / budget.spoken_chars_per_s > budget.lead_s
                is_part = count < len(readings) and count <= order.safe
                if progress.order.readings and is_part and buys_time:
                    return Encode(readings[:count], count - 1, goes_on=True)
                break
        return order

    def _window_s(self, wanted_s: float) -> float:
        """As much as can be made before the audio in hand runs out, in whole words if need be."""
        _, committed, mid_word, stops_s, fresh = self._progress
        budget, cost = self._budget, self._cost
        if budget.window_s:
            return min(budget.window_s, stops_s[-1])
        if self._silent and not mid_word:
            return self._opening_s()
        time_s = (budget.lead_s - budget.queue_s - FADE_LEAD_S) / SAFETY - cost.render_s(0, fresh)
        most_s = min(MAX_WINDOW_S, time_s / cost.rtf)
        seconds = stops_s[0]
        for stop_s in stops_s[1:]:
            if seconds >= wanted_s or stop_s > most_s:
                break
            seconds = stop_s
        part_s = max(most_s, self._least_part_s(seconds))
        if part_s + FIRST_WINDOW_S < seconds:
            return part_s
        # If a gap cannot be avoided, one is better than many, and best before the sentence.
        will_be_late = cost.render_s(seconds, fresh) > budget.lead_s
        if not mid_word and (will_be_late or not committed):
            return max(seconds, self._opening_s())
        return seconds

    def _least_part_s(self, word_s: float) -> float:
        """The least part of a word that may go ahead of the rest, which must follow in time."""
        keeps_up = SAFETY * self._cost.rtf < 1
        rest_s = min(word_s, MAX_WINDOW_S) if keeps_up else word_s
        needed_s = SAFETY * self._cost.render_s(rest_s) + 2 * self._budget.queue_s + WAKE_S
        return max(FIRST_WINDOW_S, needed_s) + self._budget.slack_s

    def _opening_s(self) -> float:
        """The shortest first window after which each word is ready before it is due."""
        stops_s, loss_s = list(self._progress.stops_s), self._cost.first_window_loss_s
        part_s = self._least_part_s(stops_s[0]) + loss_s
        if part_s + FIRST_WINDOW_S / 2 < stops_s[0]:
            stops_s.insert(0, part_s)
        shortfall_s, best_s = 0.0, stops_s[-1]
        for index in reversed(range(len(stops_s) - 1)):
            length_s = stops_s[index + 1] - stops_s[index]
            shortfall_s = self._cost.render_s(length_s) + max(0, shortfall_s - length_s)
            if stops_s[index] >= shortfall_s + FADE_LEAD_S + self._budget.slack_s + loss_s:
                best_s = stops_s[index]
        return best_s


def _chars(readings: Sequence[Reading]) -> int:
    """A measure of how long these take to say."""
    return sum(spoken_length(reading.text.rstrip(".,;:!?")) + 1 for reading in readings)
