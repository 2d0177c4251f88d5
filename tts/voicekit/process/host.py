"""Living in another program's process, which may fork or exit at any moment.

Both are fatal while one of our threads is in native code. After a fork, the child inherits locks
and half-changed state from a thread that it does not have. At exit, a daemon thread that returns
from C++ is unwound through frames that forbid it, and the process aborts. So every such call is
made inside `native_call`, and a fork or an exit first waits for those calls to return.
"""

import atexit
import logging  # noqa: F401 - so that its fork hook, which takes a lock, runs after ours
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from voicekit.errors import VoicekitError
from voicekit.process.doorbell import Doorbell

MAX_WAIT_S = 10.0  # a window takes milliseconds; an uncut voice's longest sentence, seconds

_entry_lock = threading.RLock()  # held to begin a call, and by a thread that forks or exits
_inside: set[int] = set()  # the threads that are in a call
_left = Doorbell()  # rung by each of them as it leaves
_forked_too_soon = False


@contextmanager
def native_call() -> Iterator[None]:
    """Hold off any fork or exit during this block. It must not wait for another such block."""
    if _forked_too_soon:
        raise VoicekitError(
            "this process was forked while a model was busy in its parent: "
            "fork before using voicekit, or use multiprocessing's spawn method"
        )
    if (me := threading.get_ident()) in _inside:
        yield
        return
    try:
        with _entry_lock:
            _inside.add(me)
        yield
    finally:
        _inside.discard(me)
        _left.ring()


@contextmanager
def setting(name: str, value: str) -> Iterator[None]:
    """An environment variable for one import, so that the host's other libraries never see it."""
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        os.environ.pop(name) if before is None else os.environ.update({name: before})


def after_fork(reset: Callable[[], None]) -> Callable[[], None]:
    """Have this called in each forked child, to replace what belonged to the parent's threads."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)
    return reset


def _stop_native_calls() -> None:
    _entry_lock.acquire()
    _left.wait_for(lambda: _inside <= {threading.get_ident()}, MAX_WAIT_S)


def _reset_in_child() -> None:
    global _entry_lock, _left, _forked_too_soon
    _entry_lock, _left = threading.RLock(), Doorbell()
    _forked_too_soon |= bool(_inside - {threading.get_ident()})
    _inside.intersection_update({threading.get_ident()})


class _LastExitHandler:
    """Stops native calls for good, but after the host's exit handlers, which may still speak.

    `atexit` cannot put a handler last. But it lets go of its handlers only once all have run.
    """

    exiting = False

    def __call__(self) -> None:
        self.exiting = True

    def __del__(self) -> None:
        if self.exiting:
            _stop_native_calls()


atexit.register(_LastExitHandler())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_stop_native_calls,
        after_in_parent=lambda: _entry_lock.release(),
        after_in_child=_reset_in_child,
    )
