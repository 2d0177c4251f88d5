import pytest

from voicekit.text.markup.excerpt import closed


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ("Ask **Dr.", "Ask **Dr.**"),
        ("**Dr. Lee** is _very", "**Dr. Lee** is _very_"),
        ("**bold and *both", "**bold and *both***"),
        ("**a *b*** c", "**a *b*** c"),
        ("Run `ls *.py", "Run `ls *.py`"),
        ("See [the map", "See the map"),
        ("See [the map](http://a.b/c_d) now", "See [the map](http://a.b/c_d) now"),
        (r"So \(x^2", r"So \(x^2\)"),
        ("Code:\n```\n4821", "Code:\n```\n4821\n```"),
        ("* one 3 * 4 snake_case $5", "* one 3 * 4 snake_case $5"),
        ("An *odd one.\n\nNext", "An *odd one.\n\nNext"),
    ],
)
def test_open_marks_are_closed(cut, whole):
    assert closed(cut) == whole
