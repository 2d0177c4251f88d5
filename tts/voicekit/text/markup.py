"""Take out what is not read aloud. Layout is kept as three kinds of white space:

    "\\n"      a line break, which may be only a wrapped line
    BREAK     the edge of a heading, a list item or a table row
    HIDDEN    the start, and again the end, of a block that was left out

Marks are dropped one by one and never paired, so an unclosed one holds nothing up.
"""

import html
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import regex

from voicekit.text.cursor import Cursor, Match, Pattern, Undecided

BREAK = "\u2028"
HIDDEN = "\u2029"

_BLOCKS = "think|thinking|reasoning|tool_calls?|tool_response|function_calls?|script|style"
_BREAKING_TAGS = "p|br|hr|div|li|ul|ol|tr|table|h[1-6]|blockquote|pre|section"
_INLINE_TAGS = "a|b|i|u|em|strong|span|code|sub|sup"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_EMOJI = (
    r"\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u2500-\u27bf"
    r"\U0001f000-\U0001faff"
)
_INVISIBLE = r"\p{Cc}\p{Cf}\p{Cs}\p{Co}\ufe00-\ufe0f\u20e3\ufffd"
_LATEX = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈", "pm": "±", "le": "≤", "ge": "≥"}
_LATEX |= {"leq": "≤", "geq": "≥", "neq": "≠", "sqrt": "√", "infty": "∞", "pi": "π"}
_LATEX |= dict.fromkeys(("text", "mathrm", "mathbf", "left", "right", "boxed", "quad"), "")


@dataclass(frozen=True)
class Mark:
    """A kind of markup, and what takes its place."""

    name: str
    first: str  # the characters that it can start with
    source: str
    becomes: str | Callable[[Match], str] = ""
    until: Callable[[Match], str] | None = None  # all is skipped until this pattern has matched
    ends_line: bool = False  # the end of its line is a BREAK


def _entity(match: Match) -> str:
    return regex.sub(rf"[\s{_EMOJI}{_INVISIBLE}]", " ", html.unescape(match[0]))


AT_LINE_START = (
    Mark("fence", "~", "~{3,}", HIDDEN, until=lambda m: "~{3,}"),
    Mark("rule", "-*_=", r"([-*_=])(?: ?\1){2,} *(?![^\r\n])", BREAK),
    Mark("table rule", "|:-", r"\|? *:?-+:? *\|[ :|-]*(?![^\r\n])", BREAK),
    Mark("heading", "#", "#{1,6}(?= )", BREAK, ends_line=True),
    Mark("quotation", ">", r">+(?![\d=])"),
    Mark("bullet", "-*+–·", r"[-*+–·][ \t]+(?:\[[ xX]\](?!\())?", BREAK),
    Mark("link definition", "[", r"\[[^\]\n]{1,40}\]: +https?://", until=lambda m: r"(?=\n)"),
    Mark("table row", "|", r"\|", BREAK, ends_line=True),
)
ANYWHERE = (
    Mark("fence", "`", "(?:(?<![^\n])`{3,}|`{3,}+(?![ .,]))", HIDDEN, lambda m: f"{m[0]}+"),
    Mark("code", "`", "`+"),
    Mark(
        "block",
        "<",
        rf"(?i)<({_BLOCKS})(?: [^<>]*)?(?<!/)>",
        HIDDEN,
        lambda m: rf"(?i)</{m[1]}\s*>",
    ),
    Mark("comment", "<", "<!--", until=lambda m: "-->"),
    Mark("special token", "<", r"<\|\w+\|>|<!(?i:doctype)[^<>]*>", " "),
    Mark("breaking tag", "<", rf"</?(?i:{_BREAKING_TAGS}){_ATTRIBUTES}", BREAK),
    Mark("table cell", "<", r"</t[dh]>", ", "),
    Mark("tag", "<", rf"</?(?:[a-z][\w:-]*|(?i:{_INLINE_TAGS})){_ATTRIBUTES}|</\w+>"),
    Mark("long tag", "<", r"""<[a-z]\w*(?: [a-z]+)?\s+[\w:-]+=["']""", until=lambda m: r">|(?=\n)"),
    Mark("entity", "&", r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});", _entity),
    Mark(
        "citation",
        "[【",
        r"\[(?:kb-[^\[\]\s]*|\^\w+|\d{1,3}(?:[,–-] ?\d{1,3})*|\.\.\.|…|citation needed"
        r"|(?i:doc|source|ref|cite|citation)[ :_-]*\d+|(?i:source|cite): ?[^\[\]\n]{1,60})\]"
        r"|【(?:\d[\d:]*|[^【】\s†]{0,20}†[^【】\n]{0,80})】",
    ),
    Mark("link label", "[", r"(?<=\])\[[\w-]{0,20}\]"),
    Mark(
        "link target",
        "(",
        r"(?<=\])\((?=[^\s()]*[/.#:)])",
        until=lambda m: r"""(?:\([^\s()]*\)[^\s()]*)?(?: "[^"\n]*")?\)|(?=\s)""",
    ),
    Mark("image", "!", r"(?<![\w!?])!(?=\[)"),
    Mark("fraction", "\\", r"\\[dt]?frac\{([^{}\\]+)\}\{([^{}\\]+)\}", lambda m: f" {m[1]}/{m[2]}"),
    Mark("formula", "\\", rf"\\({'|'.join(_LATEX)})(?![a-z])", lambda m: _LATEX[m[1]]),
    Mark("escape", "\\", r"\\[()\[\],]|\\(?=[*_#$%&`.!|{}+-])"),
    Mark("power", "*", r"(?<=\d)\*\*(?=\d)|(?<=\w )\*\*(?= \w)", "^"),
    Mark("times", "*", r"(?<=[\d)]|(?<!\w)\p{L})\*(?=[\d(]|\p{L}(?!\w))|(?<=[^\s*] )\*(?= )", "×"),
    Mark("emphasis", "*~", r"\*+|~~+"),
    Mark("snake case", "_", r"(?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])", "_"),
    Mark("underline", "_", "_+"),
    Mark("table cell", "|", r"\|+", ", ", ends_line=True),
    Mark("bullet", "•⁃◦‣▪●", ".", BREAK),
    Mark("terminal code", "\x1b", r"\x1b\[[\d;?]*[A-Za-z]"),
    Mark("joiner", "\u200c\u200d", r"(?<=[\p{L}\p{Mn}])(?<!\ufe0f).(?=\p{L})", lambda m: m[0]),
)


