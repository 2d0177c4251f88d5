"""What the Makefile runs: `all`, `clean`, or one step after any whose artifacts it lacks."""

import subprocess
import sys

from lab import artifacts


def plan(target: str) -> list[artifacts.Step]:
    """The steps to run, in order."""
    if target == "all":
        return list(artifacts.STEPS)
    goal = next(step for step in artifacts.STEPS if step.target == target)
    lacking = {artifacts.maker(n) for n in goal.reads if not (artifacts.folder() / n).exists()}
    return [step for step in artifacts.STEPS if step in lacking or step is goal]


def main(target: str) -> int:
    """The exit status of the first step that fails, or 0."""
    if target == "clean":
        artifacts.clean()
        return 0
    for step in plan(target):
        print(f"\n== {step.script}", flush=True)
        if status := subprocess.call([sys.executable, artifacts.SOURCE / step.script]):
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1]))
    except KeyboardInterrupt:
        sys.exit(130)
