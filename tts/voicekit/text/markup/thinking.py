"""A reasoning model's thinking. Nothing else knows what it looks like.

Thinking in tags stays silent if it is cut off. Without tags, only its end proves what it was.
"""

from voicekit.text.engine.cursor import Match, Pattern
from voicekit.text.engine.directives import Retraction
from voicekit.text.markup.debris import END_OF_TURN
from voicekit.text.markup.markup import (
    ELEMENT,
    MAX_BLOCK_CHARS,
    NOT_MENTIONED,
    Block,
    Direct,
    Markup,
    State,
    enclosed,
    not_named,
    tagged_markup,
)

_NAMES = "think|thinking|thought|reasoning"
_CLOSER = rf"(?i:</(?:{_NAMES})>|\[/THINK\])"
CLOSER = Pattern(_CLOSER)
# Each opener, and what ends its block. "{}" stands for the opener's name.
_TAGGED = {
    rf"(?i:<(?P<name>{_NAMES})(?:\s+[\w-]+=[^<>]{{1,200}})?>){NOT_MENTIONED}": r"(?i)</{}\s*>",
    r"\[THINK\]": r"\[/THINK\]",
    r"<\|channel>": r"<channel\|>",
    r"(?:<\|start\|>assistant)?<\|channel\|>analysis": END_OF_TURN,
}
# As `ollama run` frames it; and gpt-oss's channels, where a server has dropped their tokens.
_UNTAGGED = r"(?s)Thinking\.+\r?\n\S.*?\.\.\.done thinking\.|analysis\p{Lu}\p{Ll}.*?assistantfinal"


def _opener(pattern: str, closer: str) -> Markup:
    def opens(match: Match, state: State) -> Block:
        state.thought = True
        return Block(closer.replace("{}", match.groupdict().get("name") or ""))

    return tagged_markup("<[", pattern, opens, not_named)


OUTSIDE = (
    # Some servers leave out the opener.
    tagged_markup(
        "<[",
        rf"{_CLOSER}(?:(?<!\w <[^<>]*+>)|{NOT_MENTIONED})",
        Direct(Retraction()),
        lambda state: not_named(state) and not state.thought,
    ),
    *(_opener(*pair) for pair in _TAGGED.items()),
    tagged_markup("<", enclosed(*ELEMENT, _NAMES), Block(), not_named),
    Markup("Ta", _UNTAGGED, Block(), lambda state: not state.before.strip(), reach=MAX_BLOCK_CHARS),
)
