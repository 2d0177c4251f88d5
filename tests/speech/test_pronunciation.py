"""Pauses, rates, volumes and given sounds, in the real voice's audio."""

import json
import re

import numpy as np
import pytest

from simulation import simulate
from support import BIN, VOICES, hear, longest_silence, plain, run, variant
from voicekit import InputError, speak
from voicekit.models import tts
from voicekit.voices.phonemes import ids

pytestmark = pytest.mark.usefixtures("unhurried")

FRAME_S = 0.02
SHORT_REPLIES = (
    "No. Yes. Done. Sure. Right. Thanks. Sorry. Great. Fine. Good. Correct. Eight. Two. Wait. "
    "Stop. Please. Maybe. Got it. Thank you. Not yet."
)
SAME_SOUND = {
    "know": "no",
    "rite": "right",
    "write": "right",
    "to": "two",
    "too": "two",
    "ate": "eight",
}


@pytest.fixture(scope="module")
def british(tmp_path_factory):
    """The default voice's model, said to be of a British speaker."""
    folder = tmp_path_factory.mktemp("british")
    return tts(variant(folder, lambda graph: None, language={"code": "en_GB"}))


def length_s(word):
    return word.end_s - word.start_s


def level(audio, word):
    return audio.array[round(word.start_s * 22050) : round(word.end_s * 22050)].std()


def said(voice, text, **options):
    return {word.text: word.phonemes for word in voice.pronounce(text, **options)}


@pytest.mark.parametrize("policy", ["live", "clause", "sentence", "whole"])
@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ('Open the door<break time="2s"/>and sit down.', 2),
        ("Open the door. [pause:0.3s] And sit down.", 0.3),
    ],
)
def test_a_pause_is_exact_and_the_words_know_their_time(voice, policy, text, seconds):
    letters = [(at / 500, letter) for at, letter in enumerate(text)]
    audio = simulate(letters, policy=policy, voice=voice).audio
    start_s, silence_s = longest_silence(audio.array)
    assert silence_s == pytest.approx(seconds, abs=FRAME_S)
    door, following = audio.words[2:4]
    assert start_s - 0.15 < door.end_s < start_s + 0.15
    assert start_s + seconds - FRAME_S < following.start_s < start_s + seconds + 0.15
    assert hear(audio.array[round(following.start_s * 22050) - 500 :], 22050) == "and sit down"


def test_a_pause_that_comes_after_its_sentence_was_said(voice):
    speech = speak(voice=voice)
    speech.write("Open the door.")
    speech.flush()
    windows, parts = iter(speech), []
    while not (parts and parts[-1].words and parts[-1].words[-1].text == "door."):
        parts.append(next(windows))
    speech.write('<break time="3s"/>Sit down.')
    speech.end()
    samples = np.concatenate([part.array for part in (*parts, *windows)])
    assert longest_silence(samples)[1] == pytest.approx(3, abs=FRAME_S)
    assert "underrun" not in [event.name for event in speech.events]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("[pause 1s] Come in please.", 1),
        ("Come in please [pause 1s]", 1),
        ("[pause 1s]", 1),
        ("Go <break time='1h'/>[pause 99s] on", 10),
    ],
)
def test_a_pause_at_either_end_and_the_cap(voice, text, seconds):
    samples = speak(text, voice=voice).audio().array
    assert longest_silence(samples)[1] == pytest.approx(seconds, abs=FRAME_S)


@pytest.mark.parametrize("uncut", [False, True])
def test_a_span_is_slower(voice, uncut_voice, uncut):
    text, voice = "Your code is {}seven three nine{} for today.", uncut_voice if uncut else voice
    tags = ('<prosody rate="100%"><break/>', "<break/></prosody>") if uncut else ("", "")
    usual = speak(text.format(*tags), voice=voice).audio().words
    audio = speak(text.format('<prosody rate="50%">', "</prosody>"), voice=voice).audio()
    slow = audio.words
    ratio = (slow[5].end_s - slow[3].start_s) / (usual[5].end_s - usual[3].start_s)
    # A whole graph rounds each phoneme's length up after scaling it, so it slows down less.
    assert ratio == (pytest.approx(1.7, abs=0.2) if uncut else pytest.approx(2, abs=0.1))
    assert length_s(slow[1]) == pytest.approx(length_s(usual[1]), abs=FRAME_S)
    assert "seven three nine" in hear(audio.array, 22050)


def test_the_speed_tag_is_the_speed_argument(voice):
    text = "The small hotel stands behind the church."
    tagged = speak('<speed ratio="1.5"/>' + text, voice=voice).audio()
    assert tagged.words[-1].end_s == speak(text, voice=voice, speed=1.5).audio().words[-1].end_s


def test_a_span_is_softer(voice):
    text = "The small {}hotel{} stands alone."
    usual = speak(text.format("", ""), voice=voice).audio()
    soft = speak(text.format('<volume ratio="0.25"/>', '<volume ratio="1"/>'), voice=voice).audio()
    ratios = [level(soft, word) / level(usual, word) for word in usual.words]
    assert ratios == pytest.approx([1, 1, 0.25, 1, 1], abs=0.05)


