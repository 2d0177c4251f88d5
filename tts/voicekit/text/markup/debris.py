"""What a server should take out of a reply, but many leak: template tokens and tool calls.

A call is hidden only as far as it is code beyond doubt, or lies between its two tags.
"""

import string

from voicekit.text.engine.cursor import Match
from voicekit.text.engine.rule import either
from voicekit.text.languages.en.vocabulary import words
from voicekit.text.markup.markup import (
    ELEMENT,
    MAX_BLOCK_CHARS,
    NOT_MENTIONED,
    Block,
    Keep,
    Markup,
    Result,
    State,
    enclosed,
    not_named,
    starts_sentence,
    tagged_markup,
)

_TURN_START = r"(?:<\|(?:im_start|start_header_id|header_start|start)\|>|<start_of_turn>|<\|turn>)"
_TURN_END = r"<\|(?:im_end|eo[tm](?:_id)?|end|call|return)\|>|<end_of_turn>|<turn\|>"
END_OF_TURN = rf"{_TURN_END}|(?={_TURN_START})"
_ROLE = (
    rf"{_TURN_START}\s*(?:assistant|model|(?P<other>user|system|developer|tool|ipython))(?!\w)"
    r"(?:<\|(?:end_header_id|header_end|im_sep|message)\|>)?"
)
_CHANNEL = (
    r"(?:<\|start\|>[^<>\n]{0,80})?<\|channel\|>\w*"
    r"(?:[^<>\n]{0,80}(?:<\|constrain\|>[\w ]*)?<\|message\|>)?"
)
_CAPITALS = "INST|TOOL_RESULTS|AVAILABLE_TOOLS|SYSTEM_PROMPT"
_FUNCTION_TAG = r"<function=[^<>\n]{1,80}>"
_TOKEN = (
    r"<(?:\|(?P<kept>[\w▁.-]{1,40})\|?|(?P<kept>\w{1,40})\|"
    r"|(?P<kept>[be]os|pad|unk|unused\d+|(?:start|end)_(?:of_\w+|function_\w+)))>"
    rf"|\[/?(?P<kept>{_CAPITALS}|THINK|TOOL_CALLS|ARGS)\]|<</?SYS>>|{_FUNCTION_TAG}"
)

# Brackets with only code in them: no word follows another, except in a string. They may be cut off
# by the end of the text.
_STRING = r"""\"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.|(?<=\w)'(?=\w))*+'"""
_VALUE = rf"(?:{_STRING}|(?!\p{{Lu}}\p{{Ll}}+[ .!?])[\w.+/@-]++)(?!\s*\w)"
_ARGUMENTS = (
    rf"(?P<brackets>[(\[{{](?:[\s,:=]|{_VALUE}|(?&brackets))*+"
    r"""(?:[)\]}]|(?:["'][^\s"']*+)?(?![\s\S])))"""
)
_CALL = rf"\s*[\w.-]*+(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?{_ARGUMENTS}"
_TAGS = "tool_?calls?|tool_(?:use|code|response|result)|function_(?:calls?|results)|invoke"
_TAGGED_CALLS = (
    rf"(?:<\|python_(?:tag|start)\|>|{_FUNCTION_TAG}|\[TOOL_CALLS\]){_CALL}",
    rf"(?=(?:<\|\w+\|>\w*){{1,2}} to=){_CHANNEL}{_CALL}(?:<\|call\|>)?",
    enclosed(*ELEMENT, _TAGS, rf"{_CALL}|{NOT_MENTIONED}"),
    enclosed(r"\[{}\]", r"\[/{}\]", _CAPITALS),
    enclosed(r"<\|{}(?:begin|start)\|>", r"<\|{}end\|>", "tool[_▁]calls?(?:_section)?[_▁]"),
    enclosed(r"<\|{}>", r"<{}\|>", "tool_call|tool_response"),
    enclosed("<start_{}>", "<end_{}>", r"function_\w+"),
    enclosed(_FUNCTION_TAG, "</function>"),
    enclosed(r"<\|python_(?:tag|start)\|>", rf"{_TURN_END}|<\|python_end\|>"),
)

_NAME = r"""["'][\w.:-]{1,80}["']"""


def _key(*names: str) -> str:
    return rf"""\s*["']{either(names)}["']\s*:\s*"""


_JSON_CALL = (
    rf"(?=(?:\[\s*)?\{{(?:{_key('name', 'action')}{_NAME}\s*,"
    rf"{_key('arguments', 'parameters', 'args', 'params', 'input', 'action_input')}"
    rf"|{_key('arguments', 'parameters')}\{{"
    rf"|{_key('tool', 'tool_name', 'function', 'function_name', 'recipient_name')}(?:\{{|{_NAME})"
    rf"|{_key('tool_call', 'tool_calls', 'tool_use', 'function_call', 'functionCall')}"
    rf"""|{_key("type")}["'](?:function|tool_use)|{_key("id")}["'](?:call|toolu)_)){_ARGUMENTS}"""
)
# "PayPal(2% fee)" is prose. A call has a name, or else arguments, that only code would have.
_FUNCTION = (
    r"""(?:(?=\p{Ll}[\w.]{2,80}+\(\)|\p{Ll}[\p{Ll}\d.]{0,40}+[_\p{Lu}][\w.]{0,40}+\((?:\w+=|["']))"""
    r"|(?=\p{Ll}{1,40}+_[\w.]{1,40}+\(\d)"
    r"""|(?=[\w.]{3,80}+(?:\(?\{|\(\w+=["'\[{])))\p{L}\w{0,80}+(?:\.\w++)*+"""
)
_ALONE = r"[.;]?(?=[ \t]*(?:[\r\n<]|(?![\s\S])|[\w.]+\()|[ \t]*\p{Lu}(?!\p{Lu}))"
_BARE_CALL = rf"""(?:{_FUNCTION}(?=\(|\{{\s*["}}])|(?=\[{_FUNCTION}\()){_ARGUMENTS}{_ALONE}"""


def _is_apart(state: State) -> bool:
    """Whether the sentence so far can do without what comes next."""
    return state.last_word.lower() not in (words.function | words.before_value) - {"this", "that"}


def _role(match: Match, state: State) -> Result:
    """A model that runs on makes up the other side's turn."""
    return Block(END_OF_TURN if match["other"] else "")


def _token(match: Match, state: State) -> Result:
    return Block() if not_named(state) or not match["kept"] else Keep(" ", " ")


OUTSIDE = (
    *(tagged_markup("<[", call, Block(), not_named) for call in (*_TAGGED_CALLS, _CHANNEL)),
    tagged_markup("<", _ROLE, _role, not_named),
    tagged_markup("<[", _TOKEN, _token),
    tagged_markup("{[", _JSON_CALL, Block(), _is_apart),
    Markup(f"[{string.ascii_letters}", _BARE_CALL, Block(), starts_sentence, reach=MAX_BLOCK_CHARS),
)
