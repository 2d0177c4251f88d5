"""Ctrl-C in the command.

A KeyboardInterrupt that lands in an import can be swallowed, turn into an ImportError, or abort
an extension module. So the command just ends, except where it has a file to remove first.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

STATUS = 130


def _exit(*_: object) -> None:
    os._exit(STATUS)


def exit_at_once() -> None:
    """From now on. A SIGINT that the parent chose to ignore stays ignored."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _exit)


@contextmanager
def unwinding() -> Iterator[None]:
    """In this block Ctrl-C raises KeyboardInterrupt, so that clean-up runs."""
    if signal.getsignal(signal.SIGINT) is not _exit:
        yield
        return
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        yield
    except KeyboardInterrupt:
        os._exit(STATUS)
    finally:
        signal.signal(signal.SIGINT, _exit)
