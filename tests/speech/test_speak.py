"""`speak` on the real voice. Sources are gated on what has been heard, never raced."""

import asyncio
import copy
import gc
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import numpy as np
import psutil
import pytest
import soundfile

from bench.replies import tokens
from support import EACH_VOICE, VOICES, hear, snr_db, until, wer
from voicekit import VoicekitError, speak
from voicekit.models import tts
from voicekit.reading import Reading
from voicekit.speech.scheduler import POLICIES
from voicekit.speech.text_queue import READ_AHEAD_CHARS
from voicekit.text.rules.rule import ANY_WORD, DIGIT, Rule, Table
from voicekit.voices.splicer import Splicer
from voicekit.voices.stream import Encode

TEXT = "The small hotel stands behind the old church, and the key is under the blue door."


def whole(audios):
    return np.concatenate([audio.array for audio in audios])


def words(audios):
    return [word for audio in audios for word in audio.words]


def names(speech):
    return [event.name for event in speech.events]


def idle():
    return not any(thread.name.startswith("voicekit") for thread in threading.enumerate())


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_says_the_text(voice, policy):
    speech = speak([None, "", *tokens(TEXT)], voice=voice, policy=policy)
    audios = list(speech)
    assert wer(TEXT, hear(whole(audios), 22050)) <= 0.07
    assert [word.text for word in words(audios)] == TEXT.split()
    assert (names(speech)[0], names(speech)[-1]) == ("first_token", "done")
    assert {"chunk", "audio", "source_done"} <= set(names(speech))
    assert np.abs(whole(audios)).max() <= 1


def test_it_speaks_from_the_second_word(voice):
    speech = speak(voice=voice)
    speech.write("Yesterday morning")
    audios = iter(speech)
    first = next(audios)
    assert [word.text for word in first.words] == ["Yesterday"]
    speech.write(" we walked to the river.")
    speech.end()
    assert hear(whole([first, *audios]), 22050) == "yesterday morning we walked to the river"


@pytest.mark.parametrize("name", EACH_VOICE)
def test_a_join_at_every_word_keeps_the_words_the_length_and_a_smooth_wave(name):
    voice = tts(name, variation=0)
    sound, readings, parts = Splicer(voice, voice.style(0, 1)), (*TEXT.split()[:10], "key."), []
    stops_s = 0
    for known in range(2, len(readings) + 1):
        final = known == len(readings)
        sound.encode(
            Encode(
                tuple(map(Reading, readings[:known])), known - (not final), final, goes_on=not final
            )
        )
        stops_s += sound.state.stops_s[-1]
        parts.append(sound.render(sound.state.stops_s[-1]))
    spliced, reference = np.concatenate(parts), voice.generate(" ".join(readings)).array
    assert wer(" ".join(readings), hear(spliced, 22050)) <= 0.2
    # With one word of context, cori's own duration model draws words out: "behind" by 0.15 s, and
    # this text by 16%. The joins add nothing: the sound is as long as its words.
    assert len(spliced) == pytest.approx(len(reference), rel=0.2 if "cori" in name else 0.1)
    assert len(spliced) == round(stops_s * 22050)
    bends = np.abs(np.diff(spliced, 2))
    for seam in np.cumsum([len(part) for part in parts[:-1]]):
        for at in (seam, seam + 256):
            around = np.concatenate([bends[at - 200 : at - 3], bends[at + 2 : at + 200]])
            assert bends[at - 3 : at + 2].max() <= 1.5 * around.max()


def test_running_dry_fades_out_and_in(voice):
    sound = Splicer(voice, voice.style(0, 1))
    sound.encode(Encode(tuple(map(Reading, ("We", "were", "all"))), 2, goes_on=True))
    sound.render(sound.state.stops_s[0])
    tail = sound.release()
    assert np.abs(tail).max() > 0.02
    assert np.abs(tail[-3:]).max() < 1e-3
    assert np.abs(sound.render(sound.state.stops_s[0])[:3]).max() < 1e-3


def test_the_soft_opening_consonant_is_kept(float32):
    voice = tts(VOICES[1], variation=0)
    plain, spoken = (
        voice.generate("Stop the tap.").array,
        whole(speak("Stop the tap.", voice=voice)),
    )
    trimmed = len(plain) - len(spoken)
    assert trimmed > 0
    assert np.abs(plain[:trimmed]).max() < 0.004
    assert snr_db(plain[trimmed:], spoken) > 40


