"""What each framework's plugin adds to the library's first sound. It needs the frameworks extra."""

import asyncio
import statistics
import time
from collections.abc import Callable
from typing import Any

from loguru import logger
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.workers.runner import WorkerRunner

import voicekit
from bench import chart
from bench.replies import REPLIES, tokens
from voicekit.integrations.livekit import TTS
from voicekit.integrations.pipecat import VoicekitTTSService
from voicekit.models import tts

TOKENS_PER_S = 60
ROUNDS = 3
SETTLE_S = 0.4  # for the work of the turn before to end


async def _timed(text: str, write: Callable[[str], Any], sound: Any) -> float:
    """Milliseconds from the first token until `sound` is done."""

    async def feed() -> None:
        for count, token in enumerate(pieces):
            await asyncio.sleep(start_s + count / TOKENS_PER_S - time.perf_counter())
            if asyncio.iscoroutine(done := write(token)):
                await done

    waiting, pieces = asyncio.ensure_future(sound), tokens(text)
    await asyncio.sleep(SETTLE_S)
    start_s = time.perf_counter()
    feeding = asyncio.create_task(feed())
    await waiting
    feeding.cancel()
    return 1000 * (time.perf_counter() - start_s)


async def _measure() -> dict[str, list[float]]:
    voice, heard = tts(), asyncio.Event()
    plugin, runner = TTS(voice=voice), WorkerRunner(handle_sigint=False)
    worker = PipelineWorker(Pipeline([VoicekitTTSService(voice=voice)]), enable_rtvi=False)
    worker.set_reached_downstream_filter((frames.TTSAudioRawFrame,))
    worker.add_event_handler("on_frame_reached_downstream", lambda *_: heard.set())
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())

    def to_pipecat(token: str) -> Any:
        return worker.queue_frame(frames.LLMTextFrame(token))

    found: dict[str, list[float]] = {"The library": [], "Pipecat": [], "LiveKit": []}
    for text in [REPLIES[0], *REPLIES * ROUNDS]:
        async with voicekit.speak(voice=voice) as speech:
            audios = aiter(speech)
            found["The library"].append(await _timed(text, speech.write, anext(audios)))
        heard.clear()
        await worker.queue_frame(frames.LLMFullResponseStartFrame())
        found["Pipecat"].append(await _timed(text, to_pipecat, heard.wait()))
        await worker.queue_frame(frames.InterruptionFrame())
        async with plugin.stream() as stream:
            found["LiveKit"].append(await _timed(text, stream.push_text, anext(stream)))
    await worker.cancel()
    await running
    return {name: times[1:] for name, times in found.items()}


def main() -> None:
    """Print a table."""
    logger.remove()
    found, rows = asyncio.run(_measure()), {}
    for name, times in found.items():
        added = (ours - plain for ours, plain in zip(times, found["The library"], strict=True))
        rows[name] = [f"{statistics.median(times):.0f}", f"{statistics.median(added):+.0f}"]
    chart.table(["", "First audio, median ms", "Added"], rows)


if __name__ == "__main__":
    main()
