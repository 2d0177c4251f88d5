"""The user's own replacements.

Each match becomes one private-use character before any rule runs, so no rule can read it another
way. The character says which entry it stands for, and whether it began with a capital.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from voicekit.errors import InputError
from voicekit.text.cursor import Cursor, Pattern, Undecided

FIRST = 0xF0000
ENTRY = r"[\U000f0000-\U0010ffff]"
MAX_ENTRIES = 60_000
MAX_KEY_CHARS = 100

# Chinese, Japanese and Thai have no spaces, so there an entry may start or end anywhere.
_JOINED = r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{M}\p{N}])"
_UNIT = Pattern(rf"(?s){_JOINED}+|[ \xa0\n]+|.")  # a word, a gap or a sign
_ENDS = Pattern(rf"(?<!{_JOINED})|(?!{_JOINED}|(?<=\d)[.,:]\d|['’](?!s(?!\w))\p{{L}})")
_IN_NUMBER = Pattern(r"(?<=\d[.,:])\d")


class _Node:
    """A place in the tree of keys, which branches at each unit."""

    __slots__ = ("children", "entries")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.entries: dict[str | None, int] = {}  # by exact spelling, or None for any case


class Lexicon(Mapping[str, str]):
    """Entries match whole words or phrases in any case; one in capitals ("US") only as it is.

    Building one takes time linear in its size, and matching does not depend on its size.
    """

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._entries = dict(entries)
        self._readings = [" ".join(reading.split()) for reading in self._entries.values()]
        self._root = _Node()
        for index, key in enumerate(self._entries):
            node, key = self._root, _plain(key)
            for unit in map(_folded, _UNIT.whole.findall(key)):
                node = node.children.get(unit) or node.children.setdefault(unit, _Node())
            node.entries.setdefault(key if key.isupper() else None, index)

    def __getitem__(self, key: str) -> str:
        return self._entries[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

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
        start = source.at
        for end, index in reversed(self._entries_at(source)):
            if source.match(_ENDS, end) and not source.match(_IN_NUMBER):
                char = chr(FIRST + 2 * index + source.text[start].isupper())
                out.add(char, [source.starts[start]], [source.ends[end - 1]])
                source.at = end
                return
        unit = source.match(_UNIT)
        assert unit
        out.take(source, start, unit.end())
        source.at = unit.end()

    def _entries_at(self, source: Cursor) -> list[tuple[int, int]]:
        """The end and the index of each entry whose key starts here, the shortest first."""
        node, at, found = self._root, source.at, []
        while node.children and (unit := source.match(_UNIT, at)):
            if not (child := node.children.get(_folded(unit[0]))):
                break
            node, at = child, unit.end()
            if node.entries:
                written = _plain(source.text[source.at : at])
                if (index := node.entries.get(written, node.entries.get(None))) is not None:
                    found.append((at, index))
        return found


def _plain(text: str) -> str:
    return " ".join(text.split()).replace("’", "'")


def _folded(unit: str) -> str:
    return " " if unit[0] in " \xa0\n" else unit.casefold().replace("’", "'")


_remembered = functools.lru_cache(maxsize=8)(Lexicon)  # an agent passes the same one every turn


def compiled(entries: Mapping[str, str]) -> Lexicon:
    """A caller's mapping, checked. Passing the result in its place costs nothing."""
    if isinstance(entries, Lexicon):
        return entries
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
