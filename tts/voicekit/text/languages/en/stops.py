"""Whether a dot after an English word is the word's own, or ends its sentence, or both."""

import regex

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match
from voicekit.text.engine.directives import PLACEHOLDER
from voicekit.text.engine.stops import next_word
from voicekit.text.languages.en.vocabulary import tables, words
from voicekit.text.languages.language import Language

_DOTTED = regex.compile(r"(?:\p{L}{1,2}\.)+\p{L}")
_TRAILING = {*words.trailing_abbreviations, *tables.phrases, *tables.streets, "a.m", "p.m"}
_CONTINUING = {*words.after_time_or_street, *words.calendar, *tables.buildings}


class EnglishStops(Language):
    """The sentence rules alone. They serve languages that have none of their own too."""

    linking_words, before_number = words.function, words.function | words.before_number

    def leads_on(self, context: Context) -> bool:
        """Whether the sentence must go on, as it does after a "Dr." that is not a street."""
        if context.kind in (Kind.STREET, Kind.UNIT, Kind.WEEKDAY):
            return False
        last = context.last
        if last.lower() in tables.titles:
            return last.istitle() or last in ("DR", "MR", "MRS")
        return last.lower() in words.leading_abbreviations and not last.isupper()

    def is_abbreviation(self, context: Context) -> bool:
        return _often_last(context) is not None

    def dot_ends_sentence(self, text: Cursor, stop: Match, context: Context) -> bool:
        following, often_last = stop["next"], _often_last(context)
        if context.kind is Kind.NUMBERED:
            return False
        if often_last is None:
            return stop[0] != "." or not following.islower()
        if following == PLACEHOLDER:
            return often_last
        if not following.isupper():
            return False
        word, dotted = next_word(text, stop)
        if word.lower() in words.openers and not (dotted and len(word) == 1):
            return True
        # "At 5 p.m. Mr. Lee left": a sentence is more than its opening phrase.
        only_a_phrase = context.count <= 3 and context.first.lower() in words.prepositions
        leads_on = only_a_phrase or word.isupper() or word.lower() in _CONTINUING
        return often_last and not leads_on


def _often_last(context: Context) -> bool | None:
    """Whether the last word often ends a sentence, or else is in a name. None if it is whole."""
    word = regex.sub(r"^.*[\s\d](?=\p{L})", "", context.last)
    if word.lower() in _TRAILING or context.kind in (Kind.STREET, Kind.SCHEDULE, Kind.BUILDING):
        return True
    known = word.lower() in words.abbreviations_in_names or _DOTTED.fullmatch(word)
    if known or context.kind is Kind.LEXICON_ABBREVIATION:
        return word.islower() and word not in words.abbreviations_in_names
    if word == context.last and len(word) == 1 and word.isupper():
        return len(context.recent) > 1 and context.recent[-2].lower() in words.letter_labels
    return None
