"""The standard streams, any of which may have been closed by whoever started us."""

import os
import sys

from voicekit.errors import InputError

_NAMES = {"stdin": "standard input", "stdout": "standard output", "stderr": "standard error"}
_closed: set[str] = set()


def stand_in_for_closed() -> None:
    """Open a stand-in for each closed standard stream.

    This goes in order, so that each takes its own descriptor and no file of ours gets it.
    """
    for name in _NAMES:
        if getattr(sys, name) is None:
            _closed.add(name)
            setattr(
                sys,
                name,
                os.fdopen(os.open(os.devnull, os.O_RDWR), "r" if name == "stdin" else "w"),
            )


def need(name: str, cure: str) -> None:
    """Refuse to go on without this stream."""
    if name in _closed:
        raise InputError(f"{_NAMES[name]} is closed: {cure}")


def printable(text: str) -> str:
    """A model's text must not drive the terminal."""
    return "".join(char for char in text if char.isprintable() or char == "\n")
