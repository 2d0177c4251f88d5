"""Run the lab: all of its steps, or one after any whose artifacts it lacks.

The Makefile calls this, and where there is no make it can be run with any Python from 3.11. If
that Python lacks the lab's packages, they are first installed in the checkout's .venv.
"""

import argparse
import subprocess
import sys

import lab
from lab import artifacts


def plan(target: str) -> "list[artifacts.Step]":
    """The steps to run, in order."""
    if target == "all":
        return list(artifacts.STEPS)
    goal = next(step for step in artifacts.STEPS if step.target == target)
    lacking = {artifacts.maker(n) for n in goal.reads if not (artifacts.folder() / n).exists()}
    return [step for step in artifacts.STEPS if step in lacking or step is goal]


def python_with_packages() -> str:
    """This Python if it will do, or else the checkout's own, which is set up if need be."""
    if lab.has_packages():
        return sys.executable
    if sys.version_info[:2] < lab.OLDEST_PYTHON:
        sys.exit("voicekit needs Python 3.11 or later")
    if not lab.is_installed():
        install = "-m", "pip", "install", "--disable-pip-version-check", "--prefer-binary"
        if not lab.VENV_PYTHON.exists():
            subprocess.check_call([sys.executable, "-m", "venv", lab.VENV])
        subprocess.check_call([str(lab.VENV_PYTHON), *install, "-e", ".[lab]"], cwd=lab.CHECKOUT)
        lab.STAMP.touch()
    return str(lab.VENV_PYTHON)


def main() -> None:
    """Stop at the first step that fails."""
    parser = argparse.ArgumentParser(description="Run the lab.")
    targets = ["all", *(step.target for step in artifacts.STEPS), "clean"]
    parser.add_argument("target", nargs="?", default="all", choices=targets)
    target = parser.parse_args().target
    if target == "clean":
        artifacts.clean()
        return
    python = python_with_packages()
    for step in plan(target):
        print(f"\n== {step.script}", flush=True)
        subprocess.check_call([python, artifacts.SOURCE / step.script])


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:  # it has said why
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
