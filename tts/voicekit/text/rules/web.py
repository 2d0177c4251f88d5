"""URLs, mail addresses, file names and paths."""

import regex

from voicekit.text.rules import say
from voicekit.text.rules.capitals import has_no_vowel
from voicekit.text.rules.rule import DIGIT, END, ODD_WORD, Read, Rule, either
from voicekit.text.vocabulary import table, words

DOMAINS = words("com org net edu gov mil int io ai co dev app info biz uk ca de fr au eu jp tv ly")
EXTENSIONS = words(
    "txt md py js ts json yaml yml toml csv xml html htm css pdf doc docx xls xlsx ppt pptx png "
    "jpg jpeg gif svg mp3 mp4 wav zip tar gz exe sh cpp java rs log ini cfg env sql"
)
SPELLED = words("io ai uk ca de au eu us it api url exe ini")
SIGNS = table(
    ".=dot, /=slash, \\=backslash, -=dash, _=underscore, @=at, :=colon, ?=question mark, "
    "==equals, &=ampersand, #=hash, %=percent, +=plus, ~=tilde, '=apostrophe, ’=apostrophe"
)

_START = (ODD_WORD, DIGIT)
_NAME = r"[A-Za-z\d][A-Za-z\d_-]*"
_TAIL = r"(?:[\w/?=&#%+~@-]|[.:](?=[\w/]))*"


def spell_out(address: str) -> str:
    """Words as words, digits one by one, and each sign by its name."""
    parts = []
    for part in regex.findall(r"\p{L}+|.", address):
        if part.isalpha():
            spelled = has_no_vowel(part) or part.lower() in SPELLED or part == "a"
            parts.append(say.letters(part) if spelled else part)
        else:
            parts.append(SIGNS.get(part) or say.digits(part))
    return say.phrase(*parts)


def without_scheme(address: str) -> str:
    """Nobody says "https://", or a last slash."""
    return regex.sub(r"^(?i:https?://|mailto:)|/$", "", address)


def rules(read: Read, domains: frozenset[str]) -> list[Rule]:
    """For any language."""
    return [
        Rule("url", [ODD_WORD], rf"(?i:[a-z]{{3,6}}://|www\.(?=\w)){_TAIL}", read),
        Rule(
            "mail",
            _START,
            rf"(?:mailto:)?[A-Za-z\d][\w.+&%'’-]{{0,63}}@{_NAME}(?:\.[a-z\d][\w-]*)+",
            read,
        ),
        Rule(
            "domain",
            _START,
            rf"{_NAME}(?:\.[a-z\d][a-z\d-]*)*?\.{either(domains | EXTENSIONS)}{END}"
            rf"(?:\.[a-z]{{2,3}}{END})*(?::\d+)?(?:/{_TAIL})?",
            read,
        ),
        Rule(
            "extension", ".", rf"(?<![^\s(\"])\.(?:{either(domains | EXTENSIONS)}|NET){END}", read
        ),
        Rule(
            "path",
            [*"/~", ODD_WORD],
            rf"(?<![^\s(\"])(?:~?/\.?\w|[A-Z]:\\)(?:{_TAIL}\\?)+",
            read,
            when=lambda c: not c.last[-1:].isdigit(),
        ),
    ]


RULES = rules(lambda match, context: spell_out(without_scheme(match[0])), DOMAINS)
