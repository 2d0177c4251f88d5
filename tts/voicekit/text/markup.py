"""Take out what is not read aloud. Layout is kept as three kinds of white space:

    "\\n"      a line break, which may be only a wrapped line
    BREAK     the edge of a heading, a list item or a table row
    HIDDEN    the start, and again the end, of a block that was left out

Openers and closers are dropped one by one and never paired, so an unclosed one holds nothing up.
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
class Markup:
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
    Markup("fence", "~", "~{3,}", HIDDEN, until=lambda m: "~{3,}"),
    Markup("rule", "-*_=", r"([-*_=])(?: ?\1){2,} *(?![^\r\n])", BREAK),
    Markup("table rule", "|:-", r"\|? *:?-+:? *\|[ :|-]*(?![^\r\n])", BREAK),
    Markup("heading", "#", "#{1,6}(?= )", BREAK, ends_line=True),
    Markup("quotation", ">", r">+(?![\d=])"),
    Markup("bullet", "-*+–·", r"[-*+–·][ \t]+(?:\[[ xX]\](?!\())?", BREAK),
    Markup("link definition", "[", r"\[[^\]\n]{1,40}\]: +https?://", until=lambda m: r"(?=\n)"),
    Markup("table row", "|", r"\|", BREAK, ends_line=True),
)
ANYWHERE = (
    Markup("fence", "`", "(?:(?<![^\n])`{3,}|`{3,}+(?![ .,]))", HIDDEN, lambda m: f"{m[0]}+"),
    Markup("code", "`", "`+"),
    Markup(
        "block",
        "<",
        rf"(?i)<({_BLOCKS})(?: [^<>]*)?(?<!/)>",
        HIDDEN,
        lambda m: rf"(?i)</{m[1]}\s*>",
    ),
    Markup("comment", "<", "<!--", until=lambda m: "-->"),
    Markup("special token", "<", r"<\|\w+\|>|<!(?i:doctype)[^<>]*>", " "),
    Markup("breaking tag", "<", rf"</?(?i:{_BREAKING_TAGS}){_ATTRIBUTES}", BREAK),
    Markup("table cell", "<", r"</t[dh]>", ", "),
    Markup("tag", "<", rf"</?(?:[a-z][\w:-]*|(?i:{_INLINE_TAGS})){_ATTRIBUTES}|</\w+>"),
    Markup(
        "long tag", "<", r"""<[a-z]\w*(?: [a-z]+)?\s+[\w:-]+=["']""", until=lambda m: r">|(?=\n)"
    ),
    Markup("entity", "&", r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});", _entity),
    Markup(
        "citation",
        "[【",
        r"\[(?:kb-[^\[\]\s]*|\^\w+|\d{1,3}(?:[,–-] ?\d{1,3})*|\.\.\.|…|citation needed"
        r"|(?i:doc|source|ref|cite|citation)[ :_-]*\d+|(?i:source|cite): ?[^\[\]\n]{1,60})\]"
        r"|【(?:\d[\d:]*|[^【】\s†]{0,20}†[^【】\n]{0,80})】",
    ),
    Markup("link label", "[", r"(?<=\])\[[\w-]{0,20}\]"),
    Markup(
        "link target",
        "(",
        r"(?<=\])\((?=[^\s()]*[/.#:)])",
        until=lambda m: r"""(?:\([^\s()]*\)[^\s()]*)?(?: "[^"\n]*")?\)|(?=\s)""",
    ),
    Markup("image", "!", r"(?<![\w!?])!(?=\[)"),
    Markup(
        "fraction", "\\", r"\\[dt]?frac\{([^{}\\]+)\}\{([^{}\\]+)\}", lambda m: f" {m[1]}/{m[2]}"
    ),
    Markup("formula", "\\", rf"\\({'|'.join(_LATEX)})(?![a-z])", lambda m: _LATEX[m[1]]),
    Markup("escape", "\\", r"\\[()\[\],]|\\(?=[*_#$%&`.!|{}+-])"),
    Markup("power", "*", r"(?<=\d)\*\*(?=\d)|(?<=\w )\*\*(?= \w)", "^"),
    Markup(
        "times", "*", r"(?<=[\d)]|(?<!\w)\p{L})\*(?=[\d(]|\p{L}(?!\w))|(?<=[^\s*] )\*(?= )", "×"
    ),
    Markup("emphasis", "*~", r"\*+|~~+"),
    Markup("snake case", "_", r"(?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])", "_"),
    Markup("underline", "_", "_+"),
    Markup("table cell", "|", r"\|+", ", ", ends_line=True),
    Markup("bullet", "•⁃◦‣▪●", ".", BREAK),
    Markup("terminal code", "\x1b", r"\x1b\[[\d;?]*[A-Za-z]"),
    Markup("joiner", "\u200c\u200d", r"(?<=[\p{L}\p{Mn}])(?<!\ufe0f).(?=\p{L})", lambda m: m[0]),
)


def _by_first(markups: tuple[Markup, ...]) -> dict[str, list[tuple[Markup, Pattern]]]:
    table: dict[str, list[tuple[Markup, Pattern]]] = {}
    for markup in markups:
        pattern = Pattern(markup.source)
        for first in markup.first:
            table.setdefault(first, []).append((markup, pattern))
    return table


_MARKUP = {True: _by_first(AT_LINE_START + ANYWHERE), False: _by_first(ANYWHERE)}
_SPECIAL = regex.escape("".join(_MARKUP[False]))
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
        for markup, pattern in _MARKUP[self._line_start].get(char, ()):
            if match := source.match(pattern):
                return self._apply(markup, match, source, out)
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

    def _apply(self, markup: Markup, match: Match, source: Cursor, out: Cursor) -> None:
        becomes = markup.becomes if isinstance(markup.becomes, str) else markup.becomes(match)
        _put(source, out, becomes, match.end())
        if markup.until:
            self._skipping = Pattern(markup.until(match)), becomes
        if markup.ends_line:
            self._line_end = BREAK
        self._line_start = self._line_start and markup.name in ("quotation", "bullet")


def _put(source: Cursor, out: Cursor, text: str, until: int) -> None:
    """Replace the source up to `until` with `text`."""
    if text:
        start, end = source.starts[source.at], source.ends[until - 1]
        out.add(text, [start] * len(text), [end] * len(text))
    source.at = until