@pytest.mark.parametrize(
    ("text", "lexicon", "heard"),
    [
        ("The code is <spell>cape</spell> now.", None, "the code is c a p e now"),
        ("It is <spell>1570</spell> now.", None, "it is one five seven zero now"),
        ('Look at the <phoneme ph="ˈɛləfənt">cat</phoneme> now.', None, "look at the elephant now"),
        ('Look at the <phoneme ph="ǃɣ§">cat</phoneme> now.', None, "look at the cat now"),
        ("Drink some zork first.", {"zork": {"ipa": "/ˈwɔː.tər/"}}, "drink some water first"),
        ("This is Zork's hat.", {"Zork": {"ipa": "ˈdɒktə"}}, "this is doctor's hat"),
        ("Go to the zork now.", {"zork": "HOS-pih-tuhl"}, "go to the hospital now"),
    ],
)
def test_spelled_and_given_words_are_heard(voice, text, lexicon, heard):
    assert hear(speak(text, voice=voice, lexicon=lexicon).audio().array, 22050) == heard


def test_ipa_that_cannot_be_said_is_named_at_once(voice):
    lexicon = {"Xhosa": {"ipa": "ˈǁʰoːsa"}}
    for use in (
        lambda: speak("Hi", voice=voice, lexicon=lexicon),
        lambda: voice.pronounce("", lexicon=lexicon),
    ):
        with pytest.raises(InputError, match=r"'ǁ' \(U\+01C1\) in 'Xhosa'"):
            use()


@pytest.mark.parametrize(
    "entry", [{}, {"ipa": ""}, {"ipa": "//"}, {"ipa": 5}, {"IPA": "a"}, {"ipa": "a" * 201}]
)
def test_a_bad_entry_is_named(voice, entry):
    with pytest.raises(InputError, match="'zork'"):
        speak("Hi", voice=voice, lexicon={"zork": entry})


def test_pronounce_shows_what_speak_encodes(voice, monkeypatch):
    text = "**Dr. Nguyen** read it. Pay $5 [pause] for <spell>ab</spell>, then close the door."
    encoded, real = [], ids.of_phonemes
    monkeypatch.setattr(
        ids, "of_phonemes", lambda p, found: encoded.append(found) or real(p, found)
    )
    speak(text, voice=voice).audio()
    words = voice.pronounce(text)
    used = [sounds for each in encoded for sounds in each.by_word(max(each.owners) + 1)]
    assert [word.phonemes for word in words] == used
    assert all(text[slice(*word.span)] == word.text for word in words)
    assert (words[5].text, words[5].spoken, words[5].phonemes) == (
        "$5",
        "five dollars",
        "fˈaɪv dˈɒləz",
    )
    assert voice.pronounce("🎉") == []


def test_each_sense_is_in_the_voices_accent(british, tmp_path):
    american = tts(variant(tmp_path, lambda graph: None, espeak={"voice": "en-us"}))
    text = "Please close the record. It is a ligament tear."
    for each, expected in ((british, "klˈəʊz ɹˈɛkɔːd tˈeə"), (american, "klˈoʊz ɹˈɛkɚd tˈɛɹ")):
        assert [said(each, text)[word] for word in ("close", "record", "tear")] == expected.split()


@pytest.mark.parametrize(
    ("text", "word", "phonemes"),
    [
        ("Take vitamin A daily.", "A", "ˈeɪ"),
        ("A is for apple.", "A", "ˈeɪ"),
        ("Use Plan A Today", "A", "ˈeɪ"),
        ("A dog barks.", "A", "ɐ"),
        ("How To Build A House", "A", "ɐ"),
        ('She said "A dog barks."', "A", "ɐ"),
        ("It is D-A-N-A.", "D-A-N-A", "dˈiː ˈeɪ ˈɛn ˈeɪ"),
        ("Your HbA1c is fine.", "HbA1c", "ˈeɪtʃ bˈiː ˈeɪ wˈɒn sˈiː"),
        ("Mm-hmm.", "Mm-hmm", "m+ hˈm+"),
        ("Mhm.", "Mhm", "m+ hˈm+"),
        ("Mmm, good.", "Mmm", "m+"),
        ("Hmm, no.", "Hmm", "hm+"),
        ("Shhh, listen.", "Shhh", "ʃ+"),
        ("It is in mm now.", "mm", ".*ɛm.*ɛm"),
        ("Take omeprazole.", "omeprazole", "əʊmˈɛpɹəzəʊl"),
        ("It is a-d-a-e-z-e.", "a-d-a-e-z-e", "ˈeɪ dˈiː ˈeɪ ˈiː zˈiː ˈiː"),
        ("Enter your PIN.", "PIN", "pˈɪn"),
        ("It has more RAM.", "RAM", "ɹˈam"),
        ("Ask about EVs.", "EVs", "ˈiː vˈiːz"),
        ("Take no NSAIDs.", "NSAIDs", "ˈɛnsɛdz"),
        ("Weʼre open.", "Weʼre", "w.?iə.?"),
        ("It is for Gen Z.", "Z", "zˈiː"),
        ("It is XYZ.", "XYZ", ".* zˈiː"),
        ("See the schedule.", "schedule", "skˈɛdʒ.*"),
        ("Add a tomato.", "tomato", "təmˈeɪt.*"),
        ("I can rebook it.", "rebook", "ɹiːbˈʊk"),
        ("It is in Tempe.", "Tempe", "tˈɛmpi"),
        ("It is Tucson's.", "Tucson's", "tˈuːsˌɒnz"),
        ("It is in La Jolla.", "Jolla", "hˈɔɪjə"),
        ("Ask Siobhan.", "Siobhan", "ʃɪvˈɔːn"),
        ("It is by Huawei.", "Huawei", "wˈɑːweɪ"),
        ("It is a rainforest.", "rainforest", "ɹˈeɪn.*"),
    ],
)
def test_letters_hums_and_names(voice, text, word, phonemes):
    assert re.fullmatch(phonemes, said(voice, text)[word])


