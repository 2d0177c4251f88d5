"""Windows' own Python under Wine, with voicekit installed from its wheel."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
from contextlib import contextmanager, suppress
from pathlib import Path

from support import ROOT, until

PREFIX = ROOT / ".venv/wine"
DRIVE = PREFIX / "drive_c"
BASE = DRIVE / "Python"
HOME = DRIVE / "José Díaz"  # such a name is part of the test
SCRIPTS = HOME / "voice kit/Scripts"
PYTHON, VOICEKIT, VOICE_LLM = (SCRIPTS / f"{n}.exe" for n in ("python", "voicekit", "voice-llm"))
SETTINGS = {}  # environment variables for every program
EXTRAS = "lab,opus,phone,remote,server,webrtc"
TOOLS = """anthropic cartesia[websockets] elevenlabs langchain-ollama ollama openai pytest
    pytest-timeout pytest-xdist starlette twilio uvicorn"""
NO_DISPLAY = b"Failed to create DXGI factory.\n"  # says ONNX Runtime, where Wine has none
# Extensions in Rust need this one function of a library that Wine 8 lacks.
BCRYPTPRIMITIVES = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return SystemFunction036(data, size);
}
"""


def path(file):
    """As Windows knows a file of ours."""
    if (file := Path(file)).is_relative_to(DRIVE):
        return "C:\\" + "\\".join(file.relative_to(DRIVE).parts)
    return "Z:" + str(file).replace("/", "\\")


def environment(**more):
    """For a program under Wine. It has downloads and a cache of its own."""
    ours = ("PYTHON", "VOICEKIT_", "VOICE_OUT", "PIP_FIND_LINKS", "PYTEST_", "XDG_")
    ours += ("HF_HUB_ETAG_TIMEOUT",)  # a long one is more than Windows' sockets can take
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d",
        "WINEPATH": f"{path(BASE)};{path(BASE / 'Library/bin')}",
        "KMP_AFFINITY": "disabled",  # the LLM's OpenMP would ask what Wine 8 cannot answer
        "LC_ALL": "C.UTF-8",  # for the names of files. Windows' code page is then 1252
        "HF_HUB_CACHE": path(HOME / "hub"),
        "HF_HUB_DISABLE_SYMLINKS": "1",  # as for most users. Wine only pretends to make them
        **SETTINGS,
        **more,
    }


def command(*parts):
    return ["wine", *(path(part) if isinstance(part, Path) else str(part) for part in parts)]


def run(*parts, env=None, timeout=900, **options):
    """The output goes to pipes, since Python cannot start under Wine with it in a file."""
    options.setdefault("input", b"")
    done = subprocess.run(
        command(*parts),
        env=environment(**(env or {})),
        capture_output=True,
        timeout=timeout,  # a crash hangs
        **options,
    )
    done.stderr = done.stderr.replace(NO_DISPLAY, b"")
    return done


@contextmanager
def started(*parts):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command(*parts), env=environment(), **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


class Console:
    """A program in a terminal, of which Wine makes a Windows console."""

    def __init__(self, *parts):
        self.screen = ""
        self._terminal, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 200))
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        in_terminal = "setsid", "--ctty", *command(*parts)
        self._process = subprocess.Popen(in_terminal, env=environment(), **streams)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._terminal)

    def type(self, keys):
        os.write(self._terminal, keys.encode())

    def wait_until_read(self):
        """Until then it is Linux that handles the keys."""
        until(lambda: not termios.tcgetattr(self._terminal)[3] & termios.ICANON)

    def wait_for(self, pattern):
        while not (found := re.search(pattern, self.screen)):
            assert self._read(), self.screen
        return found

    def status(self):
        while self._read():
            pass
        return self._process.wait(10)

    def _read(self):
        """Whether the program is still there."""
        assert select.select([self._terminal], [], [], 120)[0], self.screen
        with suppress(OSError):
            text = os.read(self._terminal, 1 << 16).decode(errors="replace")
            self.screen += re.sub(r"\x1b\[[\d;?]*[A-Za-z]", " ", text)
            return bool(text)
        return False


def start():
    """Wine's services would otherwise inherit the first program's pipes, and hold them open."""
    PREFIX.mkdir(parents=True, exist_ok=True)
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.run(["wineserver", "--persistent"], env=environment(), **quiet)
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment(), check=True, **quiet)


def stop():
    """End every program in our prefix."""
    for flag in ("--kill", "--wait"):
        subprocess.run(["wineserver", flag], env=environment())


def copy_checkout(folder, *without):
    """With "voicekit" left out, the wheel's is the only one that can be imported."""
    unwanted = shutil.ignore_patterns("__pycache__", *without)
    for name in ("tts", "tests", "docs", "examples"):
        shutil.copytree(ROOT / name, folder / name, ignore=unwanted)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)


def succeeded(done):
    """What it printed."""
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-9000:]
    return done.stdout.decode(errors="replace")


def _install_python():
    # 3.12 asks WMI for the system's version, which this Wine cannot answer.
    create = ["micromamba", "create", "-qy", "-c", "conda-forge", "--platform", "win-64"]
    subprocess.run([*create, "-p", BASE, "python=3.11"], check=True)
    library = DRIVE / "windows/system32/bcryptprimitives.dll"
    if not library.exists():
        compiler = ["x86_64-w64-mingw32-gcc", "-shared", "-xc", "-", "-o", library]
        subprocess.run(compiler, input=BCRYPTPRIMITIVES, text=True, check=True)
    succeeded(run(BASE / "python.exe", "-m", "venv", SCRIPTS.parent))


def build():
    """Set up the environment, or bring it up to date."""
    for program in ("wine", "micromamba", "x86_64-w64-mingw32-gcc"):
        assert shutil.which(program), f"install {program}"
    start()
    if not PYTHON.exists():
        _install_python()
    with tempfile.TemporaryDirectory() as folder:
        building = [sys.executable, "-m", "build", "-qw", "-o", folder, ROOT]
        subprocess.run(building, check=True)
        [wheel] = Path(folder).iterdir()
        install = PYTHON, "-m", "pip", "install", "--no-compile", "--only-binary=:all:"
        succeeded(run(*install, f"{path(wheel)}[{EXTRAS}]", *TOOLS.split()))
        succeeded(
            run(*install, "--force-reinstall", "--no-deps", wheel)
        )  # its version has not changed
