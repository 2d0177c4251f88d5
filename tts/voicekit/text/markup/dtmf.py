"""`<dtmf>4471#</dtmf>`, the tag that presses a phone's keys.

Some of the keys would be a wrong number. So a tag with anything else in it sends none, and its text
is read as any other.
"""

import regex

from voicekit.text.engine.cursor import Match, Pattern
from voicekit.text.engine.directives import Tones
from voicekit.text.markup.markup import Direct, Markup, Result, State

MAX_CHARS = 200  # in one tag

_KEY = "[0-9*#A-Da-dwW]"
_LAYOUT = r"[\s,.()+\\\-‑–]"  # as in "+1 (555) 010-0199", or Markdown's "\#"
_OPENED = rf"(?i:<dtmf\s*>)\s*+(?P<content>(?:{_KEY}|{_LAYOUT}){{0,{MAX_CHARS}}}+)"

WHOLE_TAG = Pattern(rf"{_OPENED}(?i:</dtmf\s*>)")


def _dial(match: Match, state: State) -> Result | None:
    keys, start = "".join(regex.findall(_KEY, match["content"])), match.start("content")
    return Direct(Tones(keys), (start, start + len(match["content"].rstrip()))) if keys else None


OUTSIDE = (Markup("<", rf"{_OPENED}(?=(?i:</dtmf)|(?:</?\w*)?(?![\s\S]))", _dial),)
