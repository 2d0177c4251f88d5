import asyncio
import io
from contextlib import closing
from itertools import count

import av
import numpy as np
import pytest
import soundfile
import soxr

from support import hear, snr_db, until, wer
from toy import says
from voicekit import Audio, Word, speak
from voicekit.audio.framer import Framer
from voicekit.speech.frames import Pacer

TEXT = "The kettle is on. The cups are out on the table."

pytestmark = pytest.mark.usefixtures("unhurried")


def decoded(frames, rate, encoding):
    if encoding == "opus":
        codec = av.CodecContext.create("libopus", "r")
        codec.layout = "mono"
        parts = [
            frame.to_ndarray()[0] for data in frames for frame in codec.decode(av.Packet(data))
        ]
        assert {len(part) for part in parts[1:]} == {960}
        return soxr.resample(np.concatenate(parts) / 32768, 48000, rate)
    kind = {"s16le": "PCM_16", "f32le": "FLOAT", "mulaw": "ULAW", "alaw": "ALAW"}[encoding]
    options = {"format": "RAW", "subtype": kind, "samplerate": rate, "channels": 1}
    return soundfile.read(io.BytesIO(b"".join(frames)), endian="LITTLE", **options)[0]


@pytest.mark.parametrize(
    ("rate", "encoding", "size"),
    [
        (8000, "mulaw", 160),
        (8000, "alaw", 160),
        (8000, "s16le", 320),
        (22050, "s16le", 882),
        (44100, "f32le", 3528),
        (48000, "opus", None),
        (16000, "opus", None),
    ],
)
def test_frames_are_exact_and_have_the_words(toy, rate, encoding, size):
    seconds = sum(len(audio.array) for audio in speak(TEXT, voice=toy, speed=1.1)) / 16000
    frames = list(speak(TEXT, voice=toy, speed=1.1).frames(rate, encoding))
    assert size is None or {len(frame) for frame in frames} == {size}
    assert 0 <= len(frames) * 0.02 - seconds < 0.03
    assert says(TEXT, decoded(frames, rate, encoding), rate)


def test_the_real_voice_is_understood_in_a_phones_frames(voice):
    frames = speak(TEXT, voice=voice).frames(8000, "mulaw")
    assert wer(TEXT, hear(decoded(frames, 8000, "mulaw"), 8000)) <= 0.1


def pushed(framer, *audios):
    frames = []
    for audio in audios:
        framer.push(audio)
        frames += iter(framer.pop, None)
    return frames


def framed(samples, rate, block):
    audios = (Audio(samples[at : at + block], 22050) for at in range(0, len(samples), block))
    return np.frombuffer(b"".join(pushed(Framer(22050, rate, "f32le"), *audios, None)), "<f4")


@pytest.mark.parametrize("rate", [8000, 48000])
def test_blocks_resample_as_the_whole_does(voice, rate):
    samples = voice.generate("The low hum of the moon pool goes on and on.").array
    assert np.abs(framed(samples, rate, 441) - framed(samples, rate, len(samples))).max() < 1e-4


@pytest.mark.parametrize(
    ("rate", "hertz"), [(8000, 1000), (16000, 3000), (24000, 6000), (48000, 7000)]
)
def test_a_tone_keeps_its_pitch_with_no_image_or_alias(rate, hertz):
    def tone(hertz, rate):
        return 0.4 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype("f")

    too_high = tone(rate * 0.6, 22050) if rate < 22050 else 0
    out = framed(tone(hertz, 22050) + too_high, rate, 441)
    assert snr_db(tone(hertz, rate)[500:-500], out[500:-500]) > 50


def test_async_and_paced_frames_are_the_same_frames(toy):
    async def main():
        return [frame async for frame in speak("Hello.", voice=toy).frames(paced=True)]

    for frames in (asyncio.run(main()), list(speak("Hello.", voice=toy).frames(paced=True))):
        assert frames == list(speak("Hello.", voice=toy).frames())


def test_pacing_is_on_absolute_deadlines_and_starts_again_after_a_stall():
    pacer = Pacer()
    delays = [pacer.delay_s(now_s) for now_s in (5, 5.005, 5.05, 5.051, 9, 9)]
    assert delays == pytest.approx([0, 0.015, 0, 0.009, 0, 0.02])


@pytest.mark.parametrize(("rate", "encoding"), [(16000, "s16le"), (8000, "mulaw"), (48000, "opus")])
def test_a_frame_has_the_words_that_start_in_it(toy, rate, encoding):
    frames = list(speak(TEXT, voice=toy).frames(rate, encoding))
    placed = [(at, word) for at, frame in enumerate(frames) for word in frame.words]
    assert all(isinstance(frame, bytes) for frame in frames)
    assert [word.text for _, word in placed] == TEXT.split()
    for at, word in placed:
        assert -1e-6 <= word.start_s - 0.02 * at < 0.02 + 1e-6


def test_words_keep_their_place_after_a_filled_frame_and_none_is_lost():
    def audio(samples, *starts_s):
        return Audio(np.ones(samples, "f"), 8000, tuple(Word("", (0, 0), s, s) for s in starts_s))

    framer, frames = Framer(8000, 8000, "s16le"), []
    for each in (audio(170, 0), audio(320, 0.022, 0.045), audio(0, 0.07)):
        frames += pushed(framer, each, None)
    starts_s = [[word.start_s for word in frame.words] for frame in frames]
    assert starts_s == [[0], [], [0.022], [0.045], [0.07]]


@pytest.mark.parametrize("taken", [0, 1])
@pytest.mark.parametrize("how", ["close", "aclose"])
def test_closing_the_frames_stops_the_speech_and_closes_its_source(toy, how, taken):
    async def close_async():
        for _ in range(taken):
            await anext(frames)
        await frames.aclose()
        return [frame async for frame in frames]

    def close():
        for _ in range(taken):
            next(frames)
        frames.close()
        return list(frames)

    source = (TEXT for _ in count())
    speech = speak(source, voice=toy)
    frames = speech.frames()
    assert (close() if how == "close" else asyncio.run(close_async())) == []
    assert "interrupted" in [event.name for event in speech.events]
    until(lambda: source.gi_frame is None)


def test_closing_after_the_last_frame_is_no_interruption(toy):
    speech = speak("Hello.", voice=toy)
    with closing(speech.frames()) as frames:
        assert list(frames)
    assert speech.events[-1].name == "done"
