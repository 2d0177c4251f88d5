"""URLs, mail addresses, file names and paths, in any language."""

import regex

from voicekit.language import word_lists
from voicekit.text.engine.context import Kind
from voicekit.text.engine.rule import DIGIT, END, ODD_WORD, Read, Rule, either

words = word_lists.beside(__file__).words

_START = (ODD_WORD, DIGIT)
_NAME = r"[A-Za-z\d][A-Za-z\d_-]*"
_TAIL = r"(?:[\w/?=&#%+~@-]|[.:](?=[\w/]))*"


def without_scheme(address: str) -> str:
    """Nobody says "https://", or a last slash."""
    return regex.sub(r"^(?i:https?://|mailto:)|/$", "", address)


def rules(read: Read, domains: frozenset[str]) -> list[Rule]:
    """`read` gives the words for an address."""
    return [
        Rule(Kind.OTHER, rf"(?i:[a-z]{{3,6}}://|www\.(?=\w)){_TAIL}", read, at=[ODD_WORD]),
        Rule(
            Kind.OTHER,
            rf"(?:mailto:)?[A-Za-z\d][\w.+&%'’-]{{0,63}}@{_NAME}(?:\.[a-z\d][\w-]*)+",
            read,
            at=_START,
        ),
        Rule(
            Kind.OTHER,
            rf"{_NAME}(?:\.[a-z\d][a-z\d-]*)*?\.{either(domains | words.extensions)}{END}"
            rf"(?:\.[a-z]{{2,3}}{END})*(?::\d+)?(?:/{_TAIL})?",
            read,
            at=_START,
        ),
        Rule(
            Kind.OTHER,
            rf"(?<![^\s(\"])\.(?:{either(domains | words.extensions)}|NET){END}",
            read,
            at=".",
        ),
        Rule(
            Kind.OTHER,
            rf"(?<![^\s(\"])(?:~?/\.?\w|[A-Z]:\\)(?:{_TAIL}\\?)+",
            read,
            at=[*"/~", ODD_WORD],
            when=lambda c: not c.last[-1:].isdigit(),
        ),
    ]
