"""What the engine asks of a language."""

from abc import ABC, abstractmethod
from collections.abc import Set

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match
from voicekit.text.engine.rule import Table
from voicekit.text.languages import tagged
from voicekit.types import Sound

_AS_SIGNS = {"over": "÷", "to the power of": "^", "goes to": "→", "of": "", "sub": ""}


class Language(ABC):
    """All that the engine knows of a language.

    One object serves every speech, so it keeps no state. Its words are in lower case.
    """

    rules: Table
    reads_numbers = True  # if not, the phonemizer does
    day_first = True  # in a date that could be read either way
    names_signs = False  # whether its rules read `…` sign by sign, and markup may add its words
    footnote = "*"  # the word that introduces one
    clause_openers: Set[str] = frozenset()  # a clause may be cut before these
    linking_words: Set[str] = frozenset()  # a line that ends in one was only wrapped
    number_words: Set[str] = frozenset()  # these need a pause beside a figure
    before_number: Set[str] = frozenset()  # "2." after one of these is no list marker

    # Sentences. `stop` is a match of `stops.STOP`, for one dot that follows the last word.

    @abstractmethod
    def leads_on(self, context: Context) -> bool:
        """Whether what follows the last word belongs to it, as to a title."""

    @abstractmethod
    def is_abbreviation(self, context: Context) -> bool:
        """Whether a dot after the last word may be its own."""

    @abstractmethod
    def dot_ends_sentence(self, text: Cursor, stop: Match, context: Context) -> bool:
        """Given that the last word does not lead on, and that no gap or mark comes next."""

    # Lists.

    def is_ordinal(self, text: Cursor, marker: Match, expected: bool) -> bool:
        """Whether what looks like a list's marker is an ordinal number."""
        return False

    def list_number(self, digits: str) -> str:
        """The reading of an item's number."""
        return digits

    # Sounds. A language that gives none leaves them all to the phonemizer.

    def sounds(self, reading: str, kind: Kind) -> tuple[Sound, ...]:
        """The known sounds of the words that a rule has read."""
        return ()

    def given_sounds(self, reading: str, spelled: bool) -> tuple[Sound, ...]:
        """The sounds of a reading that a tag or the lexicon gave."""
        return ()

    def has_homograph(self, reading: str, kind: Kind) -> bool:
        """Whether its sound depends on the words around it."""
        return False

    def is_common_word(self, word: str) -> bool:
        """Whether a name in lower case may be another word, which a lexicon must leave alone."""
        return True

    # Markup.

    def say_as(self, kind: str, form: str, text: str) -> str | None:
        """The words for `<say-as>`. None if the text is not of that kind, so the rules read it."""
        return tagged.spelled(text, self.character) if kind in tagged.SIGN_BY_SIGN else None

    def character(self, char: str) -> str:
        """A character's name, for spelling. A lone capital is left to the phonemizer."""
        return char.upper()

    def in_formula(self, english: str) -> str:
        """A sign where there is one. English words are better than a gap."""
        return _AS_SIGNS.get(english, english)
