"""The voice interface, with a voice that works as a codec language model does."""

import threading

import numpy as np
import pytest

from serving import KEY, audio_of, in_process
from support import until
from toy import QUIET, RATE, Toy, heard, pitches, says, sound
from voicekit import speak
from voicekit.audio.pcm import s16
from voicekit.server.service import Service
from voicekit.voices.stream import Wait, Window, Work

STEP = RATE * 80 // 1000


class CodecToy(Toy):
    """It makes 80 ms at a step, cannot go back, and knows a word's length only once it is over."""

    varies_rate = False

    def __init__(self):
        super().__init__()
        self.steps, self.closed = 0, threading.Event()

    def open_stream(self, style, wake):
        return CodecStream(self)


class CodecStream:
    def __init__(self, voice):
        self.voice, self.texts, self.ended = voice, [], False
        self.said, self.at, self.start, self.steps = 0, 0, 0, None

    def push(self, words):
        safe = [reading.text.rstrip(".,") for reading in words.readings[: words.safe]]
        assert safe[: len(self.texts)] == self.texts[: len(safe)], "a word was taken back"
        self.texts += safe[len(self.texts) :]

    def end(self):
        self.ended = True

    def pull(self, budget):
        if self.said < len(self.texts):
            return Work(self.step, 0.001)
        return Window(np.zeros(0, np.float32), last=True) if self.ended else Wait()

    def step(self):
        self.voice.steps += 1
        self.steps = self.steps or iter(sound(self.texts[self.said]).reshape(-1, STEP))
        if (samples := next(self.steps, None)) is not None:
            self.at += STEP
            return Window(samples.copy(), mid_word=True)
        times_s = (self.start + QUIET) / RATE, (self.at - QUIET) / RATE
        self.said, self.start, self.steps = self.said + 1, self.at, None
        return Window(np.zeros(0, np.float32), (times_s,))

    def close(self):
        self.voice.closed.set()


def test_it_speaks_under_live_while_the_text_still_comes_and_its_words_have_their_times():
    speech = speak(voice=CodecToy())
    speech.write("Yesterday morning")
    first = next(audios := iter(speech))
    assert first.array.any() and len(first.array) <= STEP and first.words == ()
    speech.write(" we paid $5. Then we left.")
    speech.end()
    audios = [first, *audios]
    samples = np.concatenate([audio.array for audio in audios])
    words = [word for audio in audios for word in audio.words]
    assert says("Yesterday morning we paid five dollars then we left", s16(samples).tobytes())
    assert " ".join(word.text for word in words) == "Yesterday morning we paid $5. Then we left."
    for word in words:
        part = samples[round(word.start_s * RATE) : round(word.end_s * RATE)]
        assert heard(part) == pitches(word.text.replace("$5", "five dollars"))
        assert abs(part[:80]).max() > 0.1 < abs(part[-80:]).max()


def test_barge_in_gives_what_was_heard_and_ends_its_work():
    voice, said = CodecToy(), []
    speech = speak("The night bus leaves from the corner and " * 50, voice=voice)
    for audio in speech:
        said += audio.words
        if len(said) == 4:
            assert speech.interrupt(said[2].end_s) == "The night bus"
    assert len(said) == 4 and voice.closed.wait(60)
    assert voice.steps < 150  # of 1,600


@pytest.mark.parametrize("mark", ["", ","])
def test_no_word_is_taken_back_when_an_endless_sentence_is_cut(mark):
    voice, text = CodecToy(), f"so it goes{mark} " + "and on it went " * 40
    speech = speak(voice=voice)
    speech.write(text[:200])
    first = next(audios := iter(speech))
    until(lambda: voice.steps > 20)
    speech.write(text[200:])
    speech.end()
    assert heard(np.concatenate([audio.array for audio in (first, *audios)])) == pitches(text)


def test_the_server_needs_nothing_more_of_it():
    with in_process(Service([CodecToy()], 1, KEY)) as server, server.socket() as client:
        client.say("a", "Pay $5 by the gate.", add_timestamps=True)
        messages = client.until(type="done")
    assert says("Pay five dollars by the gate", audio_of(messages))
    timed = [m["word_timestamps"]["words"] for m in messages if m["type"] == "timestamps"]
    assert [word for words in timed for word in words] == ["Pay", "$5", "by", "the", "gate."]
