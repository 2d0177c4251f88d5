"""How a speech is to be said."""

import os
from dataclasses import dataclass

from voicekit.errors import InputError
from voicekit.models import tts
from voicekit.process import machine
from voicekit.speech.policy import POLICIES
from voicekit.text.lexicon import Entries
from voicekit.voices.names import DEFAULT_VOICE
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
    device: str = machine.CPU  # for a voice that is given by name; only the plugins set it

    def __post_init__(self) -> None:
        if self.policy not in POLICIES:
            raise InputError(f"policy must be one of {', '.join(POLICIES)}, not {self.policy!r}")

    def loaded_voice(self) -> Voice:
        """The voice. This blocks while one that was given by name is loaded."""
        if self.voice is None or isinstance(self.voice, str | os.PathLike):
            return tts(DEFAULT_VOICE if self.voice is None else self.voice, device=self.device)
        if not isinstance(self.voice, Voice):
            kind = type(self.voice).__name__
            raise InputError(f"voice must be a name, a path or from tts(), not {kind}")
        gpu = machine.gpu_index(self.device)
        if gpu is not None and not self.voice.device.startswith(f"cuda:{gpu} "):
            raise InputError(f"{self.voice.name} is on {self.voice.device}: give `tts` the device")
        return self.voice

    def policy_for(self, voice: Voice) -> str:
        """The nearest one that this voice can follow."""
        return "clause" if self.policy == "live" and not voice.incremental else self.policy
