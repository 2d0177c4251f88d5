"""Tables are read row by row. With three columns or more, each cell gets its column's name."""

from voicekit.text.engine.cursor import Match
from voicekit.text.markup.markup import BREAK, LINE_END, Keep, Markup, State, at_line_start

_EMPTY = r" *(?:[-–—]+ *)?"


def end_line(state: State) -> None:
    """A line with no cells ends the table."""
    last = [state.cell] if state.row and state.cell.strip() else []
    state.row_above, state.row = (*state.row, *last), ()
    if state.line_end != BREAK:
        state.columns = ()


def _head(match: Match, state: State) -> str:
    """The rule under a row makes that row the head."""
    state.columns = tuple(cell.strip(f" ,{BREAK}") for cell in state.row_above)
    state.line_end = BREAK
    return BREAK


def _row(match: Match, state: State) -> str:
    state.line_start, state.line_end = False, BREAK
    return BREAK


def _cell(match: Match, state: State) -> str | None:
    """A bar that is glued to its neighbours outside a table is a sign, for the reader."""
    in_table = state.line_end == BREAK or state.columns
    if not in_table and not (match["spaced"] and state.before.endswith(" ")):
        return None
    state.row, state.cell, state.line_end = (*state.row[:50], state.cell), "", BREAK
    if match["empty"] is not None:
        return " "
    named = len(state.columns) > max(2, len(state.row)) and state.columns[len(state.row)]
    return f", {named}: " if named else ", "


OUTSIDE = (
    Markup(
        "|",
        r"\|(?P<kept>[\w-](?:[\w +−-]{0,10}\w)?)\|(?= ?[=<>≤≥≠] ?[\w|])",
        Keep(" the absolute value of "),
        lambda state: state.language.names_signs and not state.columns,
    ),
    Markup(
        "|:-", rf"\|? *:?-+:? *\|[ :|-]*{LINE_END}", _head, lambda s: s.line_start and s.row_above
    ),
    Markup("|", rf"\|(?:{_EMPTY}(?=\|))?", _row, at_line_start),
    Markup("|", r"(?<= )\|\|(?= )", "∨", lambda state: state.line_end != BREAK),
    Markup("|", rf"\|(?=(?P<spaced> )?)(?P<empty>{_EMPTY}(?=\||{LINE_END}))?", _cell),
)