def test_words_keep_their_spelling_and_know_their_time(voice):
    text = "**Dr. Lee** charges $18.\n\nCome at 14:30, or call the FBI."
    audios = list(speak(text, voice=voice))
    found, samples = words(audios), whole(audios)
    assert [w.text for w in found] == ["Dr.", "Lee", "charges", *text.split()[3:]]
    assert all(text[slice(*word.span)] == word.text for word in found)
    assert all(0 <= a.start_s < a.end_s <= b.start_s for a, b in pairwise(found))
    assert found[4].start_s - found[3].end_s > 0.5
    money = samples[int(found[3].start_s * 22050) : int(found[3].end_s * 22050)]
    assert hear(money, 22050) == "eighteen dollars"


def test_the_lexicon_and_our_boundaries_reach_the_voice(voice):
    speech = speak("Ask Nguyen at 9 am.", voice=voice, lexicon={"Nguyen": "the teacher"})
    assert hear(whole(speech), 22050) == "ask the teacher at nine a m"
    phonemes = voice.phonemizer.utterance([Reading("J. Smith"), Reading("left.")])
    assert phonemes.symbols.count(".") == 1


@pytest.mark.parametrize("source", ["", "  ", "...", "🎉", [], [None], "<think>Hm"])
def test_nothing_to_say_ends_with_no_audio(voice, source):
    assert list(speak(source, voice=voice)) == []
    assert list(speak(source, voice=voice).frames()) == []


def test_words_with_no_sound_do_not_stall_it(voice):
    lexicon = {"hush": "...", "gap": "-"}
    audios = list(speak("Hush. Go gap on hush", voice=voice, lexicon=lexicon))
    assert [word.text for word in words(audios)] == ["Hush.", "Go", "gap", "on", "hush"]


def test_the_last_fragment_is_said_once(voice):
    audios = list(speak(["The door", " is locked", ".", " Anything", " else"], voice=voice))
    assert hear(whole(audios), 22050) == "the door is locked anything else"


@pytest.mark.system
def test_a_last_clause_with_no_stop_is_not_swallowed():
    speech = speak(
        "The hotel is behind the old church, and the key", voice=tts(VOICES[2], variation=0)
    )
    assert hear(whole(speech), 22050).endswith("and the key")


def test_a_voice_that_cannot_be_spliced_speaks_in_clauses(uncut_voice):
    assert wer(TEXT, hear(whole(speak(tokens(TEXT), voice=uncut_voice)), 22050)) <= 0.07


@pytest.mark.parametrize("first", ["I will look that up for you.", "Fetching the forecast now. "])
def test_all_of_a_sentence_comes_during_the_pause_after_it(voice, first):
    speech, frames = speak(voice=voice), queue.Queue()
    speech.write(first)
    with ThreadPoolExecutor() as pool:
        done = pool.submit(lambda: [frames.put(frame) for frame in speech.frames()])
        until(lambda: speech.events[-1].name == "audio" and "flushed" in names(speech))

        def heard():
            return hear(np.frombuffer(b"".join(frames.queue), "<i2") / 32768, 16000)

        until(lambda: wer(first, heard()) <= 0.25 and heard()[-3:] == first.strip(". ")[-3:])
        until(lambda: frames.queue[-1].endswith(bytes(2)))  # the last, partial frame
        assert not done.done()
        speech.write("Rain is due at noon.")
        speech.end()
    assert heard().endswith("at noon")


@pytest.mark.parametrize("policy", POLICIES)
def test_a_flush_says_what_has_been_written(voice, policy):
    speech = speak(voice=voice, policy=policy)
    speech.write("Half of")
    speech.flush()
    audios, said = iter(speech), []
    while len(said) < 2:
        said += next(audios).words
    speech.write(" it.")
    speech.end()
    assert [word.text for word in said + words(audios)] == ["Half", "of", "it."]
    with pytest.raises(VoicekitError, match="has ended"):
        speech.write("More")


