"""Text whose language nobody has given, for a hosted voice that works the language out itself."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.rule import (
    ANY_SYMBOL,
    ANY_WORD,
    DIGIT,
    UNSPACED,
    UNSPACED_RUN,
    Rule,
    Table,
    as_written,
)
from voicekit.text.languages.en import evidence
from voicekit.text.languages.en.language import English
from voicekit.text.languages.en.stops import EnglishStops
from voicekit.text.languages.en.vocabulary import words

_SIGN = r"\p{Sm}\p{Sc}\p{So}%‰&@§#/^"
_EDGE = rf"(?![{UNSPACED}\ufffc])[\w\p{{N}}{_SIGN}]"
_AS_WRITTEN = rf"(?:(?<!\w)[-.](?=\p{{Sc}}?\d))?(?:{_EDGE})++(?:[-–'’.,:?=]+(?:{_EDGE})++)*"


def _not_english(context: Context) -> bool:
    return not evidence.mentions(context, words.only_english)


class Unknown(EnglishStops):
    """A sentence gets the English rules once its words show it to be English, and else none."""

    reads_numbers = False
    day_first = False
    rules = Table(
        [
            Rule(
                Kind.WORD,
                _AS_WRITTEN,
                as_written,
                at=[ANY_WORD, DIGIT, ANY_SYMBOL],
                when=_not_english,
            ),
            UNSPACED_RUN,
            *English.rules.rules,
        ]
    )
