"""Reading a document with `say -f`, and the tags of Kokoro-FastAPI in any text."""

import os
import pty
import re
import subprocess

import pytest

from support import run
from toy import COMMAND
from voicekit import speak
from voicekit.text import spoken


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("---\ntitle: Plans\ntags:\n  - a\n---\nHello.", "Hello."),
        ("---\r\nlayout: post\r\n\r\nx: 1\r\n...\r\n# Hello", "Hello"),
        ("+++\ndraft = true\n+++\nHello.", "Hello."),
        ("---\nName: Lee\nDate: today\n---\nHello.", "Name: Lee. Date: today. Hello."),
        ("Hi.\n\n---\ntitle: Plans\n---", "Hi. title: Plans."),
        ("It fell.[^1]\n\n[^1]: By half.", "It fell. Footnote one: By half."),
        ("[^why]: By half.", "Footnote: By half."),
        ("Hi. [voice:af_bella(2)+af_sky] Ho [rate:1.5]there.", "Hi. Ho there."),
        ("[rate: 5%] and [voice: very loud]", "rate: five percent and voice: very loud"),
        ("[docs](/help/), [menu](/café/), [it](/API/)", "docs, menu, it"),
    ],
)
def test_what_is_said(written, said):
    assert spoken(written).rstrip(".") == said.rstrip(".")
    assert spoken(iter(written)) == spoken(written)


def test_a_footnote_in_another_language():
    assert spoken("[^2]: Sí.", language="es") == "Nota dos: Sí."


def test_a_link_to_ipa_says_it(voice):
    words = voice.pronounce("See [Worcester](/wˈʊstər/), [St James](/ʤˈAmz/) and [docs](/help/).")
    assert [(word.spoken, word.source == "tag") for word in words] == [
        *(("See", False), ("Worcester", True), ("St James", True), ("and", False), ("docs", False))
    ]
    assert [word.phonemes for word in words[1:3]] == ["wˈʊstə", "dʒˈeɪmz"]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "# One\nTwo",
            "One.\n## Two",
            "One.\n* * *\nTwo",
            "One\n===\nTwo",
            "One.\n\n* * *\n\nTwo",
        ),
        *("<h2>One</h2>Two", "One.<hr>Two"),
    ],
)
def test_a_heading_and_a_rule_get_a_paragraphs_pause(toy, text):
    def pause_s(text):
        first, second = speak(text, voice=toy).audio().words
        return second.start_s - first.end_s

    assert pause_s(text) == pytest.approx(pause_s("One.\n\nTwo")) and pause_s(text) > 0.5


def cues_of(text, folder, *flags):
    (folder / "in.md").write_text(text)
    done = run(
        *COMMAND, "say", "-f", "in.md", "-o", "a.wav", "--captions", "a.vtt", *flags, cwd=folder
    )
    assert done.returncode == 0, done.stderr
    found = re.findall(r"00:00:(.*) --> 00:00:(.*)\n(.*)", (folder / "a.vtt").read_text())
    return [(cue, float(end) - float(start)) for start, end, cue in found]


def test_captions_follow_the_blocks_and_have_no_markup(tmp_path):
    text = (
        "# The **plan**\nAsk Dr. Lee. Is it *Friday*?\n\n"
        "1. Weigh **5** kg\n2. See [the docs](/help/)\n"
        "- Use `make` &amp; snake_case\n\n| a | b |\n|---|---|\n| c | d |"
    )
    assert [cue for cue, _ in cues_of(text, tmp_path)] == [
        *("The plan", "Ask Dr. Lee.", "Is it Friday?", "1. Weigh 5 kg", "2. See the docs"),
        *("Use make &amp; snake_case", "a b", "c d"),
    ]


def test_no_cue_is_longer_than_seven_seconds(tmp_path):
    cues = cues_of("go " * 20, tmp_path, "--speed=0.25")
    assert len(cues) > 1 and max(seconds for _, seconds in cues) <= 7
    assert " ".join(cue for cue, _ in cues).split() == ["go"] * 20


@pytest.mark.parametrize("output", ["a.wav", "-"])
def test_a_terminal_gets_a_bar_with_the_time_left(tmp_path, output):
    (tmp_path / "in.txt").write_text("Hello there. " * 10, encoding="utf-16")
    command, (screen, terminal) = [*COMMAND, "say", "-f", "in.txt", "-o", output], pty.openpty()
    environment = {**os.environ, "TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    subprocess.run(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    assert re.search(r"100% .*00:00 left", os.read(screen, 1 << 16).decode())
    os.close(screen), os.close(terminal)
    assert run(*command, cwd=tmp_path, text=False).stderr == b""
