"""Which words the voice gets under each policy. This is pure logic, with no clock of its own."""

import math
from collections.abc import Sequence

from voicekit.speech.token_rate import TokenRate
from voicekit.text.word_queue import QueuedWord, WordQueue, chars, final_readings, first_utterance
from voicekit.voices.budget import CHARS_PER_WORD, Budget
from voicekit.voices.stream import Words

POLICIES = ("live", "clause", "sentence", "whole")

WORDS_BEFORE_MARK, WORDS_BEFORE_CONJUNCTION = 5, 8  # the least that a clause has
CLAUSE_WAIT_S = 1.5
SURE_PATIENCE_S = 0.15  # after "… that up."
UNSURE_PATIENCE_S = 0.7  # after "Dr." or half a word


class Policy:
    """Under "whole", text is kept from the word queue until all of it has come."""

    def __init__(self, name: str, word_queue: WordQueue) -> None:
        self.name, self._word_queue = name, word_queue
        self.clause_due_s = math.inf  # when "clause" stops waiting for a place to cut

    def whole_utterance(self, now_s: float, budget: Budget, pushed: int) -> Words | None:
        """The next utterance, if it has ended or is to be cut. The voice has `pushed` words."""
        words, count = self._word_queue.words, self._word_queue.closed(pushed)
        if self.name == "clause" and count:
            count = _clause_of_sentence(words, count, budget)
        elif self.name == "clause" and words and budget.lead_s <= budget.reserve_s:
            self.clause_due_s = min(self.clause_due_s, now_s + CLAUSE_WAIT_S)
            count = _open_clause(words, budget)
            if not count and now_s >= self.clause_due_s:
                count = len(words)
        if count or not words:
            self.clause_due_s = math.inf
        return Words(final_readings(words[:count]), count) if count else None

    def open_utterance(self, budget: Budget, said: int) -> Words | None:
        """Under "live", the start of a sentence whose end is not settled, once it is needed."""
        if self.name != "live" or budget.lead_s > budget.reserve_s:
            return None
        known = self._word_queue.likely()
        end = first_utterance(known)
        words = known[: end or said + budget.words_ahead]
        nothing_follows = self._word_queue.source_paused and len(words) == (end or len(known))
        safe = self._word_queue.safe(words, nothing_follows)
        if safe <= 0 and not said:
            return None
        return Words(tuple(word.reading for word in words), safe, goes_on=not end)

    def stall_due_s(self, rate: TokenRate) -> float:
        """When a source that sends nothing more has stalled, so that what is open gets said."""
        if self._word_queue.source_paused or self.name == "whole":
            return math.inf
        words = self._word_queue.likely()
        ends = first_utterance(words)
        if not words or (self.name == "sentence" and not ends):
            return math.inf
        if ends and _surely_ends(words[-1]):
            return rate.last_s + min(max(SURE_PATIENCE_S, rate.next_word_s), UNSURE_PATIENCE_S / 2)
        return rate.last_s + max(UNSURE_PATIENCE_S, 3 * rate.next_word_s)


def _surely_ends(word: QueuedWord) -> bool:
    """A full stop is sure only after a plain word, which is as long spoken as written."""
    is_as_written = len(word.spoken) == word.span[1] - word.span[0] and " " not in word.spoken
    return word.mark != "." or (is_as_written and len(word.spoken) > 1)


def _clause_of_sentence(words: Sequence[QueuedWord], count: int, budget: Budget) -> int:
    """How many words to say first, where the first `count` are a sentence."""
    if count == 1:  # a lone word such as "Ok." is joined to the next utterance, if that is at hand
        lone, *rest = words
        if lone.cut or lone.boundary == "paragraph" or " " in lone.spoken:
            return 1
        end = first_utterance(rest)
        return 1 + (_first_part(rest[:end], budget) if end else _first_clause(rest, 0))
    length = chars(words[:count])
    has_time_for_all = budget.lead_s >= budget.pass_s(length, length / budget.spoken_chars_per_s)
    return count if has_time_for_all else _first_part(words[:count], budget)


def _first_part(sentence: Sequence[QueuedWord], budget: Budget) -> int:
    """The first part plays while the rest is made, so its share must be rtf / (1 + rtf)."""
    rtf = budget.rtf(budget.spoken_chars_per_s)
    return _first_clause(sentence, chars(sentence) * rtf / (1 + rtf)) or len(sentence)


def _open_clause(words: Sequence[QueuedWord], budget: Budget) -> int:
    """The first part must last until another clause has been written and made."""
    clause_chars = CHARS_PER_WORD * WORDS_BEFORE_MARK
    needed_s = clause_chars / budget.written_chars_per_s + budget.pass_s(clause_chars)
    return _first_clause(words, needed_s * budget.spoken_chars_per_s)


def _first_clause(words: Sequence[QueuedWord], min_chars: float) -> int:
    """How many words make the first clause that is long enough, or 0 if there is none."""
    spoken = 0
    for count, word in enumerate(words, 1):
        spoken += len(word.spoken.split())
        enough = WORDS_BEFORE_MARK if word.mark else WORDS_BEFORE_CONJUNCTION
        if word.boundary == "clause" and spoken >= enough and chars(words[:count]) >= min_chars:
            return count
    return 0
