"""Languages other than English: a pack for each, over rules that they share."""

from __future__ import annotations

import functools
from importlib import import_module
from typing import TYPE_CHECKING

from voicekit.runtime import locales

if TYPE_CHECKING:
    from voicekit.text.languages.pack import Pack

PACKS = {"es": "spanish", "de": "german", "fr": "french"}  # each module has a class `Language`


def load(code: str) -> Pack | None:
    """The pack for a code such as de_CH, if there is one. Only it is imported."""
    language, *others = locales.parts(code)
    region = next((part.upper() for part in others if len(part) == 2 or part.isdigit()), "")
    return _load(language, region) if language in PACKS else None


@functools.lru_cache(maxsize=64)
def _load(language: str, region: str) -> Pack:
    pack: Pack = import_module(f"{__name__}.{PACKS[language]}").Language(language, region)
    return pack
