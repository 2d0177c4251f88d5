"""Step 3. How long until there is something to play?

A listener waits only for the first piece. So make it small: the first sentence rather than the
whole text, or just the first window of that sentence.

Reads nothing. Writes first_audio.json.
"""

import statistics
import time
from collections.abc import Callable

from lab import machine, step

from split import sentences
from voicekit.models import tts

TEXT = (
    "Please arrive fifteen minutes before your visit. Bring a photo ID and your insurance card. "
    "If you need to cancel, call at least one day before."
)
RUNS = 3


def median_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        times.append(step.ms_since(start))
    return statistics.median(times)


def main() -> None:
    state = machine.check()
    voice = tts()
    voice.generate("Warming up.")
    pieces = sentences(TEXT)

    whole_ms = median_ms(lambda: voice.generate(TEXT))
    chunked_ms = median_ms(lambda: voice.generate(pieces[0]))
    windowed_ms = median_ms(lambda: next(voice.stream(TEXT)))

    print(f"all {len(pieces)} sentences  {whole_ms:5.0f} ms")
    print(f"first sentence   {chunked_ms:5.0f} ms  ({whole_ms / chunked_ms:.1f} times sooner)")
    print(f"first window     {windowed_ms:5.0f} ms  ({whole_ms / windowed_ms:.1f} times sooner)")
    step.write_json(
        "first_audio.json",
        {
            "whole_ms": whole_ms,
            "chunked_ms": chunked_ms,
            "windowed_ms": windowed_ms,
            "sentences": len(pieces),
            "runs": RUNS,
            "machine": state,
        },
    )


if __name__ == "__main__":
    step.run(main)
