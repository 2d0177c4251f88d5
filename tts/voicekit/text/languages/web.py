"""URLs, mail addresses, file names and paths, in any language."""

from collections.abc import Callable

import regex

from voicekit.language import word_lists
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import DIGIT, ODD_WORD, UNSPACED, Read, Rule, either

words = word_lists.beside(__file__).words

_START = (ODD_WORD, DIGIT)
_NAME = r"[A-Za-z\d][A-Za-z\d_-]*"
_SIGN = rf"[^\W{UNSPACED}]"  # Chinese or Japanese may follow an address with no space
_END = rf"(?!(?!_){_SIGN})"
_TAIL = rf"(?:{_SIGN}|[/?=&#%+~@-]|[.:](?={_SIGN}|/))*"


def without_scheme(address: str) -> str:
    """Nobody says "https://", or a last slash."""
    return regex.sub(r"^(?i:https?://|mailto:)|/$", "", address)


def sign_by_sign(name: Callable[[str], str], match: Match, context: Context) -> str:
    """Read an address's words as they are, and all else by its `name`."""
    parts = regex.findall(r"\p{L}+|.", without_scheme(match[0]))
    return " ".join(part if part.isalpha() else name(part) for part in parts)


def rules(read: Read, domains: frozenset[str]) -> list[Rule]:
    """`read` gives the words for an address."""
    return [
        Rule(Kind.OTHER, rf"(?i:[a-z]{{3,6}}://|www\.(?=\w)){_TAIL}", read, at=[ODD_WORD]),
        Rule(
            Kind.OTHER,
            rf"(?:mailto:)?[A-Za-z\d](?:{_SIGN}|[.+&%'’-]){{0,63}}"
            rf"@{_NAME}(?:\.[a-z\d](?:{_SIGN}|-)*)+",
            read,
            at=_START,
        ),
        Rule(
            Kind.OTHER,
            rf"{_NAME}(?:\.[a-z\d][a-z\d-]*)*?\.{either(domains | words.extensions)}{_END}"
            rf"(?:\.[a-z]{{2,3}}{_END})*(?::\d+)?(?:/{_TAIL})?",
            read,
            at=_START,
        ),
        Rule(
            Kind.OTHER,
            rf"(?<![^\s(\"])\.(?:{either(domains | words.extensions)}|NET){_END}",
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