def test_an_error_in_the_source_comes_after_what_was_said(voice):
    def source():
        yield "So far so good."
        raise ConnectionError("gone")

    said = []
    with pytest.raises(ConnectionError, match="gone"):
        for audio in speak(source(), voice=voice):
            said += audio.words
    assert len(said) == 4


def test_async_sources_and_consumers(voice):
    async def source():
        for token in ["Good", " morning", "."]:
            await asyncio.sleep(0)
            yield token

    async def main():
        return [
            [audio async for audio in speak(source(), voice=voice)],
            [audio async for audio in speak(["Good morning."], voice=voice)],
            await asyncio.to_thread(list, speak(source(), voice=voice)),
            list(speak(source(), voice=voice)),
        ]

    for audios in [*asyncio.run(main()), list(speak(source(), voice=voice))]:
        assert [word.text for word in words(audios)] == ["Good", "morning."]


def test_heard_text_follows_the_played_position(voice):
    speech = speak(
        ["<think>Hm.</think>The fee is $12. ", "You can pay", " at the gate."], voice=voice
    )
    pay = words(list(speech))[6]
    assert speech.interrupt(pay.end_s + 0.01) == "The fee is $12. You can pay"
    assert speech.interrupt(0) == ""
    assert speech.interrupt(99) == "The fee is $12. You can pay at the gate."


def test_heard_text_does_not_end_in_half_a_mark(voice):
    speech = speak("Ask **Dr. Lee** or see [the map](https://example.com).", voice=voice)
    heard = [speech.interrupt(word.end_s) for word in words(list(speech))]
    assert heard[1:3] == ["Ask **Dr.**", "Ask **Dr. Lee**"]
    assert heard[5] == "Ask **Dr. Lee** or see the"


def test_formulas_tables_and_doses_reach_the_voice(voice):
    text = "So $r \\geq 12$.\n\n| Drug | Day | Night |\n|-|-|-|\n| Water | | 1/2 cup |"
    audios = list(speak(tokens(text), voice=voice))
    said = "so r is at least twelve drug day night water night half a cup"
    assert wer(said, hear(whole(audios), 22050)) <= 0.25
    assert all(text[slice(*word.span)] == word.text for word in words(audios))


def test_no_audio_follows_an_interruption_during_synthesis(voice, monkeypatch):
    begun, resume, render = threading.Event(), threading.Event(), voice.render
    windows = count()

    def held(*args):
        next(windows)
        begun.set()
        resume.wait(60)
        return render(*args)

    monkeypatch.setattr(voice, "render", held)
    speech = speak(["Here is the", " whole history of the canal."], voice=voice)
    with ThreadPoolExecutor() as pool:
        frames = pool.submit(list, speech.frames())
        assert begun.wait(60)
        assert speech.interrupt() == ""
        assert frames.result(60) == []
    resume.set()
    until(idle)
    assert next(windows) == 1
    assert "interrupted" in names(speech)
    assert [word.text for word in words(speak("Okay.", voice=voice))] == ["Okay."]


def test_an_interruption_drops_frames_that_are_ready(voice):
    speech = speak(TEXT, voice=voice)
    frames = speech.frames()
    next(frames)
    speech.interrupt()
    assert list(frames) == []


@pytest.mark.parametrize("how", ["interrupt", "break", "with", "async"])
def test_the_source_is_closed(voice, how):
    closed = threading.Event()

    def endless():
        try:
            while True:
                yield "On and on. "
        finally:
            closed.set()

    async def stalled():
        try:
            yield "On and on. So"
            await asyncio.sleep(600)
        finally:
            closed.set()

    source = stalled() if how == "async" else endless()
    speech = speak(source, voice=voice)
    if how == "break":
        for _ in speech:
            break
    else:
        next(audios := iter(speech))
        speech.__exit__() if how == "with" else speech.interrupt()
        assert list(audios) == []
    assert closed.wait(60)
    until(idle)


def test_an_interruption_before_the_start(voice):
    source = (token for token in ["Hello."])
    speech = speak(source, voice=voice)
    assert speech.interrupt() == ""
    assert list(speech) == []
    until(lambda: source.gi_frame is None)


