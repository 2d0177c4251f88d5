"""The words that are waiting to be said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from voicekit.language.scripts import may_be_one_word, spoken_length
from voicekit.text import long_items, stall
from voicekit.text.engine.context import Kind
from voicekit.text.engine.directives import Interlude, Pause, Retraction
from voicekit.text.engine.elements import Boundary, Element, SpokenWord
from voicekit.text.frontend import FrontEnd
from voicekit.text.lexicon import Entries
from voicekit.text.pronunciation import homographs
from voicekit.text.quotes import Quote, Quoter
from voicekit.types import Reading

MAX_UTTERANCE_CHARS = 320  # as spoken, about 55 words; the encoder's cost is quadratic
DICTATION_RATE = 0.75  # of a code, against the words around it; chosen by bench/codes.py
LOOKAHEAD_SIGNS = 3  # a Chinese sign's sound depends on its word, and few words have over four
GROUPS_CHARS = 50  # a long item ends an utterance with the group that reaches this many


@dataclass
class QueuedWord:
    """A word of the front end, and the boundary after it."""

    word: SpokenWord
    mark: str = ""
    boundary: str = ""  # "", "clause", "sentence" or "paragraph"
    cut: bool = False  # whether the utterance ends here all the same, as at a flush or a pause
    following: str = ""  # the next word
    pace: float = 1.0  # on top of the rate that tags ask for

    @property
    def spoken(self) -> str:
        return self.word.spoken

    @property
    def span(self) -> tuple[int, int]:
        return self.word.span

    @property
    def reading(self) -> Reading:
        word, sounds = self.word, self.word.sounds
        if word.before is not None:
            found = homographs.sounds_of(word.spoken, word.before, self.mark or self.following)
            sounds = tuple(sorted(sounds + found))
        return Reading(word.spoken + self.mark, sounds, word.prosody.rate * self.pace)

    @property
    def ends_utterance(self) -> bool:
        return self.cut or self.boundary in ("sentence", "paragraph")


Item = QueuedWord | Interlude


class WordQueue:
    """Settled items, from the start of the utterance that is being said.

    The word before an interlude ends its utterance, so no utterance has an interlude in it.

    `one_rate` is for a voice that cannot change its rate within an utterance.
    """

    def __init__(self, language: str, lexicon: Entries | None, one_rate: bool = False) -> None:
        self._one_rate = one_rate
        self.items: list[Item] = []
        self.previous: QueuedWord | None = None  # the last word of the utterance before
        self._retracted = False
        self.ended = False
        self.source_paused = True  # whether nothing has been fed since a flush or a stall
        self._flushed = True
        self._ahead = stall.SaidAhead()
        self._front = FrontEnd(language, lexicon)
        self.rules = self._front.language.rules
        self._open: list[Element] | None = []
        self._quoter = Quoter()

    @property
    def words(self) -> list[QueuedWord]:
        """The items without the interludes."""
        return _words_of(self.items)

    def feed(self, text: str) -> None:
        """Add text."""
        self._quoter.text += text
        self.source_paused, self._flushed, self._open = False, False, None
        self._settle(self._front.feed(text))

    def stall(self) -> None:
        """Settle the text up to its last stop, as far as no later text could change its words."""
        ahead, elements = stall.up_to_last_stop(self._front, self._quoter.text)
        if len(ahead.words) >= len(self._ahead.words):
            self._settle(elements)
            self._ahead = ahead
        self.source_paused, self._open = True, None

    def flush(self) -> None:
        """Settle all that is open, and end the utterance there."""
        self.source_paused, self._flushed, self._open = True, True, []
        self._settle(self._front.flush())
        if words := self.words:
            words[-1].cut = True

    def end(self) -> None:
        """Note that no more text will come."""
        self.source_paused, self._flushed, self.ended, self._open = True, True, True, []
        self._settle(self._front.end())

    def likely(self) -> list[QueuedWord]:
        """The words as they would be after a flush."""
        if self._open is None:
            _, self._open = self._ahead.without(self._front.peek())
        items = self.items.copy()
        if items and isinstance(items[-1], QueuedWord):
            items[-1] = replace(items[-1])  # what is open may change its mark
        elif items:
            return self.words  # what is open is of a later utterance
        self._apply(self._open, items, None)
        return _words_of(items)

    def take_retraction(self) -> bool:
        """Whether, since the last call, all earlier items were dropped as a model's thinking."""
        retracted, self._retracted = self._retracted, False
        return retracted

    def take_silenced(self) -> list[str]:
        """The texts that have been left out since the last call."""
        return [self._quoter.silenced(span) for span in self._front.take_silenced()]

    def safe(self, likely: Sequence[QueuedWord], nothing_follows: bool) -> int:
        """How many of these words of an open utterance may be said."""
        return min(self.certain(likely), len(likely) if nothing_follows else _with_context(likely))

    def certain(self, likely: Sequence[QueuedWord]) -> int:
        """How many words can no longer change. A homograph does not rely on half a word."""
        count = len(self.words)
        if self._flushed or not 0 < count <= len(likely):
            return count
        last = likely[count - 1]
        has_homograph = last.word.before is not None
        if has_homograph and not last.mark and not homographs.is_whole_word(last.following):
            return count - 1
        return count

    def closed(self, at_least: int = 0) -> int:
        """How many words make the first sentence, or 0 while it is open.

        One that is too long is cut at its last clause after `at_least` words, if it has one.
        """
        length = clause = 0
        for count, word in enumerate(self.words, 1):
            length += spoken_length(word.spoken) + 1
            if length > MAX_UTTERANCE_CHARS and count > at_least + 1:
                return clause or count - 1
            if word.ends_utterance:
                return count
            if word.boundary and count > at_least:
                clause = count
        return 0

    def pop(self, count: int) -> None:
        """Remove items that have been played."""
        self.previous = _last_word(self.items[:count], self.previous)
        del self.items[:count]

    def quote(self, index: int) -> Quote:
        """An item as it was written. Each is quoted once, in order. A pause has no text."""
        written = (item for item in self.items[index:] if not isinstance(item, Pause))
        item, following = next(written), next(written, None)
        opens = item.word.opens if isinstance(item, QueuedWord) else None
        return self._quoter.quote(item.span, opens, following.span[0] if following else None)

    def _settle(self, elements: list[Element]) -> None:
        self._ahead, elements = self._ahead.without(elements)
        if retractions := [at for at, each in enumerate(elements) if isinstance(each, Retraction)]:
            elements = elements[retractions[-1] :]
            self.items.clear()
            self.previous, self._retracted = None, True
        self._apply(elements, self.items, self.previous)

    def _apply(
        self, elements: list[Element], items: list[Item], previous: QueuedWord | None
    ) -> None:
        """Add to the items. `previous` is the word before them."""
        for element in elements:
            last = _last_word(items, previous)
            if isinstance(element, SpokenWord):
                if last:
                    last.following = element.spoken.partition(" ")[0]
                    last.cut |= self._one_rate and last.word.prosody.rate != element.prosody.rate
                items += self._queued(element)
            elif isinstance(element, Interlude):
                if last:
                    last.cut = True
                items.append(element)
            elif last and isinstance(element, Boundary):
                last.boundary, last.mark = element.kind, element.mark or last.mark

    def _queued(self, word: SpokenWord) -> list[QueuedWord]:
        """One item, or one for each group of a long number, code or address."""
        pace = DICTATION_RATE if word.kind is Kind.CODE and not self._one_rate else 1.0
        written, name_of = self._quoter.written(*word.span), self._front.language.character
        *groups, last = long_items.in_groups(word, written, name_of)
        items, length = [], 0
        for group in groups:
            item = QueuedWord(group._replace(spoken=group.spoken.rstrip(",")), pace=pace)
            if group.spoken.endswith(","):
                item.mark, item.boundary = ",", "clause"
            length += spoken_length(group.spoken)
            if length >= GROUPS_CHARS:
                item.cut, length = True, 0
            items.append(item)
        return [*items, QueuedWord(last, pace=pace)]


