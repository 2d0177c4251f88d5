"""What a tag asks of the reader.

Directives travel beside the stripped text, each with its offset in the original. One that takes
up a place among the words leaves PLACEHOLDER in the text, so that no rule reads across it.
"""

from typing import NamedTuple

PLACEHOLDER = "\ufffc"  # stripping drops it from the user's own text
MAX_PAUSE_S = 10.0  # between two words, however many tags ask for it


class Pause(NamedTuple):
    """Silence from the last word's end to the next one's start."""

    seconds: float


class Say(NamedTuple):
    """Say this in place of what was written."""

    text: str
    ipa: str = ""
    spelled: bool = False  # whether its single capitals are to be said one by one
    is_code: bool = False  # whether a listener may want to write it down
    by_rules: bool = False  # whether the text has yet to be read, as any other is


class Tones(NamedTuple):
    """Press these keys of a phone. `w` and `W` are waits."""

    keys: str
    span: tuple[int, int] = (0, 0)  # in the original; the reader fills it in


class Prosody(NamedTuple):
    """How the words from here on are said, as multiples of the speech's own speed and level."""

    rate: float = 1.0
    volume: float = 1.0


class Retraction(NamedTuple):
    """All of the text up to here has turned out to be a model's thinking."""

    end: int = 0  # in the original


Interlude = Pause | Tones  # what is played between two utterances, and not by the voice
Directive = Interlude | Say | Prosody | Retraction
