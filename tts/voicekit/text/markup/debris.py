"""What a model writes that is not meant for the ear: template tokens, thinking and tool calls.

A server should take these out, but many leak them. tags.py has the forms that look like HTML.
"""

import string

import regex

from voicekit.text.engine.cursor import Match, Pattern
from voicekit.text.engine.directives import Retraction
from voicekit.text.engine.rule import either
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.asides import NEED_A_VALUE
from voicekit.text.markup.markup import (
    BRACKETS_CLOSE,
    BREAK,
    HIDDEN,
    Direct,
    Keep,
    Markup,
    Result,
    State,
    block,
)
from voicekit.text.markup.tags import TAGS

_END_OF_THINKING = rf"(?i:</{either(TAGS.thinking)}>|\[/THINK\])"
END_OF_THINKING = Pattern(_END_OF_THINKING)

_TURN_START = r"(?:<\|(?:im_start|start_header_id|header_start|start)\|>|<start_of_turn>|<\|turn>)"
_TURN_END = r"<\|(?:im_end|eo[tm](?:_id)?|end|call|return)\|>|<end_of_turn>|<turn\|>"
_ROLE = (
    rf"{_TURN_START}\s*(?:assistant|model|(?P<other>user|system|developer|tool|ipython))(?!\w)"
    r"(?:<\|(?:end_header_id|header_end|im_sep|message)\|>)?"
)
_CHANNEL = (
    r"(?:<\|start\|>[^<>\n]{0,80})?<\|channel\|>(?P<channel>\w*)"
    r"(?:[^<>\n]{0,80}(?:<\|constrain\|>[\w ]*)?<\|message\|>)?"
)
_TOKEN = (
    r"<(?:\|(?P<kept>[\w▁.-]{1,40})\|?|(?P<kept>\w{1,40})\|"
    r"|(?P<kept>[be]os|pad|unk|unused\d+|(?:start|end)_(?:of_\w+|function_\w+)))>"
    r"|\[/?(?P<kept>INST|THINK|TOOL_RESULTS|AVAILABLE_TOOLS|SYSTEM_PROMPT|ARGS)\]|<</?SYS>>"
)
# Each opener, and what ends its block. "{}" stands for the opener's name.
_BLOCKS = {
    r"\[(?P<name>THINK|TOOL_RESULTS|AVAILABLE_TOOLS|SYSTEM_PROMPT)\]": r"\[/{}\]",
    r"<\|(?P<name>tool[_▁]calls?(?:_section)?[_▁])(?:begin|start)\|>": r"<\|{}end\|>",
    r"<\|(?P<name>channel|tool_call|tool_response)>": r"<{}\|>",
    r"<start_(?P<name>function_\w+)>": "<end_{}>",
    r"<(?P<name>function)=[^<>\n]{1,80}>(?!\s*\{)": "</{}>",
    r"<\|(?P<name>python)_(?:tag|start)\|>(?!\s*[\w.]*[({[])": rf"{_TURN_END}|<\|{{}}_end\|>",
}
_BEFORE_BRACKETS = (
    r"<\|python_(?:tag|start)\|>|<function=[^<>\n]{1,80}>"
    r"|\[TOOL_CALLS\](?:\s*[\w.-]++(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?)?"
)

_NAME = r"""["'][\w.:-]{1,80}["']"""


def _key(*names: str) -> str:
    return rf"""\s*["']{either(names)}["']\s*:\s*"""


_ARGUMENTS = _key("arguments", "parameters", "args", "params", "input", "action_input")
_JSON_CALL = (
    rf"(?=(?:\[\s*)?\{{(?:{_key('name', 'action')}{_NAME}\s*,{_ARGUMENTS}"
    rf"|{_key('arguments', 'parameters')}\{{"
    rf"|{_key('tool', 'tool_name', 'function', 'function_name', 'recipient_name')}(?:\{{|{_NAME})"
    rf"|{_key('tool_call', 'tool_calls', 'tool_use', 'function_call', 'functionCall')}"
    rf"""|{_key("type")}["'](?:function|tool_use)|{_key("id")}["'](?:call|toolu)_))[\[{{]"""
)

