"""The fields that Kokoro-FastAPI adds to OpenAI's request, from which a job is made."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from voicekit.audio.formats import Format
from voicekit.errors import InputError
from voicekit.server.fields import UNSUPPORTED, Fields
from voicekit.server.limits import Refusal
from voicekit.server.script import Part, Script
from voicekit.server.service import Service
from voicekit.speech.options import Options
from voicekit.text.markup.ssml import RATE_LIMITS, RATE_TAG, VOICE_TAG

# A language may be given as the first letter of a voice's name.
LANG_CODES = {
    "a": "en-US", "b": "en-GB", "e": "es", "f": "fr", "h": "hi", "i": "it", "j": "ja", "p": "pt-BR",
    "z": "zh",
}  # fmt: skip
MAX_VOLUME = 10
_OFF_BY_DEFAULT = ("unit_normalization",)  # so a client that sends it means nothing by it
_SSML_VOICE = r"(?i:<voice(?P<attributes>\s[^<>]{0,400})?(?<!/)>|(?P<closes></voice\s*>))"
_SSML_NAME = re.compile(r"""\sname\s*=\s*(["'])(.*?)\1""")


def language(code: str) -> str:
    """The usual code for one of Kokoro-FastAPI's."""
    return LANG_CODES.get(code.lower(), code)


class KokoroRequest:
    """One request's body. A field that would be ignored to the client's surprise is refused."""

    def __init__(self, service: Service, body: Fields) -> None:
        self._service, self._body = service, body
        self.streams = body.get("stream", True)
        self._options: dict[str, Options] = {}  # by the name in the request
        for name in ("return_download_link", "return_timing"):
            body.refuse(name, "this server keeps no copy, so save the reply")
        for name, value in body.inner("normalization_options").values.items():
            if value is False and name not in _OFF_BY_DEFAULT:
                message = f"normalization_options.{name} cannot be false: use a --lexicon instead"
                raise Refusal(400, UNSUPPORTED, message)

    def job(
        self, turns: Sequence[tuple[str, str]], audio_format: Format, pause_s: float = 0
    ) -> Script:
        """Each turn is a voice's name and a text. There is a pause between two of them."""
        volume, parts = self._body.get("volume_multiplier", 1.0), list[Part]()
        if not 0 <= volume <= MAX_VOLUME:
            raise InputError(f"volume_multiplier must be from 0 to {MAX_VOLUME}")
        for name, text in turns:
            for index, (voice, said) in enumerate(self._by_voice(name, text)):
                parts.append(Part(self._voice(voice), said, pause_s if parts and not index else 0))
        parts = parts or [Part(self._voice(turns[0][0]), "")]
        return Script(self._service, parts, audio_format, volume)

    def _by_voice(self, name: str, text: str) -> Iterator[tuple[str, str]]:
        """The text, cut wherever a tag changes the voice. Blank parts are left out."""
        patterns = [_SSML_VOICE] if self._body.get("ssml", False) else []
        if self._body.get("allow_voice_tags", False):
            patterns.append(VOICE_TAG)
            text = re.sub(RATE_TAG, _speed_tag, text)
        names, start = [name], 0  # the voice in use is the last
        for tag in re.finditer("|".join(patterns), text) if patterns else ():
            if (said := text[start : tag.start()]).strip():
                yield names[-1], said
            found, start = tag.groupdict(), tag.end()
            if found.get("voice"):
                names[-1] = found["voice"].strip()
            elif found.get("closes"):
                names = names[:-1] or names
            else:
                named = _SSML_NAME.search(found["attributes"] or "")
                names.append(named[2] if named else names[-1])
        if text[start:].strip():
            yield names[-1], text[start:]

    def _voice(self, name: str) -> Options:
        if name not in self._options:
            aliases, voices = self._body.inner("voice_aliases"), self._service.voices
            meant, rate = name, 1.0
            if isinstance(aliases.values.get(name), dict):
                alias = aliases.inner(name)
                meant, rate = alias.need("voice", str), alias.get("rate", 1.0)
            else:
                meant = aliases.get(name, name)
            code = self._body.get("lang_code", "")
            served = voices.reading(meant, language(code)) if code else voices.choose(meant)
            options = served.options(self._body.get("speed", 1.0) * rate)
            # Nobody listens to a file as it is made, so it need not start in mid-sentence.
            self._options[name] = options if self.streams else replace(options, policy="sentence")
        return self._options[name]


def _speed_tag(tag: re.Match[str]) -> str:
    """The tag that does the same in any text, and lets a sentence go on across it."""
    if not RATE_LIMITS[0] <= float(tag["rate"]) <= RATE_LIMITS[1]:
        raise InputError(f"a [rate:…] must be from {RATE_LIMITS[0]:g} to {RATE_LIMITS[1]:g}")
    return f'<speed ratio="{tag["rate"]}"/>'
