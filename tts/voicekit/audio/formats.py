"""Samples as a stream of bytes: plain, as WAV, or compressed."""

import struct
from dataclasses import dataclass
from typing import IO

import numpy as np

from voicekit.audio.clip import Samples
from voicekit.audio.resample import Resampler
from voicekit.audio.wire_formats import PLAIN
from voicekit.errors import InputError, extra

RATES = range(8000, 48001)
_WAV = {"s16le": (1, 2), "f32le": (3, 4), "alaw": (6, 1), "mulaw": (7, 1)}  # tag, bytes a sample
# The container, the codec, and the most samples that the two were seen to hold back.
_COMPRESSED = {
    "mp3": ("mp3", "libmp3lame", 3456),
    "opus": ("ogg", "libopus", 2400),
    "aac": ("adts", "aac", 3072),
    "flac": ("flac", "flac", 1024),
}
_STREAMING = {"ogg": {"page_duration": "1"}, "mp3": {"write_xing": "0", "id3v2_version": "0"}}


@dataclass(frozen=True)
class Format:
    """How audio is encoded for a client.

    `codec` is s16le, f32le, mulaw or alaw, which may be in a WAV; or mp3, opus, aac or flac.
    """

    codec: str
    sample_rate: int
    wav: bool = False
    bits_per_s: int = 64000

    def __post_init__(self) -> None:
        if self.sample_rate not in RATES:
            raise InputError(f"the sample rate must be from 8000 to 48000, not {self.sample_rate}")

    @property
    def content_type(self) -> str:
        """The media type for an HTTP response."""
        kinds = {"mp3": "mpeg", "opus": "ogg", "aac": "aac", "flac": "flac"}
        return "audio/" + ("wav" if self.wav else kinds.get(self.codec, "pcm"))

    @property
    def file_type(self) -> str:
        """The same for a complete file. A stream of AAC cannot state its length, so it is boxed."""
        return "audio/mp4" if self.codec == "aac" else self.content_type


class AudioEncoder:
    """Each call gives the bytes that are ready. A header goes with the first of them."""

    def __init__(self, sr_in: int, audio_format: Format) -> None:
        self.padded_s = 0.0  # silence that has been added to push sound out of a codec
        self._form = audio_format
        self._header = _wav_header(audio_format) if audio_format.wav else b""
        self._muxer = _Muxer(audio_format) if audio_format.codec in _COMPRESSED else None
        self._held = _COMPRESSED[audio_format.codec][2] if self._muxer else 0
        self._input_rate = 0
        self.set_input_rate(sr_in)
        self._drained = True
        self._start, self._samples = b"", 0

    @property
    def compresses(self) -> bool:
        """Whether a call takes milliseconds, and not microseconds."""
        return self._muxer is not None

    def set_input_rate(self, rate: int) -> None:
        """For the samples from here on. All earlier ones must have been drained."""
        if rate != self._input_rate:
            self._input_rate, self._resampler = rate, Resampler(rate, self._form.sample_rate)
            self.holds_s = self._resampler.holds_s + self._held / self._form.sample_rate

    def push(self, samples: Samples) -> bytes:
        """Add sound."""
        self._drained = False
        return self._encoded(self._resampler.push(samples))

    def drain(self) -> bytes:
        """Give all the sound that the codec holds back. The stream can go on afterwards."""
        if self._drained:
            return b""
        self._drained = True
        self.padded_s += self._held / self._form.sample_rate
        return self._encoded(np.pad(self._resampler.drain(), (0, self._held)))

    def close(self) -> bytes:
        """The end of the stream."""
        return self.drain() + self._noted(self._muxer.close() if self._muxer else self._header)

    def file_start(self) -> bytes:
        """The file's first bytes again, with its true length in them. Call it after `close`."""
        if self._form.wav:
            return _wav_header(self._form, self._samples)
        if (
            self._form.codec == "flac"
        ):  # STREAMINFO has the count in its last 36 bits before the MD5
            last = int.from_bytes(self._start[18:26]) >> 36 << 36 | self._samples
            return self._start[:18] + last.to_bytes(8)
        return b""

    def _noted(self, data: bytes) -> bytes:
        self._start += data[: 26 - len(self._start)]
        return data

    def _encoded(self, samples: Samples) -> bytes:
        if not len(samples):
            return b""
        header, self._header = self._header, b""
        self._samples += len(samples)
        encode = self._muxer.push if self._muxer else PLAIN[self._form.codec]
        return self._noted(header + encode(samples))


def box_aac(stream: IO[bytes], into: IO[bytes]) -> None:
    """Copy AAC into an MP4 file."""
    with extra("server"):
        import av
    with av.open(stream, "r", "aac") as source, av.open(into, "w", "mp4") as file:
        track = file.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = track
                file.mux(packet)


def _wav_header(audio_format: Format, samples: int = 2**32) -> bytes:
    """While the lengths are not known, they are the largest there are."""
    (tag, width), rate = _WAV[audio_format.codec], audio_format.sample_rate
    fields = struct.pack("<IHHIIHH", 16, tag, 1, rate, rate * width, width, 8 * width)
    whole, data = (struct.pack("<I", min(samples * width + more, 2**32 - 1)) for more in (36, 0))
    return b"RIFF" + whole + b"WAVEfmt " + fields + b"data" + data


class _Sink:
    """A file that cannot seek."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> None:
        self._parts.append(data)

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


class _Muxer:
    def __init__(self, audio_format: Format) -> None:
        with extra("server"):
            import av
        container, codec, _ = _COMPRESSED[audio_format.codec]
        self._frame, self._rate, self._at = av.AudioFrame, audio_format.sample_rate, 0
        self._sink = _Sink()
        at_once = {"flush_packets": "1", **_STREAMING.get(container, {})}
        self._file = av.open(self._sink, "w", container, container_options=at_once)
        options = {"frame_size": "512"} if codec == "flac" else {"b": str(audio_format.bits_per_s)}
        if codec == "libmp3lame":
            options["reservoir"] = "0"  # it would hold frames back to lend their bits
        stream = self._file.add_stream(codec, audio_format.sample_rate, options, layout="mono")
        assert isinstance(stream, av.AudioStream)
        self._stream = stream
        try:
            self._file.start_encoding()
        except av.FFmpegError as error:
            raise InputError(
                f"{audio_format.codec} does not take {audio_format.sample_rate} Hz at "
                f"{audio_format.bits_per_s} bit/s: choose usual values, such as 44100 and 128000"
            ) from error

    def push(self, samples: Samples) -> bytes:
        frame = self._frame.from_ndarray(np.clip(samples, -1, 1)[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = self._rate, self._at
        self._at += len(samples)
        self._file.mux(self._stream.encode(frame))
        return self._sink.take()

    def close(self) -> bytes:
        self._file.mux(self._stream.encode(None))
        self._file.close()
        return self._sink.take()