def _words_of(items: Sequence[Item]) -> list[QueuedWord]:
    return [item for item in items if isinstance(item, QueuedWord)]


def _last_word(items: Sequence[Item], previous: QueuedWord | None) -> QueuedWord | None:
    """The word that punctuation after these items belongs to. It may lie before a pause."""
    last = next((item for item in reversed(items) if not isinstance(item, Pause)), previous)
    return last if isinstance(last, QueuedWord) else None


def chars(words: Sequence[QueuedWord]) -> int:
    """A measure of how long these take to say."""
    return sum(spoken_length(word.spoken) + 1 for word in words)


def _with_context(words: Sequence[QueuedWord]) -> int:
    """How many of an open utterance's words have enough after them to fix their sound.

    That is punctuation or a real word. After a Chinese sign, it is a few more signs.
    """
    signs = 0
    for count in range(len(words), 0, -1):
        word, following = words[count - 1], words[count : count + 1]
        is_parted = following and not may_be_one_word(word.spoken, following[0].spoken)
        if word.mark or is_parted or signs >= LOOKAHEAD_SIGNS:
            return count
        signs += len(word.spoken)
    return 0


def first_utterance(words: Sequence[QueuedWord]) -> int:
    """How many words there are up to the first end of an utterance, or 0 if there is none."""
    return next((count for count, word in enumerate(words, 1) if word.ends_utterance), 0)


def final_readings(items: Sequence[QueuedWord]) -> tuple[Reading, ...]:
    """The readings of a whole utterance.

    They end in a mark, since without one a voice may swallow the last clause.
    """
    *readings, last = (item.reading for item in items)
    if not items[-1].mark:
        last = last._replace(
            text=last.text + ("," if items[-1].boundary in ("", "clause") else ".")
        )
    return (*readings, last)
