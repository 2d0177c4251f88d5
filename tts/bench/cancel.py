"""How much of a cancelled context Cartesia's Python SDK plays as the start of the next one."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from cartesia import Cartesia

from bench import chart
from bench.replies import REPLIES
from bench.server import RATE, serving

TRIALS, AT_ONCE = 60, 4
# How far ahead of the ear each kind of client reads.
READERS = {"reads at once": np.inf, "blocks, 0.2 s buffer": 0.2, "blocks, 0.05 s buffer": 0.05}
CONTEXT: dict[str, Any] = {
    "model_id": "sonic-3",
    "voice": {"mode": "id", "id": "any"},
    "output_format": {"container": "raw", "encoding": "pcm_s16le", "sample_rate": RATE},
}


class Unrecognized(Cartesia):
    """The server sends this one its audio as fast as it can."""

    @property
    def user_agent(self) -> str:
        return "another client"


def _stale_s(client: Cartesia, buffer_s: float, trial: int) -> float:
    """The client looks whether it has been interrupted after each chunk that it has handed on."""
    cancel_s, played_s, start_s = random.Random(trial).uniform(0, 1.5), 0.0, None
    with client.tts.websocket_connect() as connection:
        (old := connection.context(**CONTEXT)).push(" ".join(REPLIES), continue_=False)
        for reply in old.receive():
            start_s = start_s or time.monotonic()
            played_s += len(getattr(reply, "audio", b"")) / 2 / RATE
            time.sleep(max(0, start_s + played_s - buffer_s - time.monotonic()))
            if time.monotonic() > start_s + cancel_s:
                break
        old.cancel()
        (new := connection.context(**CONTEXT)).push("Okay.", continue_=False)
        *chunks, done = new.receive()
    stale = [chunk for chunk in chunks if chunk.context_id != done.context_id]
    return sum(len(getattr(chunk, "audio", b"")) for chunk in stale) / 2 / RATE


def main() -> None:
    """Print how often there is stale audio, and the most that there was."""
    rows = {}
    with serving(1) as url, ThreadPoolExecutor(AT_ONCE) as pool:
        base = url.removesuffix("/tts/websocket")
        for name, kind in (("in real time", Cartesia), ("as fast as it is made", Unrecognized)):
            client = kind(api_key="any", base_url=f"http{base[2:]}", websocket_base_url=base)
            stale_s = [
                list(pool.map(partial(_stale_s, client, buffer_s), range(TRIALS)))
                for buffer_s in READERS.values()
            ]
            rows[name] = [f"{np.mean(np.greater(s, 0)):.0%}, up to {max(s):.1f} s" for s in stale_s]
    chart.table(["Audio is sent", *READERS], rows)
