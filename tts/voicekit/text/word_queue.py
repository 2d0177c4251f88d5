"""The words that are waiting to be said."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from voicekit.text import long_items, stall
from voicekit.text.engine.context import Kind
from voicekit.text.engine.directives import Pause, Retraction
from voicekit.text.engine.elements import Boundary, Element, SpokenWord, Tones
from voicekit.text.frontend import FrontEnd
from voicekit.text.lexicon import Entries
from voicekit.text.pronunciation import homographs
from voicekit.text.quotes import Quote, Quoter
from voicekit.types import Reading

MAX_UTTERANCE_CHARS = 320  # as spoken, about 55 words; the encoder's cost is quadratic
DICTATION_RATE = 0.75  # of a code, against the words around it; chosen by bench/codes.py
GROUPS_CHARS = 50  # a long item ends an utterance with the group that reaches this many


@dataclass
class QueuedWord:
    """A word of the front end, and the boundary after it."""

    word: SpokenWord
    mark: str = ""
    boundary: str = ""  # "", "clause", "sentence" or "paragraph"
    cut: bool = False  # whether the utterance ends here all the same, as at a flush or a pause
    pause_s: float = 0.0  # the silence that tags ask for after it
    following: str = ""  # the next word
    pace: float = 1.0  # on top of the rate that tags ask for
    keys: str = ""  # if any, it is no word but keypad tones, and an utterance of its own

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


class WordQueue:
    """Settled items, from the start of the utterance that is being said.

    `one_rate` is for a voice that cannot change its rate within an utterance.
    """

    def __init__(self, language: str, lexicon: Entries | None, one_rate: bool = False) -> None:
        self.pause_s = 0.0  # the silence that is due before the first item
        self._one_rate = one_rate
        self.items: list[QueuedWord] = []
        self.previous: QueuedWord | None = None  # the last item of the utterance before
        self.thinking: int | None = None  # how many of the items have turned out to be thinking
        self.ended = False
        self.source_paused = True  # whether nothing has been fed since a flush or a stall
        self._flushed = True
        self._ahead = stall.SaidAhead()
        self._front = FrontEnd(language, lexicon)
        self.rules = self._front.language.rules
        self._open: list[Element] | None = []
        self._quoter = Quoter()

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
        if self.items:
            self.items[-1].cut = True

    def end(self) -> None:
        """Note that no more text will come."""
        self.source_paused, self._flushed, self.ended, self._open = True, True, True, []
        self._settle(self._front.end())

    def likely(self) -> list[QueuedWord]:
        """The items as they would be after a flush."""
        if self._open is None:
            _, self._open = self._ahead.without(self._front.peek())
        items = [*self.items[:-1], *map(replace, self.items[-1:])]
        self._apply(self._open, items, None)
        return items

    def drop_thinking(self) -> None:
        """Forget the items that `thinking` counts."""
        del self.items[: self.thinking or 0]
        self.thinking, self.previous, self.pause_s = None, None, 0.0

    def take_silenced(self) -> list[str]:
        """The texts that have been left out since the last call."""
        return [self._quoter.silenced(span) for span in self._front.take_silenced()]

    def certain(self, likely: Sequence[QueuedWord]) -> int:
        """How many items can no longer change. A homograph does not rely on half a word."""
        count = len(self.items)
        if self._flushed or not 0 < count <= len(likely):
            return count
        if (last := likely[count - 1]).word.before is not None:
            return count - (not last.mark and not homographs.is_whole_word(last.following))
        return count

    def closed(self, at_least: int = 0) -> int:
        """How many items make the first sentence, or 0 while it is open.

        One that is too long is cut at its last clause after `at_least` items, if it has one.
        """
        chars = clause = 0
        for count, item in enumerate(self.items, 1):
            chars += len(item.spoken) + 1
            if chars > MAX_UTTERANCE_CHARS and count > at_least + 1:
                return clause or count - 1
            if item.ends_utterance:
                return count
            if item.boundary and count > at_least:
                clause = count
        return 0

    def pop(self, count: int) -> None:
        """Remove items that have been said."""
        self.previous = self.items[count - 1]
        self.pause_s = self.previous.pause_s
        del self.items[:count]

    def quote(self, index: int) -> Quote:
        """An item as it was written. Each is quoted once, in order."""
        word, *following = (item.word for item in self.items[index : index + 2])
        return self._quoter.quote(word, following[0] if following else None)

    def _settle(self, elements: list[Element]) -> None:
        self._ahead, elements = self._ahead.without(elements)
        if retractions := [at for at, each in enumerate(elements) if isinstance(each, Retraction)]:
            thinking, elements = elements[: retractions[-1]], elements[retractions[-1] :]
            self._apply(thinking, self.items, self.previous)
            self.thinking = len(self.items)
        self.pause_s += self._apply(elements, self.items, self.previous)

    def _apply(
        self, elements: list[Element], items: list[QueuedWord], previous: QueuedWord | None
    ) -> float:
        """Add to the items, and give the silence that came while there was none."""
        pause_s = 0.0
        for element in elements:
            last = items[-1] if items else previous
            if isinstance(element, SpokenWord):
                if last:
                    last.following = element.spoken.partition(" ")[0]
                    last.cut |= self._one_rate and last.word.prosody.rate != element.prosody.rate
                items += self._queued(element)
            elif isinstance(element, Tones):
                if last:
                    last.cut = True
                items.append(QueuedWord(SpokenWord("", element.span), cut=True, keys=element.keys))
            elif isinstance(element, Pause):
                pause_s += 0 if items else element.seconds
                if last:
                    last.cut, last.pause_s = True, last.pause_s + element.seconds
            elif last and isinstance(element, Boundary):
                last.boundary, last.mark = element.kind, element.mark or last.mark
        return pause_s

    def _queued(self, word: SpokenWord) -> list[QueuedWord]:
        """One item, or one for each group of a long number, code or address."""
        pace = DICTATION_RATE if word.kind is Kind.CODE and not self._one_rate else 1.0
        written, name_of = self._quoter.written(*word.span), self._front.language.character
        *groups, last = long_items.in_groups(word, written, name_of)
        items, chars = [], 0
        for group in groups:
            item = QueuedWord(group._replace(spoken=group.spoken.rstrip(",")), pace=pace)
            if group.spoken.endswith(","):
                item.mark, item.boundary = ",", "clause"
            chars += len(group.spoken)
            if chars >= GROUPS_CHARS:
                item.cut, chars = True, 0
            items.append(item)
        return [*items, QueuedWord(last, pace=pace)]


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
