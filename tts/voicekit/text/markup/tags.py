"""HTML and the like. Only real tags are tags, and one that is talked about is read."""

import html

import regex

from voicekit.text.cursor import Match
from voicekit.text.markup.kind import BREAK, HIDDEN, Keep, Kind, Result, Skip, State, parting
from voicekit.text.markup.pictures import EMOJI, INVISIBLE
from voicekit.text.vocabulary import DETERMINERS, words

HIDING = words(
    "think thinking reasoning tool_call tool_calls tool_response function_call function_calls "
    "script style"
)
STRIKING = words("del strike")
BREAKING = words(
    "p br hr div li ul ol dl dt dd tr table h1 h2 h3 h4 h5 h6 blockquote pre section article "
    "header footer nav aside details summary caption figcaption title"
)
OTHERS = words(
    "a abbr address audio b body button center cite code col colgroup em figure font form head "
    "html i iframe img input ins kbd label link main mark meta option picture q samp select small "
    "source span strong sub sup svg tbody td textarea tfoot th thead time tt u var video wbr "
    # SSML, and the hosted voices' additions to it
    "speak s w token desc emphasis prosody say-as phoneme voice lang spell emotion"
)
_STAND_ALONE = words(
    "br hr p li td th s speak emphasis"
)  # these are often written with spaces around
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
    mentioned = match["called"] or (apart and state.last_word.lower() in DETERMINERS)
    opens = not (closes or match["empty"] or (bare and mentioned))
    if name in HIDING and opens:
        return Skip(rf"(?i)</{name}\s*>", HIDDEN)
    real = name in BREAKING or name in OTHERS or name in STRIKING
    if bare and (mentioned or not real or (apart and name not in _STAND_ALONE)):
        return None
    if name in STRIKING and opens:
        return Skip(rf"(?i)</{name}\s*>|(?=\n\r?\n)")
    if name in BREAKING:
        return BREAK
    return ", " if closes and name in ("td", "th") else parting(match, state)


def _entity(match: Match, state: State) -> str:
    return regex.sub(rf"[\s{EMOJI}{INVISIBLE}]", " ", html.unescape(match[0]))


# Brackets around a key, a placeholder, an address or a type are no comparison.
BRACKETS = (
    Kind(
        "<",
        r"(?<!\w)<(?P<kept>[\w+(][^\s<>]*(?:(?<![,;.]|<\w) [\w(][^\s<>]*){0,3})(?<![-=])>(?!\d)",
        Keep(" "),
    ),
    Kind("<", r"(?<=\w)<(?P<kept>\p{L}\w*(?:, ?\p{L}\w*)*)>(?!\w)", Keep(" ")),
)
INSIDE_CODE = (
    Kind("<", r"<(?P<kept>[/!]?\p{L}[^<>`\n]*?) ?/?>(?![=\d])", Keep(" ", " ")),
    *BRACKETS,
)
KINDS = (
    Kind("<", "<!--", Skip("-->"), when=lambda state: state.last_word.lower() not in DETERMINERS),
    Kind("<", r"<\|\w+\|>|<(?i:!doctype|\?xml )[^<>]*>", " "),
    Kind("<", r"<sup>(?P<kept>st|nd|rd|th)</sup>", Keep()),
    Kind("<", r"<sup>(?P<kept>-?\d+|\p{Ll})</sup>", Keep("^")),
    Kind("<", _TAG + _AFTER, _tag),
    Kind("<", r"""<[a-z]\w*(?: [a-z]+)?\s+[\w:-]+=["']""", Skip(r">|(?=\n)")),  # too long to see
    *BRACKETS,
    Kind("&", r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[\da-fA-F]{1,5});", _entity),
)
