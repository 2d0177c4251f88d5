"""Our messages to Twilio, and our reading of its own, beside Pipecat's."""

import asyncio
import base64
import json
from types import SimpleNamespace

import numpy as np
from pipecat.frames import frames
from pipecat.serializers.twilio import TwilioFrameSerializer

from serving import SHORT, says
from voicekit import speak
from voicekit.phone.media_stream import MediaStream

SILENCE = b"\xff" * 160


def test_our_messages_are_the_serializers(voice):
    stream = MediaStream({"streamSid": "MZ1"})
    prompt, sent = speak(SHORT, voice=voice).audio(), []
    turn = stream.line.play(speak(prompt))
    while not turn.done():
        sent += stream.exchange(SILENCE)[0]
    stream.line.play(speak(prompt))
    for _ in range(30):
        stream.exchange(SILENCE)
    stream.line.caller_said("Stop.")
    clear, *_ = stream.exchange(SILENCE)[0]
    media = [message for message in sent if message["event"] == "media"]

    async def theirs():
        settings = TwilioFrameSerializer.InputParams(auto_hang_up=False)
        serializer = TwilioFrameSerializer("MZ1", params=settings)
        await serializer.setup(SimpleNamespace(audio_in_sample_rate=8000))
        pcm = [(await serializer.deserialize(json.dumps(message))).audio for message in media]
        again = [await serializer.serialize(frames.AudioRawFrame(each, 8000, 1)) for each in pcm]
        return pcm, again, await serializer.serialize(frames.InterruptionFrame())

    pcm, again, their_clear = asyncio.run(theirs())
    assert says(SHORT, b"".join(pcm), 8000)
    assert json.loads(their_clear) == clear
    for ours, text in zip(media, again, strict=True):
        their = json.loads(text)
        assert {**their, "media": ours["media"]} == ours and their["media"].keys() == {"payload"}
        payloads = (base64.b64decode(m["media"]["payload"]) for m in (ours, their))
        one, other = (np.frombuffer(p.replace(b"\x7f", b"\xff"), np.uint8) for p in payloads)
        assert np.array_equal(one, other)  # mu-law has two zeros
