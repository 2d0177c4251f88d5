"""The voices that are served, and which of them a request gets."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from voicekit.errors import InputError
from voicekit.language import locales
from voicekit.server.limits import Refusal
from voicekit.speech.options import Options
from voicekit.voices import blends, families
from voicekit.voices.names import KOKORO
from voicekit.voices.voice import Voice

MAX_LOGGED = 100  # mismatches of different kinds
# Names that ask for no voice of ours: OpenAI's, and the ids of ElevenLabs and of Cartesia.
_HOSTED = re.compile(
    r"(?i)|any|default|alloy|ash|ballad|cedar|coral|echo|fable|marin|nova|onyx|sage|shimmer|verse"
    r"|[a-z0-9]{20}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
MAX_CODE_CHARS = 35  # as BCP 47 advises

_log = logging.getLogger("voicekit.server")


class VoiceFlag(NamedTuple):
    """[ALIAS=]VOICE[#SPEAKER]."""

    alias: str
    voice: str
    speaker: str

    @classmethod
    def parse(cls, given: str) -> "VoiceFlag":
        """A file's name may have either sign in it."""
        alias, speaker = "", ""
        if (named := re.match(r"([^/\\=]+)=", given)) and not _is_file(given):
            alias, given = named[1], given[named.end() :]
        if "#" in given and not given.lower().endswith((".onnx", ".bin")):
            given, _, speaker = given.rpartition("#")
        return cls(alias, given, speaker)

    def served(self, load: Callable[[str], Voice]) -> list["Served"]:
        """Its one voice, or else all that it offers, under their bare names."""
        if not (voices := families.offered(self.voice, load)):
            return [Served.of(load(self.voice), self.alias, self.speaker)]
        if self.alias or self.speaker:
            raise InputError(f"{self.voice} is many voices, so it takes no alias or speaker")
        return [Served.of(voice, voice.name.removeprefix(KOKORO)) for voice in voices]


class Served(NamedTuple):
    """One speaker of one voice, under the name by which clients know it."""

    name: str
    voice: Voice
    sid: int

    @classmethod
    def of(cls, voice: Voice, alias: str = "", speaker: str = "") -> "Served":
        """Serve a voice's named speaker, or else its default one."""
        sid = _sid(voice, speaker) if speaker else voice.default_sid
        if sid is None:
            raise InputError(
                f"{voice.name} has no speaker {speaker!r}: give a name from its configuration, "
                f"or a number under {voice.speakers}"
            )
        name = f"{voice.name}#{speaker}" if speaker else voice.name
        return cls(alias or name, voice, sid)

    @property
    def url_name(self) -> str:
        """The name, for clients that put it into a URL's path without quoting it."""
        return re.sub(r"[#?/\\%\s]", "~", self.name)

    def options(self, speed: float = 1.0, policy: str = "live") -> Options:
        """The options for a speech by this speaker."""
        return Options(self.voice, self.sid, speed, policy)


class Voices:
    """A request only ever chooses among these, or blends them. The first is the default."""

    def __init__(self, served: Sequence[Served], on_mismatch: Callable[[], None]) -> None:
        self.named = {each.name: each for each in served}
        self._known = {each.voice.name: Served.of(each.voice) for each in served}
        self._known |= {each.url_name: each for each in served} | self.named
        self._on_mismatch = on_mismatch
        self._logged: set[tuple[str, str]] = set()

    def choose(self, name: str, language: str = "", speaker: str = "") -> Served:
        """Find a request's voice.

        A hosted service's name, or none, gets the voice that is nearest to the language.
        The language's region then chooses that voice's readings.
        """
        wanted = _parts(language)
        nearest = max(self.named.values(), key=lambda each: _likeness(each.voice, wanted))
        chosen = self._find(name)
        if not (chosen or _HOSTED.fullmatch(name)):
            chosen = self._blend(name)
        if wanted and not _likeness(nearest.voice, wanted):
            raise self._refusal("language_not_supported", f"no voice speaks {wanted[0]!r}")
        chosen = chosen or nearest
        if wanted and not _likeness(chosen.voice, wanted):
            self._mismatch(chosen, wanted[0])
        elif wanted and chosen.voice.speaks(language) and len(language) <= MAX_CODE_CHARS:
            chosen = chosen._replace(voice=chosen.voice.in_region(language))
        if (sid := _sid(chosen.voice, speaker) if speaker else chosen.sid) is None:
            raise Refusal(400, "voice_not_found", f"{chosen.name} has no speaker {speaker[:80]!r}")
        return chosen._replace(sid=sid)

    def reading(self, name: str, language: str) -> Served:
        """Like `choose`, but the voice must read in this language, though it be not its own."""
        locales.check(language)
        is_spoken = any(each.voice.speaks(language) for each in self.named.values())
        is_named = self._find(name) or not _HOSTED.fullmatch(name)
        chosen = self.choose(name, language if is_spoken and not is_named else "")
        try:
            return chosen._replace(voice=chosen.voice.reading(language))
        except InputError as error:
            raise self._refusal("language_not_supported", f"lang_code: {error}") from error

    def _find(self, name: str) -> Served | None:
        return self._known.get(name) or self._known.get(KOKORO + name)

    def _blend(self, name: str) -> Served:
        """Of loaded voices. Any other name is refused."""
        parts, voices = blends.parse(name), []
        if parts and (loaded := self._find(blends.name_of(parts))):
            return loaded
        for part, share in parts or [(name, 1)]:
            if not (served := self._find(part)):
                raise self._refusal("voice_not_found", f"there is no voice {part[:80]!r}")
            voices.append((served.voice, share))
        return Served.of(voices[0][0].blend(voices))

    def _refusal(self, code: str, cause: str) -> Refusal:
        listed = ", ".join(f"{name} ({each.voice.locale})" for name, each in self.named.items())
        return Refusal(400, code, f"{cause}: this server has {listed}")

    def _mismatch(self, chosen: Served, language: str) -> None:
        self._on_mismatch()
        if (chosen.name, language) not in self._logged and len(self._logged) < MAX_LOGGED:
            self._logged.add((chosen.name, language))
            _log.warning(
                "a request for the language %s named %s, which speaks %s: have the client name "
                "a voice of that language, or none",
                *(language, chosen.name, chosen.voice.locale),
            )


def in_regions(voices: list[Served], languages: Sequence[str]) -> list[Served]:
    """Each voice in the region that `--language` gives for its language, if it does."""
    for language in languages:
        locales.check(language)
        if not any(each.voice.speaks(language) for each in voices):
            raise InputError(f"no voice speaks {language}: add one with --voice")
        voices = [
            each._replace(voice=each.voice.in_region(language))
            if each.voice.speaks(language)
            else each
            for each in voices
        ]
    return voices


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except OSError:  # such as a name that is too long
        return False


def _sid(voice: Voice, speaker: str) -> int | None:
    """Names come first, since they may be numbers too."""
    for names in (voice.speaker_names, [str(sid) for sid in range(voice.speakers)]):
        if speaker in names:
            return names.index(speaker)
    return None


def _parts(language: str) -> list[str]:
    """Empty for anything but a language's code, such as "auto"."""
    parts = locales.parts(language)
    return parts if re.fullmatch("[a-z]{2,3}", parts[0]) else []


def _likeness(voice: Voice, wanted: list[str]) -> int:
    """2 for the same language and region, 1 for the same language, and else 0."""
    own = _parts(voice.locale)
    if not own or own[:1] != wanted[:1]:
        return 0
    return 2 if own == wanted else 1
