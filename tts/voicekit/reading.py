"""What the text front end hands to a voice."""

from typing import NamedTuple


class Sound(NamedTuple):
    """A part of a reading's text whose pronunciation is given, as a dictionary would print it."""

    start: int
    end: int
    ipa: str


class Reading(NamedTuple):
    """A word as it is spoken, with the punctuation after it."""

    text: str
    sounds: tuple[Sound, ...] = ()  # in order; the rest of the text is the phonemizer's to read
    rate: float = 1.0  # times the speech's own speed
