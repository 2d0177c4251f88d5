"""A text-to-speech service for Pipecat."""

import asyncio
import copy
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Any

from voicekit.audio.framer import FRAME_S
from voicekit.errors import InputError, VoicekitError, extra
from voicekit.integrations.timed_speech import TimedSpeech, TimedText, warmed
from voicekit.language import locales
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
    from pipecat.utils.context import word_timestamp_tracker
    from pipecat.utils.time import seconds_to_nanoseconds
    from pipecat.utils.tracing.service_decorators import traced_tts
    from pipecat.utils.types import NOT_GIVEN, NotGiven

__all__ = ["VoicekitTTSService"]

LLM_PAUSE_S = 30.0  # every context is ended by us, so Pipecat's own time-out is a last resort
TRAILING_SILENCE_S = 0.2  # the most that a voice leaves after its last word
TAKES_WORD_ENDS = hasattr(word_timestamp_tracker, "word_time_end")  # from Pipecat 1.17 on


@dataclass
class VoicekitTTSSettings(TTSSettings):
    """What can be changed while a pipeline runs. `language` is the voice's, in any region."""

    speed: float | NotGiven = field(default_factory=lambda: NOT_GIVEN)


class VoicekitTTSService(TTSService):
    """voicekit as a Pipecat voice.

    `voice`, `speed` and `lexicon` are as for `speak`, and `settings` wins over them.

    `device` is as for `tts`. Other arguments go to `TTSService`.
    """

    Settings = VoicekitTTSSettings

    def __init__(
        self,
        *,
        voice: AnyVoice = None,
        speed: float = 1.0,
        lexicon: Entries | None = None,
        device: str = "cpu",
        settings: TTSSettings | None = None,
        **kwargs: Any,
    ) -> None:
        name = voice if isinstance(voice, str) else None
        stored = self.Settings(model=None, voice=name, language=None, speed=speed)
        if settings:
            stored.apply_update(settings)
        defaults = {
            "text_aggregation_mode": TextAggregationMode.TOKEN,
            "stop_frame_timeout_s": LLM_PAUSE_S,
            "settings": stored,
        }
        super().__init__(push_start_frame=True, push_text_frames=False, **defaults | kwargs)
        self._by_token = (defaults | kwargs)["text_aggregation_mode"] == TextAggregationMode.TOKEN
        self._options = Options(voice, lexicon=lexicon, device=device)
        self._turns: set[str] = set()  # contexts that Pipecat will say have ended
        self._speeches: dict[str, tuple[TimedSpeech, asyncio.Task[None]]] = {}
        self._last_word_s: dict[str, float] = {}  # its length, for each open context
        self._unreported_s = 0.0  # that of the context that has just been completed

    def can_generate_metrics(self) -> bool:
        return True

    async def setup(self, setup: FrameProcessorSetup) -> None:
        await super().setup(setup)
        self._options = await asyncio.to_thread(_loaded, self._options, self._settings)

    async def cleanup(self) -> None:
        for context_id in list(self._speeches):
            await self._interrupt(context_id)
        await super().cleanup()

    async def on_turn_context_created(self, context_id: str) -> None:
        self._turns.add(context_id)

    @traced_tts
    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame | None, None]:
        if context_id not in self._speeches:
            timed = TimedSpeech(self._options)
            self._speeches[context_id] = timed, self.create_task(self._send(timed, context_id))
        timed, _ = self._speeches[context_id]
        await self.start_tts_usage_metrics(text)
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
        self._unreported_s = self._last_word_s.get(context_id, 0)
        await self._interrupt(context_id)

    async def start_word_timestamps(self) -> None:
        if not TAKES_WORD_ENDS:  # this context would be timed from the start of the last word
            self._word_timestamp_tracker.last_pts += seconds_to_nanoseconds(self._unreported_s)
        self._unreported_s = 0
        await super().start_word_timestamps()

    async def _update_settings(self, delta: TTSSettings) -> Any:
        """A change that fails is not stored, so that it can be tried again."""
        if (wanted := copy.deepcopy(self._settings)).apply_update(delta):
            try:
                self._options = await asyncio.to_thread(_loaded, self._options, wanted)
            except VoicekitError as error:
                await self.push_error(str(error), exception=error)
                return {}
        return await super()._update_settings(delta)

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
        self._last_word_s.pop(context_id, None)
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
                    for word in words:
                        await self._add_word(word, at_s, context_id)
                    at_s += FRAME_S
        except Exception as error:
            await self.append_to_audio_context(context_id, ErrorFrame(str(error), exception=error))
        await self.append_to_audio_context(context_id, TTSStoppedFrame(context_id=context_id))
        await self.remove_audio_context(context_id)

    async def _add_word(self, word: TimedText, start_s: float, context_id: str) -> None:
        """Pipecat times the next context from the end of this one's last word."""
        length_s = word.length_s + TRAILING_SILENCE_S
        times = (start_s, start_s + length_s) if TAKES_WORD_ENDS else (start_s,)
        await self.add_word_timestamps([(part, *times) for part in word.text.split()], context_id)
        self._last_word_s[context_id] = length_s


def _loaded(options: Options, settings: VoicekitTTSSettings) -> Options:
    """With these settings, and their voice loaded. This blocks."""
    options = warmed(replace(options, voice=settings.voice or options.voice, speed=settings.speed))
    voice, wanted = options.loaded_voice(), str(settings.language or "")
    if wanted and not voice.speaks(wanted):
        raise InputError(
            f"{voice.name} speaks {voice.language}, not {locales.base(wanted)}: "
            "set a voice of that language too"
        )
    return replace(options, voice=voice.in_region(wanted)) if wanted else options
