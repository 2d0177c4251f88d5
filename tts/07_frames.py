"""Step 7. What goes down the wire?

Calls carry no files, only frames of a fixed length: here 20 ms of 16 kHz, 16-bit samples.

Reads stream_out.wav. Writes tts_stream.pcm and tts_stream.json.
"""

from lab import step

import numpy as np

from voicekit import resample_linear

RATE = 16000
FRAME_MS = 20
FRAME_SAMPLES = RATE * FRAME_MS // 1000
FRAME_BYTES = FRAME_SAMPLES * 2


def main() -> None:
    audio = step.read_wav("stream_out.wav")
    samples = resample_linear(audio.array, audio.sample_rate, RATE)
    samples = np.pad(samples, (0, -len(samples) % FRAME_SAMPLES))  # zeros fill the last frame
    # Clip first: a sample that wraps around is a loud click.
    pcm = np.rint(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()

    frames = len(pcm) // FRAME_BYTES
    print(f"{frames} frames of {FRAME_BYTES} bytes: {frames * FRAME_MS / 1000:.2f} s")
    step.write_bytes("tts_stream.pcm", pcm)
    step.write_json(
        "tts_stream.json",
        {
            "format": "s16le",
            "sample_rate": RATE,
            "channels": 1,
            "frame_ms": FRAME_MS,
            "frame_bytes": FRAME_BYTES,
            "frames": frames,
        },
    )


if __name__ == "__main__":
    step.run(main)
