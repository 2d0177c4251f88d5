"""The docs' examples run, and their tables are true."""

import os
import re
import symtable
from unittest import mock

import pytest

from support import ROOT, examples
from voicekit.text import spoken

PAGES = sorted((ROOT / "docs").glob("*.md"))  # the README's example plays: see test_play.py
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in examples(page.name)
    if not re.search("pipecat|livekit", code)  # see frameworks/
]


def defined(code):
    """The names that the code's top level gives a value, if every line of it is reached."""
    symbols = symtable.symtable(code, "example", "exec").get_symbols()
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs(code, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ):
        names = server.example(code)
    assert names.keys() - {"__builtins__"} == defined(code)


def test_the_table_of_other_languages():
    rows = re.findall(
        r"\| (\w\w) \| `([^`]*)` \| (.*) \|", (ROOT / "docs/languages.md").read_text()
    )
    assert len(rows) > 10
    assert [(code, text, spoken(text, language=code)) for code, text, _ in rows] == rows


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text())
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        headings = re.findall(r"^#+ (.*)", (page.parent / file if file else page).read_text(), re.M)
        anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
        assert anchor in ("", *anchors), file


def test_the_table_of_readings():
    readings = (ROOT / "docs/text.md").read_text().partition("## Tags")[0]
    rows = re.findall(r"\| `([^`]*)` \| (.*) \|", readings)
    assert len(rows) > 20
    assert [(written, spoken(written)) for written, _ in rows] == rows
