"""A text-to-speech plugin for LiveKit Agents."""

import asyncio
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing

from voicekit.audio.framer import FRAME_S
from voicekit.errors import VoicekitError, extra
from voicekit.integrations.timed_speech import TimedSpeech, warmed
from voicekit.speech.options import AnyVoice, Options
from voicekit.text.lexicon import Entries

with extra("livekit"):
    from livekit.agents import APIConnectOptions, APIError, tts, utils
    from livekit.agents.types import DEFAULT_API_CONNECT_OPTIONS, TimedString

__all__ = ["TTS"]


class TTS(tts.TTS):
    """voicekit as a LiveKit voice.

    `voice`, `speed` and `lexicon` are as for `speak`, and `device` is as for `tts`.
    """

    def __init__(
        self,
        *,
        voice: AnyVoice = None,
        speed: float = 1.0,
        lexicon: Entries | None = None,
        device: str = "cpu",
        sample_rate: int = 24000,
    ) -> None:
        capabilities = tts.TTSCapabilities(streaming=True, aligned_transcript=True)
        super().__init__(capabilities=capabilities, sample_rate=sample_rate, num_channels=1)
        self._options = Options(voice, speed=speed, lexicon=lexicon, device=device)
        self._loading: Future[Options] | None = None
        self._lock = threading.Lock()

    @property
    def provider(self) -> str:
        return "voicekit"

    def prewarm(self) -> None:
        """Begin to load the voice, on a thread. A session calls this as it starts."""
        self._load()

    def _load(self) -> Future[Options]:
        """A load that has failed is tried again."""
        with self._lock:
            if not self._loading or (self._loading.done() and self._loading.exception()):
                pool = ThreadPoolExecutor(1)
                self._loading = pool.submit(warmed, self._options)
                pool.shutdown(wait=False)
            return self._loading

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return self._synthesize_with_stream(text, conn_options=conn_options)

    def stream(
        self, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.SynthesizeStream:
        return _Stream(self, self._load(), conn_options)


class _Stream(tts.SynthesizeStream):
    """LiveKit interrupts it by cancelling `_run`."""

    def __init__(self, plugin: TTS, loading: Future[Options], options: APIConnectOptions) -> None:
        super().__init__(tts=plugin, conn_options=options)
        self._loading = loading

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        name, rate = utils.shortuuid(), self._tts.sample_rate
        output_emitter.initialize(
            request_id=name,
            sample_rate=rate,
            num_channels=1,
            mime_type="audio/pcm",
            frame_size_ms=round(1000 * FRAME_S),
            stream=True,
        )
        try:
            timed = TimedSpeech(await asyncio.shield(asyncio.wrap_future(self._loading)))
            output_emitter.start_segment(segment_id=name)
            writing = asyncio.create_task(self._write(timed))
            try:
                await _emit(timed, rate, output_emitter)
                await writing
            finally:
                await utils.aio.cancel_and_wait(writing)
        except VoicekitError as error:
            raise APIError(str(error), retryable=False) from error
        output_emitter.end_segment()

    async def _write(self, timed: TimedSpeech) -> None:
        try:
            async for item in self._input_ch:
                if isinstance(item, str):
                    self._mark_started()
                    timed.write(item)
                else:
                    timed.speech.flush()
        finally:
            timed.speech.end()


async def _emit(timed: TimedSpeech, rate: int, emitter: tts.AudioEmitter) -> None:
    at_s = 0.0
    async with aclosing(timed.frames(rate)) as frames:
        async for pcm, words in frames:
            for text, length_s in (word for word in words if word.text):
                emitter.push_timed_transcript(TimedString(text, at_s, at_s + length_s))
            emitter.push(bytes(pcm))
            at_s += FRAME_S
    if rest := timed.rest():
        emitter.push_timed_transcript(TimedString(rest, at_s, at_s))
