"""Markdown. A `>`, `#`, `*` or `-` that is more likely a sign is left for the reader.

Emphasis marks are dropped one by one, so an unclosed one holds nothing up.
"""

import regex

from voicekit.text.engine.cursor import Match
from voicekit.text.engine.directives import Say
from voicekit.text.engine.rule import either
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import (
    BREAK,
    LINE_END,
    MAX_BLOCK_CHARS,
    PARAGRAPH,
    Block,
    Direct,
    Keep,
    Markup,
    State,
    at_line_start,
    parting,
    tagged_markup,
)

_LINK_TEXT = regex.compile(r"(?r)(?<![\w\]])\[[^\[\]]*\p{L}{2}[^\[\]]*\]\Z")
_QUANTITY = rf"(?:[-−+]?\p{{Sc}}?\.?(?!\d\d?[.)] )\d|{either(words.numbers)} )"
_NUMBER_SIGN = r"# (?:\d+ (?:is|was|has)|of|to|key|is|for|and|or|then) "
_ADDRESS = r"[a-z]+:[^\s()]|\.{0,2}/|#|[\w%./-]+\.\p{Ll}{2}|\p{Ll}[\w-]+/\w\w|(?:url|link)?\)"
_STRUCK = r"(?=[^\s~])(?:[^\n~]++|~(?!~)|\n(?!\s))++(?<!\s)~~"
# A star that closes emphasis, before the sentence ends.
_CLOSED = r"(?:[^\n*.!?]|[.!?](?! )){0,200}+(?<![\s(])\*(?!\d)"


def _heading(match: Match, state: State) -> str:
    state.line_start, state.line_end = False, PARAGRAPH
    return PARAGRAPH


def _quote(match: Match, state: State) -> str | None:
    """Before a quantity it is "more than", unless a quotation is going on."""
    in_item = state.before.rstrip(" ").endswith(BREAK)
    is_more_than = match["quantity"] and not state.after_quote
    if is_more_than and (in_item or not match["marked"]):
        return None
    state.in_quote = True
    return ""


def _emphasis(match: Match, state: State) -> str:
    count = match[0].count("*")
    closes = state.stars and not state.before.endswith((" ", "\n"))
    state.stars = max(0, state.stars - count) if closes else state.stars + count
    state.line_start = False
    return ""


def _footnote(match: Match, state: State) -> Direct:
    label = match["label"] if match["label"].isdecimal() else ""
    return Direct(Say(f"{state.language.footnote} {label}".strip(), by_rules=True))


def _no_single_star(state: State) -> bool:
    return state.stars % 2 == 0


# A reply may put "Name: Lee" between two rules too. So each key must be in lower case, and one of
# them a key that static sites use.
_KNOWN_KEY = r"(?:title|date|author|layout|tags|categories|description|slug|draft|permalink)"
_SETTING = r"(?:\p{Ll}[\w.-]*+ ?[:=]|[ \t#\[]|- |(?=[\r\n]))[^\r\n]*+\r?\n"
_FRONT_MATTER = (
    rf"(?P<fence>---|\+\+\+) *\r?\n(?=(?:{_SETTING})*?{_KNOWN_KEY} ?[:=])"
    rf"(?:{_SETTING})++(?:(?P=fence)|\.\.\.) *{LINE_END}"
)
# These go before the citations, which look like a footnote's label.
OF_DOCUMENTS = (
    Markup("-+", _FRONT_MATTER, Block(), lambda state: not state.before, reach=MAX_BLOCK_CHARS),
    Markup("[", r"\[\^(?P<label>[\w-]{1,20})\](?=:)", _footnote, at_line_start),
)
OUTSIDE = (
    Markup("-*_=", rf"([-*_=])(?: ?\1){{2,}} *{LINE_END}", PARAGRAPH, at_line_start),
    Markup("#", rf"(?!{_NUMBER_SIGN})#{{1,6}}(?= )", _heading, at_line_start),
    Markup(
        ">", rf">++(?!=)(?=(?P<quantity> ?(?P<marked>[*_]+)?{_QUANTITY})?)", _quote, at_line_start
    ),
    Markup(
        "-*+", r"[-*+][ \t]+\[([ xX])\](?= )", lambda m, s: BREAK + "☑☐"[m[1] == " "], at_line_start
    ),
    Markup("-*+–·", r"(?!\+ \p{Sc})[-*+–·][ \t]+", BREAK, at_line_start),
    Markup("•", r"•{2,}(?:[ -]•{4})*(?= ?\d)", "…"),
    Markup("•⁃◦‣▪●", ".", BREAK),
    # A link's definition, its label and its target.
    Markup(
        "[",
        rf"""\[[^\]\n]{{1,40}}\]: +https?://\S+(?: +["'(][^\n]*["')])? *{LINE_END}""",
        "",
        at_line_start,
    ),
    Markup(
        "[",
        r"\[(?:(?:ref|link)[\w-]{0,20}|\d{0,2})\]",
        "",
        lambda state: _LINK_TEXT.search(state.before),
    ),
    tagged_markup(
        "(",
        rf"""(?<=\])\((?={_ADDRESS})(?:[^\s()]|\([^\s()]*\))*+(?: "[^"\n]*")?\)""",
    ),
    Markup("!", r"(?<![\w!?])!(?=\[)"),
    Markup("\\", r"\\(?P<kept>[*_#$%&.!|{}+<>~-])", Keep()),
    Markup("\\", r"\\[()\[\],`]"),
    Markup("~", f"~~{_STRUCK}", parting, reach=MAX_BLOCK_CHARS),
    Markup("~", "~~+"),
    Markup("*", r"(?<!\S\w)\*{4,}(?:[ -]\*{4})*(?=[ -]?\d{4}(?![\d*]))", "…"),  # a masked number
    # A star that is no emphasis is left for the reader.
    Markup("*", r"(?<=\d)\*\*(?=\d)|(?<=\w )\*\*(?= \w)", "^"),
    Markup("*", r"(?<=[\d)]|(?<!\w)\p{L})\*(?=[\d(]|\p{L}(?![\w*]))", "×"),
    Markup("*", r"""(?P<kept>(?<=[\s(])\*(?=[\s.,;:?!)]|(?!.))|(?<=["'“])\*(?=["'”]))""", Keep()),
    Markup("*", rf"(?P<kept>\*)(?=[\d#])(?!{_CLOSED})", Keep(), _no_single_star),
    Markup("*", r"(?<=\w)(?P<kept>\*)(?!\*|\p{L}+\*(?![\d*]))", Keep(), _no_single_star),
    Markup("*", r"\*+", _emphasis),
    Markup("_", r"(?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])", "_"),
    Markup(
        "_",
        r"(?<=\s)_{3,}+(?![\p{L}\p{N}])",
        lambda m, s: " blank " if s.language.names_signs else "",
    ),
    Markup("_", "_+", _emphasis),
)
