"""The names of blends: af_bella(2)+af_sky(1), af_bella+af_sky, or af_bella:60,af_sky:40."""

import math
import re
from collections.abc import Iterable

from voicekit.errors import InputError
from voicekit.voices.names import KOKORO

MAX_PARTS = 64
MAX_CHARS = 10_000
# A path may have any of the signs in it, so it is known by its ending.
_PART = re.compile(
    rf"\s*(?:{KOKORO})?(?P<name>[\w-]+|.+?\.bin)\s*"
    r"(?:\((?P<bracketed>[^()]*)\)|:(?P<weight>[^+,/\\]*))?\s*(?:[+,](?=.)|\Z)",
    re.IGNORECASE,
)
_WEIGHT = re.compile(r"\s*(\d+(\.\d*)?|\.\d+)%?\s*")


def parse(name: str) -> list[tuple[str, float]]:
    """Each part with its share, where the shares add up to 1. It is empty if this is no blend."""
    parts, at = [], 0
    while at < len(name) <= MAX_CHARS and (found := _PART.match(name, at)):
        parts.append((found["name"], found["bracketed"] or found["weight"]))
        at = found.end()
    has_weight = any(_WEIGHT.fullmatch(weight or "") for _, weight in parts)
    if at < len(name) or (len(parts) < 2 and not has_weight):
        return []
    if len(parts) > MAX_PARTS:
        raise InputError(f"a blend may have {MAX_PARTS} parts")
    weights = [_weight(part, weight or "1") for part, weight in parts]
    if not 0 < (total := sum(weights)) < math.inf:
        raise InputError("a blend needs a weight that is over 0")
    return [(part, weight / total) for (part, _), weight in zip(parts, weights, strict=True)]


def name_of(parts: Iterable[tuple[str, float]]) -> str:
    """A blend's name, which is the same for every way of writing its shares."""
    return KOKORO + "+".join(f"{name.removeprefix(KOKORO)}({share:.3g})" for name, share in parts)


def _weight(part: str, written: str) -> float:
    if not _WEIGHT.fullmatch(written):
        raise InputError(f"the weight of {part[:80]} must be a number from 0, not {written[:20]!r}")
    return float(written.strip().removesuffix("%"))
