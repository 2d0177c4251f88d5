"""Our LiveKit plugin, in a real session."""

import asyncio
import threading
import time

import pytest
from livekit.agents import Agent, AgentSession, APIError, llm
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from livekit.agents.voice import io
from livekit.agents.voice.transcription import TranscriptSynchronizer

from bench.replies import tokens
from serving import LONG, SHORT, TEXT, says, words_heard
from support import examples
from toy import Toy, heard, pitches
from voicekit.integrations.livekit import TTS
from voicekit.speech import options

RATE = 24000


class Parrot(llm.LLM):
    """It replies with what the user said."""

    def chat(self, *, chat_ctx, conn_options, tools=None, **_):
        return Echo(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class Echo(llm.LLMStream):
    async def _run(self):
        for token in tokens(self.chat_ctx.items[-1].text_content):
            self._event_ch.send_nowait(llm.ChatChunk(id="a", delta=llm.ChoiceDelta(content=token)))
            await asyncio.sleep(0.01)


class Loudspeaker(io.AudioOutput):
    """It plays in real time, and keeps what was played of each reply."""

    def __init__(self):
        capabilities = io.AudioOutputCapabilities(pause=False)
        super().__init__(label="test", sample_rate=RATE, capabilities=capabilities)
        self.played, self._pcm, self._start_s, self._timer = [], b"", None, None

    @property
    def position_s(self):
        return min(len(self._pcm) / 2 / RATE, time.monotonic() - self._start_s) if self._pcm else 0

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        if not self._pcm:
            self._start_s = time.monotonic()
            self.on_playback_started(created_at=time.time())
        self._pcm += bytes(frame.data)

    def flush(self):
        super().flush()
        if self._pcm and not self._timer:
            left_s = len(self._pcm) / 2 / RATE - self.position_s
            self._timer = asyncio.get_running_loop().call_later(left_s, self._finish, False)

    def clear_buffer(self):
        if self._pcm:
            self._finish(True)

    def _finish(self, interrupted):
        position_s = self.position_s
        self.played.append(self._pcm[: 2 * round(position_s * RATE)])
        if self._timer:
            self._timer.cancel()
        self._pcm, self._timer = b"", None
        self.on_playback_finished(playback_position=position_s, interrupted=interrupted)


def test_after_an_interruption_the_context_has_only_the_words_heard(voice):
    """The speech is slow, so that without our times LiveKit's guess runs several words ahead."""

    async def run():
        speaker, agent = Loudspeaker(), Agent(instructions="")
        options = {"use_tts_aligned_transcript": True, "vad": None}
        options["turn_handling"] = {"turn_detection": "manual"}
        session = AgentSession(llm=Parrot(), tts=TTS(voice=voice, speed=0.7), **options)
        synchronizer = TranscriptSynchronizer(next_in_chain_audio=speaker, next_in_chain_text=None)
        session.output.audio = synchronizer.audio_output  # as a room sets it up
        session.output.transcription = synchronizer.text_output
        async with session, asyncio.timeout(120):
            await session.start(agent, record=False)
            session.generate_reply(user_input=LONG[:5000])
            while speaker.position_s < 12:
                await asyncio.sleep(0.01)
            await session.interrupt()
            while "voicekit-speech" in {thread.name for thread in threading.enumerate()}:
                await asyncio.sleep(0.01)
            await session.generate_reply(user_input=SHORT)
        await synchronizer.aclose()
        messages = [
            item for item in agent.chat_ctx.items if getattr(item, "role", "") == "assistant"
        ]
        return [message.text_content.strip() for message in messages], speaker.played

    (context, whole), (played, then) = asyncio.run(run())
    assert LONG.startswith(context) and len(context.split()) > 10 and whole == SHORT
    # LiveKit steps through the text by syllables, and so trails our times by up to three words.
    assert -4 <= len(context.split()) - words_heard(LONG[:500], played, RATE) <= 2
    assert says(SHORT, then, RATE)


def test_it_speaks_before_the_sentence_has_ended_with_all_of_the_text_timed():
    async def run():
        plugin = TTS(voice=Toy(), speed=1.1, lexicon={"Qx": "transfers"})
        async with plugin.stream() as stream, asyncio.timeout(60):
            stream.push_text("Unfortunately international Qx")
            first = await anext(stream)
            stream.push_text(" cost **$12**. 🎉")
            stream.end_input()
            return [first.frame] + [event.frame async for event in stream]

    frames = asyncio.run(run())
    words = [word for frame in frames for word in frame.userdata[USERDATA_TIMED_TRANSCRIPT]]
    assert "".join(words) == "Unfortunately international Qx cost **$12**. 🎉"
    pcm = b"".join(bytes(frame.data) for frame in frames)
    assert heard(pcm, RATE) == pitches("Unfortunately international transfers cost twelve dollars")
    assert heard(pcm[2 * round(words[3].start_time * RATE) :], RATE) == pitches(
        "cost twelve dollars"
    )


def test_the_docs_example_loads_off_the_loop_and_takes_a_whole_text_and_an_emoji(monkeypatch):
    threads, tts = [], options.tts
    monkeypatch.setattr(
        options, "tts", lambda *a, **k: threads.append(threading.get_ident()) or tts(*a, **k)
    )
    [code] = (code for code in examples("plugins.md") if "livekit" in code)

    async def run():
        exec(code, names := {})
        session = names["make_session"](vad=None, turn_handling={"turn_detection": "manual"})
        return [await session.tts.synthesize(text).collect() for text in (TEXT, "🎉")]

    frame, silence = asyncio.run(run())
    assert says(TEXT, bytes(frame.data), RATE) and 0 < silence.duration < 0.2
    assert threads and threading.get_ident() not in threads


def test_the_device_is_not_ignored():
    async def run():
        await TTS(device="cuda").synthesize("Hi").collect()

    with pytest.raises(APIError, match="cupy is not installed"):
        asyncio.run(run())


def test_a_wrong_voice_is_livekits_own_error():
    async def run():
        await TTS(voice="missing.onnx").synthesize("Hi").collect()

    with pytest.raises(APIError, match=r"missing\.onnx not found"):
        asyncio.run(run())
