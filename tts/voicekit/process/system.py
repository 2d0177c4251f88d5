"""All that voicekit does differently on Windows than on Linux and macOS."""

import ctypes
import errno
import io
import math
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

NICENESS = 15

if sys.platform == "win32":
    # Ctrl-C does not end a wait for a lock or a queue, so a long wait is made of short ones.
    LONGEST_WAIT_S = 0.1
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
    HANG_UP_SIGNALS: tuple[signal.Signals, ...] = ()
    KILL_SIGNAL = signal.SIGTERM  # `os.kill` then ends the process, which cannot catch it
    END_OF_INPUT_KEYS = "Ctrl-Z and Enter"
    CAN_SHARE_PORTS = False  # between the event loops of several processes
else:
    LONGEST_WAIT_S = math.inf
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
    HANG_UP_SIGNALS = (signal.SIGHUP,)
    KILL_SIGNAL = signal.SIGKILL
    END_OF_INPUT_KEYS = "Ctrl-D"
    CAN_SHARE_PORTS = True


def on_signal(number: signal.Signals, callback: Callable[[], object]) -> None:
    """Have the running event loop call this at each such signal."""
    import asyncio  # slow to import, and the command's start does not need it

    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(callback))
    else:
        loop.add_signal_handler(number, callback)


def start_python(*arguments: str, outlives_terminal: bool) -> subprocess.Popen[bytes]:
    """Start this Python with pipes for its input and output, out of the reach of Ctrl-C."""
    options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
        if outlives_terminal:
            options["creationflags"] |= subprocess.CREATE_NO_WINDOW
            options["stderr"] = subprocess.PIPE  # with a console of its own, it cannot use ours
        # A virtual environment's python.exe only starts the real one, and meanwhile holds our
        # pipes open. This goes round it, as multiprocessing does.
        options["executable"] = sys._base_executable  # noqa: SLF001
        options["env"] = os.environ | {"__PYVENV_LAUNCHER__": sys.executable}
    else:
        options["start_new_session"] = True
    child = subprocess.Popen([sys.executable, *arguments], **options)
    if child.stderr:
        pipe = os.dup(child.stderr.fileno())
        threading.Thread(target=_copy_to_stderr, args=[pipe], daemon=True).start()
    return child


def _copy_to_stderr(pipe: int) -> None:
    with suppress(OSError):
        while data := os.read(pipe, io.DEFAULT_BUFFER_SIZE):
            os.write(2, data)
    os.close(pipe)


def lower_priority() -> None:
    """Let other processes have the processor before this one."""
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, subprocess.IDLE_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)


def load_average() -> float:
    """Over the last minute. Windows keeps none, so there it is 0."""
    return 0.0 if sys.platform == "win32" else os.getloadavg()[0]


def c_function_address(name: str) -> int | None:
    """Where the system's C library has this function, if it has."""
    if sys.platform == "win32" and name == "sched_yield":
        library, name = ctypes.CDLL("kernel32"), "SwitchToThread"
    elif sys.platform == "win32":
        library = ctypes.CDLL("ntdll")  # it has what compilers call, such as __chkstk
    else:
        library = ctypes.CDLL(None)
    with suppress(AttributeError):
        return ctypes.cast(library[name], ctypes.c_void_p).value
    return None


def native_path(path: Path) -> str | bytes:
    """A path in the form in which this system keeps it, so that any name is passed on exactly."""
    return str(path) if sys.platform == "win32" else os.fsencode(path)


def short_path(path: Path) -> Path:
    """An existing path, for C code that on Windows opens only names in ASCII."""
    if sys.platform == "win32" and not str(path).isascii():
        short = ctypes.create_unicode_buffer(1 << 15)
        if ctypes.windll.kernel32.GetShortPathNameW(str(path), short, len(short)):
            return Path(short.value)
    return path


def print_utf8() -> None:
    """Print UTF-8 to pipes and files, where Windows would use a code page that has no IPA."""
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors=stream.errors)


def is_terminal(stream: TextIO) -> bool:
    """Like `isatty`, which on Windows is also true of NUL."""
    if sys.platform == "win32" and stream.isatty():
        return not isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO)
    return stream.isatty()


def is_broken_pipe(error: Exception) -> bool:
    """Whether a write failed because the reader has gone."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None  # with one, it is the name that is invalid
    return isinstance(error, BrokenPipeError)
