"""How many Twilio calls one process holds with no late frame, and what each of them costs.

The callers are simulated lines with echo, in real time, and share the machine with the agent. Each
listens to a reply of about seven seconds, says a sentence, and gets the next reply.
"""

import asyncio
import base64
import json
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import aiohttp
import numpy as np

from bench import chart
from bench.far_end import FarEnd, remark
from voicekit.audio.framer import FRAME_S
from voicekit.errors import VoicekitError
from voicekit.process.machine import cores
from voicekit.voices.names import DEFAULT_VOICE

JOINING_S = 10  # about one turn, so that the calls are at all stages of theirs
TOGETHER_S = 20
LATE_S = 0.1  # from sending a frame to getting the one for it
MAX_FIRST_SOUND_MS = 500  # at p95, or an agent could hold any number of calls by not speaking
REMARK = "Thanks, and could you tell me a little more about that?"
REPLY_AFTER_FRAMES = 50  # of the agent's silence, which is longer than its pauses


class Result(NamedTuple):
    """Of some calls at once. The costs are for each call."""

    calls: int
    slowest_ms: float
    gaps: int
    first_sound_ms: float
    listening_cores: float
    cores: float
    megabytes: float

    @property
    def held(self) -> bool:
        on_time = self.slowest_ms <= 1000 * LATE_S and not self.gaps
        return on_time and self.first_sound_ms <= MAX_FIRST_SOUND_MS


class _Caller:
    """Twilio's side of one call."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse, seed: int) -> None:
        self.slowest_s = 0.0
        self._socket, self._far_end = socket, FarEnd(seed=seed)
        self._sent_at_s: deque[float] = deque()
        self._to_play: deque[bytes | dict[str, str]] = deque()
        self._silent_frames = REPLY_AFTER_FRAMES

    async def talk(self, until_s: float) -> None:
        await self._socket.send_json({"event": "start", "start": {"streamSid": "MZ"}})
        listening = asyncio.create_task(self._listen())
        for due_s in np.arange(time.perf_counter(), until_s, FRAME_S).tolist():
            await asyncio.sleep(due_s - time.perf_counter())
            payload = base64.b64encode(self._far_end.frame()).decode()
            self._sent_at_s.append(time.perf_counter())
            await self._socket.send_json({"event": "media", "media": {"payload": payload}})
            await self._play()
        if self._sent_at_s:
            self.slowest_s = max(self.slowest_s, time.perf_counter() - self._sent_at_s[0])
        listening.cancel()

    async def _listen(self) -> None:
        async for text in self._socket:
            message = json.loads(text.data)
            if message["event"] == "media":
                self.slowest_s = max(
                    self.slowest_s, time.perf_counter() - self._sent_at_s.popleft()
                )
                self._to_play.append(base64.b64decode(message["media"]["payload"]))
            elif message["event"] == "mark":
                self._to_play.append(message)
            else:
                self._to_play.clear()

    async def _play(self) -> None:
        while self._to_play and isinstance(self._to_play[0], dict):
            await self._socket.send_json(self._to_play.popleft())
        frame = self._to_play.popleft() if self._to_play else b"\xff" * 160
        assert isinstance(frame, bytes)
        self._far_end.play(frame)
        self._far_end.got.clear()
        self._silent_frames = 0 if frame.strip(b"\xff\x7f") else self._silent_frames + 1
        if self._silent_frames == REPLY_AFTER_FRAMES:
            self._far_end.say(remark(REMARK))


@contextmanager
def _agent(voice: str | None) -> Iterator[str]:
    command = [sys.executable, "-m", "bench.phone_agent", *([voice] if voice else [])]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout
            if not (port := child.stdout.readline().decode().strip()):
                raise VoicekitError("the agent did not start: see its error above")
            yield f"http://127.0.0.1:{port}/"
        finally:
            child.kill()


async def _measure(url: str, calls: int, joining_s: float, together_s: float) -> Result:
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:

        async def figures(after_s: float) -> dict[str, Any]:
            await asyncio.sleep(after_s)
            async with session.get(f"{url}figures") as reply:
                return dict(await reply.json())

        async def call(index: int) -> float:
            await asyncio.sleep(index * joining_s / calls)
            async with session.ws_connect(url) as socket:
                await (caller := _Caller(socket, index)).talk(end_s)
            return caller.slowest_s

        idle, end_s = await figures(0), time.perf_counter() + joining_s + together_s + 0.2
        all_calls = asyncio.gather(*map(call, range(calls)))
        first, last = await asyncio.gather(figures(joining_s), figures(joining_s + together_s))
        slowest_s, ended = max(await all_calls), await figures(0.5)
    call_s = calls * together_s
    return Result(
        calls,
        1000 * slowest_s,
        ended["gaps"],
        float(np.percentile(ended["first_sounds_ms"] or [np.inf], 95)),
        (last["listening_ns"] - first["listening_ns"]) / 1e9 / call_s,
        (last["cpu_s"] - first["cpu_s"]) / call_s,
        (last["rss"] - idle["rss"]) / 1e6 / calls,
    )


def trial(
    voice: str | None, calls: int, joining_s: float = JOINING_S, together_s: float = TOGETHER_S
) -> Result:
    """With an agent of its own. With no voice, it plays prompts."""
    remark(REMARK)
    with _agent(voice) as url:
        return asyncio.run(_measure(url, calls, joining_s, together_s))


def _most(voice: str | None, guess: int) -> Result | None:
    best, held, failed, calls = None, 0, 0, guess
    while not failed or failed - held > max(1, held // 10):
        result = trial(voice, calls)
        verdict = (
            "held"
            if result.held
            else f"{result.gaps} gaps, {result.first_sound_ms:.0f} ms to sound"
        )
        print(
            f"{calls} calls, slowest frame {result.slowest_ms:.0f} ms: {verdict}", file=sys.stderr
        )
        best, held, failed = (result, calls, failed) if result.held else (best, held, calls)
        calls = (held + failed) // 2 if failed else 2 * held
    return best


def main(kokoro: str) -> None:
    """Print a table. `kokoro` is that voice's name or path."""
    agents = {"Prompts": (None, 12), "Piper": (DEFAULT_VOICE, 6), "Kokoro": (f"kokoro:{kokoro}", 3)}
    rows = {}
    for name, (voice, guess) in agents.items():
        if not (most := _most(voice, guess * cores())):
            raise VoicekitError(f"this machine does not hold one call with {name}")
        rows[name] = [
            str(most.calls),
            f"{most.first_sound_ms:.0f} ms",
            *(f"{cost:.3f}" for cost in (most.listening_cores, most.cores)),
            f"{most.megabytes:.1f} MB",
        ]
    costs = ["Cores a call: listening", "in all", "Memory a call"]
    chart.table(["", f"Calls on {cores()} cores", "First sound, p95", *costs], rows)
