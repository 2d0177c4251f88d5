"""The languages. language.py is their interface, and only the one in use is imported."""

import functools
from importlib import import_module

from voicekit.language import locales
from voicekit.language.locales import UNKNOWN
from voicekit.text.languages.language import Language

# Each is a module here, which names its class PACK.
PACKS, CJK_PACKS = ("es", "de", "fr", "it", "pt", "hi"), ("zh", "ja")


def load(code: str) -> Language:
    """The language for a code such as de_CH."""
    language = locales.usual(code)
    return _load(language, "" if language in CJK_PACKS else locales.region(code))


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
    if language in CJK_PACKS:
        from voicekit.text.languages.cjk.language import CjkLanguage

        return CjkLanguage(import_module(f"{__name__}.{language}").PACK(language))
    from voicekit.text.languages.plain import Plain

    return Plain(language, region)
