"""`speak`: its queues and threads on the toy voice, and its sound on the real one.

Sources are gated on what has been heard, or timed by a simulated clock. They are never raced.
"""

import asyncio
import copy
import gc
import math
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import soundfile

from bench.replies import tokens
from simulation import simulate, steady
from support import EACH_VOICE, VOICES, hear, snr_db, until, wer
from toy import says, sound
from voicekit import VoicekitError, speak
from voicekit.audio.pcm import s16
from voicekit.models import tts
from voicekit.process.doorbell import Doorbell
from voicekit.speech.audio_queue import MAX_QUEUED_S
from voicekit.speech.policy import POLICIES
from voicekit.speech.text_queue import READ_AHEAD_CHARS
from voicekit.text.engine.context import Kind
from voicekit.text.engine.rule import ANY_WORD, Rule, Table
from voicekit.types import Reading
from voicekit.voices.splicing.planner import MAX_WINDOW_S
from voicekit.voices.splicing.splicer import Encode, Splicer

pytestmark = pytest.mark.usefixtures("unhurried")

TEXT = "The small hotel stands behind the old church, and the key is under the blue door."


def whole(audios):
    return np.concatenate([audio.array for audio in audios])


def pcm(audios):
    return s16(whole(audios)).tobytes()


def words(audios):
    return [word for audio in audios for word in audio.words]


def names(speech):
    return [event.name for event in speech.events]


def idle():
    return not any(thread.name.startswith("voicekit") for thread in threading.enumerate())


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_says_the_text(toy, policy):
    speech = speak([None, "", *tokens(TEXT)], voice=toy, policy=policy)
    audios = list(speech)
    assert says(TEXT, pcm(audios))
    assert [word.text for word in words(audios)] == TEXT.split()
    assert (names(speech)[0], names(speech)[-1]) == ("first_token", "done")
    assert {"chunk", "audio", "source_done"} <= set(names(speech))


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_is_understood(voice, policy):
    run = simulate(steady(TEXT, 30), policy=policy, voice=voice)
    assert wer(TEXT, hear(run.audio.array, 22050)) <= 0.07
    assert run.text == TEXT and np.abs(run.audio.array).max() <= 1


def test_it_speaks_from_the_second_word(toy):
    speech = speak(voice=toy)
    speech.write("Yesterday morning")
    audios = iter(speech)
    first = next(audios)
    assert [word.text for word in first.words] == ["Yesterday"]
    speech.write(" we walked to the river.")
    speech.end()
    assert says("Yesterday morning we walked to the river", pcm([first, *audios]))


def test_the_real_voice_is_understood_from_the_second_word(voice):
    run = simulate([(0, "Yesterday morning"), (0.2, " we walked to the river.")], voice=voice)
    assert run.ready_s("Yesterday") < 0.2
    assert hear(run.audio.array, 22050) == "yesterday morning we walked to the river"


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
        stops_s += sound.progress.stops_s[-1]
        parts.append(sound.render(sound.progress.stops_s[-1]))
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
    sound.render(sound.progress.stops_s[0])
    tail = sound.fade_out()
    assert np.abs(tail).max() > 0.02
    assert np.abs(tail[-3:]).max() < 1e-3
    assert np.abs(sound.render(sound.progress.stops_s[0])[:3]).max() < 1e-3


def test_the_soft_opening_consonant_is_kept():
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


def test_the_last_fragment_is_said_once(toy):
    audios = speak(["The door", " is locked", ".", " Anything", " else"], voice=toy)
    assert says("The door is locked. Anything else", pcm(audios))


@pytest.mark.system
def test_a_last_clause_with_no_stop_is_not_swallowed():
    speech = speak(
        "The hotel is behind the old church, and the key", voice=tts(VOICES[2], variation=0)
    )
    assert hear(whole(speech), 22050).endswith("and the key")


def test_a_voice_that_cannot_be_spliced_speaks_in_clauses(uncut_voice):
    assert wer(TEXT, hear(whole(speak(TEXT, voice=uncut_voice)), 22050)) <= 0.07


