"""Language codes, such as "de", "pt_BR" and "es-419"."""

import re

UNKNOWN = "und"  # BCP 47's code for a language that has not been determined


def parts(code: str) -> list[str]:
    """The language and then what narrows it, in lower case."""
    return re.split("[-_]", code.lower())


def base(code: str) -> str:
    """The language without its region."""
    return parts(code)[0]
