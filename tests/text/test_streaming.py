"""How the front end behaves while text is still arriving."""

import random
import re
from itertools import pairwise
from pathlib import Path

import pytest

from support import seeds
from voicekit.text import sentences, spoken
from voicekit.text.engine.cursor import REACH
from voicekit.text.engine.elements import SpokenWord
from voicekit.text.frontend import FrontEnd
from voicekit.text.languages import CJK_PACKS

WRITTEN = [
    line.split(" => ")[0].replace("⏎", "\n")
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
]
SCRAPS = [*" " * 12, *"\n\n\r.....,,:;!?-–/*_`#|<>[]()$%&'\"\\0112359²٣aAIx火。\0\ud800", "9" * 300]
SCRAPS += [word for text in WRITTEN for word in text.split()]
LEXICON = {"May": "mai", "New York": "city", "$": "cash", "of the": ""}


def said(elements):
    return " ".join(element.spoken for element in elements if isinstance(element, SpokenWord))


def any_text(rng):
    kind = rng.randrange(4)
    if kind == 0:
        return "".join(chr(rng.randrange(rng.choice([128, 0x3000, 0x110000]))) for _ in range(30))
    if kind == 1:
        return "".join(rng.choice(WRITTEN) + rng.choice([" ", ". ", "\n", ""]) for _ in range(3))
    return "".join(rng.choices(SCRAPS, k=rng.randrange(16)))


def read(text, cuts, flushes, peeking=False, **options):
    front, elements = FrontEnd(**options), []
    for start, end in pairwise(sorted({0, *cuts, *flushes, len(text)})):
        elements += front.feed(text[start:end])
        likely = front.peek() if peeking else None
        if end in flushes:
            elements += (settled := front.flush())
            assert likely in (None, settled)
    return elements + front.end()


@pytest.mark.parametrize("seed", seeds(6))
def test_any_cutting_gives_the_same_events(seed):
    rng = random.Random(seed)
    for _ in range(250):
        text = any_text(rng)
        options = rng.choice([{}, {}, {"lexicon": LEXICON}, {"language": "da"}])
        places = range(len(text))
        flushes = [at for at in places if rng.random() < 0.02]
        whole = read(text, [], flushes, **options)
        assert read(text, places, flushes, **options) == whole, ascii(text)
        some = [at for at in places if rng.random() < 0.3]
        assert read(text, some, flushes, peeking=True, **options) == whole, ascii(text)
        spans = [element.span for element in whole if isinstance(element, SpokenWord)]
        assert all(0 <= start < end <= len(text) for start, end in spans), ascii(text)
        assert spans == sorted(spans), ascii(text)
        if "language" not in options:
            assert not any(c.isdigit() for c in said(whole)), ascii(text)


def test_no_word_is_lost_or_doubled():
    rng = random.Random(0)
    gaps = [
        " ",
        ", ",
        ". ",
        "! ",
        "\n",
        "\n\n- ",
        " **",
        "* ",
        " [",
        " (",
        "... ",
        " — ",
        " 🎉 ",
        ' "',
    ]
    for _ in range(300):
        words = rng.choices(["kettle", "Blue", "naïve", "went", "Over", "it's"], k=12)
        text = "".join(word + rng.choice(gaps) for word in words)
        tokens = [e for e in read(text, range(0, len(text), 3), []) if isinstance(e, SpokenWord)]
        assert [t.spoken for t in tokens] == [text[slice(*t.span)] for t in tokens] == words
        assert "".join("".join(sentences(text)).split()) in "".join(text.split())
        assert said(FrontEnd().feed(" ".join(sentences(text)) + "\n\nx")).split() == words


@pytest.mark.parametrize(
    ("text", "released", "likely"),
    [
        ("Hello", "", "Hello"),
        ("Hello ", "Hello", ""),
        ("Hello,", "Hello", ""),
        ("Here are", "Here", "are"),
        ("A big dog ", "A big dog", ""),
        ("I am ", "I am", ""),
        ("It is $18", "It is", "eighteen dollars"),
        ("It is $18 ", "It is", "eighteen dollars"),
        ("It is $18.", "It is", "eighteen dollars"),
        ("It is $18 ea", "It is eighteen dollars", "ea"),
        ("In March ", "In", "March"),
        ("In March we", "In March", "we"),
        ("See [the map ", "See the map", ""),
        ("See *the map ", "See the map", ""),
        ("If a <b then c ", "If a less than b then c", ""),
        ("<think>Hm, so", "", ""),
    ],
)
def test_only_what_is_open_is_held(text, released, likely):
    front = FrontEnd()
    assert said(front.feed(text)) == released
    assert said(front.peek()) == said(front.peek()) == likely


@pytest.mark.parametrize("opener", ["[kb-", "<a", "", "http://", "$", "&", "\\frac{"])
@pytest.mark.parametrize("filler", ["x", "1", "x-", "火"])
def test_every_hold_is_bounded(opener, filler):
    front = FrontEnd()
    assert said([element for char in opener + filler * 3 * REACH for element in front.feed(char)])


def test_the_stream_goes_on_after_a_flush():
    front = FrontEnd()
    assert said(front.feed("Ask Dr.") + front.flush()) == "Ask Doctor"
    assert front.flush() == []
    assert said(front.feed(" Lee.<think>Hm</th") + front.flush()) == "Lee"
    assert said(front.feed("ink>Yes") + front.end()) == "Yes"


def test_a_long_text_is_read_to_its_end():
    assert spoken("It is $5. " * 2000) == " ".join(["It is five dollars."] * 2000)


@pytest.mark.parametrize(
    "language", ["es", "es-MX", "de", "de-CH", "fr", "it", "pt", "hi", "zh", "ja"]
)
def test_any_cutting_gives_the_same_events_in_each_language(language):
    words = re.compile(r"\S{1,5}" if language in CJK_PACKS else r"\S+").findall
    path = Path(__file__).with_name("languages") / f"{language[:2]}.txt"
    written = [line.split(" => ")[0] for line in path.read_text(encoding="utf-8").splitlines()]
    scraps = [*SCRAPS[:70], *"  €°ºh«»¿\xa0", *(word for text in written for word in words(text))]
    rng = random.Random(language)
    for _ in range(250):
        text = "".join(scrap + " " * rng.randrange(2) for scrap in rng.choices(scraps, k=10))
        places = range(len(text))
        flushes = [at for at in places if rng.random() < 0.02]
        whole = read(text, [], flushes, language=language)
        assert read(text, places, flushes, language=language) == whole, ascii(text)
        assert not any(char.isdecimal() for char in said(whole)), ascii(text)
