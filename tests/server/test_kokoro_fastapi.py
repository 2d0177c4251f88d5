"""The requests of Kokoro-FastAPI's clients, through OpenAI's client."""

import base64
import io
import json
import shutil

import av
import numpy as np
import pytest
import soundfile
import soxr
from openai import BadRequestError, NotFoundError, OpenAI

import serving
from serving import KEY, SHORT, in_process, samples_of, served
from support import BIN, hear, longest_silence, run
from toy import Toy, heard, pitches, says
from voicekit.server.service import Service
from voicekit.voices.kokoro import catalog

RATE = 24000


class Narrow(Toy):
    """One with another sample rate."""

    sample_rate = 11025

    def render(self, text, speed):
        return soxr.resample(super().render(text, speed), Toy.sample_rate, self.sample_rate)


def client_of(server):
    return OpenAI(base_url=f"{server.http}/v1", api_key=KEY, max_retries=0)


@pytest.fixture(scope="module")
def toys():
    voices = [Toy("kokoro:af_heart"), Toy("kokoro:am_adam"), Narrow("narrow")]
    with in_process(Service(voices, 4, KEY)) as server:
        yield server


def speech(server, text=SHORT, voice="af_heart", form="pcm", speed=1.0, **fields):
    create = client_of(server).audio.speech.create
    options = {"response_format": form, "speed": speed, "extra_body": fields}
    return create(model="kokoro", voice=voice, input=text, **options).read()


def post(server, path, **body):
    return client_of(server).post(server.http + path, body=body, cast_to=bytes)


def by(*parts):
    """The tones of each text in its voice."""
    names = {"heart": "kokoro:af_heart", "adam": "kokoro:am_adam", "narrow": "narrow"}
    return [tone for name, text in parts for tone in pitches(text, names[name])]


def test_the_defaults_that_clients_send_change_nothing(toys):
    options = {"normalize": True, "unit_normalization": False, "url_normalization": True}
    fields = {"return_download_link": False, "download_format": "mp3", "lang_code": None}
    pcm = speech(toys, normalization_options=options, stream=True, volume_multiplier=1, **fields)
    assert says(SHORT, pcm, RATE, "kokoro:af_heart")


def test_volume_multiplier(toys):
    loud, soft = (samples_of(speech(toys, volume_multiplier=each)).std() for each in (1, 0.25))
    assert soft == pytest.approx(loud / 4, rel=0.02)


@pytest.mark.parametrize("form", ["wav", "aac", "mp3", "opus", "flac"])
def test_a_complete_file_states_its_true_length(toys, form):
    data = speech(toys, f"[pause:2s]{SHORT}", form=form, stream=False)
    with av.open(io.BytesIO(data)) as file:
        stated_s, frames = file.duration / av.time_base, list(file.decode(audio=0))
    assert stated_s == pytest.approx(sum(f.samples / f.sample_rate for f in frames), abs=0.05)
    assert stated_s > 3
    if form == "wav":
        assert int.from_bytes(data[40:44], "little") == len(data) - 44


def test_voice_tags_and_aliases(toys):
    text = "One two. [voice:am_adam] Three. [voice:me]Four five. [voice:af_heart]Six."
    pcm = speech(toys, text, allow_voice_tags=True, voice_aliases={"me": "narrow"})
    parts = ("heart", "One two"), ("adam", "Three"), ("narrow", "Four five"), ("heart", "Six")
    assert heard(pcm, RATE) == by(*parts)
    assert heard(speech(toys, text), RATE) == by(("heart", "One two Three Four five Six"))
    assert heard(speech(toys, "Hi", "me", voice_aliases={"me": "am_adam"}), RATE) == by(
        ("adam", "Hi")
    )


def test_a_rate_multiplies_the_speed_until_the_next_tag(toys):
    def length(text, **fields):
        return len(speech(toys, text, allow_voice_tags=True, **fields))

    slow, usual = length(SHORT, speed=0.5), length(SHORT)
    assert length(f"[rate:0.25]{SHORT}", speed=2) == pytest.approx(slow, rel=0.02)
    assert length(f"[rate:0.5][voice:af_heart]{SHORT}") == usual < 0.7 * slow
    aliases = {"slow": {"voice": "af_heart", "rate": 0.5}}
    assert length(SHORT, voice="slow", voice_aliases=aliases) == slow


