"""What can be told of a voice from its name alone."""

import re

DEFAULT_VOICE = "en_US-ljspeech-medium"
KOKORO = "kokoro:"
REMOTE = ("elevenlabs:", "cartesia:")
PRECISIONS = ("exact", "fast")


def in_full(name: str) -> str:
    """A name such as af_bella is Kokoro's, with or without its prefix."""
    return KOKORO + name if re.fullmatch("[a-z][fm]_[a-z]+", name) else name


def is_remote(name: str) -> bool:
    """Whether a voice's name is that of a hosted one."""
    return name.startswith(REMOTE)
