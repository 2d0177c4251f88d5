"""The `voicekit` command's entry, and `python -m voicekit`."""

import sys

from voicekit import ctrl_c


def main() -> int:
    """Take over Ctrl-C before anything slow is imported."""
    ctrl_c.exit_at_once()
    from voicekit import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
