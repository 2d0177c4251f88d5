"""The words that are said never depend on when the tokens come."""

import random
import re

import numpy as np
import pytest

from simulation import simulate
from support import ROOT, seeds
from toy import says
from voicekit import speak
from voicekit.text import spoken

STALL_S = 60
TABLES = sorted(set((ROOT / "tests/text").rglob("*.txt")) - {ROOT / "tests/text/homographs.txt"})


def texts_of(table):
    lines = re.sub("[⟦⟧]", "", table.read_text(encoding="utf-8")).splitlines()
    return [line.split(" => ")[0].replace("⏎", "\n") for line in lines if line]


def said(parts, **options):
    """The words that the voice was given, with a stall after each part."""
    run = simulate([(STALL_S * at, part) for at, part in enumerate(parts)], **options)
    return re.sub("[.,;:!?]", "", " ".join(run.utterances)).split()


def quick_or_not(table):
    """The large tables are left to `make test-system`."""
    return pytest.param(table, marks=[pytest.mark.system] if table.stat().st_size > 5000 else [])


@pytest.mark.parametrize("table", [*map(quick_or_not, TABLES)], ids=lambda table: table.stem)
def test_a_stall_at_every_position_changes_no_word(table):
    language = table.stem if table.parent.name == "languages" else "en"
    for text in texts_of(table):
        assert said(text, language=language) == said([text], language=language), text


@pytest.mark.parametrize("seed", seeds(4))
def test_nor_does_it_where_texts_meet(seed):
    rng = random.Random(seed)
    texts = [
        text for table in TABLES if table.parent.name != "languages" for text in texts_of(table)
    ]
    for _ in range(60):
        text = rng.choice([" ", "\n", ". "]).join(rng.choices(texts, k=2))
        parts = re.split(r"(?<=[.,:!?])", text)
        policy = rng.choice(["live", "clause", "sentence"])
        assert said(parts, policy=policy) == said([text]), text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("You can¦'t take both", "You can't take both"),
        ("Take **.¦5 mg**", "Take point five milligrams"),
        ("It is **-¦$50**", "It is minus fifty dollars"),
        ("It is (-¦5)", "It is minus five"),
        ("Take ~~two¦~~ one", "Take one"),
        ("Yes. ~~Take two.¦~~ Take one", "Yes Take one"),
        ("*Coughs*¦ are common", "Coughs are common"),
        ("If x !¦= y", "If x is not equal to y"),
        ("Run:\n``¦`s¦h\nls -l\n```\nDone", "Run Done"),
        ("See example.¦com/help now", "See example dot com slash help now"),
        ("It is No.¦ 5", "It is number five"),
    ],
)
def test_what_a_stall_must_not_settle(text, words):
    assert said(text.split("¦")) == words.split()


@pytest.mark.parametrize("policy", ["live", "clause", "sentence"])
@pytest.mark.parametrize(
    "text",
    [
        "Let me check that.",
        "Let me check it.",
        "Hmm.",
        "**Let me check that.**",
        "Let me look up your ID.",
        "Is that all?",
        "It is only $5!",
        "I will ask on Monday.",
        "I will check. 🙂",
        'One moment. {"name": "find", "arguments": {"id": "5',
    ],
)
def test_a_sentence_whose_stop_has_come_is_said_during_the_stall(text, policy):
    run = simulate([(0, text), (STALL_S, '"}} Bye.')], policy=policy)
    early = " ".join(word for word, ready_s in run.words if ready_s < 2)
    assert spoken(early) == spoken(text)


def test_so_is_a_lead_in_that_ends_in_a_colon():
    assert simulate([(0, "Let me check:"), (STALL_S, " Done.")]).ready_s("check:") < 2


def test_a_homograph_waits_for_the_word_after_it():
    assert simulate([(0, "They live "), (STALL_S, "here.")]).ready_s("live") > STALL_S


def test_a_word_that_went_ahead_is_heard_once(toy):
    speech = speak(voice=toy)
    speech.write("Visit example.")
    windows, words = iter(speech), []
    while len(words) < 2:
        words += next(windows).words
    speech.write("com today.")
    speech.end()
    words += [word for audio in windows for word in audio.words]
    assert [word.text for word in words] == ["Visit", "example.", "com", "today."]
    assert speech.interrupt(played_s=60) == "Visit example.com today."


def test_a_flush_says_everything(toy):
    speech = speak(voice=toy)
    speech.write("Type:\n```\nreset it\nYou can")
    speech.flush()
    windows, audio = iter(speech), []
    while not any(word.text == "can" for each in audio for word in each.words):
        audio.append(next(windows))
    speech.interrupt()
    assert says("Type reset it You can", np.concatenate([each.array for each in audio]))
