"""Audio files, written as the audio comes."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from voicekit.audio.clip import Audio
from voicekit.audio.framer import OPUS_RATES
from voicekit.audio.resample import Resampler
from voicekit.errors import InputError, VoicekitError, brief
from voicekit.files import writing
from voicekit.process import system

FORMATS = {
    ".wav": ("WAV", "PCM_16"),
    ".flac": ("FLAC", "PCM_16"),
    ".opus": ("OGG", "OPUS"),
    ".mp3": ("MP3", "MPEG_LAYER_III"),
}
OPUS_RATE = 48000
RATES = {
    "OPUS": OPUS_RATES,
    "MPEG_LAYER_III": (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000),
}
ANY_RATE = range(8000, 192001)
MIN_SAMPLES = 2048  # with fewer, the compressed formats write no file that a reader opens


def check(path: Path, sample_rate: int | None = None) -> None:
    """Refuse what cannot be written, before any work is done for it."""
    writing.check(path, FORMATS)
    check_rate(path.suffix, sample_rate)


def check_rate(suffix: str, rate: int | None) -> None:
    """Refuse one that this kind of file cannot have."""
    codec = FORMATS[suffix.lower()][1]
    if rate is not None and not (isinstance(rate, int) and rate in RATES.get(codec, ANY_RATE)):
        choice = f"one of {RATES[codec]} for {suffix}" if codec in RATES else "from 8000 to 192000"
        raise InputError(f"sample_rate must be {choice}, not {rate!r}")


def save(path: Path, audios: Iterable[Audio], sr_in: int, sr_out: int | None = None) -> None:
    """If anything fails, a file that was there before is left as it was."""
    check(path, sr_out)
    container, codec = FORMATS[path.suffix.lower()]
    rate = (OPUS_RATE if codec == "OPUS" else sr_in) if sr_out is None else sr_out
    resampler = Resampler(sr_in, rate, "HQ")
    try:
        with (
            writing.replacing(path) as scratch,
            soundfile.SoundFile(
                system.native_path(scratch), "w", rate, 1, codec, format=container
            ) as file,
        ):
            for audio in audios:
                file.write(np.clip(resampler.push(audio.array), -1, 1))
            file.write(np.clip(resampler.drain(), -1, 1))
            if container != "WAV":
                file.write(np.zeros(max(0, MIN_SAMPLES - file.frames), np.float32))
    except soundfile.SoundFileError as error:
        raise VoicekitError(
            f"cannot write {path} ({brief(error)}): check its folder's permissions and free space"
        ) from error
