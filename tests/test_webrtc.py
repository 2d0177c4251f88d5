import asyncio

import av
import numpy as np
import pytest
from aiortc import RTCConfiguration, RTCPeerConnection
from aiortc.mediastreams import MediaStreamError

from serving import LONG, SHORT
from toy import says
from voicekit import VoicekitError, speak
from voicekit.webrtc import SpeechTrack


async def collect(track, into):
    floats = av.AudioResampler("flt", "mono")
    while True:
        into += [frame.to_ndarray()[0] for frame in floats.resample(await track.recv())]


def test_a_second_peer_hears_each_speech_in_turn(toy):
    async def call():
        ours, theirs = (RTCPeerConnection(RTCConfiguration(iceServers=[])) for _ in range(2))
        ours.addTrack(track := SpeechTrack())
        await ours.setLocalDescription(await ours.createOffer())
        await theirs.setRemoteDescription(ours.localDescription)
        await theirs.setLocalDescription(await theirs.createAnswer())
        await ours.setRemoteDescription(theirs.localDescription)
        listening = asyncio.create_task(collect(theirs.getReceivers()[0].track, heard))
        while not heard:
            await asyncio.sleep(0.02)
        track.play(speak("Good morning.", voice=toy))
        await track.play(speak(SHORT, voice=toy))
        count = len(heard)
        while len(heard) < count + 25:
            await asyncio.sleep(0.02)
        listening.cancel()
        await asyncio.gather(ours.close(), theirs.close())

    heard = []
    asyncio.run(asyncio.wait_for(call(), 60))
    assert says("Good morning. " + SHORT, np.concatenate(heard), 48000)


def test_frames_are_even_and_an_interruption_flushes(toy):
    async def run():
        track, speech = SpeechTrack(), speak(LONG, voice=toy)
        frames = [await track.recv()]
        playing = track.play(speech)
        while sum(frame.to_ndarray().any() for frame in frames) < 40:
            frames.append(await track.recv())
        await asyncio.sleep(0.01)  # so that the next frame is waiting
        heard = speech.interrupt()
        after = [await track.recv() for _ in range(5)]
        await playing
        return frames, after, heard

    frames, after, heard = asyncio.run(run())
    assert heard and LONG.startswith(heard)
    assert not any(frame.to_ndarray().any() for frame in [frames[0], *after])
    assert {(frame.samples, frame.sample_rate) for frame in frames + after} == {(960, 48000)}
    assert [frame.pts for frame in frames + after] == [960 * n for n in range(len(frames) + 5)]


def test_an_error_is_the_turns_own_and_stopping_interrupts_the_rest(toy):
    def failing():
        yield "Hi. "
        raise KeyError("the LLM")

    async def run():
        track, speeches = SpeechTrack(), [speak(LONG, voice=toy) for _ in range(2)]
        listening = asyncio.create_task(collect(track, []))
        first, *rest = map(track.play, [speak(failing(), voice=toy), *speeches])
        with pytest.raises(KeyError):
            await first
        track.stop()
        await asyncio.gather(*rest)
        with pytest.raises(MediaStreamError):
            await listening
        with pytest.raises(VoicekitError, match="has stopped"):
            track.play(speak("Hi", voice=toy))
        return speeches

    for speech in asyncio.run(asyncio.wait_for(run(), 60)):
        assert "interrupted" in [event.name for event in speech.events]
