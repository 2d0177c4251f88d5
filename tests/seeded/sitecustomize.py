"""Python runs this in each process that a test starts, so that a voice's noise never varies."""

import secrets

secrets.randbits = lambda _: 0  # numpy takes its seeds from here