def test_a_british_speaker_takes_only_names_from_the_dictionary(british):
    found = said(british, "Schedule Z for Reyes in Norwich.")
    words = [found[word] for word in ("Schedule", "Z", "Reyes", "Norwich")]
    assert words == ["ʃˈɛdjuːl", "zˈɛd", "ɹˈeɪɪs", "nˈɒɹɪtʃ"]
    assert british.pronounce("03/04/2027")[0].spoken.startswith("the third of April")


def test_each_word_says_where_its_sound_came_from(voice):
    text = 'Ann read Reyes, Tucson <phoneme ph="ɑː">x</phoneme>'
    words = voice.pronounce(text, lexicon={"Tucson": "Tempe"})
    assert [word.source for word in words] == [
        "espeak",
        "homograph",
        "dictionary",
        "lexicon",
        "tag",
    ]
    assert words[3].phonemes == "tˈɛmp"  # a lexicon's text goes to espeak as it is


def test_a_corrected_word_is_heard(voice):
    assert "schedule" in hear(speak("Here is the new schedule.", voice=voice).audio().array, 22050)


def test_a_hum_is_low_and_a_hush_is_high(voice):
    def centre_hz(text):
        power = np.abs(np.fft.rfft(samples := speak(text, voice=voice).audio().array)) ** 2
        return power @ np.fft.rfftfreq(len(samples), 1 / 22050) / power.sum()

    assert centre_hz("Mmm.") < 600 and centre_hz("Shh.") > 2000


@pytest.mark.system
def test_short_replies_are_understood_nearly_as_well_as_within_a_sentence(voice):
    def understood(reply, text):
        heard = hear(np.pad(speak(text, voice=voice).audio().array, (0, 4000)), 22050).split()
        return " ".join(SAME_SOUND.get(word, word) for word in heard).endswith(plain(reply))

    replies = re.findall(r"\w[^.]*\.", SHORT_REPLIES)
    alone = [reply for reply in replies if understood(reply, reply)]
    within = [reply for reply in replies if understood(reply, f"All he wrote was {reply.lower()}")]
    assert len(alone) >= len(within) - 2 and {"No.", "Done."} <= set(alone), (alone, within)
    assert hear(speak("No, I have not seen it.", voice=voice).audio().array, 22050).startswith(
        "no i"
    )


def test_explain(tmp_path):
    (lexicon := tmp_path / "words.json").write_text(json.dumps({"zork": {"ipa": "ˈwɔːtə"}}))
    done = run(
        BIN / "voicekit",
        "explain",
        "Pay $5",
        "zork.",
        "--lexicon",
        lexicon,
        "--voice",
        VOICES[0],
        encoding="utf-8",
    )
    assert [re.split("  +", line) for line in done.stdout.splitlines()] == [
        ["written", "spoken", "phonemes", "from"],
        ["Pay", "Pay", "pˈeɪ", "espeak"],
        ["$5", "five dollars", "fˈaɪv dˈɒləz", "espeak"],
        ["zork", "zork", "wˈɔːtə", "lexicon"],
    ]
    lexicon.write_text(json.dumps({"zork": {"ipa": "ǃa"}}))
    for command in (
        ["explain", "Hi"],
        ["say", "Hi", "-o", tmp_path / "a.wav"],
        ["serve", "--port=0"],
    ):
        done = run(BIN / "voicekit", *command, "--lexicon", lexicon, timeout=120, encoding="utf-8")
        assert done.returncode == 1 and "'ǃ' (U+01C3) in 'zork'" in done.stderr


def test_cartesias_inline_phonemes_are_a_word_in_ipa(voice):
    inline = voice.pronounce("Take <<m|ɛ|t|f|ˈ|ɔ|ɹ|m|ɪ|n>> now, if a << b.")
    tagged = voice.pronounce('Take <phoneme ph="mɛtˈfɔɹmɪn">metformin</phoneme> now, if a << b.')
    assert [word.phonemes for word in inline] == [word.phonemes for word in tagged]
