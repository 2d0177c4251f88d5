import pytest

from voicekit.text import sentences
from voicekit.text.engine.elements import Boundary
from voicekit.text.frontend import FrontEnd

LONG = "This line has been wrapped by an editor at a fixed width, like"
# "¦" marks each cut.
CASES = [
    "It rained.¦ Did it?¦ Yes!¦ Really?!¦ Ok then.¦ fine",
    "Prof. Plum lectures at 11 a.m. in the east hall.¦ Bring a pen.",
    "Come at 5 p.m.¦ Dinner is later.¦ Come at 5 p.m. Monday.",
    "By 6 a.m. Mr. Poe was up.¦ He slept again at 9 a.m.¦ Mr. Ito did not.",
    "J. R. Hartley wrote it.¦ Take vitamin C.¦ Rest helps.",
    "She moved to the U.K.¦ It suits her.¦ The U.K. Treasury agrees.",
    "Acme Inc. makes nails, pins, etc.¦ Most are steel.¦ Ask Tom Jr.'s son.",
    "See p. 12 and No. 4.¦ I said no.¦ Go.",
    "Turn into Elm St.¦ The church is St. Anne's.",
    "It is $18.40 each.¦ We sold 12,500.¦ 40 are left.",
    "It is in Fresno, CA.¦ The king was Henry V.¦ He won Roe v. Wade.",
    "Das Paket wiegt 3,75 Kilo.",
    "Write to A.Bell@example.com.¦ Or see example.com/a.b?c=1.¦ Thanks.",
    "Let me think...¦ Try the blue cable.¦ Or... maybe not . . . I wonder.",
    '"Stop," she said.¦ "Why?" he asked.¦ "Because."¦ (He left.)¦ So (it ended.) there.',
    "I will look that up for you.¦Your parcel left.¦It cost 20.¦Dr. Lee has it.",
    "Two steps:¦\n1. **Rinse** the rice¦\n2. Boil it.¦\n\n3) Eat",
    "1. Warm the pan¦ 2. Set it to 3.¦ Then wait",
    "a) The red item¦ b) The green item",
    "Bring:¦\n- tea¦\n- milk¦\n• Jam¦ • Bread",
    "## Plan¦\nwe go at noon.¦\r\n\r\n**Be early.**¦ Good! 🎉¦ Bye",
    f"{LONG} mail from\nJohn, or a letter to\nMary.¦\nShort line¦\nAnother one",
    "| a | b |¦\n| c | d |",
    "火车已经到站了。¦请带好行李！¦他说：「好。」¦需要吗？",
    "यह ठीक है।¦ चलो।¦ هل أنت بخير؟¦ نعم",
]


@pytest.mark.parametrize("case", CASES)
def test_sentences(case):
    text, pieces = case.replace("¦", ""), [piece.strip() for piece in case.split("¦")]
    assert list(sentences(text)) == list(sentences(iter(text))) == pieces


@pytest.mark.parametrize("text", ["", " \n", "...", "🎉", "<think>Hm.</think>", [None, ""]])
def test_nothing_to_say_is_no_sentence(text):
    assert list(sentences(text)) == []


def test_hidden_blocks_are_in_no_sentence():
    text = "<think>Hm. So.</think>Run it:\n```\nls. Go\n```\nDone. <tool_call>{"
    assert list(sentences(text)) == ["Run it:", "Done."]


def test_a_sentence_is_given_during_the_stream():
    tokens = iter(["到站了", "。", "请带好", "行李", "！"])
    assert next(sentences(tokens)) == "到站了。"
    assert next(tokens) == "行李"


def test_clauses_and_paragraphs():
    front = FrontEnd()
    text = "One, two; three: 12,500 — four and five but six, because seven.\n\nEight"
    shown = [
        f"<{e.kind[0]}{e.mark}>" if isinstance(e, Boundary) else text[slice(*e.span)]
        for e in front.feed(text) + front.end()
    ]
    assert " ".join(shown) == (
        "One <c,> two <c;> three <c:> 12,500 <c,> four <c> and five <c> but six <c,> "
        "because seven <s.> <p> Eight <s>"
    )
