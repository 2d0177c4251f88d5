"""Which voice and speaker a request gets."""

import json
import sys

import numpy as np
import pytest
import soxr
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from serving import CARTESIA, KEY, in_process, samples_of, served, wyoming_events, wyoming_pcm
from support import BIN, VOICES, run, snr_db
from toy import Toy
from voicekit import speak
from voicekit.models import tts
from voicekit.server.service import Service
from voicekit.server.voices import VoiceFlag


@pytest.mark.parametrize(
    ("given", "parts"),
    [
        ("alloy=kokoro:af_heart", ("alloy", "kokoro:af_heart", "")),
        ("My Voice=en_GB-vctk-medium#p239", ("My Voice", "en_GB-vctk-medium", "p239")),
        ("en_GB-vctk-medium#3", ("", "en_GB-vctk-medium", "3")),
        ("/data/epoch=9#2.onnx", ("", "/data/epoch=9#2.onnx", "")),
        ("a=/data/epoch=9.onnx#b", ("a", "/data/epoch=9.onnx", "b")),
        ("epoch=9.onnx", ("", "epoch=9.onnx", "")),
    ],
)
def test_the_flag(given, parts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "epoch=9.onnx").touch()
    assert VoiceFlag.parse(given) == parts


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--voice=a=x", "--voice=a=y"], "the alias 'a' to 2 voices"),
        (["--voice=a=cartesia:x"], "a remote voice"),
        ([f"--voice=a={VOICES[0]}#bob", "--variation=0"], "has no speaker 'bob'"),
        (["--zeroconf"], "add --wyoming-port"),
    ],
)
def test_wrong_flags(flags, message):
    done = run(BIN / "voicekit", "serve", "--port=0", *flags)
    assert done.returncode == 1 and message in done.stderr


def test_any_protocol_reaches_any_speaker(two_speakers):
    voice = tts(two_speakers, variation=0)
    takes = [speak("Hello.", voice=voice, sid=sid).audio().array for sid in (0, 1)]

    def speaker(pcm, rate):
        """The nearer one, since samples differ a little with the windows' timing."""
        samples = soxr.resample(samples_of(pcm), rate, 22050)[:6000]
        return np.argmax([snr_db(take[:6000], samples) for take in takes])

    flags = [f"--voice={two_speakers}", f"--voice=alloy={two_speakers}#0"]
    with served(*flags, f"--voice=echo={two_speakers}#p239", "--max-calls=4") as server:

        def openai(voice):
            body = {"input": "Hello.", "voice": voice, "response_format": "pcm"}
            return server.request("/v1/audio/speech", body)[1]

        def wyoming(name, speaker=None):
            sent = [Synthesize("Hello.", SynthesizeVoice(name, speaker=speaker))]
            return wyoming_pcm(wyoming_events(server.wyoming_port, sent, "audio-stop"))

        names = ("alloy", "echo", "mine", "unknown")
        assert [speaker(openai(name), 24000) for name in names] == [0, 1, 1, 1]
        for name, wanted, sid in [
            *(("mine", None, 1), ("mine", "0", 0), ("alloy", None, 0)),
            *(("alloy", "p239", 1), ("alloy", "1", 1), ("alloy", "unknown", 0)),
        ]:
            assert speaker(wyoming(name, wanted), 22050) == sid
        [program] = Info.from_event(*wyoming_events(server.wyoming_port, [Describe()], "info")).tts
    listed = {voice.name: [each.name for each in voice.speakers] for voice in program.voices}
    assert listed == {"mine": ["p239", "0"], "alloy": ["0", "p239"], "echo": ["p239", "0"]}


@pytest.fixture
def polyglot():
    voices = [Toy(f"{locale}-x-low") for locale in ("en_US", "es_ES", "es_MX")]
    for each in voices:
        each.locale = each.name[:5]
    return Service(voices, 4, KEY)


@pytest.mark.parametrize(
    ("name", "language", "chosen"),
    [
        ("", "", "en_US"),
        ("any", "auto", "en_US"),
        ("any", "es", "es_ES"),
        ("any", "es-MX", "es_MX"),
        ("any", "ES_ar", "es_ES"),
        ("en_US-x-low", "es", "en_US"),
        ("any", "e", "en_US"),
    ],
)
def test_a_language_picks_a_voice_when_none_is_named(polyglot, name, language, chosen):
    assert polyglot.voices.choose(name, language).name == f"{chosen}-x-low"


def test_a_mismatch_is_logged_once_and_counted(polyglot, caplog):
    with in_process(polyglot) as server:
        for language in ("de", "de", "es", "en"):
            body = {**CARTESIA, "transcript": "Hi", "language": language}
            assert server.request("/tts/bytes", body)[0] == 200
        body = {"text": "Hi", "language_code": "de"}
        assert server.request("/v1/text-to-speech/any", body)[0] == 200
        assert server.metric("language_mismatches_total") == 3
    [warning] = caplog.messages
    assert "language de got en_US-x-low" in warning


DISCOVER = """
import json, subprocess, sys, threading
from zeroconf import ServiceBrowser, Zeroconf
for line in ("link set lo up", "link add one type veth peer name two", "link set one up",
             "link set two up", "addr add 10.9.8.7/24 dev one", "route add default dev one"):
    subprocess.run(["ip", *line.split()], check=True)
flags = "--host=0.0.0.0 --wyoming-port=10200 --allow-keyless --zeroconf --max-calls=1 --variation=0"
with subprocess.Popen([sys.argv[1], "serve", *flags.split()], stdout=subprocess.PIPE) as server:
    try:
        server.stdout.readline()
        names, changed = [], threading.Semaphore(0)
        def note(name, state_change, **_):
            if state_change.name != "Updated":
                names.append((name, state_change.name)), changed.release()
        with Zeroconf() as zeroconf:
            ServiceBrowser(zeroconf, "_wyoming._tcp.local.", [note])
            changed.acquire(timeout=30)
            found = zeroconf.get_service_info("_wyoming._tcp.local.", names[0][0])
            server.terminate()
            changed.acquire(timeout=30)
        print(json.dumps([found.parsed_addresses(), found.port, [change for _, change in names]]))
    finally:
        server.kill()
"""


@pytest.mark.system
def test_home_assistant_can_discover_it(voice):
    """In a network namespace of its own, so that nothing is announced anywhere else."""
    alone = "unshare", "--map-root-user", "--net"
    done = run(*alone, sys.executable, "-c", DISCOVER, BIN / "voicekit", timeout=180)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [["10.9.8.7"], 10200, ["Added", "Removed"]]
