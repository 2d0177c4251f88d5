"""The `voicekit` command's entry, and `python -m voicekit`."""

import sys

from voicekit.cli import ctrl_c


def main() -> int:
    """Take over Ctrl-C before anything slow is imported."""
    ctrl_c.exit_at_once()
    from voicekit.cli import commands

    return commands.main()


if __name__ == "__main__":
    sys.exit(main())
