"""Markdown. Emphasis marks are dropped one by one, so an unclosed one holds nothing up."""

import regex

from voicekit.text.engine.cursor import Match
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import (
    BREAK,
    LINE_END,
    Keep,
    Markup,
    Skip,
    State,
    at_line_start,
    parting,
)

_LINK_TEXT = regex.compile(r"(?r)(?<![\w\]])\[[^\[\]]*\p{L}{2}[^\[\]]*\]\Z")
_KEYS_BEFORE = regex.compile(r"(?r)(\p{L}+)(?: the| [\d#*]+ (?:or|and|then))? \Z")
# "> 250: call us" is a threshold, where "> 250 people came" is a quotation.
_THRESHOLD = rf" ?[$€£]?\d[\d,.]*+ ?(?:%|°?[\p{{L}}/]{{1,7}})? ?(?:[:=→]|[-–—][ >]|{LINE_END})"


def _heading(match: Match, state: State) -> str:
    state.line_start, state.line_end = False, BREAK
    return BREAK


def _after_a_key_word(state: State) -> bool:
    found = _KEYS_BEFORE.search(state.before)
    return bool(found and found[1].lower() in words.keys)


def _emphasis(match: Match, state: State) -> str:
    state.emphasized ^= match[0] in ("*", "***")
    state.line_start = False
    return ""


OUTSIDE = (
    Markup("-*_=", rf"([-*_=])(?: ?\1){{2,}} *{LINE_END}", BREAK, at_line_start),
    Markup("#", "#{1,6}(?= )", _heading, at_line_start),
    Markup(">", rf">+(?![\d=]|{_THRESHOLD})", "", at_line_start),
    Markup(
        "-*+", r"[-*+][ \t]+\[([ xX])\](?= )", lambda m, s: BREAK + "☑☐"[m[1] == " "], at_line_start
    ),
    Markup("-*+–·", r"[-*+–·][ \t]+", BREAK, at_line_start),
    Markup("•", r"•{2,}(?:[ -]•{4})*(?= ?\d)", "…"),
    Markup("•⁃◦‣▪●", ".", BREAK),
    # A link's definition, its label and its target.
    Markup(
        "[",
        rf"""\[[^\]\n]{{1,40}}\]: +https?://\S+(?: +["'(][^\n]*["')])? *{LINE_END}""",
        "",
        at_line_start,
    ),
    Markup("[", r"\[[\p{Ll}\d_-]{0,20}\]", "", lambda state: _LINK_TEXT.search(state.before)),
    Markup(
        "(",
        r"(?<=\])\((?=[^\s()]*[/.#:)])",
        Skip(r"""(?:\([^\s()]*\)[^\s()]*)?(?: "[^"\n]*")?\)|(?=\s)"""),
        lambda state: not regex.search(r"\w\[\w{1,2}\]\Z", state.before),  # as in f[i](x)
    ),
    Markup("!", r"(?<![\w!?])!(?=\[)"),
    Markup("\\", r"\\(?P<kept>[*_#$%&.!|{}+<>~-])", Keep()),
    Markup("\\", r"\\[()\[\],`]"),
    # Struck-out text. If it is too long to see its end, it ends with its line at the latest.
    Markup("~", r"~~(?=[^\s~])(?:[^\n~]|~(?!~)|\n(?!\s)){1,240}+~~", parting),
    Markup("~", r"~~(?=[^\s~][^\n]{240})", Skip(r"~~|(?=\n)")),
    Markup("~", "~~+"),
    Markup("*", r"(?<!\S\w)\*{4,}(?:[ -]\*{4})*(?=[ -]?\d{4}(?![\d*]))", "…"),  # a masked number
    # A star that is no emphasis is left for the reader.
    Markup("*", r"(?<=\d)\*\*(?=\d)|(?<=\w )\*\*(?= \w)", "^"),
    Markup("*", r"(?<=[\d)]|(?<!\w)\p{L})\*(?=[\d(]|\p{L}(?![\w*]))", "×"),
    Markup("*", r"""(?P<kept>(?<=[\s(])\*(?=[\s.,;:?!)]|(?!.))|(?<=["'“])\*(?=["'”]))""", Keep()),
    Markup("*", r"(?P<kept>\*)(?=\d++(?![^\n*]{0,20}\*(?!\d))|#)", Keep(), _after_a_key_word),
    Markup("*", r"(?<=\d)(?P<kept>\*)(?![\w*])", Keep(), lambda state: not state.emphasized),
    Markup("*", r"\*+", _emphasis),
    Markup("_", r"(?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])", "_"),
    Markup("_", r"(?<=\s)_{3,}+(?![\p{L}\p{N}])", lambda m, s: " blank " * s.language.names_signs),
    Markup("_", "_+", _emphasis),
)
