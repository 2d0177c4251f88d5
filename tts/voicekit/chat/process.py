"""Starting, finding and stopping the local chat server.

The background server holds a file lock for as long as it lives, so a record left by a crash or
a reboot is never mistaken for a server, and its process number is never signalled.
"""

import json
import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from voicekit.errors import VoicekitError
from voicekit.model_files import cache
from voicekit.process import system
from voicekit.process.doorbell import Doorbell

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


@dataclass(frozen=True)
class Server:
    """A server that answers."""

    url: str
    model: str
    pid: int


def path(kind: str) -> Path:
    """The path of one of the server's files."""
    cache.root().mkdir(parents=True, exist_ok=True)
    return cache.root() / f"voice-llm.{kind}"


def running() -> Server | None:
    """The background server, if there is one."""
    try:
        # The wait is for another process that is making this same check.
        with FileLock(path("alive")).acquire(timeout=0.002, poll_interval=0.001):
            return None
    except Timeout:
        return Server(**json.loads(path("json").read_bytes()))


def current_url() -> str | None:
    """Where `chat_stream` goes."""
    if given := os.environ.get("VOICE_LLM_URL", "").strip():
        return given
    return server.url if (server := running()) else None


def up(model: str | None = None, port: int = 0) -> Server:
    """The background server, started if need be."""
    with FileLock(path("control")):
        if not (server := running()):
            return _start(model, port, "background")[1]
    if model not in (None, server.model) or (port and f":{port}/" not in server.url):
        raise VoicekitError(f"{server.model} is up at {server.url}: run `voice-llm down` first")
    return server


def down() -> bool:
    """Stop the background server, and say whether there was one."""
    with FileLock(path("control")):
        if not (server := running()):
            return False
        os.kill(server.pid, system.KILL_SIGNAL)  # it keeps nothing, and may be stalled
        with FileLock(path("alive")):
            return True


@contextmanager
def available() -> Iterator[None]:
    """Give `chat_stream` a server: the user's, or else one that lives as long as the block."""
    if current_url():
        yield
        return
    child, server = _start(None, 0, "parent")
    with child:
        os.environ["VOICE_LLM_URL"] = server.url
        try:
            yield
        finally:
            del os.environ["VOICE_LLM_URL"]
            child.kill()


def _start(model: str | None, port: int, lifetime: str) -> tuple[subprocess.Popen[bytes], Server]:
    model = model or os.environ.get("VOICE_LLM_MODEL") or DEFAULT_MODEL
    daemon = "-P", "-m", "voicekit.chat.daemon", model, str(port), lifetime
    child = system.start_python(*daemon, outlives_terminal=lifetime == "background")
    try:
        assert child.stdout
        answer = json.loads(_read_line(child.stdout) or "{}")
        if "url" not in answer:
            died = "the chat server died as it started: check that 2 GB of memory are free"
            raise VoicekitError(answer.get("error", died))
    except BaseException:
        with child:
            child.kill()
        raise
    return child, Server(**answer)


def _read_line(pipe: IO[bytes]) -> bytes:
    """A thread does the reading, since on Windows Ctrl-C does not end a read."""
    lines: list[bytes] = []
    doorbell = Doorbell()

    def read() -> None:
        lines.append(pipe.readline())
        doorbell.ring()

    threading.Thread(target=read, daemon=True).start()
    doorbell.wait_for(lambda: lines)
    return lines[0]
