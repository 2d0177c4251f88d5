"""From the start of a caller's speech to the end of ours, in real time, in 20 ms frames."""

import threading
import time

from lab.listening import AUDIBLE

import numpy as np

import voicekit
from bench.far_end import CALLER
from bench.replies import REPLIES
from voicekit.audio.framer import FRAME_S
from voicekit.models import tts
from voicekit.vad import BargeIn

QUIET_S = 0.6
ROOM_NOISE = 0.002
REMARKS = (
    "Wait a moment, please.",
    "Stop.",
    "No.",
    "Sorry, can I ask something?",
    "Actually, I want Friday.",
    "Hold on.",
    "Excuse me.",
    "What?",
    "Okay, but when?",
    "That is not it.",
    "Yes.",
    "Could you say that again?",
)


def _stops_after_ms(remark: str) -> float | None:
    said = tts(CALLER).generate(remark)
    rate, size = said.sample_rate, np.abs(said.array)
    samples = np.pad(said.array[np.argmax(size > AUDIBLE * size.max()) :], round(QUIET_S * rate))
    samples += ROOM_NOISE * np.random.default_rng().standard_normal(len(samples), np.float32)
    speech, block, heard = voicekit.speak(" ".join(REPLIES)), round(FRAME_S * rate), None
    listener, sent_at_s = BargeIn(speech, rate), list[float]()
    player = threading.Thread(
        target=lambda: sent_at_s.extend(time.perf_counter() for _ in speech.frames(paced=True))
    )
    player.start()
    start_s = time.perf_counter()
    for at in range(block, len(samples), block):
        time.sleep(max(0, start_s + at / rate - time.perf_counter()))
        if (heard := listener.feed(samples[at - block : at])) is not None:
            break
    speech.interrupt()
    player.join()
    return None if heard is None else 1000 * (sent_at_s[-1] + FRAME_S - start_s - QUIET_S)


def main() -> None:
    """Print the times."""
    trials = [_stops_after_ms(remark) for remark in REMARKS * 3]
    times_ms = np.array([ms for ms in trials if ms is not None])
    print(
        f"The sound stops after {np.median(times_ms):.0f} ms (median), {times_ms.max():.0f} at "
        f"worst; within 250 ms in {sum(times_ms <= 250)} of {len(trials)}; "
        f"{trials.count(None)} missed"
    )
