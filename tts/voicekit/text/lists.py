"""The markers of numbered and lettered lists, which start a sentence and do not end one."""

from voicekit.text.context import Context
from voicekit.text.cursor import Cursor, Match, Pattern
from voicekit.text.rules.say import cardinal
from voicekit.text.vocabulary import FUNCTION_WORDS, words

_MARKER = Pattern(r"(?<![^\s(])([0-9]{1,3}|[A-Za-z])(?:\.\)|[.)])(?=[ \xa0]+(?P<next>\S))")
_WORD = Pattern(r"\s+(\p{L}+)")
_LABELS = FUNCTION_WORDS | words("step number page chapter figure table version equals")


def marker(text: Cursor, context: Context) -> Match | None:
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
    if (pack := context.pack) and pack.dotted_ordinals and label.isdigit() and match[0][-1] == ".":
        word = text.match(_WORD, match.end())
        if not (follows or label == "1") or (word and word[1].lower() in pack.month_numbers):
            return None  # as in "1. Mai"
    if context.line_empty:
        accepted = follows or label in ("1", "a") or ((fresh or context.in_item) and label != "A")
        return match if accepted or match[0] == "A)" else None
    if fresh:
        return match if follows or label == "1" else None
    inline = follows and context.in_item and match["next"].isupper()
    return match if inline and not context.after(_LABELS) and context.rule != "symbol" else None


def begin(match: Match, context: Context) -> str:
    """Note that an item has begun, and give its marker's reading."""
    label = match[1]
    following = str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1)
    others = (item for item in context.next_items if item.isdigit() != label.isdigit())
    context.next_items, context.in_item = (following, *others), True
    if context.pack and label.isdigit():
        return context.pack.list_number(int(label))
    return cardinal(label) if label.isdigit() and context.language == "en" else label.upper()
