"""Where the "clause" policy cuts."""

from collections.abc import Sequence

from voicekit.text.word_queue import QueuedWord

WORDS_BEFORE_MARK = 5
WORDS_BEFORE_CONJUNCTION = 8


def chars(items: Sequence[QueuedWord]) -> int:
    """A measure of how long these take to say."""
    return sum(len(item.spoken) + 1 for item in items)


def earliest_cut(items: Sequence[QueuedWord], min_chars: float) -> int:
    """How many items make the first clause that is long enough, or 0 if there is none."""
    words = 0
    for count, item in enumerate(items, 1):
        words += len(item.spoken.split())
        enough = WORDS_BEFORE_MARK if item.mark else WORDS_BEFORE_CONJUNCTION
        if item.boundary == "clause" and words >= enough and chars(items[:count]) >= min_chars:
            return count
    return 0


def cut_sentence(sentence: Sequence[QueuedWord], rtf: float) -> int:
    """The first part plays while the rest is made, so its share must be rtf / (1 + rtf)."""
    return earliest_cut(sentence, chars(sentence) * rtf / (1 + rtf)) or len(sentence)


def with_next(items: Sequence[QueuedWord], rtf: float) -> int:
    """A lone word such as "Ok." is joined to the next utterance, if that is at hand."""
    if items[0].cut or items[0].boundary == "paragraph" or " " in items[0].spoken:
        return 1
    rest = items[1:]
    end = next((count for count, item in enumerate(rest, 1) if item.ends_utterance), 0)
    return 1 + (cut_sentence(rest[:end], rtf) if end else earliest_cut(rest, 0))
