"""Pausing, and prompts that were made earlier."""

import asyncio
import threading
from itertools import islice

import numpy as np
import pytest
import soundfile

from serving import SHORT, samples_of
from toy import says
from voicekit import Audio, InputError, speak
from voicekit.webrtc import SpeechTrack

TEXT = "Good morning. The small hotel stands behind the old church."


def up_to(frames, word):
    """And 40 ms into it."""
    taken = []
    while not any(each.text == word for frame in taken for each in frame.words):
        taken.append(next(frames))
    return taken + list(islice(frames, 2))


def texts(frames):
    return [word.text for frame in frames for word in frame.words]


def test_frames_fade_out_wait_and_go_back_to_the_phrase(toy):
    speech = speak(TEXT, voice=toy)
    frames = speech.frames()
    before = up_to(frames, "stands")
    speech.pause()
    fade = samples_of(next(frames))
    assert fade[:40].any() and not fade[160:].any()
    resumed = threading.Event()
    threading.Timer(0.2, lambda: (resumed.set(), speech.resume())).start()
    after = [next(frames)]
    assert resumed.is_set()
    after += frames
    assert texts(before + after) == TEXT.split()
    assert says("The small hotel stands behind the old church.", b"".join(after))


def test_paced_frames_are_silent_meanwhile_and_the_heard_text_stands_still(toy):
    speech = speak(TEXT, voice=toy)
    frames = speech.frames(paced=True)
    up_to(frames, "stands")
    speech.pause()
    assert not any(b"".join(list(islice(frames, 40))[1:]))
    speech.resume()
    assert any(b"".join(islice(frames, 5)))
    assert speech.interrupt() == "Good morning. The small hotel"


def test_an_interruption_ends_a_pause(toy):
    async def main():
        speech = speak(TEXT, voice=toy)
        speech.pause()
        asyncio.get_running_loop().call_later(0.2, speech.interrupt)
        return [frame async for frame in speech.frames()], speech.interrupt()

    assert asyncio.run(main()) == ([], "")


def test_a_track_pauses(toy):
    async def main():
        track, speech = SpeechTrack(), speak(TEXT, voice=toy)
        playing, sound = track.play(speech), []

        async def receive():
            return (await track.recv()).to_ndarray()[0] / 32768

        while sum(frame.any() for frame in sound) < 50:
            sound.append(await receive())
        await asyncio.to_thread(speech.pause)
        during, after = [await receive() for _ in range(20)], []
        speech.resume()
        while not playing.done():
            after.append(await receive())
        return during, after

    during, after = asyncio.run(main())
    assert not np.any(during[2:])
    assert says("The small hotel stands behind the old church.", np.concatenate(after), 48000)


def test_a_prompt_is_made_once_and_said_often(toy):
    prompt = speak("The fee is $12. You can pay later.", voice=toy).audio()
    kept = prompt.array.copy()
    again = speak(prompt).audio()
    assert np.array_equal(again.array, kept) and again.words == prompt.words
    assert texts(speak(prompt).frames(8000, "mulaw")) == [word.text for word in prompt.words]
    speech = speak(prompt)
    list(speech)
    assert speech.interrupt(prompt.words[4].end_s) == "The fee is $12. You"
    assert np.array_equal(prompt.array, kept)
    assert list(speak(speak("", voice=toy).audio()).frames()) == []


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".opus", ".mp3"])
def test_save_at_a_phones_rate(toy, tmp_path, suffix):
    speak(SHORT, voice=toy).save(tmp_path / f"a{suffix}", sample_rate=8000)
    samples, rate = soundfile.read(tmp_path / f"a{suffix}")
    assert rate == 8000 and says(SHORT, samples, rate)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: speak(Audio(np.zeros((2, 9)), 8000)), "must be mono"),
        (lambda: speak(Audio(np.zeros(9), 0)), "sample_rate must be"),
        (lambda: speak(Audio(np.zeros(9), 8000), speed=2), "speed already"),
        (lambda: speak("Hi").save("a.opus", sample_rate=22050), "one of"),
        (lambda: speak("Hi").save("a.wav", sample_rate="8k"), "from 8000"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
