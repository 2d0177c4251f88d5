"""HTML and the like. Only real tags are tags, and one that is talked about is read."""

import html

import regex

from voicekit.runtime import word_lists
from voicekit.text.engine.cursor import Match
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import BREAK, HIDDEN, Keep, Markup, Result, Skip, State, parting
from voicekit.text.markup.pictures import EMOJI, INVISIBLE

TAGS = word_lists.beside(__file__).words

_VALUE = r"""(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_FLAG = "(?:checked|disabled|selected|required|controls|open|hidden|async|defer)"
_TAG = (
    rf"<(?P<closes>/)?(?P<name>[A-Za-z][\w:-]*+)(?P<attributes>(?:\s+(?:[\w:-]+={_VALUE}|{_FLAG}))*)"
    r"\s*(?P<empty>/)?>"
)
_AFTER = r"(?=(?P<apart>[ .,;:?!](?P<called>(?:tag|element|block)s?(?!\w))?)?)"


def _tag(match: Match, state: State) -> Result | None:
    name, closes = match["name"].lower(), match["closes"]
    bare = not (closes or match["attributes"] or match["empty"])
    apart = match["apart"] and state.before[-1:] == " " and state.last_sign != "\n"
    mentioned = match["called"] or (apart and state.last_word.lower() in words.determiners)
    opens = not (closes or match["empty"] or (bare and mentioned))
    if name in TAGS.hiding and opens:
        return Skip(rf"(?i)</{name}\s*>", HIDDEN)
    real = name in TAGS.breaking or name in TAGS.other or name in TAGS.striking
    if bare and (mentioned or not real or (apart and name not in TAGS.lone)):
        return None
    if name in TAGS.striking and opens:
        return Skip(rf"(?i)</{name}\s*>|(?=\n\r?\n)")
    if name in TAGS.breaking:
        return BREAK
    return ", " if closes and name in ("td", "th") else parting(match, state)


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
        Skip("-->"),
        when=lambda state: state.last_word.lower() not in words.determiners,
    ),
    Markup("<", r"<\|\w+\|>|<(?i:!doctype|\?xml )[^<>]*>", " "),
    Markup("<", r"<sup>(?P<kept>st|nd|rd|th)</sup>", Keep()),
    Markup("<", r"<sup>(?P<kept>-?\d+|\p{Ll})</sup>", Keep("^")),
    Markup("<", _TAG + _AFTER, _tag),
    Markup("<", r"""<[a-z]\w*(?: [a-z]+)?\s+[\w:-]+=["']""", Skip(r">|(?=\n)")),  # too long to see
    *BRACKETS,
    Markup("&", r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});", _entity),
)