_IN_PARENTHESES = r"""(?:[^()"']|"[^"]*"|'[^']*'|\([^()]*\))*+\)"""
# An ordinary word, as in "note(s)", is a call only with named arguments or none.
_FUNCTION = r"(?:(?=[\w.]*(?:_|\p{Ll}\p{Lu}))|(?=[\w.]{3,}+\((?:\)|\w+=|\{)))\p{L}\w*+(?:\.\w++)*+"
_ALONE = r"[.;]?(?=[ \t]*(?:[\r\n<]|(?![\s\S])|[\w.]+\()|[ \t]*\p{Lu}(?!\p{Lu}))"
# One that is not closed is cut off, too long to see the end of, or has its arguments in JSON.
_BARE_CALL = (
    rf"{_FUNCTION}(?:\((?P<closed>{_IN_PARENTHESES})?+(?(closed){_ALONE}|(?=\w+=|\{{))"
    r"""|\{(?=\s*["}]))"""
)
_AFTER_A_SENTENCE = regex.compile(rf"(?r)(?:\A|[!?…{HIDDEN}]|(?<!(?:\A|\n)\d\d?|\.\w)\. |\n) *\Z")

WHOLE_OPENER = Pattern(
    "|".join(
        [
            *(_CHANNEL, _ROLE, *_BLOCKS, _BEFORE_BRACKETS, _TOKEN, _JSON_CALL),
            rf"(?i:</?{either(TAGS.thinking | TAGS.tool_calls | TAGS.hiding)}>)|<!--",
        ]
    )
)


def _is_mentioned(state: State) -> bool:
    return state.last_word in words.before_name and state.before.endswith(" ")


def _in_prose(state: State) -> bool:
    return not _is_mentioned(state)


def _is_apart(state: State) -> bool:
    """Whether the sentence so far can do without what comes next."""
    return state.last_word.lower() not in NEED_A_VALUE - {"this", "that"}


def _starts_sentence(state: State) -> bool:
    """Not after a colon or as an item of a list, where the reply is showing the code."""
    shown = state.before.rstrip().endswith(":") or state.before.rstrip(" ").endswith(BREAK)
    return not shown and bool(_AFTER_A_SENTENCE.search(state.before))


def _channel(match: Match, state: State) -> Result:
    """gpt-oss speaks in its final channel, and in commentary that is sent to no tool."""
    hidden = match["channel"] == "analysis" or "to=" in match[0]
    return block(rf"{_TURN_END}|(?={_TURN_START})" if hidden else "")


def _role(match: Match, state: State) -> Result:
    """A model that runs on makes up the other side's turn."""
    return block(rf"{_TURN_END}|(?={_TURN_START})" if match["other"] else "")


def _token(match: Match, state: State) -> Result:
    return Keep(" ", " ") if match["kept"] and _is_mentioned(state) else block()


def _bare_call(match: Match, state: State) -> Result:
    return block("" if match["closed"] else BRACKETS_CLOSE)


def _named_block(opener: str, closer: str) -> Markup:
    def becomes(match: Match, state: State) -> Result:
        state.thought |= match["name"] == "THINK"
        return block(closer.replace("{}", match["name"]))

    return Markup("<[", opener, becomes, _in_prose)


def _is_first(state: State) -> bool:
    return not state.before.strip()


OUTSIDE = (
    Markup("<[", _END_OF_THINKING, Direct(Retraction()), lambda s: _in_prose(s) and not s.thought),
    Markup("<", _CHANNEL, _channel, _in_prose),
    Markup("<", _ROLE, _role, _in_prose),
    *(_named_block(*pair) for pair in _BLOCKS.items()),
    Markup("<[", _BEFORE_BRACKETS, block(BRACKETS_CLOSE), _in_prose),
    Markup("[", r"\[INST\]", block(r"\[/INST\]", must_close=True), _in_prose),
    Markup("<[", _TOKEN, _token),
    Markup("{[", _JSON_CALL, block(BRACKETS_CLOSE), _is_apart),
    # As `ollama run` frames it; and gpt-oss's channels, where a server has dropped their tokens.
    Markup("T", r"Thinking\.\.\.\r?\n(?=\S)", block(r"\.\.\.done thinking\."), _is_first),
    Markup("a", r"analysis(?=\p{Lu}\p{Ll})", block("assistantfinal"), _is_first),
    Markup("[", rf"\[(?={_FUNCTION}\((?:\)|\w+=))", block(BRACKETS_CLOSE), _starts_sentence),
    Markup(string.ascii_letters, _BARE_CALL, _bare_call, _starts_sentence),
)
