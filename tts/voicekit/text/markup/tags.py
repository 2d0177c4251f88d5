"""HTML and the like. Only real tags are tags, and one that is talked about is read."""

import html

import regex

from voicekit.runtime import word_lists
from voicekit.text.engine.cursor import Match
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import (
    BREAK,
    Keep,
    Markup,
    Result,
    Skip,
    State,
    block,
    names_signs,
    parting,
)
from voicekit.text.markup.pictures import EMOJI, INVISIBLE

TAGS = word_lists.beside(__file__).words

_VALUE = r"""(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_FLAG = "(?:checked|disabled|selected|required|controls|open|hidden|async|defer)"
_TAG = (
    rf"<(?P<closes>/)?(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>(?:\s+(?:[\w:-]+={_VALUE}|{_FLAG}))*)"
    r"\s*(?P<empty>/)?>"
)
_AFTER = r"(?=(?P<apart>[ .,;:?!](?P<called>(?:tag|element|block)s?(?!\w))?)?)"


def _stands_apart(match: Match, state: State) -> bool:
    return bool(match["apart"]) and state.before[-1:] == " " and state.last_sign != "\n"


def _is_mentioned(match: Match, state: State) -> bool:
    """As in "the <div> tag"."""
    named = _stands_apart(match, state) and state.last_word.lower() in words.determiners
    return not match["attributes"] and bool(match["called"] or named)


def _tag(match: Match, state: State) -> Result | None:
    name, closes = match["name"].lower(), match["closes"]
    bare = not (closes or match["attributes"] or match["empty"])
    mentioned, apart = _is_mentioned(match, state), _stands_apart(match, state)
    opens = not (closes or match["empty"] or mentioned)
    if opens and name in TAGS.thinking | TAGS.tool_calls:
        state.thought |= name in TAGS.thinking
        return block(rf"(?i)</{name}\s*>")
    if name in TAGS.hiding | TAGS.thinking and (bare or mentioned):
        return f" {name} "
    real = name in TAGS.breaking or name in TAGS.other or name in TAGS.striking
    if bare and (mentioned or not real or (apart and name not in TAGS.lone)):
        return None
    if name in TAGS.breaking:
        return BREAK
    return ", " if closes and name in ("td", "th") else parting(match, state)


def _closed_tag(match: Match, state: State) -> Result | None:
    """These hide their text only if their end comes, lest a stray one hide the rest of a reply."""
    name = match["name"].lower()
    if match["closes"] or match["empty"] or _is_mentioned(match, state):
        return None
    if name in TAGS.striking:
        return Skip(rf"(?i)</{name}\s*>", must_close=True)
    return block(rf"(?i)</{name}\s*>", must_close=True) if name in TAGS.hiding else None


def _entity(match: Match, state: State) -> str:
    return regex.sub(rf"[\s{EMOJI}{INVISIBLE}]", " ", html.unescape(match[0]))


# Brackets around a key, a placeholder, an address or a type are no comparison.
BRACKETS = (
    Markup(
        "<",
        r"(?<!\w)<(?P<kept>[\w+(][^\s<>]*(?:(?<![,;.]|<\w) [\w(][^\s<>]*){0,3})(?<![-=])>(?!\d)",
        Keep(" "),
    ),
    Markup("<", r"(?<=\w)<(?P<kept>\p{L}\w*(?:, ?\p{L}\w*)*)>(?!\w)", Keep(" ")),
)
INSIDE_CODE = (
    Markup("<", r"<(?P<kept>[/!]?\p{L}[^<>`\n]*?) ?/?>(?![=\d])", Keep(" ", " ")),
    *BRACKETS,
)
OUTSIDE = (
    Markup(
        "<",
        "<!--",
        Skip("-->", is_block=True, must_close=True),
        when=lambda state: state.last_word.lower() not in words.determiners,
    ),
    Markup("<", "<!--", " `<!--` ", when=names_signs),
    Markup("<", r"<(?i:!doctype|\?xml )[^<>]*>", " "),
    Markup("<", r"<sup>(?P<kept>st|nd|rd|th)</sup>", Keep()),
    Markup("<", r"<sup>(?P<kept>-?\d+|\p{Ll})</sup>", Keep("^")),
    Markup("<", _TAG + _AFTER, _closed_tag),
    Markup("<", _TAG + _AFTER, _tag),
    Markup("<", r"""<[a-z]\w*(?: [a-z]+)?\s+[\w:-]+=["']""", Skip(r">|(?=\n)")),  # too long to see
    *BRACKETS,
    Markup("&", r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});", _entity),
)
