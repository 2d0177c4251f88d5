"""The user's own replacements.

The text is left as it is, so the rules see the same neighbours with a lexicon as without. The
reader asks at each place whether an entry starts there, and lets no rule read into one.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import regex

from voicekit.errors import InputError
from voicekit.text.characters import normalized
from voicekit.text.engine.cursor import Cursor, Pattern
from voicekit.text.engine.directives import Say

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
_INSIDE = regex.compile(rf"(?<={_JOINED}){_JOINED}|(?<=\d[.,:/-]|\p{{Sc}}|(?<!\w)[.-])\d")
_MARKUP = regex.compile(r"[^\p{L}\p{M}\p{N} .,'’/+-]")  # what stripping might change


class _Node:
    """A place in the tree of keys, which branches at each unit."""

    __slots__ = ("children", "entries")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.entries: dict[str | None, int] = {}  # by exact spelling, or None for any case


class Entry(NamedTuple):
    """A lexicon's entry that has been found in a text."""

    end: int  # before an abbreviation's last dot, which may also end the sentence
    said: Say
    is_abbreviation: bool


class Lexicon(Mapping[str, str | Mapping[str, str]]):
    """Entries match whole words or phrases in any case, with two exceptions.

    One in capitals ("US") matches only as it is. A name ("Nice") does not match a common word in
    lower case. Building one takes time linear in its size; matching does not depend on its size.
    """

    def __init__(self, entries: Iterable[tuple[str, str | Say]]) -> None:
        self._entries = dict(entries)
        self._readings = [
            Say(" ".join(normalized(said).split())) if isinstance(said, str) else said
            for said in self._entries.values()
        ]
        # Each symbol in any IPA, and an entry that has it, so that a voice can check them quickly.
        self.symbols = {symbol: said.text for said in self._readings[::-1] for symbol in said.ipa}
        self._keys = [_plain(key) for key in self._entries]
        self._root, self._markup_root = _Node(), _Node()
        for index, key in enumerate(self._keys):
            roots = [self._root, self._markup_root] if _MARKUP.search(key) else [self._root]
            for node in roots:
                for unit in map(_folded, _UNIT.whole.findall(key)):
                    node = node.children.get(unit) or node.children.setdefault(unit, _Node())
                node.entries.setdefault(key, index)
                if not key.isupper():
                    node.entries.setdefault(None, index)
        self.has_markup = bool(self._markup_root.children)
        self._initials = {unit[0] for unit in self._root.children}

    def __getitem__(self, key: str) -> str | Mapping[str, str]:
        said = self._entries[key]
        return said if isinstance(said, str) else {"ipa": said.ipa}

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def entry_at(
        self, text: Cursor, at: int, is_common: Callable[[str], bool], with_markup: bool = False
    ) -> Entry | None:
        """The longest one that starts here. Raises Undecided if it is too early to say.

        `with_markup` says that the text has not been stripped, so that only keys with signs count.
        """
        if _folded(text.text[at])[:1] not in self._initials or _INSIDE.match(text.text, at):
            return None
        node, end, found = self._markup_root if with_markup else self._root, at, []
        while node.children and (unit := text.match(_UNIT, end)):
            if not (child := node.children.get(_folded(unit[0]))):
                break
            node, end = child, unit.end()
            if (index := self._index(node, _plain(text.text[at:end]), is_common)) is not None:
                found.append((end, index))
        for end, index in reversed(found):
            if text.match(_ENDS, end):
                dotted = _is_abbreviation(self._keys[index])
                return Entry(end - 1 if dotted else end, self._readings[index], dotted)
        return None

    def _index(self, node: _Node, written: str, is_common: Callable[[str], bool]) -> int | None:
        index = node.entries.get(written, node.entries.get(None))
        is_name = index is not None and self._keys[index].istitle()
        if is_name and written.islower() and all(map(is_common, written.split())):
            return None
        return index


def _plain(text: str) -> str:
    return " ".join(normalized(text).split()).replace("’", "'")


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
    if isinstance(key, str) and _plain(key):
        if isinstance(value, str):
            return value
        ipa = value.get("ipa") if isinstance(value, Mapping) and len(value) == 1 else None
        if isinstance(ipa, str) and len(ipa) > MAX_IPA_CHARS:
            raise InputError(f"lexicon entry {key!r} has over {MAX_IPA_CHARS} characters of IPA")
        if isinstance(ipa, str) and regex.search(r"[\p{Ll}\p{Lu}\p{Lo}]", ipa):
            text = _plain(key)
            return Say(text.removesuffix(".") if _is_abbreviation(key) else text, ipa)
    raise InputError(
        f'lexicon entry {key!r}: {value!r} must map text to text, or to {{"ipa": "…"}}'
    )


def _is_abbreviation(key: str) -> bool:
    """Whether a key ends in a dot after a letter."""
    return key.endswith(".") and key[-2:-1].isalpha()
