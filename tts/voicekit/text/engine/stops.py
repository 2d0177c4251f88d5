"""Whether a full stop, a question or exclamation mark or an ellipsis ends its sentence."""

from voicekit.text.engine.context import Context
from voicekit.text.engine.cursor import Cursor, Match, Pattern
from voicekit.text.engine.rule import SPACE
from voicekit.text.languages.language import Language

CERTAIN = "。！？｡।॥؟۔"  # these have no other use
MARKS = f".!?…{CERTAIN}"
_CLOSERS = r"\"'”’»)\]」』）"
STOP = Pattern(
    rf"(?P<marks>[{MARKS}](?:[{MARKS}]| \.(?!\w))*)"
    rf"(?P<closers>(?:[{_CLOSERS}](?!(?<=[\"'])\w)|[“‘«](?![\w¿¡])|{SPACE}»(?!\w))*){SPACE}*"
    rf"(?=(?:[\"'“‘„»(\[¿¡]|«{SPACE}?)*(?P<next>(?s:.))?)"
)
_NEXT_WORD = Pattern(r"\W*(\p{L}*)(\.?)")


def voiced(stop: Match) -> str:
    """The one mark that stands for a run of them."""
    marks = stop["marks"]
    return "?" if "?" in marks else "!" if "!" in marks else marks[0].replace("…", ".")


def ends_sentence(text: Cursor, stop: Match, context: Context, language: Language) -> bool:
    """`stop` is a match of STOP."""
    marks, following = stop["marks"], stop["next"]
    if any(mark in CERTAIN for mark in marks):
        return True
    if marks == "." and not stop["closers"] and language.leads_on(context):
        return False
    if following is None or following.isspace():
        wrapped = following == "\n" and marks == "." and language.is_abbreviation(context)
        return not (wrapped and next_word(text, stop)[0].islower())
    if following in ",;:":
        return False
    if marks == "." and not stop["closers"]:
        return language.dot_ends_sentence(text, stop, context)
    if marks.replace(" ", "") in ("...", "…") and next_word(text, stop)[0] == "I":
        return False
    # Only a quoted question, as in '"Why?" he asked', is a part of a longer sentence.
    if not following.islower():
        return True
    return "?" in marks and not stop["closers"] and stop[0] != marks


def next_word(text: Cursor, stop: Match) -> tuple[str, bool]:
    """The word after a stop, and whether a dot follows it."""
    match = text.match(_NEXT_WORD, stop.end())
    assert match
    return match[1], bool(match[2])
