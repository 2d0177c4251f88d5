"""HTML and the like. Only real tags are tags, and one that is talked about is read."""

import html

import regex

from voicekit.language import word_lists
from voicekit.text.engine.cursor import Match
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import (
    BREAK,
    ELEMENT,
    PARAGRAPH,
    Block,
    Keep,
    Markup,
    Result,
    State,
    enclosed,
    names_signs,
    not_named,
    parting,
    tagged_markup,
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
    is_an_object = apart and state.last_word in words.prepositions
    if closes and (mentioned or is_an_object):
        return f" {name} "
    real = name in TAGS.breaking or name in TAGS.other
    is_text = mentioned or not real or (apart and name not in TAGS.lone)
    if bare and is_text:
        return None
    if name in TAGS.breaking:
        return PARAGRAPH if regex.fullmatch("h[1-6r]", name) else BREAK
    return ", " if closes and name in ("td", "th") else parting(match, state)


def _entity(match: Match, state: State) -> str:
    return regex.sub(rf"[\s{EMOJI}{INVISIBLE}]", " ", html.unescape(match[0]))


# Brackets around a key, a placeholder, an address or a type are no comparison.
BRACKETS = (
    Markup(
        "<",
        r"(?<!\w)<(?P<kept>[\w+(][^\s<>]*(?:(?<![,;.]|<\w) [\w(][^\s<>]*){0,3})(?<![-=])>(?!\d)"
        r"(?=(?P<glued>\p{L})?)",
        lambda match, state: Keep(" ", " " if match["glued"] else ""),
    ),
    Markup("<", r"(?<=\w)<(?P<kept>\p{L}\w*(?:, ?\p{L}\w*)*)>(?!\w)", Keep(" ")),
)
INSIDE_CODE = (
    Markup("<", r"<(?P<kept>[/!]?\p{L}[^<>`\n]*?) ?/?>(?![=\d])", Keep(" ", " ")),
    *BRACKETS,
)
OUTSIDE = (
    tagged_markup("<", enclosed("<!--", "-->"), Block(edge=""), not_named),
    tagged_markup("<", enclosed(*ELEMENT, "script|style"), Block(), not_named),
    tagged_markup("<", enclosed(*ELEMENT, "del|strike"), parting, not_named),
    Markup("<", "<!--", " `<!--` ", when=names_signs),
    tagged_markup("<", r"<(?i:!doctype|\?xml )[^<>]{0,200}>", " "),
    Markup("<", r"<sup>(?P<kept>st|nd|rd|th)</sup>", Keep()),
    Markup("<", r"<sup>(?P<kept>-?\d+|\p{Ll})</sup>", Keep("^")),
    Markup("<", _TAG + _AFTER, _tag),
    tagged_markup(
        "<", r"""<[a-z]\w{0,20}(?: [a-z]{1,20})? [\w:-]{1,40}=["'][^<>\n]*+>""", parting
    ),  # a long one
    *BRACKETS,
    Markup("&", r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});", _entity),
)
