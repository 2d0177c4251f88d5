"""Tags work through every protocol, however a message cuts them."""

import pytest
from wyoming.tts import SynthesizeChunk, SynthesizeStart, SynthesizeStop

from serving import MULTI, audio_of, samples_of, wyoming_events, wyoming_pcm
from support import longest_silence

PARTS = ["Open the door <bre", 'ak time="1.5', 's"/> and sit down. ']


def cartesia(server):
    with server.socket() as client:
        for part in PARTS:
            client.say("a", part, goes_on=part != PARTS[-1])
        return audio_of(client.until(type="done")), 16000


def elevenlabs(server):
    with server.socket(MULTI) as client:
        for part in PARTS:
            client.send(context_id="a", text=part, flush=True)
        client.send(context_id="a", close_context=True)
        return audio_of(client.until(isFinal=True)), 16000


def openai(server):
    body = {"model": "tts-1", "voice": "alloy", "input": "".join(PARTS), "response_format": "pcm"}
    return server.request("/v1/audio/speech", body)[1], 24000


def wyoming(server):
    sent = [SynthesizeStart(), *map(SynthesizeChunk, PARTS), SynthesizeStop()]
    return wyoming_pcm(wyoming_events(server.wyoming_port, sent, "synthesize-stopped")), 16000


@pytest.mark.parametrize("protocol", [cartesia, elevenlabs, openai, wyoming])
def test_a_break(server, protocol):
    pcm, rate = protocol(server)
    assert longest_silence(samples_of(pcm), rate)[1] == pytest.approx(1.5, abs=0.02)
