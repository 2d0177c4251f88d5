"""Our errors. Each message is one line, with the cause and the cure."""

from collections.abc import Iterator
from contextlib import contextmanager


class VoicekitError(Exception):
    """Base of every error that voicekit raises."""


class InputError(VoicekitError, ValueError):
    """An argument that cannot be used."""


class OutOfMemory(VoicekitError):
    """A GPU has no room for another stream."""


def brief(error: BaseException | str) -> str:
    """Another library's error, short enough to quote in one of ours."""
    text = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return text if len(text) <= 200 else text[:199] + "…"


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Turn a failed import in this block into an error that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise VoicekitError(
            f"{error.name} is not installed: in the voicekit checkout, run pip install '.[{name}]'"
        ) from error
