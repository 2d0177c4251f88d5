"""Output that was meant for a terminal."""

import pytest

from voicekit.text import sentences, spoken

REPLY = "Well, it costs $1,250.50, or 3/4 of **that** in Zürich. Is that O.K.? "
REPLY += "It's an important-looking bill."


def as_ollama_wraps(text, width):
    """At the edge it erases the start of the word, and writes that again on the next line."""
    out, word, column = "", "", 0
    for char in text:
        if column >= width and len(word) < width - 5:
            out += (f"\x1b[{len(word)}D" if word else "") + "\x1b[K\n" + word
            column = len(word)
        out, column, word = out + char, column + 1, "" if char == " " else word + char
    return out


@pytest.mark.parametrize("width", range(12, 60, 3))
def test_a_wrap_changes_nothing(width):
    wrapped = as_ollama_wraps(REPLY, width)
    assert "\x1b" in wrapped
    assert spoken(wrapped) == spoken(iter(wrapped)) == spoken(REPLY)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Take fifty\x1b[5D\x1b[Kfifteen now", "Take fifteen now"),
        ("Take 50\b\b15 mg", "Take fifteen milligrams"),
        ("\x1b[?25l⠙ \x1b[1G\x1b[K⠹ \x1b[1G\x1b[K\x1b[?25hHello", "Hello"),
        ("Loading\r\x1b[KReady", "Ready"),
        ("\x1b]0;a title\x07See \x1b[38;5;245mRome\x1b[0m\x1b[K\nNext", "See Rome. Next"),
        ("Thinking...\nThey want a joke.\n...done thinking.\n\nKnock knock.", "Knock knock."),
        ("Thinking... about it, no.", "Thinking, about it, no."),
        ("Hm.\nThinking...\nYes.", "Hm. Thinking. Yes."),
    ],
)
def test_codes_and_thinking(written, said):
    assert spoken(written) == spoken(iter(written)) == said


def test_thinking_is_in_no_sentence():
    assert list(sentences("Thinking...\nHm. So.\n...done thinking.\n\nYes.")) == ["Yes."]
