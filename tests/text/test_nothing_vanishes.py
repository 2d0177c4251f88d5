"""Each character is read, or is silent for one of the reasons in docs/text.md."""

import random
import unicodedata
from pathlib import Path

import pytest
import regex

from support import seeds
from voicekit.text import spoken
from voicekit.text.engine.elements import SpokenWord
from voicekit.text.frontend import FrontEnd

# Punctuation only shapes the sound. Pictures and invisible characters have none.
MAY_BE_SILENT = regex.compile(
    r"[\s\p{C}\p{M}\p{Sk}\p{Extended_Pictographic}\p{Regional_Indicator}"
    r"\u2500-\u27bf\u2800-\u28ff\u2b00-\u2bff\U0001f000-\U0001fbff\ufffc\ufffd]"
    r"|(?![#%&@/\\§¶‰])\p{P}|[|ʼʻʽʹꞌ]"
)
MEANINGFUL = str.split(
    "kettle Blue naïve it's 7 42 3.5 1,200 0147 2045 3/4 5/325 4-8-2 12:30 13:16 $5 €9.50 45% 5mg "
    "O- AB+ C♯ # ≤ ≥ <5 >normal & + = @ § ° × √ ∮ ❌ X7K2 q6h b.i.d. IT mL/min <enter> x^2 ½ "
    "www.example.com a@b.org TCP/IP ~5 → 10^9/L No. 2x3 911 May Sat"
)
# Wherever these stand, all that is between them is read, and they themselves need not be.
WRAPPERS = [
    *[("", "")] * 12,
    *[(mark, mark) for mark in ("**", "_", "`", "``", '"')],
    ("see (", ")"),
    ("is [", "]"),
    ("[see ", "](https://example.com/x)"),
    ("<b>", "</b>"),
    ('<a href="y">', "</a>"),
    ("[unclosed ", ""),
    ("**unclosed ", ""),
    ("type ``` ", ""),
    ("the `<script>` ", ""),
    ("\n\n# ", "\n"),
    ("\n- a ", "\n"),
    ("\nTitle\n~~~~~\nSo ", ""),
]
HIDDEN = [
    "\n\n<think>secret 1</think>",
    "\n```py\nsecret = '```'\n```\n",
    "\n\n~~~\nsecret one\n~~~\n",
    "so ~~secret 10 mg~~",
    "so <del>secret</del>",
    "so<!-- secret -->",
    "[kb-secret]",
    "ends.[3] So",
    "ends. *sighs secretly* So",
    "\x1b[1m",
]
GAPS = [" ", " ", " ", ", ", ". ", "\n", " and "]


def read_offsets(text):
    front = FrontEnd()
    found = [e for e in front.feed(text) + front.end() if isinstance(e, SpokenWord)]
    return {at for word in found for at in range(*word.span)}


@pytest.mark.parametrize("seed", seeds(5))
def test_markup_hides_its_own_and_nothing_else(seed):
    rng = random.Random(seed)
    for _ in range(300):
        text, needed = "", []
        for _ in range(6):
            if rng.random() < 0.2:
                text += rng.choice(HIDDEN) + " "
            (opener, closer), atom = rng.choice(WRAPPERS), rng.choice(sorted(MEANINGFUL))
            text += "then " + opener
            signs = atom.strip("<>") if atom == "<enter>" else atom
            start = len(text) + atom.index(signs)
            needed += [start + at for at, c in enumerate(signs) if not MAY_BE_SILENT.match(c)]
            text += atom + closer + rng.choice(GAPS)
        read = read_offsets(text)
        assert [text[at] for at in needed if at not in read] == [], text
        assert "secret" not in spoken(text), text


@pytest.mark.parametrize("seed", range(3))
def test_any_character_is_read_or_has_a_reason_for_silence(seed):
    rng = random.Random(seed)
    codes = [*range(seed, 0x3400, 3), *(rng.randrange(0x20000) for _ in range(1000))]
    for char in map(chr, codes):
        if unicodedata.category(char) != "Cn" and not MAY_BE_SILENT.match(char):
            assert 4 in read_offsets(f"The {char} one"), unicodedata.name(char, ascii(char))


def test_every_digit_makes_a_difference():
    """A rule may take in a digit and still not say it."""
    rng = random.Random(0)
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            text = line.split(" => ")[0].replace("⏎", "\n")
            said, read = spoken(text), read_offsets(text)
            for at in (at for at in read if text[at] in "0123456789"):
                other = rng.choice("123456789".replace(text[at], ""))
                assert spoken(text[:at] + other + text[at + 1 :]) != said, (text, at)


# Some of these look like stage directions, citations or tool calls, once they have marks around.
ITEMS = str.split(
    "peanuts,eggs,coughs,smiles,coughing,laughs,music,PayPal,iPhone,kettle,12,3,7,5%,$20,"
    "contains nuts,sighs deeply,excludes tax,2% fee,-5 mg,> 3 days,# of guests",
    ",",
)
SENTENCES = [
    "Avoid {}, {} and {}.",
    "Options: {} Sales, {} Support, {} Billing.",
    "Go to bay {}. It has {} or {} today.",
    "Is it {}? Or is it {} with {}?",
    "Watch for:\n- {}\n- {}\n- {}",
    "Check these.\n\n1. {}\n2. {}\n3. {}",
    "Check these.\n* {}\n* {}\n* {}",
    "Check these.\n{}\n{}\n{}",
    "| What | When |\n|---|---|\n| {} | {} |\n| now | {} |",
    "> We saw {}\n> and {}, {}.",
    "## Notes on {}\nFedEx({}) has {}.",
]
MARKS = ["{}", "*{}*", "**{}**", "***{}***", "_{}_", "[{}]", "({})", '"{}"', "“{}”", "`{}`"]


@pytest.mark.parametrize("seed", seeds(4))
def test_ordinary_sentences_keep_every_word_number_and_sign_whatever_marks_they_have(seed):
    rng = random.Random(seed)
    for _ in range(500):
        text, needed, usual = "", [], rng.choice(MARKS)
        for part in regex.split(r"(\{\})", "\n\n".join(rng.choices(SENTENCES, k=2))):
            written, marks = part, "{}"
            if part == "{}":
                written, marks = rng.choice(ITEMS), rng.choice([usual, usual, rng.choice(MARKS)])
            start, signs = len(text) + marks.index("{"), "$%>#-" if part == "{}" else ""
            needed += [at for at, c in enumerate(written, start) if c.isalnum() or c in signs]
            text += marks.format(written)
        read = read_offsets(text)
        assert [text[at] for at in needed if at not in read] == [], text


REPLIES = Path(__file__).with_name("replies.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("line", REPLIES, ids=lambda line: line[:30])
def test_a_chat_models_reply_loses_no_word(line):
    """Model-written and model-labelled. ⟦…⟧ must be silent, and what follows => must be said."""
    marked, _, phrases = line.replace("⏎", "\n").partition(" => ")
    text, loud = regex.sub("[⟦⟧]", "", marked), []
    for part in regex.split("(⟦[^⟧]*⟧)", marked):
        loud += [False] * (len(part) - 2) if part.startswith("⟦") else [True] * len(part)
    read, said = read_offsets(text), spoken(text)
    assert [c for at, c in enumerate(text) if c.isalnum() and loud[at] != (at in read)] == [], said
    assert [phrase for phrase in phrases.split(" | ") if phrase not in said] == [], said
