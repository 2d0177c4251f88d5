"""The user's own replacements.

Each match becomes one private-use character before any rule runs, so no rule can read it another
way. The character says which entry it stands for, and whether it began with a capital.
"""

import functools
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import regex

from voicekit.errors import InputError
from voicekit.text.engine.cursor import Cursor, Pattern, Undecided
from voicekit.text.engine.directives import Say

FIRST = 0xF0000
ENTRY = r"[\U000f0000-\U0010ffff]"
MAX_ENTRIES = 60_000
MAX_KEY_CHARS = 100
MAX_IPA_CHARS = 200

Entries = Mapping[str, str | Mapping[str, str]]

# Chinese, Japanese and Thai have no spaces, so there an entry may start or end anywhere.
_JOINED = r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{M}\p{N}])"
_UNIT = Pattern(rf"(?s){_JOINED}+|[ \xa0\n]+|.")  # a word, a gap or a sign
# An entry does not match a part of a word, of a longer number, or of an amount such as $911.
_ENDS = Pattern(
    rf"(?:(?<!{_JOINED})|(?!{_JOINED}|['’](?!s(?!\w))\p{{L}}))(?!(?<=\d)(?:[.,:/-]\d|[%\p{{Sc}}]))"
)
_IN_NUMBER = Pattern(r"(?<=\d[.,:/-]|\p{Sc}|(?<!\w)[.-])\d")
_MARKUP = regex.compile(r"[^\p{L}\p{M}\p{N} .,'’/+-]")  # what stripping might change


class _Node:
    """A place in the tree of keys, which branches at each unit."""

    __slots__ = ("children", "entries")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.entries: dict[str | None, int] = {}  # by exact spelling, or None for any case


class Lexicon(Mapping[str, str | Mapping[str, str]]):
    """Entries match whole words or phrases in any case; one in capitals ("US") only as it is.

    Building one takes time linear in its size, and matching does not depend on its size.
    """

    def __init__(self, entries: Iterable[tuple[str, str | Say]]) -> None:
        self._entries = dict(entries)
        self._readings = [
            Say(" ".join(said.split())) if isinstance(said, str) else said
            for said in self._entries.values()
        ]
        # Each symbol in any IPA, and an entry that has it, so that a voice can check them quickly.
        self.symbols = {symbol: said.text for said in self._readings[::-1] for symbol in said.ipa}
        self._keys = [_plain(key) for key in self._entries]
        self._root, self._markup_root = _Node(), _Node()
        for index, key in enumerate(self._keys):
            for node in [self._root, *[self._markup_root] * bool(_MARKUP.search(key))]:
                for unit in map(_folded, _UNIT.whole.findall(key)):
                    node = node.children.get(unit) or node.children.setdefault(unit, _Node())
                node.entries.setdefault(key if key.isupper() else None, index)
        self.has_markup = bool(self._markup_root.children)

    def __getitem__(self, key: str) -> str | Mapping[str, str]:
        said = self._entries[key]
        return said if isinstance(said, str) else {"ipa": said.ipa}

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def entry(self, char: str) -> tuple[str, Say]:
        """The key and the reading that one of our characters stands for."""
        index = (ord(char) - FIRST) // 2
        return self._keys[index], self._readings[index]

    def run(self, source: Cursor, out: Cursor, with_markup: bool = False) -> None:
        """Copy text, with each entry as its character, as far as can be decided.

        `with_markup` says that the text has not been stripped, so that only keys with signs count.
        """
        with suppress(Undecided):
            while source.at < len(source.text):
                self._step(source, out, self._markup_root if with_markup else self._root)

    def _step(self, source: Cursor, out: Cursor, root: _Node) -> None:
        start = source.at
        for end, index in reversed(self._entries_at(source, root)):
            if source.match(_ENDS, end) and not source.match(_IN_NUMBER):
                end -= is_abbreviation(self._keys[index])  # its dot may also end the sentence
                char = chr(FIRST + 2 * index + source.text[start].isupper())
                out.add(char, [source.starts[start]], [source.ends[end - 1]])
                source.at = end
                return
        unit = source.match(_UNIT)
        assert unit
        out.take(source, start, unit.end())
        source.at = unit.end()

    def _entries_at(self, source: Cursor, node: _Node) -> list[tuple[int, int]]:
        """The end and the index of each entry whose key starts here, the shortest first."""
        at, found = source.at, []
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
    return unicodedata.normalize("NFC", " ".join(text.split())).replace("’", "'")


def _folded(unit: str) -> str:
    return " " if unit[0] in " \xa0\n" else _plain(unit).casefold()


_remembered = functools.lru_cache(maxsize=8)(Lexicon)  # an agent passes the same one every turn


def compiled(entries: Entries) -> Lexicon:
    """A caller's mapping, checked. Passing the result in its place costs nothing."""
    if isinstance(entries, Lexicon):
        return entries
    if not isinstance(entries, Mapping):
        raise InputError('a lexicon maps text to its reading, such as {"Nguyen": "win"}')
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"a lexicon may have {MAX_ENTRIES} entries, not {len(entries)}")
    return _remembered(tuple((key, _checked(key, value)) for key, value in entries.items()))


def _checked(key: object, value: object) -> str | Say:
    if isinstance(key, str) and len(key) > MAX_KEY_CHARS:
        raise InputError(f"lexicon entry {key[:20]!r}… is over {MAX_KEY_CHARS} characters")
    if isinstance(key, str) and key.strip():
        if isinstance(value, str):
            return value
        ipa = value.get("ipa") if isinstance(value, Mapping) and len(value) == 1 else None
        if isinstance(ipa, str) and len(ipa) > MAX_IPA_CHARS:
            raise InputError(f"lexicon entry {key!r} has over {MAX_IPA_CHARS} characters of IPA")
        if isinstance(ipa, str) and regex.search(r"[\p{Ll}\p{Lu}\p{Lo}]", ipa):
            return Say(_plain(key).removesuffix("." * is_abbreviation(key)), ipa)
    raise InputError(
        f'lexicon entry {key!r}: {value!r} must map text to text, or to {{"ipa": "…"}}'
    )


def is_abbreviation(key: str) -> bool:
    """Whether a key ends in a dot after a letter."""
    return key.endswith(".") and key[-2:-1].isalpha()


def is_capital(char: str) -> bool:
    """Whether a character is a capital, or stands for an entry that began with one."""
    return char.isupper() or (ord(char) >= FIRST and ord(char) % 2 == 1)
