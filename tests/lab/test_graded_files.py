import random
import sys

import pytest

from support import ROOT, by_path, run

sentences = by_path("split.py").sentences
speakable = by_path("normalize.py").speakable


@pytest.mark.parametrize(
    "pieces",
    [
        [],
        ["One.", "Two!", "Three?", "Four"],
        ["Dr. Lee met Mr. Poe, Mrs. Ito and Ms. Roy on St. Mark's at No. Five."],
        ["Ask (Dr. Lee) now."],
        ["She plays piano.", "He came first.", "I said no.", "Good."],
        ["Is it the Dr?", "No!", "Yes."],
        ["It is $3.50.", "Pay now."],
        ["Wait. then go. 5 are left.Next"],
        ['He said "Stop." Then he left. "Why?"'],
        ["Prof.", "Plum and J.", "Smith..."],
        ["Well...", "Émile?!", "Yes."],
    ],
)
def test_sentences(pieces):
    assert sentences(" ".join(pieces)) == pieces
    assert sentences("\n " + "\r\n\t".join(pieces).replace(" ", "  ") + " ") == pieces


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("9:30 a.m.", "nine thirty a m"),
        ("14:30", "two thirty p m"),
        ("09:00", "nine o'clock a m"),
        ("9:05 p.m.", "nine oh five p m"),
        ("00:15", "twelve fifteen a m"),
        ("12:00", "twelve o'clock p m"),
        ("9:00 AM", "nine o'clock a m"),
        ("At 9:00 AM.", "At nine o'clock a m."),
        ("10:15pm, then", "ten fifteen p m, then"),
        ("2:30", "two thirty"),
        ("2:30 amid rain", "two thirty amid rain"),
        ("9:00-17:00", "nine o'clock-five o'clock p m"),
        ("At 9 a.m. or 5pm", "At nine a m or five p m"),
        ("$80", "eighty dollars"),
        ("$1", "one dollar"),
        ("$3.50.", "three dollars and fifty cents."),
        ("$1.01", "one dollar and one cent"),
        ("$0.99", "ninety nine cents"),
        ("$5.00", "five dollars"),
        ("$0", "zero dollars"),
        ("$120", "one hundred twenty dollars"),
        ("$1,200, or less", "one thousand two hundred dollars, or less"),
        ("$2.5 million", "two point five million dollars"),
        ("911", "nine one one"),
        ("1,200", "one two zero zero"),
        ("1,2 and 3", "one,two and three"),
        ("45", "forty five"),
        ("3.5", "three point five"),
        ("0.25 or .5", "zero point two five or point five"),
        ("21st 2nd 12th 30th", "twenty first second twelfth thirtieth"),
        ("B12 5mg m² 50%", "B twelve five mg m two fifty%"),
        ("Dr. Lee, not Drive", "Doctor Lee, not Drive"),
        ("in the a.m.", "in the a m"),
        ("I am  here;\nso is [it].", "I am  here;\nso is [it]."),
        ("Your visit is at 14:30 [kb-hours].", "Your visit is at two thirty p m."),
        ("[kb-1] Open [kb-a] [kb-b] daily[kb-c], too [kb-2]", "Open daily, too"),
        ("Open.[kb-a] Come [kb-b]in", "Open. Come in"),
        ("", ""),
    ],
)
def test_speakable(written, said):
    assert speakable(written) == said


def test_any_text_keeps_its_words_and_loses_its_digits():
    rng = random.Random(0)
    parts = [*"0123456789$:.,  \n!?Aa²٣", "st", "a.m.", "PM", "Dr.", "[kb-1]", "9" * 5000]
    for _ in range(1000):
        text = "".join(rng.choices(parts, k=rng.randrange(12)))
        assert " ".join(sentences(text)) == " ".join(text.split())
        assert not any(c.isdigit() for c in speakable(text)), text


@pytest.mark.parametrize("name", ["split.py", "normalize.py"])
def test_it_stands_alone_and_is_silent(name, tmp_path):
    (tmp_path / name).write_bytes((ROOT / "tts" / name).read_bytes())
    done = run(sys.executable, "-I", "-S", name, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert [path.name for path in tmp_path.iterdir()] == [name]
