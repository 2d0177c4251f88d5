"""A kind of markup, what takes its place, and what is remembered while stripping.

Layout is kept as three kinds of white space:

    "\\n"      a line break, which may be only a wrapped line
    BREAK     the edge of a heading, a list item or a table row
    HIDDEN    the start, and again the end, of a block that was left out
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import regex

from voicekit.text.engine.cursor import REACH, Match, Pattern
from voicekit.text.engine.directives import Directive, Prosody
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.languages.language import Language

BREAK = "\u2028"
HIDDEN = "\u2029"
PARAGRAPH = f"{BREAK}\n{BREAK}"  # as a blank line is, whatever stands around it
LINE_END = r"(?![^\r\n])"
MAX_BLOCK_CHARS = 100_000  # an opener whose end does not come within this many hides nothing
# After a tag, these fail if it is a word of its sentence: "<think> tags", and "use <think> to".
_NOT_CALLED = r"(?! (?:tag|element|block)s?(?!\w))"
NOT_MENTIONED = _NOT_CALLED + r"(?!(?<=\w <[^<>]*+>)(?:[.,;:?!]| \p{Ll}))"
ELEMENT = r"(?i:<{}(?:\s[^<>]{0,200})?>)", r"(?i:</{}\s*>)"  # of HTML, for `enclosed`

_LAST_WORD = regex.compile(r"(?r)([\p{L}\p{N}_'’]*) *\Z")
_AFTER_A_SENTENCE = regex.compile(
    rf"(?r)(?:\A|[!?…\n{HIDDEN}]|(?<!(?:\A|[\s.])\p{{L}}|(?:\A|\n) *\d\d?)\. ) *\Z"
)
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
    stars: int = 0  # of the emphasis that is open
    in_quote: bool = False  # whether this line is a block quote
    after_quote: bool = False  # whether the line above was
    stray_fence: bool = False  # whether a fence was opened that hid nothing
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


class Block(NamedTuple):
    """The match is hidden, and is no part of the heard text. `edge` stands for its start and end.

    With `until`, so is all that follows up to that pattern, even if it never comes.
    """

    until: str = ""
    edge: str = HIDDEN


class Keep(NamedTuple):
    """The match's group "kept" is copied as it is, between these."""

    before: str = ""
    after: str = ""


class Direct(NamedTuple):
    """The match becomes a directive. `written` is the part of it that is said or dialed."""

    directive: Directive
    written: tuple[int, int] | None = None


Result = str | Block | Keep | Direct


class Markup:
    """One kind of markup.

    `becomes` may give None, to leave the match to a later kind. Otherwise it may change the state.

    `first` has the characters that it can start with. `when` is asked first, and saves waiting
    for text that the state already rules out. A flush leaves a `patient` kind undecided.
    """

    def __init__(
        self,
        first: str,
        pattern: str,
        becomes: Result | Callable[[Match, State], Result | None] = "",
        when: Callable[[State], object] | None = None,
        *,
        reach: int = REACH,
        patient: bool = False,
    ) -> None:
        self.first, self.when, self.patient = first, when, patient
        self.pattern = Pattern(pattern, reach)
        self.becomes = becomes if callable(becomes) else lambda match, state: becomes


# For markup that is or has a tag: a flush in the middle of it must not let half of it out.
tagged_markup = partial(Markup, reach=MAX_BLOCK_CHARS, patient=True)


def enclosed(opener: str, closer: str, names: str = "", otherwise: str = "(*FAIL)") -> str:
    """A pattern for an opener and all up to its closer, if no second opener comes first.

    In both, "{}" stands for one of the `names`. With no closer, `otherwise` follows the opener.
    """
    first = opener.replace("{}", f"(?P<name>{names})")
    again, end = (part.replace("{}", "(?P=name)") for part in (opener, closer))
    return rf"{first}{_NOT_CALLED}(?:(?:[^<\[-]++|(?!{again}|{end}).)*+(?:{end})|{otherwise})"


def not_named(state: State) -> bool:
    """A `when` condition that fails where a reply talks about markup: "the <eos> token"."""
    return not (state.last_word in words.before_name and state.before.endswith(" "))


def at_line_start(state: State) -> bool:
    """A `when` condition that holds at the start of a line."""
    return state.line_start


def starts_sentence(state: State) -> bool:
    """A `when` condition for a sentence's start, but not in a list or table, or after a colon."""
    return not state.before.rstrip().endswith(":") and bool(_AFTER_A_SENTENCE.search(state.before))


def names_signs(state: State) -> bool:
    """A `when` condition that holds where signs are read by name."""
    return state.language.names_signs


def parting(match: Match, state: State) -> str:
    """A `becomes` function that gives a space if words would be glued, and else nothing."""
    state.parted = True
    return ""
