"""Samples as the plain bytes that transports carry, and back."""

import functools
import io
from collections.abc import Callable

import numpy as np
import soundfile
from numpy.typing import NDArray

from voicekit.audio.clip import Samples
from voicekit.audio.pcm import mono, s16
from voicekit.errors import InputError

SAMPLE_BYTES = {"s16le": 2, "f32le": 4, "mulaw": 1, "alaw": 1}
_LAWS = {"mulaw": "ULAW", "alaw": "ALAW"}
_ALIASES = {"ulaw": "mulaw", "mu-law": "mulaw", "a-law": "alaw"}


def _g711(encoding: str) -> Callable[[Samples], bytes]:
    return lambda samples: _g711_codes(encoding)[s16(samples).view("<u2")].tobytes()


PLAIN: dict[str, Callable[[Samples], bytes]] = {
    "s16le": lambda samples: s16(samples).tobytes(),
    "f32le": lambda samples: np.clip(samples, -1, 1).astype("<f4").tobytes(),
    "mulaw": _g711("mulaw"),
    "alaw": _g711("alaw"),
}


def checked(encoding: str, *others: str) -> str:
    """The usual name of a plain encoding, or of one of `others`."""
    names = [*PLAIN, *others]
    if not isinstance(encoding, str) or _ALIASES.get(encoding, encoding) not in names:
        raise InputError(
            f"encoding must be {', '.join(names[:-1])} or {names[-1]}, not {encoding!r}"
        )
    return _ALIASES.get(encoding, encoding)


def decoded(data: bytes, encoding: str) -> Samples:
    """The samples in some bytes of a plain encoding."""
    if len(data) % SAMPLE_BYTES[encoding]:
        whole = "an even number of" if encoding == "s16le" else "a multiple of four"
        raise InputError(f"{encoding} audio must have {whole} bytes")
    if encoding in _LAWS:
        return _g711_levels(encoding)[np.frombuffer(data, np.uint8)]
    if encoding == "s16le":
        return mono(np.frombuffer(data, "<i2") / 32768)
    return mono(np.frombuffer(data, "<f4"))


@functools.cache
def _g711_codes(encoding: str) -> NDArray[np.uint8]:
    """For each 16-bit sample. Opening the codec for each frame would cost far more."""
    data, samples = io.BytesIO(), np.arange(2**16, dtype=np.uint16).view(np.int16)
    soundfile.write(data, samples, 8000, _LAWS[encoding], format="RAW")
    return np.frombuffer(data.getvalue(), np.uint8)


@functools.cache
def _g711_levels(encoding: str) -> Samples:
    raw = {"format": "RAW", "subtype": _LAWS[encoding], "samplerate": 8000, "channels": 1}
    return mono(soundfile.read(io.BytesIO(bytes(range(256))), **raw)[0])
