"""Code. A closed fence is silent, unless it holds just a code or a number. Inline code is read."""

from voicekit.text.engine.cursor import Match
from voicekit.text.markup.markup import (
    BREAK,
    HIDDEN,
    LINE_END,
    MAX_BLOCK_CHARS,
    Block,
    Keep,
    Markup,
    State,
    at_line_start,
    names_signs,
)

_FENCE = r"(?P<fence>`{3,}+|~{3,}+)"
_NEXT_LINE = r"[ \t]*(?:\r\n?|\n)[ \t>]*"
_GROUP = r"[\p{Lu}\d(+$€£#-][\p{Lu}\d().,:/%-]{0,20}"
_JUST_A_CODE = rf"[\w$€£#+-][\w.,:/@%#!+-]{{0,63}}|{_GROUP}(?: {_GROUP}){{1,8}}"
_INFO = r"(?P<info>[ \t]*[\w+#.:/-]*(?: +(?:\S*=\S*|\{[^`\r\n]*\}))*)"
_OPENER = rf"{_FENCE}{_INFO}[ \t]*{LINE_END}"
# The first line with a fence at its start or its end closes the block, unless it opens another.
_LINE = r"[\r\n](?![ \t>]*(?P=fence))[^\r\n]*+"
_CLOSER = rf"[\r\n][ \t>]*(?P=fence)[`~]*+(?!\S)|{_LINE}"
_FENCED = rf"{_OPENER}(?:{_LINE}(?<!(?P=fence)[ \t]*+))*+(?:{_CLOSER})"


def _no_opener(match: Match, state: State) -> str | None:
    """A fence may close one that hid nothing, and tildes may be an underline or a rule."""
    fence, bare = match["fence"], not match["info"].strip()
    above = state.before.rstrip(" ")[-2:]
    under_text = above[:-1] not in ("", ":", "\n", BREAK, HIDDEN)
    is_line = fence[0] == "~" and (len(fence) > 3 or under_text)
    closes, state.stray_fence = state.stray_fence, False
    return BREAK if bare and (closes or is_line) else None


def _never_closed(match: Match, state: State) -> str:
    state.stray_fence = True
    return BREAK


def _open(match: Match, state: State) -> str:
    """Backticks in mid-line. A span that is never closed ends with its line."""
    if len(match[0]) > 2 and match["ends_line"] is not None:
        state.stray_fence = True
    elif match["next"] and (len(match[0]) < 3 or match["next"].isalnum()):
        state.code = match[0]
    state.line_start = False
    return ""


def _close(match: Match, state: State) -> str:
    if len(match[0]) >= len(state.code):
        state.code = ""
    return ""


OUTSIDE = (
    Markup(
        "`~",
        rf"{_FENCE}\w*{_NEXT_LINE}(?P<kept>{_JUST_A_CODE}){_NEXT_LINE}(?P=fence)[ \t]*{LINE_END}",
        Keep(after=BREAK),
        when=lambda state: state.line_start and not state.stray_fence,
    ),
    Markup("`~", _OPENER, _no_opener, at_line_start),
    Markup("`~", _FENCED, Block(), at_line_start, reach=MAX_BLOCK_CHARS),
    Markup("`~", _OPENER, _never_closed, at_line_start),
    Markup("`", r"(?<=\p{L})`(?=(?:s|t|d|m|re|ve|ll|clock)(?![\w`]))", "'"),
    # Signs that are quoted alone keep their backticks, which tell the reader to name each one.
    Markup("`", r"(?P<kept>`[!-/:-@\[-_{-~]{1,8}`)", Keep(), when=names_signs),
    Markup("`", r"`++(?=(?P<ends_line>\w*[\r\n])?)(?=(?P<next>\S|(?<=``) )?)", _open),
)
INSIDE = (
    Markup("`", "`+", _close),
    # In code these are signs, and no punctuation.
    Markup(
        "-!?:;^*",
        r"(?<=\w)(?:-(?=`)|\*(?![\w(*]))|!++(?!=)|\?++|:++(?![ /=])|;(?=`)|(?<![\w)] ?)\^",
        lambda match, state: f"`{match[0][:8]}`",
        when=names_signs,
    ),
)
