"""How a speech is to be said."""

import os
from dataclasses import dataclass

from voicekit.errors import InputError
from voicekit.models import tts
from voicekit.speech.scheduler import POLICIES
from voicekit.text.lexicon import Entries
from voicekit.voices.voice import Voice

AnyVoice = Voice | str | os.PathLike[str] | None


@dataclass(frozen=True)
class Options:
    """The keyword arguments of `speak`. The voice checks those that are for it."""

    voice: AnyVoice = None
    sid: int | str = 0
    speed: float = 1.0
    policy: str = "live"
    lexicon: Entries | None = None

    def __post_init__(self) -> None:
        if self.policy not in POLICIES:
            raise InputError(f"policy must be one of {', '.join(POLICIES)}, not {self.policy!r}")

    def loaded_voice(self) -> Voice:
        """This blocks while a voice that was given by name is loaded."""
        if self.voice is None or isinstance(self.voice, str | os.PathLike):
            return tts() if self.voice is None else tts(self.voice)
        if not isinstance(self.voice, Voice):
            kind = type(self.voice).__name__
            raise InputError(f"voice must be a name, a path or from tts(), not {kind}")
        return self.voice

    def policy_for(self, voice: Voice) -> str:
        """The nearest one that this voice can follow."""
        return "clause" if self.policy == "live" and not voice.incremental else self.policy
