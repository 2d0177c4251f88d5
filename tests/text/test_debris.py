"""What a model writes that is not meant for the ear."""

import pytest

from voicekit.text import sentences, spoken
from voicekit.text.engine.elements import as_text
from voicekit.text.frontend import FrontEnd
from voicekit.text.markup.markup import MAX_BLOCK_CHARS

# A flush at any place in one of these changes nothing.
MARKED = [
    "<end_of_turn>",
    "<|eot_id|>",
    "<|im_start|>assistant",
    "<|im_start|>user\nHi<|im_end|>",
    "<|start_header_id|>assistant<|end_header_id|>",
    "<start_of_turn>model",
    "<|channel|>analysis<|message|>The user wants a time.<|end|>",
    "<|start|>assistant<|channel|>final<|message|>",
    '<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a": 1}<|call|>',
    "<|channel>thought\nHm.<channel|>",
    "<think>Hm.</think>",
    "[THINK]Hm.[/THINK]",
    '<tool_call>{"name": "f"}</tool_call>',
    "<function=f><parameter=a>1</parameter></function>",
    "<start_function_call>call:f{a:1}<end_function_call>",
    '<|python_tag|>brave_search.call(query="a (b")',
    "<|python_tag|>import os\nprint(1)<|eom_id|>",
    '[TOOL_CALLS]find_order[ARGS]{"id": "55821"}',
    '[TOOL_CALLS] [{"name": "f", "arguments": {"a": "]}\\""}}]',
    '{"name": "book_table", "parameters": {"guests": 4, "time": "19:30"}}',
    '{"type": "function", "name": "f", "parameters": {}}',
    '[{"arguments": {"a": 1}, "name": "f"}]',
    '{"name": "note", "arguments": {"text": "' + "so long " * 50 + '"}}',
]
OTHERS = [
    '<function=get_weather>{"city": "Oslo"}',
    "<｜tool▁calls▁begin｜>function<｜tool▁sep｜>f<｜tool▁calls▁end｜>",
    "hang_up_call()",
    'set_thermostat(room="study", degrees=19)',
    'transferCall({"to": "sales"});',
    'weather(city="Oslo")',
    'find_order{"id": "55821"}',
    '[get_weather(city="Oslo"), get_time()]',
    'save_note(text="' + "so long " * 50 + '")',
]


@pytest.mark.parametrize("debris", MARKED + OTHERS, ids=lambda debris: debris[:30])
def test_it_is_silent_and_reported(debris):
    text = f"One moment. {debris} It is cold."
    for tokens in ([text], text):
        front = FrontEnd()
        elements = [element for token in tokens for element in front.feed(token)] + front.end()
        assert as_text(elements) == "One moment. It is cold."
        assert [text[start:end] for start, end, _ in front.take_silenced()] == [debris]
    assert spoken(debris) == ""
    assert list(sentences(text)) == ["One moment.", "It is cold."]


@pytest.mark.parametrize("debris", MARKED, ids=lambda debris: debris[:30])
def test_a_flush_does_not_let_it_out(debris):
    front = FrontEnd()
    elements = [element for char in debris for element in front.feed(char) + front.flush()]
    assert as_text(elements + front.feed(" It is cold.") + front.end()) == "It is cold."


@pytest.mark.parametrize(
    "cut_off",
    [
        "<think>Hm, and so on",
        "[THINK]Hm, and so on",
        "<|channel|>analysis<|message|>Hm, and so on",
        '<tool_call>{"name": "f", "argu',
        '{"name": "f", "arguments": {"a": 1',
        'get_it(id="1',
    ],
)
def test_tagged_thinking_and_code_that_are_cut_off_stay_silent(cut_off):
    front = FrontEnd()
    assert as_text(front.feed(f"Wait. {cut_off}") + front.end()) == "Wait."
    assert len(front.take_silenced()) == 1


@pytest.mark.parametrize(
    "opener",
    [
        "<tool_call>{",
        '<tool_call>{"a": 1}',
        "[TOOL_CALLS]fin",
        "<function=f>",
        "<|python_tag|>",
        "<|channel|>commentary to=f <|message|>",
        '{"name": "f", "arguments": {"a',
        'get_it(id="1',
        "get_it(id=1",
        "Thinking...\n",
        "analysisThe",
        "```py\n",
        "<!--",
        "<del>",
        "~~" + "long " * 60,
        '<a href="' + "x" * 300,
        "[a](http://" + "x" * 300,
    ],
    ids=lambda opener: opener[:30],
)
def test_an_opener_that_is_never_closed_hides_no_prose(opener):
    text = f"{opener} Your order ships today."
    assert spoken(text) == spoken(iter(text))
    assert spoken(text).endswith("Your order ships today.")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Call `reset_password(user)` to start again.", "password"),
        ("Then call reset_password(user).", "password"),
        ("print() writes text.", "print"),
        ("get_user() API calls are free.", "user"),
        ("Run this:\nmake_it(x)", "make"),
        ("- get_user()\n- get_name()", "user"),
        ("1. get_user()\n2. get_name()", "name"),
        ("Note(s)", "Note"),
        ('{"name": "Ada", "age": 3}', "Ada"),
        ('Send it as {"name": "book", "arguments": {}} please.', "book"),
        ("It ends with the <eos> token.", "eos"),
        ("It ends with the </think> tag.", "ends with the think"),
        ("<think>Hm.</think>It stays.</think> So.", "It stays"),
    ],
)
def test_what_the_reply_talks_about_is_read(text, word):
    assert word in spoken(text) == spoken(iter(text))


@pytest.mark.parametrize(
    "thinking",
    [
        "The user seems upset, so I will be brief.</think>",
        'Say <prosody rate="slow">it. `So:\n\n1. a [pause]\n</THINK>\n\n',
        "Hm.[/THINK]",
        "analysisThe user is upset.assistantfinal",
    ],
)
def test_thinking_with_no_opening_tag(thinking):
    text = thinking + "I am sorry about that."
    assert spoken(text) == spoken(iter(text)) == "I am sorry about that."
    assert list(sentences(text)) == ["I am sorry about that."]


def test_a_comment_is_reported_too():
    front = FrontEnd()
    assert as_text(front.feed("So<!-- a -->on") + front.end()) == "So on"
    assert front.take_silenced() == [(2, 12, True)]


def test_a_comment_is_waited_for_only_so_long():
    front = FrontEnd()
    assert as_text(front.feed("Type <!-- and so on. ") + front.flush()) == "Type"
    assert "and so on" in as_text(front.feed("More. " * (MAX_BLOCK_CHARS // 6)))


def test_a_long_block_of_code_is_silent():
    assert spoken("Here:\n```\n" + "x = 1\n" * 10_000 + "```\nDone.") == "Here: Done."


def test_a_peek_does_not_read_a_long_block_that_is_still_open():
    """It would do so at every token."""
    front = FrontEnd()
    elements = front.feed("Here:\n```\n" + "x = 1\n" * 100)
    assert as_text(elements + front.peek()) == "Here:"
    assert "x equals one" in as_text(elements + front.flush())
