"""Our Pipecat service, before a real output transport and the aggregator of the LLM's context."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMAssistantAggregator
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TextAggregationMode
from pipecat.transcriptions.language import Language
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from bench.replies import tokens
from serving import LONG, SHORT, TEXT, pitch_hz, says
from support import VOICES, examples
from toy import Toy, heard, pitches
from voicekit import VoicekitError
from voicekit.integrations.pipecat import VoicekitTTSService
from voicekit.speech import options

RATE = 24000


class Loudspeaker(BaseOutputTransport):
    """It plays in real time."""

    def __init__(self):
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))
        self.pcm, self.ready, self._dry_at_s = b"", False, 0

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)
        self.ready = True

    async def write_audio_frame(self, frame):
        now_s = time.monotonic()
        self.pcm += frame.audio
        start_s = self._dry_at_s if now_s < self._dry_at_s + 0.2 else now_s
        self._dry_at_s = start_s + len(frame.audio) / 2 / RATE
        await asyncio.sleep(self._dry_at_s - now_s)
        return True


class Call:
    def __init__(self, service, **options):
        self.speaker, self.context, self.errors = Loudspeaker(), LLMContext(), []
        parts = [service, self.speaker, LLMAssistantAggregator(self.context)]
        self.worker = PipelineWorker(Pipeline(parts), enable_rtvi=False, **options)
        self.worker.add_event_handler("on_pipeline_error", lambda _, f: self.errors.append(f.error))

    async def write(self, text, start=True, end=True):
        opening, ending = frames.LLMFullResponseStartFrame(), frames.LLMFullResponseEndFrame()
        pieces = map(frames.LLMTextFrame, tokens(text))
        await self.worker.queue_frames([*[opening] * start, *pieces, *[ending] * end])

    async def played(self, text):
        """Until the toy's last tone has begun."""
        await wait(lambda: len(heard(self.speaker.pcm, RATE)) >= len(pitches(text)))

    async def said(self, count):
        await wait(lambda: len(self.context.messages) >= count)
        return self.context.messages[count - 1]["content"]


async def wait(condition):
    while not condition():
        await asyncio.sleep(0.01)


@asynccontextmanager
async def calling(service, **options):
    call, runner = Call(service, **options), WorkerRunner(handle_sigint=False)
    await runner.add_workers(call.worker)
    running = asyncio.create_task(runner.run())
    try:
        async with asyncio.timeout(120):
            await wait(lambda: call.speaker.ready)
            yield call
    finally:
        await call.worker.cancel()
        await running
    assert not call.errors


def test_after_an_interruption_the_context_has_only_the_words_heard():
    async def run():
        async with calling(VoicekitTTSService(voice=Toy())) as call:
            await call.write(LONG[:2000])
            await wait(lambda: len(call.speaker.pcm) > 4.2 * 2 * RATE)
            await call.worker.queue_frame(frames.InterruptionFrame())
            context = await call.said(1)
            await wait(lambda: "voicekit-speech" not in {t.name for t in threading.enumerate()})
            played, call.speaker.pcm = call.speaker.pcm, b""
            await call.write(SHORT)
            assert await call.said(2) == SHORT
            await call.played(SHORT)
            return context, played, call.speaker.pcm

    context, played, then = asyncio.run(run())
    tones = heard(played, RATE)
    assert LONG.startswith(context) and len(tones) > 10 and tones == pitches(LONG)[: len(tones)]
    # Pipecat counts a word from its start, when none of it can be made out yet.
    assert -1 <= len(context.split()) - len(tones) <= 2
    assert heard(then, RATE) == pitches(SHORT)


def test_a_turn_that_follows_at_once_is_timed_from_the_end_of_the_last_word():
    """The greeting is one word of seven tones, so the reply could be timed seven words early."""

    async def run():
        async with calling(VoicekitTTSService(voice=Toy())) as call:
            await call.worker.queue_frame(frames.TTSSpeakFrame("1,234,000"))
            await call.write(LONG[:500])
            await call.played("one million two hundred thirty four thousand. The night bus leaves")
            await call.worker.queue_frame(frames.InterruptionFrame())
            return await call.said(2), heard(call.speaker.pcm, RATE)[7:]

    context, tones = asyncio.run(run())
    assert LONG.startswith(context) and -2 <= len(context.split()) - len(tones) <= 2


def test_a_turn_is_traced():
    async def run():
        async with calling(VoicekitTTSService(voice=Toy()), enable_tracing=True) as call:
            await call.write(SHORT)
            await call.said(1)

    provider, spans = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    trace.set_tracer_provider(provider)
    asyncio.run(run())
    [span] = (span for span in spans.get_finished_spans() if span.name == "tts")
    assert span.attributes["metrics.character_count"] == len(SHORT)


def test_it_speaks_before_the_sentence_has_ended():
    async def run():
        async with calling(VoicekitTTSService(voice=Toy())) as call:
            await call.write("Unfortunately international transfers", end=False)
            await wait(lambda: call.speaker.pcm)
            await call.write(" take days.", start=False)
            assert await call.said(1) == "Unfortunately international transfers take days."

    asyncio.run(run())


