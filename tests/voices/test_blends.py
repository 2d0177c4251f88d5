"""Blends of Kokoro's voices: their names, their sound, and who can ask for one."""

import numpy as np
import pytest
from openai import BadRequestError, OpenAI

from serving import KEY, SHORT, pitch_hz, says, served
from support import BIN, VOICES, run
from voicekit import InputError, speak
from voicekit.audio.pcm import s16
from voicekit.models import tts
from voicekit.voices import blends

RATE = 24000


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("af_bella(3)+af_sky(1)", {"af_bella": 0.75, "af_sky": 0.25}),
        ("af_bella + kokoro:af_sky", {"af_bella": 0.5, "af_sky": 0.5}),
        ("af_bella:60, af_sky:40%", {"af_bella": 0.6, "af_sky": 0.4}),
        ("af_bella(.5)+af_sky(0)", {"af_bella": 1, "af_sky": 0}),
        ("af_bella(2)", {"af_bella": 1}),
        ("/c++/a,b (1)/af_me.bin(3)+af_sky", {"/c++/a,b (1)/af_me.bin": 0.75, "af_sky": 0.25}),
        (r"af_sky:1,C:\my\af_me.BIN:3", {"af_sky": 0.25, r"C:\my\af_me.BIN": 0.75}),
        *(
            (name, {})
            for name in ("af_bella", "/c++/af_me.bin", "af_bella+", "a(1", "", "+", "a:b")
        ),
    ],
)
def test_the_names(name, parts):
    assert dict(blends.parse(name)) == parts


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("af_bella(-1)+af_sky", "weight of af_bella must be a number from 0, not '-1'"),
        ("af_bella:nan,af_sky:1", "must be a number"),
        ("af_bella(0)+af_sky(0)", "needs a weight that is over 0"),
        (f"af_bella({'9' * 400})+af_sky", "needs a weight"),
        ("+".join(["af_sky"] * 65), "may have 64 parts"),
        ("af_bela+af_sky", "unknown Kokoro voice 'af_bela'"),
        ("af_bella+", "unknown Kokoro voice"),
    ],
    ids=range(7),
)
def test_a_wrong_blend(name, message):
    with pytest.raises(InputError, match=message):
        tts(name)


def test_only_kokoros_voices_blend(server):
    status, body = server.request(
        "/v1/audio/speech", {"input": "Hi", "voice": "+".join(VOICES[:2])}
    )
    assert status == 400 and b"only Kokoro's voices can" in body


def level_db(samples):
    power = np.square(samples[: len(samples) // 256 * 256]).reshape(-1, 256).mean(axis=1)
    return 10 * np.log10(power[power > power.max() / 1000].mean())


@pytest.mark.system
@pytest.mark.parametrize("first", ["af_heart", "bf_emma"])
def test_a_blend_lies_between_its_parts_and_is_as_loud(kokoro_files, first, unhurried):
    def said(weights):
        parts = zip((first, "am_michael"), weights, strict=True)
        voice = tts("kokoro:" + "+".join(f"{kokoro_files / n}.bin({w})" for n, w in parts))
        return speak(SHORT, voice=voice).audio().array

    takes = [said(weights) for weights in ((1, 0), (2, 1), (1, 2), (0, 1))]
    alone = speak(SHORT, voice=f"kokoro:{kokoro_files / first}.bin").audio().array
    assert np.array_equal(takes[0], alone) and np.array_equal(takes[1], said((200, 100)))
    pitches_hz = [pitch_hz(s16(take).tobytes(), RATE) for take in takes]
    assert pitches_hz == sorted(set(pitches_hz), reverse=True)
    assert np.ptp([level_db(take) for take in takes]) < 3
    assert all(says(SHORT, take, RATE) for take in takes)


@pytest.mark.system
def test_the_command_and_the_server(kokoro_files):
    heart, michael, emma = (
        f"{kokoro_files / n}.bin" for n in ("af_heart", "am_michael", "bf_emma")
    )
    done = run(
        BIN / "voicekit", "say", f"--voice=kokoro:{heart}+{michael}", SHORT, "-o-", text=False
    )
    assert says(SHORT, done.stdout, RATE)
    names = f"kokoro:{heart}", f"onyx=kokoro:{michael}", f"kokoro:{emma}:3,{heart}:1", VOICES[0]
    with served(
        *(f"--voice={name}" for name in names), "--precision=fast", "--max-calls=2"
    ) as server:

        def pitch(voice):
            speech = OpenAI(base_url=f"{server.http}/v1", api_key=KEY).audio.speech
            pcm = speech.create(model="x", voice=voice, input=SHORT, response_format="pcm").content
            assert says(SHORT, pcm, RATE)
            return pitch_hz(pcm, RATE)

        assert pitch("af_heart") > pitch("af_heart+onyx") > pitch("af_heart:1,am_michael:9")
        pitch("bf_emma(75)+af_heart(25)")
        for voice, message in [
            ("af_heart+af_sky", "there is no voice 'af_sky'"),
            (f"af_heart+{michael}", "there is no voice"),
            (f"af_heart+{VOICES[0]}", "cannot be blended"),
        ]:
            with pytest.raises(BadRequestError, match=message):
                pitch(voice)