def test_queues_are_bounded_when_nobody_listens(voice):
    read = count()
    with speak((next(read) * 0 or "word " * 100 for _ in count()), voice=voice) as speech:
        next(audios := iter(speech))
        until(lambda: names(speech).count("audio") > 4)
        time.sleep(1)
        assert names(speech).count("audio") < 30
        assert next(read) * 500 < 1.2 * READ_AHEAD_CHARS
    assert list(audios) == []


def test_streams_share_a_voice_and_one_may_leave(voice):
    text = "First warm the pan. Then add the butter. Last, pour in the eggs."

    def client(stays):
        with speak(text, voice=voice) as speech:
            return whole(speech) if stays else next(speech.frames())

    with ThreadPoolExecutor(3) as pool:
        first, _, third = pool.map(client, [True, False, True])
    until(idle)
    for samples in (first, third, client(True)):
        assert wer(text, hear(samples, 22050)) <= 0.16


def test_memory_and_threads_level_off(voice):
    def turns(number):
        for turn in range(number):
            text = "The night bus leaves from the corner by the bakery"[: 9 + turn * 7 % 42]
            with speak(tokens(text), voice=voice, speed=2) as speech:
                next(iter(speech)) if turn % 4 else list(speech)
        until(idle)
        gc.collect()
        return psutil.Process().memory_info().rss / 1e6

    warm = turns(100)
    assert turns(200) - warm < 20


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".opus", ".mp3"])
def test_save(voice, tmp_path, suffix):
    speak("Your table is ready.", voice=voice).save(tmp_path / f"a{suffix}")
    assert hear(*soundfile.read(tmp_path / f"a{suffix}")) == "your table is ready"
    speak("", voice=voice).save(tmp_path / f"a{suffix}")
    assert not soundfile.read(tmp_path / f"a{suffix}")[0].round(3).any()


def test_a_failed_save_keeps_the_old_file(voice, tmp_path):
    (tmp_path / "a.wav").write_text("old")
    with pytest.raises(VoicekitError, match="token must be"):
        speak(["Hello.", 5], voice=voice).save(tmp_path / "a.wav")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.wav": "old"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: speak("Hi", policy="fast"), "policy must be"),
        (lambda: speak(b"Hi"), "source must be"),
        (lambda: speak("Hi", voice=3), "voice must be"),
        (lambda: speak("Hi", speed=9), "speed must be"),
        (lambda: speak("Hi", lexicon={"a": 1}), "lexicon entry"),
        (lambda: speak("Hi").write("more"), "reads its source"),
        (lambda: speak("Hi").interrupt(-1), "played_s"),
        (lambda: speak("Hi").save("a.txt"), "must end in"),
        (lambda: speak("Hi").frames(11025), "multiple of 50"),
        (lambda: speak("Hi").frames(22050, "opus"), "Opus takes"),
        (lambda: speak("Hi").frames(encoding="s8"), "encoding must be"),
        (lambda: speak("Hi").play(preroll_ms=999), "preroll_ms"),
        (lambda: [list(speech := speak("Hi")), list(speech)], "consumed once"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(VoicekitError, match=message):
        call()


def test_the_text_rules_are_compiled_while_it_waits_for_the_first_token(voice, monkeypatch):
    rules = Table([Rule("number", [DIGIT], r"\d+", "some"), Rule("w", [ANY_WORD], r"\w+", "Hi")])
    monkeypatch.setattr("voicekit.text.reader.ENGLISH", rules)
    with ThreadPoolExecutor() as pool, speak(voice=voice) as speech:
        said = pool.submit(words, speech)
        until(lambda: rules.rules[0].pattern._probe)
        speech.write("Hi.")
        speech.end()
        assert [word.text for word in said.result()] == ["Hi."]


def test_a_voice_that_cannot_keep_up_is_warned_of_once(voice, monkeypatch, caplog):
    slow = copy.copy(voice)
    slow.name, slow.cost = "slow", copy.copy(voice.cost)

    def render(encoded, start, end):
        time.sleep(1.1 * (end - start) * 256 / 22050)
        return voice.render(encoded, start, end)

    monkeypatch.setattr(slow, "render", render)
    monkeypatch.setattr("voicekit.speech.synthesis_thread.TOO_SLOW_AFTER_S", 0.3)
    for _ in range(2):
        list(speak("Good morning.", voice=slow))
    [warning] = caplog.messages
    assert warning.startswith("slow takes") and "more threads" in warning
