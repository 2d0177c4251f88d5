"""What can be told of a voice from its name alone."""

import re

DEFAULT_VOICE = "en_US-ljspeech-medium"
KOKORO = "kokoro:"
REMOTE = ("elevenlabs:", "cartesia:")
PRECISIONS = EXACT, FAST, LIGHT = "exact", "fast", "light"


def in_full(name: str) -> str:
    """A name such as af_bella is Kokoro's, with or without its prefix. So is a blend of such."""
    is_kokoros = re.match(r"[a-z][fm]_[a-z]+\s*([+,(:]|\Z)", name) and not name.endswith(".onnx")
    return KOKORO + name if is_kokoros else name


def is_remote(name: str) -> bool:
    """Whether a voice's name is that of a hosted one."""
    return name.startswith(REMOTE)
