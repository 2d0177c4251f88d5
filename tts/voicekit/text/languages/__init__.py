"""The languages. language.py is their interface, and only the one in use is imported."""

import functools
from importlib import import_module

from voicekit.language import locales
from voicekit.language.locales import UNKNOWN
from voicekit.text.languages.language import Language

PACKS = ("es", "de", "fr")  # each is a module here, which names its class PACK


def load(code: str) -> Language:
    """The language for a code such as de_CH."""
    language, *others = locales.parts(code)
    region = next((part.upper() for part in others if len(part) == 2 or part.isdigit()), "")
    has_rules = language in (*PACKS, "en")
    return _load(language, region if has_rules else "")


@functools.lru_cache(maxsize=64)
def _load(language: str, region: str) -> Language:
    if language == "en":
        from voicekit.text.languages.en.language import English

        return English(region)
    if language == UNKNOWN:
        from voicekit.text.languages.unknown import Unknown

        return Unknown()
    if language in PACKS:
        from voicekit.text.languages.cldr.language import CldrLanguage

        return CldrLanguage(import_module(f"{__name__}.{language}").PACK(language, region))
    from voicekit.text.languages.plain import Plain

    return Plain(language)
