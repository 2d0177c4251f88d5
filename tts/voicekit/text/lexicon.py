"""The user's own replacements.

Each match becomes one private-use character before any rule runs, so no rule can read it another
way. The character says which entry it stands for, and whether it began with a capital.
"""

import functools
from collections.abc import Iterable, Mapping
from contextlib import suppress

import regex

from voicekit.errors import InputError
from voicekit.text.cursor import Cursor, Pattern, Undecided

FIRST = 0xF0000
ENTRY = r"[\U000f0000-\U0010ffff]"
MAX_ENTRIES = 60_000
MAX_KEY_CHARS = 100

# Chinese, Japanese and Thai have no spaces, so there an entry may start or end anywhere.
_JOINED = r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{M}\p{N}])"
_HEAD = Pattern(rf"(?s){_JOINED}+|.")
_ENDS = Pattern(rf"(?<!{_JOINED})|(?!{_JOINED}|(?<=\d)[.,:]\d|['’](?!s(?!\w))\p{{L}})")
_IN_NUMBER = Pattern(r"(?<=\d[.,:])\d")


class Lexicon:
    """Entries match whole words or phrases in any case; one in capitals ("US") only as it is."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._readings: list[str] = []
        self._by_head: dict[str, list[tuple[str, int, Pattern]]] = {}
        for key, reading in entries:
            self._add(" ".join(key.split()), " ".join(reading.split()))
        for rivals in self._by_head.values():
            rivals.sort(key=lambda entry: (-len(entry[0]), not entry[0].isupper()))

    def _add(self, key: str, reading: str) -> None:
        source = r"[ \xa0\n]+".join(regex.escape(word) for word in key.split())
        source = regex.sub("['’]", "['’]", source)
        head = _HEAD.whole.match(key)
        assert head
        entry = key, len(self._readings), Pattern(source if key.isupper() else f"(?i:{source})")
        self._by_head.setdefault(head[0].lower(), []).append(entry)
        self._readings.append(reading)

    def reading(self, char: str) -> str:
        """What one of our characters stands for."""
        return self._readings[(ord(char) - FIRST) // 2]

    def run(self, source: Cursor, out: Cursor) -> None:
        """Copy text, with each entry as its character, as far as can be decided."""
        if not self._readings:
            out.take(source, source.at)
            source.at = len(source.text)
        with suppress(Undecided):
            while source.at < len(source.text):
                self._step(source, out)

    def _step(self, source: Cursor, out: Cursor) -> None:
        head = source.match(_HEAD)
        assert head
        for _, index, pattern in self._by_head.get(head[0].lower(), ()):
            match = source.match(pattern)
            if match and source.match(_ENDS, match.end()) and not source.match(_IN_NUMBER):
                start, end = source.span(match)
                out.add(chr(FIRST + 2 * index + match[0][0].isupper()), [start], [end])
                source.at = match.end()
                return
        out.take(source, source.at, head.end())
        source.at = head.end()


_remembered = functools.lru_cache(maxsize=8)(Lexicon)  # an agent passes the same one every turn


def compiled(entries: Mapping[str, str]) -> Lexicon:
    """A caller's mapping, checked."""
    if not isinstance(entries, Mapping):
        raise InputError('a lexicon maps text to its reading, such as {"Nguyen": "win"}')
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"a lexicon may have {MAX_ENTRIES} entries, not {len(entries)}")
    for key, reading in entries.items():
        if not (isinstance(key, str) and isinstance(reading, str) and key.strip()):
            raise InputError(f"lexicon entry {key!r}: {reading!r} must map text to text")
        if len(key) > MAX_KEY_CHARS:
            raise InputError(f"lexicon entry {key[:20]!r}… is over {MAX_KEY_CHARS} characters")
    return _remembered(tuple(entries.items()))


def is_capital(char: str) -> bool:
    """Whether a character is a capital, or stands for an entry that began with one."""
    return char.isupper() or (ord(char) >= FIRST and ord(char) % 2 == 1)
