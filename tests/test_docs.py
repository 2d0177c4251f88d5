"""The docs' examples run, and their tables are true."""

import os
import re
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


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs(code, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ):
        assert len(server.example(code)) > 1


def test_the_table_of_readings():
    readings = (ROOT / "docs/text.md").read_text().partition("## Tags")[0]
    rows = re.findall(r"\| `([^`]*)` \| (.*) \|", readings)
    assert len(rows) > 20
    assert [(written, spoken(written)) for written, _ in rows] == rows
