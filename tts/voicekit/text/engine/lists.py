"""The markers of numbered and lettered lists, which start a sentence and do not end one."""

from voicekit.text.engine.context import Context, Kind
from voicekit.text.engine.cursor import Cursor, Match, Pattern
from voicekit.text.languages.language import Language

_MARKER = Pattern(r"(?<![^\s(])([0-9]{1,3}|[A-Za-z])(?:\.\)|[.)])(?=[ \xa0]+(?P<next>\S))")


def marker(text: Cursor, context: Context, language: Language) -> Match | None:
    """The marker here, if this is a place for one."""
    char = text.text[text.at]
    fresh = not context.count or context.mark == ":"
    if char.isdigit():
        possible = context.line_empty or fresh
    else:
        possible = char in "aA" and context.line_empty and fresh
    expected = any(item[0] == char for item in context.next_items)
    if not (possible or expected) or not (match := text.match(_MARKER)):
        return None
    label, follows = match[1], match[1] in context.next_items
    if language.is_ordinal(text, match, follows):
        return None
    if context.line_empty:
        may_start_anywhere = (fresh or context.in_item) and label != "A"
        accepted = follows or label in ("1", "a") or may_start_anywhere
        return match if accepted or match[0] == "A)" else None
    if fresh:
        return match if follows or label == "1" else None
    inline = follows and context.in_item and match["next"].isupper()
    labelled = context.after(language.before_number) or context.kind is Kind.SYMBOL
    return match if inline and not labelled else None


def begin(match: Match, context: Context, language: Language) -> str:
    """Note that an item has begun, and give its marker's reading."""
    label = match[1]
    following = str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1)
    others = (item for item in context.next_items if item.isdigit() != label.isdigit())
    context.next_items, context.in_item = (following, *others), True
    return language.list_number(label) if label.isdigit() else label.upper()
