"""What is read how. cases/ has tables of "written => said", with ⏎ for a line break.

The readings are model-labelled.
"""

from pathlib import Path

import pytest
import regex

from voicekit import VoicekitError
from voicekit.text import spoken

CASES = [
    pytest.param(*line.replace("⏎", "\n").split(" => "), id=f"{path.stem}: {line[:30]}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for line in path.read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize(("written", "said"), CASES)
def test_it_is_read_as_a_person_would(written, said):
    assert spoken(written) == said
    assert spoken(iter(written)) == said


def test_a_digit_after_a_script_with_no_spaces_is_still_a_number():
    assert spoken("ห้อง๗").endswith("seven")


def test_control_characters_are_dropped():
    assert spoken("\ufeffa\0b \x1b[1mc\x1b[0m\ud800\r\n\r\nd") == "ab c. d"


@pytest.mark.parametrize(
    ("language", "written", "said"),
    [
        ("da", "**Den 3. maj** kl 14:30 for 3,75 € 🎉.", "Den 3. maj kl 14:30 for 3,75 euro."),
        ("ca_ES", "És l’hivern, a -5 °C", "És l’hivern, a − 5 ° C"),
        ("zh", "**火车**到了。请带好行李！", "火车到了。请带好行李！"),
        ("th", "รถไฟ**มา**แล้ว ไปกัน", "รถไฟมาแล้ว ไปกัน"),
        ("ne", "यो ठीक छ। जाऔं", "यो ठीक छ। जाऔं"),
        ("en-GB", "5 kg", "five kilograms"),
    ],
)
def test_markup_is_stripped_in_any_language(language, written, said):
    assert spoken(written, language=language) == said


@pytest.mark.parametrize(
    ("lexicon", "written", "said"),
    [
        ({"Nguyen": "win"}, "Dr. Nguyen's NGUYEN, Nguyens", "Doctor win's win, Nguyens"),
        ({"New": "old", "New York": "the city"}, "**New** York, New Delhi", "the city, old Delhi"),
        (
            {"kg": "kilos", "$5": "a fiver"},
            "2 kg, $5, $5.50",
            "two kilos, a fiver, five dollars and fifty cents",
        ),
        ({"US": "the States"}, "US and us", "the States and us"),
        ({"C++": "see plus", ".NET": "net"}, "C++ or .NET", "see plus or net"),
        ({"um": ""}, "So um yes", "So yes"),
        ({"don": "x"}, "don't", "don't"),
        ({"a": "b", "b": "c 1"}, "a b", "b c 1"),
        (
            {"M*A*S*H": "mash", "Acme®": "ak me"},
            "**M*A*S*H** by Acme®, Acme",
            "mash by ak me, Acme",
        ),
        (
            {"__init__": "dunder init"},
            "Call `__init__` or __init__.",
            "Call dunder init or dunder init.",
        ),
        ({"Zoe\u0308": "zo ee", "café": "caff ay"}, "Zoë's cafe\u0301", "zo ee's caff ay"),
        ({"b.i.d.": "twice daily"}, "Take it b.i.d. Rest.", "Take it twice daily. Rest."),
        (
            {"b.i.d.": "twice daily"},
            "b.i.d. with food, b.i.d.",
            "twice daily with food, twice daily.",
        ),
        ({"Dr.": "doc", "Sra.": "señora"}, "Dr. Lee and Sra. Gil", "doc Lee and señora Gil"),
        (
            {"911": "nine eleven"},
            "911, $911, 911%, -911",
            "nine eleven, nine hundred eleven dollars, nine hundred eleven percent, "
            "minus nine hundred eleven",
        ),
        ({"SEA": "Seattle"}, "JFK-SEA, SEA-JFK", "J F K Seattle, Seattle J F K"),
        ({"code": "koad"}, "Your code is 4821", "Your koad is four eight two one"),
        ({"Elm": "ellum"}, "221 Elm St", "two twenty one ellum Street"),
        ({"mg": "migs"}, "Take 5-10 mg", "Take five to ten migs"),
        ({"Acme": "ak me"}, "Acme.com's 2 Acme-made", "ak me dot com's two ak me made"),
        ({"Nice": "neess"}, "Nice is nice. NICE!", "neess is nice. neess!"),
        ({"Best Buy": "the shop"}, "Best Buy has the best buy", "the shop has the best buy"),
        ({"Mobile": "mo beel", "mobile": "cell"}, "mobile in Mobile", "cell in mo beel"),
        ({"Nguyen": "win", "Skyrizi": "sky"}, "nguyen, skyrizi", "win, sky"),
        ({"Ａｃ\u200bme": "Zoe\u0308", "OʼNeil": "o"}, "Acme O’Neil Oʼneil", "Zoë o o"),
    ],
)
def test_the_lexicon_wins(lexicon, written, said):
    assert spoken(written, lexicon=lexicon) == spoken(iter(written), lexicon=lexicon) == said


def test_an_entry_may_be_a_part_of_a_text_with_no_spaces():
    assert spoken("带好行李吧", language="zh", lexicon={"行李": "包"}) == "带好包吧"


def test_an_entry_for_a_scale_leaves_its_amount_whole():
    assert spoken("₹5 lakh", lexicon={"lakh": "laakh"}) == "five laakh rupees"


def test_an_entry_changes_nothing_but_its_own_word():
    for case in CASES:
        written, said = case.values
        for word in regex.findall(r"(?<![^ ])[a-z]{4,}(?= [a-zA-Z\d])", written)[:2]:
            if word in said.split() and f"{word}-" not in said:
                assert spoken(written, lexicon={word: word}) == said, word


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("en-GB", "the third of April, twenty twenty seven"),
        ("en_AU", "the third of April, twenty twenty seven"),
        ("en-US", "March fourth, twenty twenty seven"),
    ],
)
def test_the_region_orders_a_date(language, said):
    assert spoken("03/04/2027", language=language) == said
    assert spoken("2027-03-04", language=language) == "March fourth, twenty twenty seven"
    assert spoken("04/13/2027", language=language) == "April thirteenth, twenty twenty seven"


