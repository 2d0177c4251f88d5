"""Language codes, such as "de", "pt_BR" and "es-419"."""

import re

from voicekit.errors import InputError

UNKNOWN = "und"  # BCP 47's code for a language that has not been determined
_CODE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,3}")
_USUAL = {"cmn": "zh", "no": "nb"}


def check(code: object) -> None:
    """Refuse what is no language's code."""
    if not (isinstance(code, str) and _CODE.fullmatch(code)):
        raise InputError(f'language must be a code such as "es" or "es-MX", not {code!r}')


def parts(code: str) -> list[str]:
    """The language and then what narrows it, in lower case."""
    return re.split("[-_]", code.lower())


def base(code: str) -> str:
    """The language without its region."""
    return parts(code)[0]


def usual(code: str) -> str:
    """The same, by its usual code where it has two: espeak's "cmn" is "zh"."""
    return _USUAL.get(base(code), base(code))


def region(code: str) -> str:
    """Such as "MX" or "419", or empty."""
    return next((part.upper() for part in parts(code)[1:] if len(part) == 2 or part.isdigit()), "")