@pytest.mark.parametrize("first", ["I will look that up for you.", "Fetching the forecast now. "])
def test_all_of_a_sentence_comes_during_the_pause_after_it(toy, first):
    speech, frames = speak(voice=toy), queue.Queue()
    speech.write(first)
    with ThreadPoolExecutor() as pool, speech:
        done = pool.submit(lambda: [frames.put(frame) for frame in speech.frames()])
        wanted = np.count_nonzero(s16(sound(first)))
        until(lambda: np.count_nonzero(np.frombuffer(b"".join(frames.queue), "<i2")) == wanted)
        assert not done.done()
        speech.write(" Rain is due at noon.")
        speech.end()
        done.result()
    assert says(f"{first} Rain is due at noon.", b"".join(frames.queue))


@pytest.mark.parametrize("policy", POLICIES)
def test_a_flush_says_what_has_been_written(toy, policy):
    speech = speak(voice=toy, policy=policy)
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


def test_an_error_in_the_source_comes_after_what_was_said(toy):
    def source():
        yield "So far so good."
        raise ConnectionError("gone")

    said = []
    with pytest.raises(ConnectionError, match="gone"):
        for audio in speak(source(), voice=toy):
            said += audio.words
    assert len(said) == 4


def test_async_sources_and_consumers(toy):
    async def source():
        for token in ["Good", " morning", "."]:
            await asyncio.sleep(0)
            yield token

    async def main():
        return [
            [audio async for audio in speak(source(), voice=toy)],
            [audio async for audio in speak(["Good morning."], voice=toy)],
            await asyncio.to_thread(list, speak(source(), voice=toy)),
            list(speak(source(), voice=toy)),
        ]

    for audios in [*asyncio.run(main()), list(speak(source(), voice=toy))]:
        assert [word.text for word in words(audios)] == ["Good", "morning."]


def test_heard_text_follows_the_played_position(toy):
    speech = speak(
        ["<think>Hm.</think>The fee is $12. ", "You can pay", " at the gate."], voice=toy
    )
    pay = words(list(speech))[6]
    assert speech.interrupt(pay.end_s + 0.01) == "The fee is $12. You can pay"
    assert speech.interrupt(0) == ""
    assert speech.interrupt(99) == "The fee is $12. You can pay at the gate."


def test_heard_text_does_not_end_in_half_a_mark(toy):
    speech = speak("Ask **Dr. Lee** or see [the map](https://example.com).", voice=toy)
    heard = [speech.interrupt(word.end_s) for word in words(list(speech))]
    assert heard[1:3] == ["Ask **Dr.**", "Ask **Dr. Lee**"]
    assert heard[5] == "Ask **Dr. Lee** or see the"


def test_formulas_tables_and_doses_reach_the_voice(voice):
    text = "So $r \\geq 12$.\n\n| Drug | Day | Night |\n|-|-|-|\n| Water | | 1/2 cup |"
    audios = simulate(steady(text, 60), voice=voice).windows
    said = "so r is at least twelve drug day night water night half a cup"
    assert wer(said, hear(whole(audios), 22050)) <= 0.25
    assert all(text[slice(*word.span)] == word.text for word in words(audios))


def test_no_audio_follows_an_interruption_during_synthesis(toy, monkeypatch):
    begun, resume, render = threading.Event(), threading.Event(), toy.render
    windows = count()

    def held(*args):
        next(windows)
        begun.set()
        resume.wait(60)
        return render(*args)

    monkeypatch.setattr(toy, "render", held)
    speech = speak(["Here is the", " whole history of the canal."], voice=toy)
    with ThreadPoolExecutor() as pool:
        frames = pool.submit(list, speech.frames())
        assert begun.wait(60)
        assert speech.interrupt() == ""
        assert frames.result(60) == []
    resume.set()
    until(idle)
    assert next(windows) == 1
    assert "interrupted" in names(speech)
    assert [word.text for word in words(speak("Okay.", voice=toy))] == ["Okay."]


def test_an_interruption_drops_frames_that_are_ready(toy):
    speech = speak(TEXT, voice=toy)
    frames = speech.frames()
    next(frames)
    speech.interrupt()
    assert list(frames) == []


@pytest.mark.parametrize("how", ["interrupt", "break", "with", "async"])
def test_the_source_is_closed(toy, how):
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
    speech = speak(source, voice=toy)
    if how == "break":
        for _ in speech:
            break
    else:
        next(audios := iter(speech))
        speech.__exit__() if how == "with" else speech.interrupt()
        assert list(audios) == []
    assert closed.wait(60)
    until(idle)


def test_an_interruption_before_the_start(toy):
    source = (token for token in ["Hello."])
    speech = speak(source, voice=toy)
    assert speech.interrupt() == ""
    assert list(speech) == []
    until(lambda: source.gi_frame is None)


