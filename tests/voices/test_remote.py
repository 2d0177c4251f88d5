"""Remote voices, against our own server."""

import re

import pytest
import soundfile
from cartesia.types import GenerationRequest
from cartesia.types.websocket_client_event import CancelContextRequest
from elevenlabs.types import CloseContext, InitializeConnectionMulti, SendTextMulti

from bench import voices
from serving import KEY, LONG, SHORT, TEXT, Cable
from support import BIN, hear, run, until, wer
from toy import says
from voicekit import VoicekitError, speak
from voicekit.audio.clip import joined
from voicekit.models import tts
from voicekit.voices.remote import voice as remote
from voicekit.voices.remote.alignment import Alignment
from voicekit.voices.remote.vendors import Cartesia, ElevenLabs, Message, Timestamp


@pytest.fixture
def cable(server, monkeypatch):
    with Cable(server) as cable:
        for vendor in ("ELEVENLABS", "CARTESIA"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", cable.server.http)
            monkeypatch.setenv(f"{vendor}_API_KEY", KEY)
        yield cable


@pytest.fixture(params=["elevenlabs", "cartesia"])
def name(request, cable):
    return f"{request.param}:any"


def spoken(speech):
    audios = list(speech)
    return joined([a.array for a in audios]), [word for a in audios for word in a.words]


@pytest.mark.parametrize("policy", ["live", "sentence"])
def test_turns_share_one_socket(name, cable, policy):
    text = "The fee is **$12**. You can pay on March 5."
    samples, words = spoken(speak(iter(text), voice=name, policy=policy))
    assert says("The fee is twelve dollars. You can pay on March fifth.", samples, 22050)
    assert " ".join(word.text for word in words) == "The fee is $12 You can pay on March 5."
    times = [time for word in words for time in (word.start_s, word.end_s)]
    assert times == sorted(times) and 0.8 < times[-1] / (len(samples) / 22050) <= 1.01
    audio = tts(name).generate(SHORT, speed=1.1)
    assert says(SHORT, audio.array, 22050) and [w.text for w in audio.words] == SHORT.split()
    assert cable.connections == 1


def test_barge_in_cancels_and_keeps_the_socket(name, cable, server):
    speech = speak(LONG, voice=name)
    for audio in speech:
        if words := [word for word in audio.words if word.text == "corner"]:
            assert speech.interrupt(words[0].end_s) == "The night bus leaves from the corner"
    stream = tts(name).stream(LONG)
    next(stream)
    stream.close()
    finished = server.metric("rtf_count")
    until(lambda: server.metric("open_streams") == 0)
    assert server.metric("rtf_count") == finished  # it was cancelled, and did not run to its end
    assert says(SHORT, spoken(speak(SHORT, voice=name))[0], 22050) and cable.connections == 1


def test_drops_repeat_and_lose_nothing(name, cable):
    cable.cut_after = [70_000, 300, 0, 140_000]
    samples, words = spoken(speak(TEXT, voice=name))
    assert cable.connections == 5
    assert [word.text for word in words] == TEXT.split() and says(TEXT, samples, 22050)
    assert len(samples) == pytest.approx(len(speak(TEXT, voice=name).audio().array), abs=500)
    cable.cut()  # between turns
    assert says(SHORT, spoken(speak(SHORT, voice=name))[0], 22050)


def test_a_service_that_stays_silent_is_given_up(name, cable, monkeypatch):
    voice = tts(name)
    monkeypatch.setattr(remote, "QUIET_S", 0.2)
    monkeypatch.setattr(remote, "RETRY_AFTER_S", ())
    cable.flowing.clear()
    with pytest.raises(VoicekitError, match=r"sent nothing for 0\.2 s: check the network"):
        list(speak(SHORT, voice=voice))
    cable.flowing.set()


def test_errors_name_the_setting(name, monkeypatch, closed_port):
    prefix = name.split(":")[0].upper()
    with pytest.raises(VoicekitError, match=r"refused the text: .*100,000 characters"):
        tts(name).generate("a" * 100_001)
    for setting, value, cause in [
        ("API_KEY", "wrong", f"HTTP 401.*check {prefix}_API_KEY"),
        ("BASE_URL", f"http://127.0.0.1:{closed_port}", f"cannot reach.*{prefix}_BASE_URL"),
        ("API_KEY", "", f"set {prefix}_API_KEY"),
        ("BASE_URL", "nonsense", "must be a URL"),
    ]:
        monkeypatch.setenv(f"{prefix}_{setting}", value)
        with pytest.raises(VoicekitError, match=cause):
            tts(name)


def test_say(cable, tmp_path):
    flags = ["--voice=cartesia:any", "--stats", "-o", tmp_path / "a.wav"]
    done = run(BIN / "voicekit", "say", SHORT, *flags)
    assert "policy clause; backend cartesia" in done.stderr
    assert says(SHORT, *soundfile.read(tmp_path / "a.wav"))


@pytest.mark.parametrize("vendor", ["elevenlabs", "cartesia"])
def test_a_real_voice_behind_the_service(real_server, vendor, monkeypatch):
    monkeypatch.setenv(f"{vendor.upper()}_BASE_URL", real_server.http)
    monkeypatch.setenv(f"{vendor.upper()}_API_KEY", KEY)
    samples, words = spoken(speak(SHORT, voice=f"{vendor}:any"))
    assert wer(SHORT, hear(samples, 22050)) <= 0.15 and [w.text for w in words] == SHORT.split()


def test_the_benchmark(cable, capsys):
    voices.main(["elevenlabs:any"], replies=["Good morning."])
    assert re.search(r"elevenlabs:any, sentence +\| \d+ / \d+ / \d", capsys.readouterr().out)


def test_the_messages_are_the_sdks_types(cable):
    eleven, cartesia = ElevenLabs("x"), Cartesia("x")
    kinds = [InitializeConnectionMulti, SendTextMulti, CloseContext]
    messages = [*eleven.say("c", "Hi", 1.1), *cartesia.say("c", "Hi", 1.1), cartesia.cancel("c")]
    for kind, sent in zip([*kinds, GenerationRequest, CancelContextRequest], messages, strict=True):
        parsed = kind.model_validate(sent)
        assert not parsed.model_extra
        assert parsed.model_dump(by_alias=True, exclude_unset=True) == sent


@pytest.mark.parametrize("times_from_chunk", [False, True])
def test_after_a_drop_the_start_of_a_word_is_not_said_again(times_from_chunk):
    def take(seconds, *timestamps, done=False):
        pcm = bytes(2 * round(seconds * 22050))
        audio = alignment.take(Message("c", pcm, tuple(Timestamp(*t) for t in timestamps), done))
        return round(len(audio.array) / 22050, 2), [round(w.start_s, 2) for w in audio.words]

    alignment = Alignment("Go home now", times_from_chunk)
    assert take(0.5, ("Go", 0, 0.2), ("ho", 0.3, 0.5)) == (0.5, [0])
    assert alignment.rest() == "home now"
    assert take(0.04) == (0, [])
    assert alignment.rest() == "home now"
    assert take(0.4, ("home", 0.1, 0.6)) == (0.1, [0.3])
    assert alignment.rest() == "home now"
    # This time the word is shorter than what has been given of it. The next one stays whole.
    assert take(0.6, ("home", 0, 0.2), ("now", 0.2, 0.6), done=True) == (0.4, [0.6])


def test_late_timestamps_odd_bytes_and_missing_timestamps():
    alignment = Alignment("Go — on, now please", times_from_chunk=False)
    assert len(alignment.take(Message("c", bytes(22051))).array) == 11025
    audio = alignment.take(
        Message("c", bytes(1), (Timestamp("Go", 0, 0.2), Timestamp("on", 0.3, 0.9)))
    )
    assert [word.text for word in audio.words] == ["Go", "—", "on,"]
    assert alignment.rest() == "on, now please"
    audio = alignment.take(Message("c", bytes(44100), (Timestamp("on", 0, 0.3),), done=True))
    assert [word.text for word in audio.words] == ["now", "please"]
