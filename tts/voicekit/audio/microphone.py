"""The default input device."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from voicekit.audio.clip import Samples
from voicekit.errors import VoicekitError, brief

BLOCK_S = 0.01
MAX_BLOCKS = 200  # a listener that is further behind than this misses some


@contextmanager
def listening(listener: Callable[[int], Callable[[Samples], object]]) -> Iterator[None]:
    """`listener` is given the sample rate, and makes what takes each block, on a thread."""
    blocks: queue.Queue[Samples | None] = queue.Queue(MAX_BLOCKS)

    def put(block: Samples, *_: object) -> None:
        with suppress(queue.Full):
            blocks.put_nowait(block[:, 0].copy())

    def listen(take: Callable[[Samples], object]) -> None:
        while (block := blocks.get()) is not None:
            take(block)

    try:
        import sounddevice

        rate = int(sounddevice.query_devices(kind="input")["default_samplerate"])
        stream = sounddevice.InputStream(
            rate, round(BLOCK_S * rate), channels=1, dtype="float32", latency="low", callback=put
        )
    except Exception as error:  # OSError with no PortAudio, and its own error with no device
        raise VoicekitError(
            f"there is no microphone ({brief(error)}): connect one, or leave out --barge-in"
        ) from error
    thread = threading.Thread(target=listen, args=[listener(rate)], daemon=True)
    thread.start()
    try:
        with stream:
            yield
    finally:
        blocks.put(None)
        thread.join()
