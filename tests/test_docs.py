"""The docs' examples run, and their tables are true."""

import os
import re
import shlex
import symtable
import tomllib
from unittest import mock

import pytest

from serving import SERVER_FLAGS, served
from support import BIN, ROOT, examples, make, run, token
from toy import COMMAND
from voicekit.text import spoken

PAGES = sorted((ROOT / "docs").glob("*.md"))  # the README's example plays: see test_play.py
EXAMPLES = [
    pytest.param(code, id=page.name)
    for page in PAGES
    for code in examples(page.name)
    if not re.search("pipecat|livekit", code)  # see frameworks/
]

COMMANDS = [
    line.partition(" #")[0].strip()
    for page in ("../README.md", *(page.name for page in PAGES))
    for code in examples(page, "sh")
    if "haproxy" not in code  # see server/test_haproxy.py
    for line in code.splitlines()
]


def defined(code):
    """The names that the code's top level gives a value, if every line of it is reached."""
    symbols = symtable.symtable(code, "example", "exec").get_symbols()
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


@pytest.fixture(scope="module")
def server():
    """Not the shared one, since an example may leave a call open."""
    with served(*SERVER_FLAGS, voicekit=COMMAND) as running:
        yield running


@pytest.mark.parametrize("code", EXAMPLES)
def test_an_example_runs(code, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ):
        names = server.example(code)
    assert names.keys() - {"__builtins__"} == defined(code)


@pytest.mark.parametrize("line", dict.fromkeys(COMMANDS))
def test_a_command_runs(line, tmp_path, fake_llm):
    """With the toy in the place of any voice. The lab's tests run `make all` itself."""
    words, fake_llm.script = shlex.split(line), [token("Hello."), "data: [DONE]\n\n"]
    if words[0] == "make":
        assert make("--dry-run", *words[1:]).returncode == 0
    elif words[:2] == ["voicekit", "serve"]:
        with served(*words[2:], "--workers=1", "--max-calls=1", voicekit=COMMAND) as server:
            assert server.request("/v1/audio/speech", {"input": "Hi"})[0] == 200
    else:
        done = run("bash", "-c", line.replace("voicekit", shlex.join(COMMAND)), cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert done.stdout or (tmp_path / words[words.index("-o") + 1]).stat().st_size


def test_the_output_of_explain(voice):
    [example] = examples("pronunciation.md", "console")
    command, output = example.split("\n", 1)
    assert run(BIN / "voicekit", *shlex.split(command)[2:]).stdout == output


def test_every_extra_is_listed():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    table = (ROOT / "docs/api.md").read_text().partition("| Extra |")[2].partition("##")[0]
    for_developers = {"dev", "frameworks", "peers", "training"}
    assert set(re.findall(r"`(\w+)`", table)) == extras.keys() - for_developers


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