@pytest.mark.parametrize(
    "text",
    ["Cuesta $3.50 y 25 €, el 3/4 a las 14:30.", "Es sind -5 °C.", "金龍閣です。", "Выход 12."],
)
def test_text_of_an_unknown_language_gets_no_english(text):
    assert spoken(text, language="und") == spoken(iter(text), language="und") == text


@pytest.mark.parametrize(
    "arguments",
    [
        {"text_or_tokens": 5},
        {"text_or_tokens": b"Hi"},
        {"text_or_tokens": ["Hi", 5]},
        {"lexicon": ["a"]},
        {"lexicon": {"a": 1}},
        {"lexicon": {" ": "a"}},
        {"language": None},
    ],
)
def test_bad_input(arguments):
    with pytest.raises(VoicekitError):
        spoken(**{"text_or_tokens": "Hi", **arguments})


@pytest.mark.parametrize(
    ("language", "minus"), [("en", "minus"), ("es", "menos"), ("de", "minus"), ("da", "−")]
)
@pytest.mark.parametrize("written", ['"-5"', "„-5“", "«-5»", "[-5]", "$-5"])
def test_no_mark_around_a_number_takes_its_minus(written, language, minus):
    assert minus in spoken(f"So {written}.", language=language)


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "  \n"])
def test_the_way_that_lines_end_changes_nothing(line_end):
    text = "Run:\n```sh\nls -l\n```\nThe com-\nmittee met.\n> Note\n> 5 left.\n\n*sighs*\n\nDone."
    said = "Run: The committee met. Note. five left. Done."
    assert spoken(text) == spoken(text.replace("\n", line_end)) == said