def test_words_keep_their_order_when_the_sentence_ends_behind_a_backlog_of_audio():
    """Pipecat holds "One" until the sentence is known, and by then "two" is in its queue."""

    class Held(VoicekitTTSService):
        async def add_word_timestamps(self, times, context_id):
            await super().add_word_timestamps(times, context_id)
            queued.extend(word for word, *_ in times)

        async def _push_word_frames(self, words):
            await super()._push_word_frames(words)
            if not taken:
                taken.append(words)
                await wait(lambda: not self._turns)

    async def run():
        async with calling(Held(voice=Toy())) as call:
            await call.write("One two three", end=False)
            await wait(lambda: taken and "two" in queued)
            await call.write(" four.", start=False)
            return await call.said(1)

    queued, taken = [], []
    assert asyncio.run(run()) == "One two three four."


@pytest.mark.parametrize("mode", [TextAggregationMode.TOKEN, TextAggregationMode.SENTENCE])
def test_the_options_and_the_text_rules(mode):
    text = "The fee is **$12**. See [Qx](http://a.example) on March 5."
    said = "The fee is twelve dollars. See Peter on March fifth."
    options = {"speed": 1.1, "lexicon": {"Qx": "Peter"}, "text_aggregation_mode": mode}

    async def run():
        async with calling(VoicekitTTSService(voice=Toy(), **options)) as call:
            await call.write(text)
            assert await call.said(1) == text
            await call.played(said)
            return call.speaker.pcm

    assert heard(asyncio.run(run()), RATE) == pitches(said)


def test_a_settings_frame_changes_the_voice(voice):
    async def run():
        async with calling(VoicekitTTSService(voice=voice)) as call:
            change = frames.TTSUpdateSettingsFrame(delta=TTSSettings(voice=VOICES[1]))
            await call.write(TEXT)
            await call.said(1)
            await asyncio.sleep(1)
            before, call.speaker.pcm = call.speaker.pcm, b""
            await call.worker.queue_frame(change)
            await call.write(TEXT)
            await call.said(2)
            return before, call.speaker.pcm

    before, after = asyncio.run(run())
    assert pitch_hz(after, RATE) < 150 < pitch_hz(before, RATE)


def test_settings_choose_the_voice_and_a_change_that_fails_changes_nothing(monkeypatch):
    failures, Settings = ["second"], VoicekitTTSService.Settings

    def tts(name, device):
        assert device == "cuda:1"
        if name in failures:
            raise VoicekitError(f"cannot download {failures.pop()}")
        (voice := Toy(name)).device = "cuda:1 (toy)"
        return voice

    monkeypatch.setattr(options, "tts", tts)
    first = Settings(voice="first", language=Language.EN_GB)
    service = VoicekitTTSService(settings=first, device="cuda:1")
    changes = [Settings(voice="second"), Settings(language=Language.ES), Settings(voice="second")]

    async def run():
        async with calling(service) as call:
            for count, change in enumerate(changes, 1):
                await call.worker.queue_frame(frames.TTSUpdateSettingsFrame(delta=change))
                await call.write("Hello.")
                await call.said(count)
            await call.played("one two three")
            await asyncio.sleep(0.3)
            errors, call.errors[:] = call.errors.copy(), []
            return errors, heard(call.speaker.pcm, RATE)

    errors, tones = asyncio.run(run())
    assert tones == [pitches("Hello", name)[0] for name in ("first", "first", "second")]
    assert "cannot download second" in errors[0] and "speaks en, not es" in errors[1]


@pytest.mark.parametrize("mode", [TextAggregationMode.TOKEN, TextAggregationMode.SENTENCE])
def test_the_characters_are_counted_for_usage(mode, monkeypatch):
    async def count(_, text):
        counted.append(text)

    async def run():
        async with calling(VoicekitTTSService(voice=Toy(), text_aggregation_mode=mode)) as call:
            await call.write(SHORT)
            await call.said(1)

    counted = []
    monkeypatch.setattr(FrameProcessor, "start_tts_usage_metrics", count)
    asyncio.run(run())
    assert counted == [SHORT]


def test_the_docs_example_loads_off_the_loop_and_takes_a_greeting_and_an_emoji(monkeypatch):
    threads, tts = [], options.tts
    monkeypatch.setattr(
        options, "tts", lambda *a, **k: threads.append(threading.get_ident()) or tts(*a, **k)
    )
    [code] = (code for code in examples("plugins.md") if "pipecat" in code)

    async def run():
        exec(code, names := {})
        async with calling(names["tts"]) as call:
            await call.worker.queue_frame(frames.TTSSpeakFrame("Good morning."))
            assert await call.said(1) == "Good morning."
            await asyncio.sleep(1)
            await call.write("🎉")
            assert await call.said(2) == "🎉"
            return call.speaker.pcm

    assert says("Good morning.", asyncio.run(run()), RATE)
    assert threads and threading.get_ident() not in threads


def test_the_languages_region_chooses_the_readings():
    settings = VoicekitTTSService.Settings(language=Language.EN_GB)
    service = VoicekitTTSService(voice=Toy(), settings=settings)

    async def run():
        async with calling(service) as call:
            await call.write("Due 03/04.")
            await call.said(1)
            await call.played("Due the third of April")
            await asyncio.sleep(0.3)
            return heard(call.speaker.pcm, RATE)

    assert asyncio.run(run()) == pitches("Due the third of April")
