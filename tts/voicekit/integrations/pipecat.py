"""A text-to-speech service for Pipecat."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from voicekit.audio.framer import FRAME_S
from voicekit.errors import extra
from voicekit.integrations.timed_speech import TimedSpeech, warmed
from voicekit.speech.options import AnyVoice, Options
from voicekit.text.lexicon import Entries

with extra("pipecat"):
    from pipecat.frames.frames import (
        ErrorFrame,
        Frame,
        TTSAudioRawFrame,
        TTSStoppedFrame,
        TTSTextFrame,
    )
    from pipecat.processors.frame_processor import FrameProcessorSetup
    from pipecat.services.settings import TTSSettings
    from pipecat.services.tts_service import TextAggregationMode, TTSService

__all__ = ["VoicekitTTSService"]

LLM_PAUSE_S = 30.0  # every context is ended by us, so Pipecat's own time-out is a last resort


class VoicekitTTSService(TTSService):
    """`voice`, `speed` and `lexicon` are as for `speak`. Other arguments go to `TTSService`."""

    def __init__(
        self,
        *,
        voice: AnyVoice = None,
        speed: float = 1.0,
        lexicon: Entries | None = None,
        **kwargs: Any,
    ) -> None:
        defaults = {
            "text_aggregation_mode": TextAggregationMode.TOKEN,
            "stop_frame_timeout_s": LLM_PAUSE_S,
            "settings": TTSSettings(model=None, voice=None, language=None),
        }
        super().__init__(push_start_frame=True, push_text_frames=False, **defaults | kwargs)
        self._by_token = (defaults | kwargs)["text_aggregation_mode"] == TextAggregationMode.TOKEN
        self._options = Options(voice, speed=speed, lexicon=lexicon)
        self._turns: set[str] = set()  # contexts that Pipecat will say have ended
        self._speeches: dict[str, tuple[TimedSpeech, asyncio.Task[None]]] = {}

    def can_generate_metrics(self) -> bool:
        return True

    async def setup(self, setup: FrameProcessorSetup) -> None:
        await super().setup(setup)
        self._options = await asyncio.to_thread(warmed, self._options)

    async def cleanup(self) -> None:
        for context_id in list(self._speeches):
            await self._interrupt(context_id)
        await super().cleanup()

    async def on_turn_context_created(self, context_id: str) -> None:
        self._turns.add(context_id)

    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame | None, None]:
        if context_id not in self._speeches:
            timed = TimedSpeech(self._options)
            self._speeches[context_id] = timed, self.create_task(self._send(timed, context_id))
        timed, _ = self._speeches[context_id]
        timed.write(text if self._by_token else text + " ")
        if context_id not in self._turns:
            timed.speech.end()
        elif not self._by_token:
            timed.speech.flush()
        yield None

    async def on_turn_context_completed(self) -> None:
        self._turns.discard(self._turn_context_id)
        await super().on_turn_context_completed()

    async def flush_audio(self, context_id: str | None = None) -> None:
        if context_id in self._speeches:
            self._speeches[context_id][0].speech.end()

    async def on_audio_context_interrupted(self, context_id: str) -> None:
        self._turns.discard(context_id)
        await self._interrupt(context_id)

    async def on_audio_context_completed(self, context_id: str) -> None:
        await self._interrupt(context_id)

    async def _update_settings(self, delta: TTSSettings) -> Any:
        changed = await super()._update_settings(delta)
        if "voice" in changed:
            options = replace(self._options, voice=self._settings.voice)
            self._options = await asyncio.to_thread(warmed, options)
        return changed

    async def _push_sequencer_frames(self, frames: list[Frame], context_id: str | None) -> None:
        """Pipecat holds the words that we say before their sentence has ended.

        It would then queue them behind later words, which would come first in the LLM's context.
        Their audio has gone out already, so they go at once.
        """
        if any(isinstance(frame, TTSTextFrame) for frame in frames):
            await self._push_word_frames(frames)
        else:
            await super()._push_sequencer_frames(frames, context_id)

    async def _interrupt(self, context_id: str) -> None:
        if context_id in self._speeches:
            timed, task = self._speeches.pop(context_id)
            timed.speech.interrupt()
            await self.cancel_task(task)

    async def _send(self, timed: TimedSpeech, context_id: str) -> None:
        """Pipecat times words by the clock, so a wait for the LLM counts towards their times."""
        first_s, at_s = None, 0.0
        try:
            async with aclosing(timed.frames(self.sample_rate)) as frames:
                async for pcm, words in frames:
                    first_s = first_s or time.monotonic()
                    at_s = max(at_s, time.monotonic() - first_s)
                    frame = TTSAudioRawFrame(bytes(pcm), self.sample_rate, 1, context_id=context_id)
                    await self.append_to_audio_context(context_id, frame)
                    if times := [(part, at_s) for word in words for part in word.text.split()]:
                        await self.add_word_timestamps(times, context_id)
                    at_s += FRAME_S
        except Exception as error:
            await self.append_to_audio_context(context_id, ErrorFrame(str(error), exception=error))
        await self.append_to_audio_context(context_id, TTSStoppedFrame(context_id=context_id))
        await self.remove_audio_context(context_id)
