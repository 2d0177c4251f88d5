"""A kind of markup, what takes its place, and what is remembered while stripping.

Layout is kept as three kinds of white space:

    "\\n"      a line break, which may be only a wrapped line
    BREAK     the edge of a heading, a list item or a table row
    HIDDEN    the start, and again the end, of a block that was left out
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import regex

from voicekit.text.engine.cursor import Match, Pattern
from voicekit.text.engine.directives import Directive, Prosody
from voicekit.text.languages.language import Language

BREAK = "\u2028"
HIDDEN = "\u2029"
LINE_END = r"(?![^\r\n])"

_LAST_WORD = regex.compile(r"(?r)([\p{L}\p{N}_'’]*) *\Z")
_PLAIN_PROSODY = Prosody()


ProsodyStack = tuple[Prosody, "ProsodyStack"] | None  # the innermost, and the rest


@dataclass
class State:
    """Every field is immutable, so a shallow copy is a snapshot."""

    language: Language
    before: str = ""  # the end of what has been given out
    line_start: bool = True
    line_end: str = "\n"  # what the end of this line becomes
    parted: bool = False  # whether something was dropped that must not glue two words
    thought: bool = False  # whether a model's thinking has been seen
    spelling: tuple[str, str] | None = None  # the kind and form of a <spell> that a pause has cut
    code: str = ""  # the backticks that will close the open code span
    emphasized: bool = False  # whether a single star is open
    stray_fence: bool = False  # whether a fence was opened in mid-line, and so hid nothing
    math: str = ""  # what will close the open formula
    groups: tuple[str, ...] = ()  # what each open brace of the formula belongs to
    limits: bool = False  # whether a sub- or superscript here is a limit, as of a sum
    cell: str = ""  # the end of this table cell's text
    row: tuple[str, ...] = ()  # this line's earlier cells
    row_above: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # the names in the open table's head
    prosody: Prosody = _PLAIN_PROSODY
    outer_prosody: ProsodyStack = None  # what was in force before each tag that is open

    @property
    def last_word(self) -> str:
        """The word just before, unless a sign or a line break has come between."""
        found = _LAST_WORD.search(self.before)
        return found[1] if found else ""

    @property
    def last_sign(self) -> str:
        """The last character that is not a space. A line's start counts as a line break."""
        return self.before.rstrip(" ")[-1:].replace(BREAK, "\n").replace(HIDDEN, "\n") or "\n"


class Skip(NamedTuple):
    """A hidden block, which lasts until this pattern. `edge` stands for its start and end."""

    until: str
    edge: str = ""
    is_block: bool = False  # whether a program is told of it
    must_close: bool = False  # if so, an opener whose end never comes is no opener


BRACKETS_CLOSE = "<brackets>"  # for `until`: the bracket that the match ends in, or else the next


def block(until: str = "", must_close: bool = False) -> Skip:
    """A hidden block. With no `until`, it is only the match."""
    return Skip(until, HIDDEN, True, must_close)


class Keep(NamedTuple):
    """The match's group "kept" is copied as it is, between these."""

    before: str = ""
    after: str = ""


class Direct(NamedTuple):
    """The match becomes a directive. `written` is the part of it that is said or dialed."""

    directive: Directive
    written: tuple[int, int] | None = None


Result = str | Skip | Keep | Direct


class Markup:
    """One kind of markup.

    `becomes` may give None, to leave the match to a later kind. Otherwise it may change the state.

    `first` has the characters that it can start with. `when` is asked first, and saves waiting
    for text that the state already rules out.
    """

    def __init__(
        self,
        first: str,
        pattern: str,
        becomes: Result | Callable[[Match, State], Result | None] = "",
        when: Callable[[State], object] | None = None,
    ) -> None:
        self.first = first
        self.pattern = Pattern(pattern)
        self.becomes = becomes if callable(becomes) else lambda match, state: becomes
        self.when = when


def at_line_start(state: State) -> bool:
    """A `when` condition that holds at the start of a line."""
    return state.line_start


def names_signs(state: State) -> bool:
    """A `when` condition that holds where signs are read by name."""
    return state.language.names_signs


def parting(match: Match, state: State) -> str:
    """A `becomes` function that gives a space if words would be glued, and else nothing."""
    state.parted = True
    return ""
