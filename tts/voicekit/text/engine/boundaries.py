"""What punctuation and line breaks mean: a clause, a sentence or a paragraph, or nothing."""

from voicekit.text.engine import stops
from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match, Pattern
from voicekit.text.engine.elements import Boundary, Element
from voicekit.text.languages.language import Language
from voicekit.text.markup.markup import BREAK, HIDDEN

WRAPPED_LINE_CHARS = 55  # a shorter line was ended on purpose

_CLAUSE_MARKS = {mark: mark for mark in ",;:，、；：،؛"} | dict.fromkeys("()（）—–―¿¡", ",")
_QUOTES = dict.fromkeys('"“”', '"') | dict.fromkeys("'‘’", "'")
_DASH = Pattern(r"--+|(?<=\s)-(?=\s)")
_CALL = Pattern(r"\(\)")  # as in "print()"
_LINE_BREAK = Pattern(r"\s+(?=(?P<next>\S)?)")
_NEWLINES = f"\n{BREAK}{HIDDEN}"


def punctuation(text: Cursor, context: Context, language: Language, length: int) -> list[Element]:
    """Pass a character that no rule reads, and what belongs with it."""
    char = text.text[text.at]
    if char in stops.MARKS:
        return _stop(text, context, language, length)
    if char in _NEWLINES:
        return _line_break(text, context, language)
    if char == "(" and (call := text.match(_CALL)):
        text.at = call.end()
        return []
    dash = text.match(_DASH) if char == "-" else None
    if char in _QUOTES:
        opens = not text.text[: text.at][-1:].strip().strip("([")
        context.quotes = context.quotes.replace(_QUOTES[char], "")
        if opens:
            context.quotes += _QUOTES[char]
    text.at = dash.end() if dash else text.at + 1
    mark = "," if dash else _CLAUSE_MARKS.get(char)
    return clause(context, mark) if mark else []


def clause(context: Context, mark: str) -> list[Element]:
    """A clause boundary, unless there is a boundary here already."""
    if not context.count or context.mark or context.mark == mark:
        return []
    context.mark = mark
    return [Boundary("clause", mark)]


def sentence(context: Context, mark: str, end: int) -> list[Element]:
    """Close the open sentence, if there is one, at `end` in the original."""
    if not context.count:
        return []
    closed = context.sentence_start, end
    context.mark = ":" if context.mark == ":" and mark == "." else mark
    context.sentence_start, context.count, context.number_kind = end, 0, None
    context.recent = context.recent if context.mark == ":" else ()
    return [Boundary("sentence", context.mark, closed)]


def _stop(text: Cursor, context: Context, language: Language, length: int) -> list[Element]:
    match = text.match(stops.STOP)
    assert match
    ends = stops.ends_sentence(text, match, context, language)
    text.at = match.end()
    context.quotes = "" if match["closers"] else context.quotes
    if ends:
        return sentence(context, stops.voiced(match), _cut(text, match, length))
    pauses = match["marks"] != "." and not match["marks"].startswith(".,")
    # The dot of "at 5 p.m. 3 people left" may be all that parts two numbers.
    before_number = (match["next"] or "").isdigit() and context.kind in (Kind.TIME, Kind.WORD)
    pauses = pauses or (before_number and not language.leads_on(context))
    return clause(context, ",") if pauses or match["closers"] else []


def _cut(text: Cursor, stop: Match, length: int) -> int:
    """Where the sentence ends in the original: markup that was dropped after the stop is its."""
    if stop.end() == len(text.text):
        return length
    ends_in_space = text.text[stop.end() - 1].isspace()
    return text.starts[stop.end() - 1 if ends_in_space else stop.end()]


def _line_break(text: Cursor, context: Context, language: Language) -> list[Element]:
    match = text.match(_LINE_BREAK)
    assert match
    text.at, gap = match.end(), match[0]
    start = text.starts[match.start()]
    is_paragraph = HIDDEN in gap or "\n" in gap.lstrip(" ")[1:]
    elements: list[Element] = []
    if is_paragraph or BREAK in gap or not _is_wrap(context, language, match["next"], start):
        elements += sentence(context, ".", start)
        context.in_item = BREAK in gap
    if is_paragraph and context.started:
        elements.append(Boundary("paragraph", ""))
        context.started = False
    if HIDDEN in gap:
        context.sentence_start = text.ends[match.start() + gap.rindex(HIDDEN)]
    context.line_start, context.line_empty = text.ends[match.end() - 1], True
    return elements


def _is_wrap(context: Context, language: Language, following: str | None, end: int) -> bool:
    if not following or not context.count or context.mark == ":":
        return False
    if following.islower() or context.mark == "," or context.after(language.linking_words):
        return True
    long = end - context.line_start >= WRAPPED_LINE_CHARS
    return language.leads_on(context) or (long and not context.in_item)
