"""Pipecat's stock services, in a real pipeline."""

import asyncio

import aiohttp
import pytest
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.cartesia.tts import CartesiaTTSService
from pipecat.services.elevenlabs.tts import ElevenLabsHttpTTSService, ElevenLabsTTSService
from pipecat.services.openai.tts import OpenAITTSService
from pipecat.services.tts_service import TextAggregationMode
from pipecat.workers.runner import WorkerRunner

from serving import KEY, LONG, SHORT, TEXT, says, served
from support import VOICES, examples

SERVICES = {
    "elevenlabs": lambda server, **more: ElevenLabsTTSService(
        api_key=KEY, url=server.ws, settings=ElevenLabsTTSService.Settings(voice="any"), **more
    ),
    "cartesia": lambda server, **more: CartesiaTTSService(
        api_key=KEY,
        url=f"{server.ws}/tts/websocket",
        settings=CartesiaTTSService.Settings(voice="any"),
        **more,
    ),
}


@pytest.fixture
def server(real_server):
    return real_server


class Speaker(FrameProcessor):
    """Stands where the transport would, and keeps what reaches it."""

    def __init__(self):
        super().__init__()
        self.got = []

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        self.got.append(frame)
        await self.push_frame(frame, direction)

    def all(self, kind):
        return [frame for frame in self.got if isinstance(frame, kind)]

    async def until(self, kind):
        while not self.all(kind):
            await asyncio.sleep(0.01)


def tokens(text, size=4):
    pieces = [frames.LLMTextFrame(text[at : at + size]) for at in range(0, len(text), size)]
    return [frames.LLMFullResponseStartFrame(), *pieces]


async def converse(service, server=None, text=TEXT, size=4):
    """A whole turn; with `server`, after one that is interrupted."""
    speaker, runner, errors = Speaker(), WorkerRunner(handle_sigint=False), []
    worker = PipelineWorker(Pipeline([service, speaker]), enable_rtvi=False)
    worker.add_event_handler("on_pipeline_error", lambda _, frame: errors.append(frame))
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    async with asyncio.timeout(60):
        await speaker.until(frames.StartFrame)
        if server:
            await worker.queue_frames(tokens(LONG[:3000]))
            await speaker.until(frames.TTSAudioRawFrame)
            await worker.queue_frame(frames.InterruptionFrame())
            await speaker.until(frames.InterruptionFrame)
            while server.metric("open_streams"):
                await asyncio.sleep(0.01)
            speaker.got.clear()
        await worker.queue_frames([*tokens(text, size), frames.LLMFullResponseEndFrame()])
        await speaker.until(frames.TTSStoppedFrame)
        await worker.cancel()
        await running
    assert not errors
    return speaker


def check(speaker):
    pcm = b"".join(frame.audio for frame in speaker.all(frames.TTSAudioRawFrame))
    words = speaker.all(frames.TTSTextFrame)
    assert says(TEXT, pcm, 24000)
    assert [word.text.strip() for word in words] == TEXT.split()
    assert (words[-1].pts - words[0].pts) / 1e9 == pytest.approx(len(pcm) / 48000 - 0.5, abs=0.4)


@pytest.mark.parametrize("mode", [TextAggregationMode.SENTENCE, TextAggregationMode.TOKEN])
@pytest.mark.parametrize("vendor", SERVICES)
def test_a_turn_after_an_interruption(server, vendor, mode):
    async def run():
        return await converse(SERVICES[vendor](server, text_aggregation_mode=mode), server)

    check(asyncio.run(run()))


def test_elevenlabs_over_http(server):
    async def run():
        async with aiohttp.ClientSession() as session:
            kind = ElevenLabsHttpTTSService
            options = {"aiohttp_session": session, "settings": kind.Settings(voice="any")}
            return await converse(kind(api_key=KEY, base_url=server.http, **options))

    check(asyncio.run(run()))


@pytest.mark.parametrize("name", ["elevenlabs_tts", "cartesia_tts"])
def test_the_docs_example(server, name):
    [code] = (code for code in examples("server.md") if "pipecat" in code)
    check(asyncio.run(converse(server.example(code)[name])))


def test_word_times_do_not_drift_over_a_long_reply(server):
    """Cartesia's times count from the context's start, so they are the truth."""
    text = " ".join(["Unfortunately, the international transfer needs 2 more days, Mr. Lee."] * 20)

    async def times_s(vendor):
        service = SERVICES[vendor](server, text_aggregation_mode=TextAggregationMode.TOKEN)
        words = (await converse(service, text=text, size=len(text))).all(frames.TTSTextFrame)
        assert [word.text.strip() for word in words] == text.split()
        return [(word.pts - words[0].pts) / 1e9 for word in words]

    ours, truth = (asyncio.run(times_s(vendor)) for vendor in SERVICES)
    assert len(ours) == 200 and ours == pytest.approx(truth, abs=0.15)


def test_the_openai_service_reaches_a_voice_by_its_alias():
    with served(f"--voice={VOICES[0]}", f"--voice=onyx={VOICES[1]}", "--max-calls=2") as server:

        async def pcm():
            options = {"api_key": KEY, "settings": OpenAITTSService.Settings(voice="onyx")}
            service = OpenAITTSService(base_url=f"{server.http}/v1", **options)
            speaker = await converse(service, text=SHORT)
            return b"".join(frame.audio for frame in speaker.all(frames.TTSAudioRawFrame))

        bodies = ({"input": SHORT, "voice": name, "response_format": "pcm"} for name in VOICES[:2])
        default, aliased = (len(server.request("/v1/audio/speech", body)[1]) for body in bodies)
        assert len(asyncio.run(pcm())) == pytest.approx(aliased, abs=100) != default