def _by_first(marks: tuple[Mark, ...]) -> dict[str, list[tuple[Mark, Pattern]]]:
    table: dict[str, list[tuple[Mark, Pattern]]] = {}
    for mark in marks:
        pattern = Pattern(mark.source)
        for first in mark.first:
            table.setdefault(first, []).append((mark, pattern))
    return table


_MARKS = {True: _by_first(AT_LINE_START + ANYWHERE), False: _by_first(ANYWHERE)}
_SPECIAL = regex.escape("".join(_MARKS[False]))
_PLAIN = regex.compile(rf"[^{_SPECIAL}{_EMOJI}{_INVISIBLE}{BREAK}{HIDDEN}]+")
_IS_EMOJI = regex.compile(f"[{_EMOJI}]")
_IS_INVISIBLE = regex.compile(f"[{_INVISIBLE}]")


class Stripper:
    """Copies text from one cursor to another, without its markup."""

    def __init__(self) -> None:
        self._line_start = True
        self._line_end = "\n"
        self._skipping: tuple[Pattern, str] | None = None  # what ends it, and what that becomes

    def run(self, source: Cursor, out: Cursor) -> None:
        """Go as far as can be decided."""
        with suppress(Undecided):
            while source.at < len(source.text):
                if self._skipping:
                    self._skip(source, out, *self._skipping)
                else:
                    self._step(source, out)

    def _skip(self, source: Cursor, out: Cursor, closer: Pattern, becomes: str) -> None:
        # A flush in the middle of "</think>" must not hide the rest of the reply.
        settling, source.settling = source.settling, False
        try:
            match = source.match(closer)
        finally:
            source.settling = settling
        if match:
            self._skipping = None
            _put(source, out, becomes, match.end())
        else:
            source.at += 1

    def _step(self, source: Cursor, out: Cursor) -> None:
        at = source.at
        char = source.text[at]
        for mark, pattern in _MARKS[self._line_start].get(char, ()):
            if match := source.match(pattern):
                return self._apply(mark, match, source, out)
        if char in f"\n\r\v\f\x85{BREAK}{HIDDEN}":
            second_half = char == "\n" and source.text[at - 1 : at] == "\r"
            _put(source, out, "" if second_half else self._line_end, at + 1)
            self._line_start, self._line_end = True, "\n"
        elif char == "\t" or (char == " " and self._line_start) or _IS_EMOJI.match(char):
            _put(source, out, " ", at + 1)
        elif _IS_INVISIBLE.match(char):
            source.at += 1
        else:
            run = _PLAIN.match(source.text, at)
            source.at = run.end() if run else at + 1
            out.take(source, at, source.at)
            self._line_start = False

    def _apply(self, mark: Mark, match: Match, source: Cursor, out: Cursor) -> None:
        becomes = mark.becomes if isinstance(mark.becomes, str) else mark.becomes(match)
        _put(source, out, becomes, match.end())
        if mark.until:
            self._skipping = Pattern(mark.until(match)), becomes
        if mark.ends_line:
            self._line_end = BREAK
        self._line_start = self._line_start and mark.name in ("quotation", "bullet")


def _put(source: Cursor, out: Cursor, text: str, until: int) -> None:
    """Replace the source up to `until` with `text`."""
    if text:
        start, end = source.starts[source.at], source.ends[until - 1]
        out.add(text, [start] * len(text), [end] * len(text))
    source.at = until
