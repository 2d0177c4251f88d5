"""Ctrl-C in the command.

A KeyboardInterrupt that lands in an import can be swallowed, turn into an ImportError, or abort
an extension module. So the command just ends, except where it has a file to remove first.
"""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

STATUS = 130


class _Stopped(BaseException):
    """By the signal with this number."""


def _exit(*_: object) -> None:
    os._exit(STATUS)


def exit_at_once() -> None:
    """Have Ctrl-C end the process at once, unless the parent chose to ignore it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _exit)


@contextmanager
def unwinding() -> Iterator[None]:
    """In this block Ctrl-C, SIGTERM and a hang-up raise, so that clean-up runs before the exit."""
    from voicekit.process import system  # not above, where it would delay `exit_at_once`

    def stop(number: int, _: object) -> None:
        raise _Stopped(number)

    ending = system.STOP_SIGNALS + system.HANG_UP_SIGNALS
    before = {n: old for n in ending if (old := signal.getsignal(n)) in (_exit, signal.SIG_DFL)}
    try:
        for number in before:
            signal.signal(number, stop)
        yield
    except _Stopped as stopped:
        os._exit(128 + stopped.args[0])
    finally:
        for number, old in before.items():
            signal.signal(number, old)
