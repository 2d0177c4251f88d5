"""What the server adds to the first sound, how it meets a crowd, and what network jitter costs.

The clients speak Cartesia's protocol, at 24 kHz, and share the machine with the server.
"""

import base64
import json
import os
import re
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from lab.listening import Hearing

import numpy as np
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
from websockets.sync.connection import Connection

from bench import chart, systems
from bench.replies import REPLIES, replayed
from voicekit.audio.clip import Samples
from voicekit.audio.jitter import JitterBuffer
from voicekit.errors import VoicekitError
from voicekit.process.machine import cores

RATE = 24000
TOKENS_PER_S = 30
CROWD = 30 * cores()
CROWD_TURNS = 3
SPIKE_S = 0.15
TICK_S = 0.01
FORMAT = {"container": "raw", "encoding": "pcm_s16le", "sample_rate": RATE}


@contextmanager
def serving(workers: int | str, *flags: str) -> Iterator[str]:
    command = [
        sys.executable,
        "-m",
        "voicekit",
        "serve",
        "--port=0",
        f"--workers={workers}",
        *flags,
    ]
    env = {"VOICEKIT_API_KEY": ""}
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout
            if not (found := re.search(r"http://(\S+)", child.stdout.readline().decode())):
                raise VoicekitError("the server did not start: see its error above")
            yield f"ws://{found[1]}/tts/websocket"
        finally:
            child.kill()


def turn(socket: Connection, text: str) -> Hearing:
    replay, head = replayed(TOKENS_PER_S, text), {"context_id": uuid.uuid4().hex}

    def write() -> None:
        for token in replay:
            more = {"transcript": token, "continue": True, "output_format": FORMAT}
            socket.send(json.dumps(head | more))
        socket.send(json.dumps(head | {"transcript": ""}))

    def read() -> Iterator[Samples]:
        while (reply := json.loads(socket.recv()))["type"] == "chunk":
            yield np.frombuffer(base64.b64decode(reply["data"]), "<i2") / np.float32(32768)
        if reply["type"] != "done":
            raise VoicekitError(f"the server failed: {reply['message']}")

    threading.Thread(target=write).start()
    return replay.listen(read(), RATE)


def _alone(url: str) -> list[Hearing]:
    library, ours, theirs = systems.warmed({"": systems.ours(threads=1)})[""], [], []
    with connect(url, proxy=None) as socket:
        for text in REPLIES * 2:
            replay = replayed(TOKENS_PER_S, text)
            ours.append(replay.listen(library(replay), systems.SAMPLE_RATE))
            theirs.append(turn(socket, text))
    added_ms = np.median(
        [b.first_sound_ms - a.first_sound_ms for a, b in zip(ours, theirs, strict=True)]
    )
    rows = {"library": [chart.summary(ours)], "server": [chart.summary(theirs)]}
    chart.table(["", chart.SUMMARY], rows)
    print(f"The server adds {added_ms:.1f} ms (the median over pairs)")
    return theirs


def _crowd(url: str, title: str) -> None:
    ready, refusals_ms = threading.Barrier(CROWD), []

    def call(index: int) -> list[Hearing]:
        ready.wait()
        start_s, turns = time.perf_counter(), []
        try:
            with connect(url, proxy=None) as socket:
                for at in range(index, index + CROWD_TURNS):
                    start_s = time.perf_counter()
                    turns.append(turn(socket, REPLIES[at % len(REPLIES)]))
                    heard_at_s = start_s + len(turns[-1].as_heard()) / RATE
                    time.sleep(max(0, heard_at_s - time.perf_counter()))
        except InvalidStatus:
            refusals_ms.append(1000 * (time.perf_counter() - start_s))
        return turns

    with ThreadPoolExecutor(CROWD) as pool:
        admitted = [turns for turns in pool.map(call, range(CROWD)) if turns]
    print(
        f"\n{title}, {CROWD} clients at once: {len(admitted)} admitted, {len(refusals_ms)} refused "
        f"within {max(refusals_ms, default=0):.0f} ms"
    )
    rows = {
        "first turns, all at one instant": [chart.summary([turns[0] for turns in admitted])],
        "later turns": [chart.summary([each for turns in admitted for each in turns[1:]])],
    }
    chart.table(["", chart.SUMMARY], rows)


def _underruns(hearing: Hearing, spike_at_s: float) -> int:
    """What was due during the spike comes at its end, into the default jitter buffer."""
    buffer, now_s = JitterBuffer(RATE), 0.0
    for at_s, samples in hearing.arrivals:
        while now_s < (spike_at_s + SPIKE_S if 0 <= at_s - spike_at_s < SPIKE_S else at_s):
            buffer.pull(round(TICK_S * RATE))
            now_s += TICK_S
        buffer.push(samples)
    return buffer.underruns


def main() -> None:
    """Print the three results."""
    with serving(1) as url:
        hearings = _alone(url)
        _crowd(url, "One worker")
    with serving(2) as url:
        _crowd(url, "Two workers")
    counts = [
        _underruns(hearing, at_s)
        for hearing in hearings
        for at_s in np.arange(0, hearing.arrivals[-1][0], 2 * TICK_S).tolist()
    ]
    print(
        f"\nA {1000 * SPIKE_S:.0f} ms spike, put at each of {len(counts)} moments: at most "
        f"{max(counts)} underrun(s), and none in {np.mean(np.equal(counts, 0)):.1%}"
    )
