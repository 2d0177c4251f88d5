"""How many booking codes a listener on a phone writes down right. Whisper is the listener.

It needs PyTorch and transformers, to convert Whisper, so it is not a part of `make bench`.
"""

import argparse
import io
import random
import re
import string

import numpy as np
import soundfile
import soxr

import voicekit
from bench import whisper
from voicekit.audio.clip import Samples
from voicekit.models import tts
from voicekit.voices.names import FAST, PRECISIONS
from voicekit.voices.voice import Voice

PHONE_RATE = 8000
FORMS = {"plain": "{}", "nato": '<spell alphabet="nato">{}</spell>'}
NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
DIGITS = {name: str(digit) for digit, name in enumerate(NAMES)} | {
    "to": "2",
    "too": "2",
    "for": "4",
}


def over_the_phone(text: str, voice: Voice) -> Samples:
    """The text's sound after 8 kHz mu-law, at Whisper's rate."""
    data = b"".join(voicekit.speak(text, voice=voice).frames(PHONE_RATE, "mulaw"))
    samples, _ = soundfile.read(
        io.BytesIO(data), format="RAW", subtype="ULAW", samplerate=PHONE_RATE, channels=1
    )
    return np.asarray(soxr.resample(samples, PHONE_RATE, whisper.RATE), np.float32)


def written_down(heard: str) -> str:
    """The code in a transcript. "B as in Bravo" is the first letter of its word."""
    code = re.sub(r"^.*? is\b", "", heard.lower())
    code = re.sub(r"[a-z]+?\W*as\W+in\W+([a-z])[a-z]*(?:-ray)?", r" \1 ", code)
    words = re.findall(r"[a-z\d]+", code)
    return "".join(DIGITS.get(word, word) for word in words).upper()


def main() -> None:
    """Print each miss, and the count for each form."""
    parser = argparse.ArgumentParser(prog="python -m bench.codes", description=__doc__)
    parser.add_argument("--voice", default="kokoro:af_heart")
    parser.add_argument("--precision", choices=PRECISIONS, default=FAST)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng, hear = random.Random(args.seed), whisper.listener()
    voice = tts(args.voice, precision=args.precision)
    signs = string.ascii_uppercase + string.digits
    codes = ["".join(rng.choices(signs, k=6)) for _ in range(args.count)]
    for name, form in FORMS.items():
        right = 0
        for code in codes:
            text = f"Your confirmation code is {form.format(code)}."
            heard = hear(over_the_phone(text, voice))
            if written_down(heard) == code:
                right += 1
            else:
                print(f"  {code}:{heard}", flush=True)
        print(f"{name}: {right} of {len(codes)} written down right", flush=True)


if __name__ == "__main__":
    main()
