import numpy as np
import pytest
import soxr

from serving import TEXT
from support import VOICES
from voicekit import VoicekitError, speak
from voicekit.audio.pcm import s16
from voicekit.audio.wire_formats import PLAIN
from voicekit.models import tts
from voicekit.vad import BargeIn


def noise(seconds, level, smooth=1):
    white = np.random.default_rng(0).normal(0, level, round(16000 * seconds))
    return np.convolve(white, np.ones(smooth) / smooth**0.5, "same")


def talk(text, rate=16000):
    """By another voice, from its first audible sample."""
    samples = soxr.resample(tts(VOICES[1], variation=0).generate(text).array, 22050, rate)
    return samples[np.argmax(np.abs(samples) > 0.02 * np.abs(samples).max()) :]


def trigger_ms(listener, samples, rate=16000, convert=lambda block: block):
    """How much of a sound, after half a second of quiet, is fed before it interrupts."""
    samples = np.pad(samples, rate // 2)
    samples = samples + np.random.default_rng(1).normal(0, 0.001, len(samples))
    for at in range(0, len(samples), rate // 100):
        if listener.feed(convert(samples[at : at + rate // 100])) is not None:
            return 1000 * at / rate + 10 - 500
    return None


@pytest.mark.parametrize(
    ("rate", "convert"),
    [(16000, list), (8000, lambda x: s16(x).tobytes()), (48000, lambda x: s16(x)[:, None])],
)
@pytest.mark.parametrize("text", ["Wait a moment.", "No."])
def test_talk_interrupts(voice, text, rate, convert):
    speech = speak(TEXT, voice=voice)
    audio = iter(speech)
    while not any(word.text == "old" for word in next(audio).words):
        pass
    listener = BargeIn(speech, sample_rate=rate)
    assert 0 < trigger_ms(listener, talk(text, rate), rate, convert) <= 250  # of audio fed
    assert not list(audio)
    assert listener.feed([]) == speech.interrupt() and TEXT.startswith(speech.interrupt())


def test_talk_over_noise_interrupts(voice):
    samples = np.pad(talk("Wait a moment."), (16000, 0))
    noisy = samples + noise(len(samples) / 16000, 0.02, 4)
    assert trigger_ms(BargeIn(speak(voice=voice)), noisy) > 1000


@pytest.mark.parametrize(
    "sound",
    [
        pytest.param(lambda: np.zeros(32000), id="silence"),
        pytest.param(lambda: noise(3, 0.2), id="hiss"),
        pytest.param(lambda: noise(3, 0.2, 32), id="rumble"),
        pytest.param(lambda: noise(0.3, 0.4, 6) * np.exp(-np.arange(4800) / 1200), id="cough"),
        pytest.param(lambda: talk("Wait a moment.")[800:2400], id="a tenth of a second of voice"),
        pytest.param(lambda: 0.3 * np.sin(np.arange(32000) / 12), id="tone"),
    ],
)
def test_other_sounds_do_not(voice, sound):
    speech = speak(TEXT, voice=voice)
    assert trigger_ms(BargeIn(speech), sound()) is None
    assert not [event for event in speech.events if event.name == "interrupted"]


def test_a_longer_minimum_lets_a_short_word_pass(voice):
    assert trigger_ms(BargeIn(speak(voice=voice), min_speech_ms=800), talk("No.")) is None


def test_bad_input(voice):
    speech = speak(voice=voice)
    for call, cause in [
        (lambda: BargeIn("text"), "result of speak"),
        (lambda: BargeIn(speech, sample_rate=16), "sample_rate"),
        (lambda: BargeIn(speech, min_speech_ms=-1), "min_speech_ms"),
        (lambda: BargeIn(speech).feed(b"odd"), "even number"),
        (lambda: BargeIn(speech).feed(np.zeros((9, 2))), "mono"),
    ]:
        with pytest.raises(VoicekitError, match=cause):
            call()


@pytest.mark.parametrize("encoding", ["mulaw", "alaw", "f32le"])
def test_bytes_in_another_encoding(voice, encoding):
    listener = BargeIn(speak(TEXT, voice=voice), 8000, encoding=encoding)
    assert 0 < trigger_ms(listener, talk("Wait a moment.", 8000), 8000, PLAIN[encoding]) <= 250
    with pytest.raises(VoicekitError, match="encoding must be"):
        BargeIn(speak(TEXT, voice=voice), encoding="opus")
