"""What can be told of a voice from its name alone."""

DEFAULT_VOICE = "en_US-ljspeech-medium"
KOKORO = "kokoro:"
REMOTE = ("elevenlabs:", "cartesia:")
PRECISIONS = ("exact", "fast")


def is_remote(name: str) -> bool:
    """Whether a voice's name is that of a hosted one."""
    return name.startswith(REMOTE)
