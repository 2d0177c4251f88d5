"""`Line` with the real voices, canceller and Silero, on a simulated line in its own time."""

import asyncio

import numpy as np
import pytest
import soxr

from bench.far_end import remark
from calling import LONG_REMARK, TEXT, Direct
from serving import SHORT, says
from support import hear, until
from voicekit import Audio, InputError, VoicekitError, Word, speak
from voicekit.audio.wire_formats import PLAIN
from voicekit.phone import Line


@pytest.mark.parametrize(("echo_ms", "echo_db"), [(60, -10), (200, -45), (200, -20), (400, -15)])
def test_our_echo_stops_nothing_and_is_taken_out(prompt, echo_ms, echo_db):
    call = Direct(echo_ms=echo_ms, echo_db=echo_db, jitter=True, noise_db=-65)
    turns = [call.line.play(speak(prompt)) for _ in range(2)]
    call.run(until=turns[1].done)
    assert [turn.result(0) for turn in turns] == [TEXT, TEXT]
    assert says(f"{TEXT} {TEXT}", call.got(), 8000)
    assert np.std(call.caller_audio[100:]) < 0.002


@pytest.mark.parametrize("murmur", ["Uh huh.", "Right."])
def test_a_murmur_pauses_it_and_no_word_is_lost(prompt, murmur):
    call = Direct()
    turn = call.line.play(speak(prompt))
    call.run(2)
    call.far_end.say(remark(murmur))
    call.run(until=turn.done)
    assert turn.result(0) == TEXT
    assert not call.got(2.3)[:2400].any()
    assert says(TEXT.removeprefix("Good morning. "), call.got(2.4), 8000)


def test_talk_that_goes_on_ends_the_turn_and_those_queued(prompt, voice):
    call, source = Direct(), (token for token in [SHORT] * 10**5)
    turns = [call.line.play(speak(prompt)), call.line.play(speak(source, voice=voice))]
    call.run(prompt.words[4].end_s - 0.1)
    call.far_end.say(remark(LONG_REMARK))
    call.run(4)
    assert [turn.result(0) for turn in turns] == ["Good morning. The small hotel", ""]
    assert hear(call.got(), 8000).startswith("good morning the small hotel")
    assert not call.got(prompt.words[4].end_s + 0.3).any()
    assert "i have a question" in hear(np.concatenate(call.caller_audio), 8000)
    until(lambda: source.gi_frame is None)
    turn = call.line.play(speak(prompt))
    call.run(until=turn.done)
    assert turn.result(0) == TEXT


@pytest.mark.parametrize(
    ("said", "ends"), [("No.", True), ("Stop", True), ("mm-hm", False), ("", False)]
)
def test_the_recognizer_decides(prompt, said, ends):
    call = Direct()
    turn = call.line.play(speak(prompt))
    call.run(0.65)
    call.far_end.say(remark("Right."))
    call.run(0.6)
    assert call.line.caller_said(said) == ends
    call.run(until=turn.done)
    assert turn.result(0) == ("Good morning." if ends else TEXT)
    assert call.line.caller_said("Yes.")  # with nothing playing, it is an answer


def test_bursts_of_noise_do_not_keep_it_from_its_end(prompt):
    call, random = Direct(noise_db=-38), np.random.default_rng(0)
    turn = call.line.play(speak(prompt))
    hum = 0.1 * np.sin(np.arange(1200) * 2 * np.pi * 200 / 8000)
    for _ in range(15):
        call.far_end.say(np.float32([*hum, *random.normal(0, 0.05, 800), *[0] * 6000]))
    call.run(15, turn.done)
    assert turn.result(0) == TEXT


@pytest.mark.parametrize(("delay_s", "heard"), [(0, TEXT), (0.6, TEXT.removesuffix(" Friday."))])
def test_the_heard_text_allows_for_the_delay(prompt, delay_s, heard):
    call = Direct()
    call.line.delay_s = delay_s
    turn = call.line.play(speak(prompt))
    call.run(prompt.words[-1].start_s + 0.6)
    call.line.close()
    assert turn.result(0) == heard
    assert call.line.play(speak(prompt)).result(0) == ""
    with pytest.raises(VoicekitError, match="is closed"):
        call.run(1)


def test_the_speechs_owner_can_pause_and_interrupt_it(prompt):
    call, speech = Direct(), speak(prompt)
    first, second = call.line.play(speech), call.line.play(speak(prompt))
    call.run(prompt.words[3].end_s)
    speech.pause()
    call.run(1)
    assert not np.any(call.far_end.got[-49:])
    speech.interrupt()
    call.run(until=second.done)
    assert (first.result(0), second.result(0)) == ("Good morning. The small", TEXT)


def test_a_turn_can_be_awaited_and_gives_its_speechs_error(voice):
    async def failing():
        yield "So far so good. "
        raise KeyError("the LLM")

    async def main():
        call = Direct()
        first, second = (call.line.play(speak(s, voice=voice)) for s in (failing(), SHORT))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(second, 0.01)  # and that does not cancel it
        while not second.done():
            call.run(0.02)
            await asyncio.sleep(0.002)
        with pytest.raises(KeyError):
            await first
        assert says(f"So far so good. {SHORT}", call.got(), 8000)
        return await second

    assert asyncio.run(main()) == SHORT


@pytest.mark.parametrize(("rate", "encoding"), [(8000, "alaw"), (16000, "s16le"), (48000, "f32le")])
def test_other_formats(prompt, rate, encoding):
    line = Line(rate, encoding)
    turn = line.play(speak(prompt))
    samples = np.pad(soxr.resample(remark(LONG_REMARK), 8000, rate), (rate * 4 // 10, rate))
    for frame in samples[: len(samples) // rate * rate].reshape(-1, rate // 50):
        assert len(line.exchange(data := PLAIN[encoding](frame))) == len(data)
    assert turn.result(0) == "Good morning." and len(line.caller_audio) == len(data)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Line().exchange(bytes(320)), r"160 bytes \(20 ms of mulaw at 8000 Hz\), not 320"),
        (lambda: Line().exchange("/" * 160), "not str"),
        (lambda: Line().exchange(np.zeros(160)), "not ndarray"),
        (lambda: Line(encoding="opus"), "encoding must be"),
        (lambda: Line(22050), "multiple of 100"),
        (lambda: Line().play("Hello"), "result of speak"),
        (lambda: Line().play(Audio(np.zeros(0), 8000)), "hold music is empty"),
        (lambda: Line().play(Audio(np.zeros((9, 2)), 8000)), "must be mono"),
        (lambda: Line().play(Audio([0], 8000, (Word("a", (0, 1), 0, 1),))), r"speak\(audio\)"),
        (lambda: Line().record(None), "takes a path"),
        (lambda: Line().record("call.mp3"), "must end in .wav"),
        (lambda: Line().record("no/such/call.wav"), "no folder"),
        (lambda: Line().caller_said(None), "must be a str"),
        (lambda: setattr(Line(), "delay_s", -1), "delay_s must be"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_word_in_the_first_second_of_a_call_is_heard(prompt):
    """The echo has not been measured by then, and the canceller mutes all that it is given."""
    for seed in range(5):
        call = Direct(seed=seed)
        call.line.play(speak(prompt))
        call.run(0.3 + seed / 10)
        call.say(0.5 * remark("No."), 1)
        assert len(call.remarks()) == 1
