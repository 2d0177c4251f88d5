"""The default sound devices."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from voicekit.audio.clip import Samples
from voicekit.errors import VoicekitError, brief

BLOCK_S = 0.01
LATENCY_S = 0.04  # asked of the output; less, and a busy interpreter cannot feed it in time
MAX_BLOCKS = 200  # whoever is further behind the microphone than this misses some
CURE = "write a file instead, with -o FILE or save()"


def output(
    sample_rate: int, fill: Callable[..., None], on_end: Callable[[], None]
) -> tuple[Any, int]:
    """A stream at the voice's rate, or else at the device's own; and that rate."""
    try:
        import sounddevice
    except OSError as error:
        raise VoicekitError(
            f"cannot play sound ({brief(error)}): install PortAudio (libportaudio2), or {CURE}"
        ) from error
    try:
        try:
            sounddevice.check_output_settings(samplerate=sample_rate, channels=1)
        except sounddevice.PortAudioError:
            sample_rate = int(sounddevice.query_devices(kind="output")["default_samplerate"])
        block = round(BLOCK_S * sample_rate)
        options = {"latency": LATENCY_S, "callback": fill, "finished_callback": on_end}
        stream = sounddevice.OutputStream(
            sample_rate, block, channels=1, dtype="float32", **options
        )
    except sounddevice.PortAudioError as error:
        raise VoicekitError(f"there is no sound device ({brief(error)}): {CURE}") from error
    return stream, sample_rate


@contextmanager
def microphone(taker: Callable[[int], Callable[[Samples], object]]) -> Iterator[None]:
    """`taker` is given the sample rate, and makes what takes each block, on a thread."""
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
    thread = threading.Thread(target=listen, args=[taker(rate)], daemon=True)
    thread.start()
    try:
        with stream:
            yield
    finally:
        blocks.put(None)
        thread.join()