def test_ssml_voices_hold_until_they_are_closed(toys):
    text = (
        '<speak>One <voice name="am_adam">two <voice name="narrow">three</voice>'
        '<break time="1s"/>four</voice> five.</speak>'
    )
    pcm = speech(toys, text, ssml=True)
    parts = (
        ("heart", "One"),
        ("adam", "two"),
        ("narrow", "three"),
        ("adam", "four"),
        ("heart", "five"),
    )
    assert heard(pcm, RATE) == by(*parts) and len(pcm) > 2 * 2 * RATE
    wrapped = '<speak>\n  <voice name="am_adam">One.</voice>\n</speak>'
    assert heard(speech(toys, wrapped, ssml=True), RATE) == by(("adam", "One"))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"normalization_options": {"normalize": False}}, "normalization_options.normalize"),
        ({"normalization_options": {"url_normalization": False}}, "url_normalization"),
        ({"return_download_link": True}, "return_download_link"),
        ({"return_timing": True}, "return_timing"),
        ({"volume_multiplier": -1}, "volume_multiplier"),
        ({"lang_code": "e"}, "lang_code"),
        ({"text": "Hi. [voice:af_sky] Ho.", "allow_voice_tags": True}, "no voice 'af_sky'"),
        ({"text": "[rate:9] Ho.", "allow_voice_tags": True}, "rate"),
        ({"text": "a [voice:narrow] " * 1002, "allow_voice_tags": True}, "1,000 times"),
        ({"voice": "me", "voice_aliases": {"me": "/etc/af_x.bin"}}, "no voice"),
        ({"voice": "me", "voice_aliases": {"me": {"rate": 2}}}, "voice is missing"),
    ],
)
def test_what_cannot_be_honoured_is_named_before_any_sound(toys, fields, cause):
    with pytest.raises(BadRequestError, match=cause):
        speech(toys, **fields)


@pytest.mark.parametrize("stream", [True, False])
def test_captioned_speech(toys, stream):
    body = {"input": "One two. [voice:am_adam] Three.", "allow_voice_tags": True, "stream": stream}
    lines = post(toys, "/dev/captioned_speech", **body, response_format="wav").splitlines()
    objects = list(map(json.loads, lines))
    assert (len(objects) > 1) == stream and objects[0]["audio_format"] == "audio/wav"
    samples, _ = soundfile.read(io.BytesIO(b"".join(base64.b64decode(o["audio"]) for o in objects)))
    words = [word for each in objects for word in each["timestamps"]]
    assert [word["word"] for word in words] == ["One", "two.", "Three."]
    last = samples[round(words[-1]["start_time"] * RATE) : round(words[-1]["end_time"] * RATE)]
    assert heard(last, RATE) == by(("adam", "Three"))
    untimed = post(toys, "/dev/captioned_speech", **body, return_timestamps=False)
    assert json.loads(untimed.splitlines()[0])["timestamps"] is None


def test_dialogue(toys):
    turns = [{"voice": "am_adam", "text": "One two."}, {"voice_id": "narrow", "text": "Three."}]
    pcm = post(toys, "/dev/dialogue", turns=turns, response_format="pcm")
    assert heard(pcm, RATE) == by(("adam", "One two"), ("narrow", "Three"))
    paused = post(toys, "/dev/dialogue", inputs=turns, response_format="pcm", pause_between_turns=2)
    assert len(paused) - len(pcm) == pytest.approx(2 * 2 * RATE, abs=200)
    for body, cause in (
        ({}, "turns is missing"),
        ({"turns": turns, "pause_between_turns": 11}, "0 to 10"),
    ):
        with pytest.raises(BadRequestError, match=cause):
            post(toys, "/dev/dialogue", **body)


