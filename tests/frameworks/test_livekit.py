"""LiveKit's stock plugins."""

import asyncio

import aiohttp
import pytest
from livekit.agents import APIConnectOptions
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from livekit.agents.utils import http_context
from livekit.plugins import cartesia, elevenlabs

from serving import KEY, LONG, TEXT, says
from support import examples

ONCE = APIConnectOptions(max_retry=0, timeout=60)
PLUGINS = {
    "elevenlabs": lambda url, **more: elevenlabs.TTS(base_url=f"{url}/v1", **more),
    "elevenlabs, pcm by word": lambda url, **more: elevenlabs.TTS(
        base_url=f"{url}/v1", encoding="pcm_22050", auto_mode=False, **more
    ),
    "cartesia": lambda url, **more: cartesia.TTS(base_url=url, **more),
}


@pytest.fixture
def server(real_server):
    return real_server


def using(server, name, work):
    async def run():
        async with aiohttp.ClientSession() as session, asyncio.timeout(90):
            plugin = PLUGINS[name](server.http, api_key=KEY, http_session=session)
            try:
                return await work(plugin)
            finally:
                await plugin.aclose()

    frames = asyncio.run(run())
    pcm = b"".join(bytes(frame.data) for frame in frames)
    assert says(TEXT, pcm, frames[0].sample_rate)
    return frames


@pytest.mark.parametrize("name", PLUGINS)
def test_a_turn_after_an_interruption(server, name):
    async def work(plugin):
        async with plugin.stream(conn_options=ONCE) as stream:
            stream.push_text(LONG[:500])
            await anext(stream)
        async with plugin.stream(conn_options=ONCE) as stream:
            for at in range(0, len(TEXT), 4):
                stream.push_text(TEXT[at : at + 4])
            stream.end_input()
            frames = [event.frame async for event in stream]
        while server.metric("open_streams"):
            await asyncio.sleep(0.05)
        return frames

    frames = using(server, name, work)
    words = [word for frame in frames for word in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, [])]
    assert "".join(words).split() == TEXT.split()
    seconds = sum(frame.duration for frame in frames)
    assert words[-1].start_time == pytest.approx(seconds - 0.6, abs=0.4)


@pytest.mark.parametrize("name", ["elevenlabs", "cartesia"])
def test_a_whole_text(server, name):
    async def work(plugin):
        return [await plugin.synthesize(TEXT, conn_options=ONCE).collect()]

    assert using(server, name, work)[0].duration > 3


@pytest.mark.parametrize("name", ["elevenlabs_tts", "cartesia_tts"])
def test_the_docs_example(server, name):
    async def run():
        async with http_context.open():  # as a worker does
            return await server.example(code)[name].synthesize(TEXT, conn_options=ONCE).collect()

    [code] = (code for code in examples("server.md") if "livekit" in code)
    frame = asyncio.run(run())
    assert says(TEXT, bytes(frame.data), frame.sample_rate)
