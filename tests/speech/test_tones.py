"""`<dtmf>`, in any speech. tests/phone/test_keys.py has a line, and an outside decoder."""

import numpy as np
import pytest

from support import until
from toy import RATE, heard, pitches
from voicekit import speak
from voicekit.speech.state import Stage
from voicekit.text import spoken

# From ITU-T Q.23.
PAIRS = {
    key: (low, high)
    for keys, low in (("123A", 697), ("456B", 770), ("789C", 852), ("*0#D", 941))
    for key, high in zip(keys, (1209, 1336, 1477, 1633), strict=True)
}


def keys_of(samples):
    """Each burst of 0.1 s whose power is all in one key's two frequencies, to 30 dB."""
    loud = np.abs(samples[: len(samples) // 80 * 80]).reshape(-1, 80).max(axis=1) > 0.05
    found = ""
    for start, end in 80 * np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(
        -1, 2
    ):
        power = np.abs(np.fft.rfft(samples[start:end] * np.hanning(end - start), RATE)) ** 2
        for key, pair in PAIRS.items():
            low, high = (power[hz - 20 : hz + 21].sum() / power.sum() for hz in pair)
            found += key * int(low + high > 0.999 and 1 < high / low < 2.5 and end - start >= 1600)
    return found


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("<dtmf>123A456B789C*0#D</dtmf>", "123A456B789C*0#D"),
        ("Now <DTMF> +1 (555) 010-0199, \\# </DTMF> then.", "15550100199#"),
        ('<prosody volume="x-soft" rate="fast"><dtmf>1a</dtmf></prosody>', "1A"),
        ("<dtmf>1</dtmf><dtmf>1</dtmf>\n\n<break/><dtmf>*1*</dtmf>", "11*1*"),
        ("Left open <dtmf>42", "42"),
        (f"<dtmf>{'7' * 200}</dtmf>", "7" * 200),
    ],
    ids=lambda each: each[:20],
)
@pytest.mark.parametrize("policy", ["live", "clause", "whole"])
def test_the_keys_however_the_text_comes(toy, text, keys, policy):
    for source in (text, iter(text)):
        assert keys_of(speak(source, voice=toy, policy=policy, speed=2).audio().array) == keys


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Dial <dtmf>1 or 2</dtmf>.", "Dial one or two."),
        ("Use the <dtmf> tag.", "Use the dtmf tag."),
        ("Nothing <dtmf></dtmf> here.", "Nothing here."),
    ],
)
def test_a_tag_with_anything_else_in_it_sends_no_key(toy, text, reading):
    assert spoken(text) == reading
    assert heard(speak(text, voice=toy).audio().array) == pitches(reading)


def test_they_are_a_word_with_true_times_and_a_wait_is_half_a_second(toy):
    speech = speak("Go <dtmf>*1w2</dtmf>. On.", voice=toy)
    audio = speech.audio()
    _, tones, last = audio.words
    assert (tones.text, tones.span) == ("*1w2", (9, 13))
    assert tones.end_s - tones.start_s == pytest.approx(
        3 * 0.2 + 0.5 - 0.05
    )  # less the last silence
    assert keys_of(audio.array[round(tones.start_s * RATE) : round(tones.end_s * RATE)]) == "*12"
    assert speech.interrupt(last.end_s) == "Go *1w2. On."
    assert [word.spoken for word in toy.pronounce("Go <dtmf>1</dtmf> on")] == ["Go", "on"]


def test_a_flush_does_not_cut_the_keys(toy):
    speech = speak(voice=toy)
    for part in ("Go <dtmf>44", "71#</dt", "mf>"):
        speech.write(part)
        speech.flush()
    speech.end()
    assert keys_of(speech.audio().array) == "4471#"


def test_a_pause_waits_for_their_end_and_does_not_go_back_over_them(toy):
    speech = speak("Go <dtmf>4471#</dtmf> on and on", voice=toy)
    frames = speech.frames(RATE, "f32le")
    taken = [next(frames) for _ in range(25)]
    until(lambda: Stage.MADE in frames.state)  # so that only the pause can stop `poll`
    speech.pause()
    taken += iter(frames.poll, None)
    assert keys_of(np.frombuffer(b"".join(taken), "<f4")) == "4471#"
    speech.resume()
    assert heard(np.frombuffer(b"".join(frames), "<f4")) == pitches("on and on")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('One <break time="1s"/> two<break/>three [pause] four.', "One two three four."),
        ("Is it <spell>AB12</spell>? Or **Friday**?", "Is it AB12? Or **Friday**?"),
        ("It is <del>ten</del> <b>nine</b>, on March <b>5</b>.", "It is nine, on March 5."),
        ('<speak>Hi <sub alias="you all">y</sub> <break time="1s" there</speak>', "Hi y there"),
        ("<p>One.</p>\n<p>Two.</p>", "One.\nTwo."),
        ("Use the <div> tag if a < b (or so).", "Use the <div> tag if a < b (or so)."),
    ],
)
def test_heard_text_has_no_tags(toy, text, expected):
    (speech := speak(text, voice=toy)).audio()
    assert speech.interrupt(played_s=99) == expected