def test_the_lists_and_the_probe(toys):
    client = client_of(toys)
    assert client.models.retrieve("kokoro") in client.models.list().data
    with pytest.raises(NotFoundError):
        client.models.retrieve("gpt-4o")
    assert json.loads(toys.request("/v1/audio/voices?legacy=true")[1])["voices"][-1] == "narrow"
    assert json.loads(toys.request("/health", headers={})[1]) == {"status": "healthy"}


@pytest.fixture(scope="module")
def folder(kokoro_files, tmp_path_factory):
    """Kokoro's voices, one that no cache has yet, and a damaged one."""
    folder = shutil.copytree(kokoro_files, tmp_path_factory.mktemp("offered") / "my voices")
    styles = np.fromfile(folder / "am_adam.bin", "<f4")
    (styles + np.float32(np.random.default_rng(id(folder)).uniform(0, 1e-4))).tofile(
        folder / "am_new.bin"
    )
    (folder / "am_cut.bin").write_bytes(bytes(10))
    return folder


@pytest.fixture(scope="module")
def kokoro(folder):
    with served(f"--voice=kokoro:{folder}", "--precision=light", "--max-calls=2") as server:
        yield server


@pytest.mark.system
def test_a_folders_voices_are_listed_and_loaded_on_first_use(kokoro, folder):
    names = json.loads(kokoro.request("/v1/audio/voices?legacy=true")[1])["voices"]
    assert names[0] == "af_heart" and sorted(names) == sorted(f.stem for f in folder.iterdir())
    for voice in ("am_new", "bf_emma(2)+af_sky"):
        assert serving.says(SHORT, speech(kokoro, voice=voice), RATE)
    with kokoro.socket() as live:
        live.say("a", SHORT, voice="am_michael")
        assert serving.says(SHORT, serving.audio_of(live.until(type="done")))
    assert len(speech(kokoro, "你好。", "zf_xiaoxiao")) > RATE
    for voice in (str(folder / "af_sky.bin"), f"kokoro:{folder}/af_sky.bin", "../my voices/af_sky"):
        with pytest.raises(BadRequestError, match="no voice"):
            speech(kokoro, voice=voice)
    status, body = kokoro.request("/v1/audio/speech", {"input": "Hi", "voice": "am_cut"})
    assert status == 500 and b"am_cut.bin is damaged" in body


@pytest.mark.system
def test_lang_code_chooses_the_reading_whatever_the_voice(kokoro):
    english = speech(kokoro, SHORT, "ef_dora", lang_code="a")
    assert serving.says(SHORT, english, RATE)
    assert "seven" not in hear(samples_of(speech(kokoro, "It is 7.", lang_code="e")), RATE)


@pytest.mark.system
def test_phonemize_and_the_way_back(kokoro):
    def phonemes(text, **fields):
        return json.loads(post(kokoro, "/dev/phonemize", text=text, **fields))

    assert phonemes("Car, 2.") == {"phonemes": "kˈɑːɹ, tˈuː.", "tokens": []}
    assert phonemes("Car", language="b")["phonemes"] == "kˈɑː"
    assert phonemes("你好", language="z")["phonemes"] == "ni↓ xau↓"
    pcm = speech(kokoro, "The [cat](/hOtˈɛl/) is [pause:1.5s] closed.")
    assert (
        "hotel" in hear(samples_of(pcm), RATE) and longest_silence(samples_of(pcm), RATE)[1] > 1.3
    )


@pytest.mark.system
@pytest.mark.parametrize(
    ("flag", "cause"), [("kokoro:{}", "has no voices"), ("a=kokoro:{}", "no alias")]
)
def test_a_folder_that_cannot_be_offered(kokoro_files, tmp_path, flag, cause):
    voice = flag.format(kokoro_files if "=" in flag else tmp_path)
    done = run(BIN / "voicekit", "serve", "--port=0", "--precision=light", f"--voice={voice}")
    assert done.returncode == 1 and cause in done.stderr


def test_all_published_voices_are_offered_with_none_downloaded():
    names = catalog.offered(None)
    assert (
        names[0] == "af_heart" and len({*map(catalog.language_of, names)}) == 9 < len(names) == 54
    )
