"""What starting early and what int8 cost in sound. The noise is off, so takes can be compared."""

import re
from collections.abc import Sequence

from lab.listening import AUDIBLE

import jiwer
import numpy as np
import parselmouth
import soxr
from pesq import pesq

import voicekit
from bench import chart, spectrum
from bench.replies import REPLIES, replayed
from voicekit.audio.clip import Samples, joined
from voicekit.models import asr, tts
from voicekit.text import spoken
from voicekit.voices.names import DEFAULT_VOICE
from voicekit.voices.voice import Voice

TOKENS_PER_S = 30
MAX_SEMITONES = 6  # more than this is the tracker's error, of an octave
SENTENCES = [
    sentence
    for reply in REPLIES
    for sentence in re.split(r"(?<=[a-z]{2}[.?]) (?=[A-Z])", spoken(reply))
    if len(sentence.split()) >= 7
]


def pitch_distance(a: Samples, b: Samples, rate: int) -> float:
    """The mean difference of Praat's pitch tracks in semitones, once the takes are aligned."""
    (levels_a, pitch_a), (levels_b, pitch_b) = _tracks(a, rate), _tracks(b, rate)
    rows, columns = _alignment(np.linalg.norm(levels_a[:, None] - levels_b, axis=2))
    return float(np.nanmean(np.minimum(np.abs(pitch_a[rows] - pitch_b[columns]), MAX_SEMITONES)))


def _tracks(samples: Samples, rate: int) -> tuple[Samples, Samples]:
    powers = spectrum.band_powers(samples / np.abs(samples).max(), rate)
    track = parselmouth.Sound(samples.astype(np.float64), rate).to_pitch()
    times_s = (np.arange(len(powers)) - 1) * spectrum.FRAME_S / 2
    hertz = np.array([track.get_value_at_time(at_s) for at_s in times_s])
    return np.log10(powers + powers.max() / 1e6), 12 * np.log2(hertz)


def _alignment(costs: Samples) -> tuple[list[int], list[int]]:
    """The cheapest path from corner to corner: dynamic time warping."""
    totals = np.full((len(costs) + 1, costs.shape[1] + 1), np.inf)
    totals[0, 0] = 0
    for row, cost in enumerate(costs):
        entering, sums = np.minimum(totals[row, :-1], totals[row, 1:]) + cost, cost.cumsum()
        totals[row + 1, 1:] = np.minimum.accumulate(entering - sums) + sums
    path = [(len(costs), costs.shape[1])]
    while path[-1] != (1, 1):
        row, column = path[-1]
        steps = (row - 1, column - 1), (row - 1, column), (row, column - 1)
        path.append(min(steps, key=lambda step: totals[step]))
    return [row - 1 for row, _ in path], [column - 1 for _, column in path]


def _trimmed(samples: Samples) -> Samples:
    loud = np.flatnonzero(np.abs(samples) > AUDIBLE * np.abs(samples).max())
    return samples[loud[0] : loud[-1] + 1]


def _wer(takes: Sequence[Samples], rate: int) -> str:
    heard = []
    for take in takes:
        stream = asr().stream()
        stream.feed(np.pad(soxr.resample(take, rate, 16000), 4800))
        heard.append(stream.finish())
    return f"{jiwer.wer([re.sub('[^a-z ]', '', text.lower()) for text in SENTENCES], heard):.1%}"


def _starting_early(voice: Voice) -> dict[str, list[str]]:
    def live(text: str) -> Samples:
        return voicekit.speak(replayed(TOKENS_PER_S, text), voice=voice).audio().array

    def cut(text: str) -> Samples:
        parts = " ".join(text.split()[:2]), " ".join(text.split()[2:])
        return joined([voice.generate(part).array for part in parts])

    whole, rows = [_trimmed(voice.generate(text).array) for text in SENTENCES], {}
    rows[f"{voice.name}, whole sentence"] = ["", "", _wer(whole, voice.sample_rate)]
    for name, say in (("live", live), ("cut after 2 words", cut)):
        takes = [_trimmed(say(text)) for text in SENTENCES]
        pairs = zip(whole, takes, strict=True)
        pitch = np.mean([pitch_distance(*pair, voice.sample_rate) for pair in pairs])
        length = sum(map(len, takes)) / sum(map(len, whole))
        rows[f"{voice.name}, {name}"] = [
            f"{pitch:.2f}",
            f"{length:.3f}",
            _wer(takes, voice.sample_rate),
        ]
    return rows


def _int8(exact: Voice, fast: Voice) -> list[str]:
    rate, scores = exact.sample_rate, []
    for text in SENTENCES:
        pair = [voice.generate(text).array for voice in (exact, fast)]
        if len(pair[0]) != len(pair[1]):  # as with Kokoro, whose encoder is in int8 too
            return [fast.backend, "not comparable: the times differ", ""]
        heard = pesq(16000, *(soxr.resample(take, rate, 16000) for take in pair), "wb")
        scores.append((heard, spectrum.distance_db(pair[0], pair[1], rate)))
    heard, distance_db = np.mean(scores, axis=0)
    return [fast.backend, f"{heard:.2f}", f"{distance_db:.2f}"]


def main(names: Sequence[str]) -> None:
    """Print two tables, for these English voices or else the default one."""
    early: dict[str, list[str]] = {}
    rounded = {}
    for name in names or [DEFAULT_VOICE]:
        exact = tts(name, variation=0)
        early |= _starting_early(exact)
        rounded[exact.name] = _int8(exact, tts(name, variation=0, precision="fast"))
    chart.table([f"{len(SENTENCES)} sentences", "Pitch off by, semitones", "Length", "WER"], early)
    print()
    chart.table(['"fast" against "exact"', "Back end", "PESQ", "Distance, dB"], rounded)