def test_queues_are_bounded_when_nobody_listens(toy, monkeypatch):
    waiting, wait = set(), Doorbell.wait

    def noted(self, timeout_s=math.inf):
        """Notes which threads are waiting now, with no time limit."""
        if timeout_s == math.inf:
            waiting.add(threading.current_thread().name)
        wait(self, timeout_s)
        waiting.discard(threading.current_thread().name)

    monkeypatch.setattr(Doorbell, "wait", noted)
    read = count()
    with speak((next(read) * 0 or "word " * 100 for _ in count()), voice=toy) as speech:
        first = next(audios := iter(speech))
        until(lambda: speech._audio.full and waiting >= {"voicekit-speech", "voicekit-source"})
        ahead_s = speech._audio.emitted_s - len(first.array) / toy.sample_rate
        assert MAX_QUEUED_S - MAX_WINDOW_S <= ahead_s <= MAX_QUEUED_S + MAX_WINDOW_S
        assert READ_AHEAD_CHARS <= next(read) * 500 < 1.2 * READ_AHEAD_CHARS
    assert list(audios) == []


def test_streams_share_a_voice_and_one_may_leave(voice):
    text = "First warm the pan. Then add the butter. Last, pour in the eggs."

    def client(stays):
        with speak(text, voice=voice) as speech:
            return whole(speech) if stays else next(speech.frames())

    with ThreadPoolExecutor(3) as pool:
        first, _, third = pool.map(client, [True, False, True])
    until(idle)
    assert np.array_equal(first, third) and np.array_equal(first, client(True))
    assert wer(text, hear(first, 22050)) <= 0.16


@pytest.mark.system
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
def test_save(toy, tmp_path, suffix):
    speak("Your table is ready.", voice=toy).save(tmp_path / f"a{suffix}")
    assert says("Your table is ready.", *soundfile.read(tmp_path / f"a{suffix}"))
    speak("", voice=toy).save(tmp_path / f"a{suffix}")
    assert not soundfile.read(tmp_path / f"a{suffix}")[0].round(3).any()


def test_a_failed_save_keeps_the_old_file(toy, tmp_path):
    (tmp_path / "a.wav").write_text("old")
    with pytest.raises(VoicekitError, match="token must be"):
        speak(["Hello.", 5], voice=toy).save(tmp_path / "a.wav")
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


def test_the_text_rules_are_compiled_while_it_waits_for_the_first_token(toy, monkeypatch):
    rules = Table([Rule(Kind.NUMBER, r"\d+", "some"), Rule(Kind.WORD, r"\w+", "Hi", at=[ANY_WORD])])
    monkeypatch.setattr("voicekit.text.languages.en.language.English.rules", rules)
    with ThreadPoolExecutor() as pool, speak(voice=toy) as speech:
        said = pool.submit(words, speech)
        until(lambda: rules.rules[0].pattern._probe)
        speech.write("Hi.")
        speech.end()
        assert [word.text for word in said.result()] == ["Hi."]


def test_a_voice_that_cannot_keep_up_is_warned_of_once(voice, monkeypatch, caplog):
    slow, late_s = copy.copy(voice), [0]
    slow.name, slow.cost = "slow", copy.copy(voice.cost)

    def render(encoded, start, end):
        late_s[0] += 1.1 * (end - start) * 256 / 22050
        return voice.render(encoded, start, end)

    clock = SimpleNamespace(perf_counter=lambda: time.perf_counter() + late_s[0])
    monkeypatch.setattr("voicekit.process.slots.time", clock)
    monkeypatch.setattr(slow, "render", render)
    monkeypatch.setattr("voicekit.speech.synthesis_thread.TOO_SLOW_AFTER_S", 0.3)
    for _ in range(2):
        list(speak("Good morning.", voice=slow))
    [warning] = caplog.messages
    assert warning.startswith("slow takes") and "more threads" in warning


def test_with_no_noise_the_same_text_and_timing_give_the_same_samples(voice):
    """And for a text that is given whole, the machine's speed does not matter."""
    text = "Okay. Unfortunately the transfer of $12 takes three days."
    live = [simulate(steady(text, 30), voice=voice).audio.array for _ in range(2)]
    whole = [simulate([(0, text)], rtf, voice=voice).audio.array for rtf in (0.005, 0.3)]
    assert np.array_equal(*live) and np.array_equal(*whole)
