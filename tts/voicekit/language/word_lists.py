"""Word lists, which are kept in a TOML file beside the module that uses them.

[words]    sets of words:         determiners = ["a", "the"]
[nouns]    the same, with their English plurals added
[tables]   from a word to one:    titles = [["dr", "Doctor"]]
[rows]     from a word to more:   units = [["ft", "foot", "feet"]]
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Lists(Generic[T]):
    """Each list is an attribute."""

    def __init__(self, lists: Mapping[str, T]) -> None:
        vars(self).update(lists)

    def __getattr__(self, name: str) -> T:
        raise AttributeError(f"there is no word list {name!r}")

    def __setattr__(self, name: str, value: T) -> None:
        vars(self)[name] = value


class WordLists(NamedTuple):
    """The word lists in one file."""

    words: Lists[frozenset[str]]
    tables: Lists[dict[str, str]]
    rows: Lists[dict[str, list[str]]]


def beside(module: str) -> WordLists:
    """The lists in the TOML file beside the module with this `__file__`."""
    found = tomllib.loads(Path(module).with_suffix(".toml").read_text(encoding="utf-8"))
    words, nouns, tables, rows = (found.get(k, {}) for k in ("words", "nouns", "tables", "rows"))
    for name, singulars in nouns.items():
        plurals = (w + ("es" if w.endswith(("s", "x", "ch", "sh")) else "s") for w in singulars)
        words[name] = [*words.get(name, ()), *singulars, *plurals]
    return WordLists(
        Lists({name: frozenset(each) for name, each in words.items()}),
        Lists({name: dict(pairs) for name, pairs in tables.items()}),
        Lists({name: {key: rest for key, *rest in each} for name, each in rows.items()}),
    )
