"""Which voice and speaker a request gets."""

import json
import sys

import numpy as np
import pytest
import soxr
from cartesia import APIStatusError, Cartesia
from elevenlabs import ElevenLabs
from elevenlabs.core import ApiError
from openai import BadRequestError, OpenAI
from wyoming.info import Describe, Info
from wyoming.tts import Synthesize, SynthesizeVoice

from serving import CARTESIA, KEY, in_process, samples_of, served, wyoming_events, wyoming_pcm
from support import BIN, VOICES, run, snr_db
from toy import COMMAND, Toy, says
from voicekit import InputError, speak
from voicekit.models import tts
from voicekit.server.service import Service
from voicekit.server.voices import Served, VoiceFlag, in_regions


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
        (["--voice=a=cartesia:any"], "a remote voice"),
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

        names = ("alloy", "echo", "mine", "default")
        assert [speaker(openai(name), 24000) for name in names] == [0, 1, 1, 1]
        for name, wanted, sid in [
            *(("mine", None, 1), ("mine", "0", 0), ("alloy", None, 0)),
            *(("alloy", "p239", 1), ("alloy", "1", 1)),
        ]:
            assert speaker(wyoming(name, wanted), 22050) == sid
        [program] = Info.from_event(*wyoming_events(server.wyoming_port, [Describe()], "info")).tts
    listed = {voice.name: [each.name for each in voice.speakers] for voice in program.voices}
    assert listed == {"mine": ["p239", "0"], "alloy": ["0", "p239"], "echo": ["p239", "0"]}


@pytest.fixture
def polyglot():
    voices = [Toy(f"{locale}-x-low") for locale in ("en_US", "es_ES", "es_MX")]
    for each in voices:
        each.language, each._locale = each.name[:2], each.name[:5]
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


def spanish():
    (voice := Toy()).language, voice._locale = "es", "es_ES"
    return voice


def test_each_protocols_region_chooses_the_readings():
    pesos, dollars = "mil doscientos cincuenta pesos", "mil doscientos cincuenta dólares"
    with in_process(Service([spanish()], 4, KEY)) as server:
        cartesia = Cartesia(base_url=server.http, api_key=KEY).tts
        assert says(
            pesos, cartesia.generate(**CARTESIA, transcript="$1,250", locale="es-MX").read()
        )
        assert says(dollars, cartesia.generate(**CARTESIA, transcript="$1,250").read())
        convert = ElevenLabs(base_url=server.http, api_key=KEY).text_to_speech.convert
        pcm = convert("any", text="$1,250", language_code="es-MX", output_format="pcm_16000")
        assert says(pesos, b"".join(pcm))
        create = OpenAI(base_url=f"{server.http}/v1", api_key=KEY).audio.speech.create
        for code, said in (("es-mx", pesos), ("e", dollars)):
            fields = {"response_format": "pcm", "extra_body": {"lang_code": code}}
            assert says(
                said, create(model="x", voice="any", input="$1,250", **fields).read(), 24000
            )


def test_the_language_flag_gives_its_voices_a_region():
    voices = in_regions([Served.of(Toy()), Served.of(spanish())], ["es-MX"])
    assert [each.voice.pronounce("$2")[0].spoken for each in voices] == ["two dollars", "dos pesos"]
    with pytest.raises(InputError, match="no voice speaks de-CH"):
        in_regions(voices, ["de-CH"])
    with served("--language=en-GB", "--max-calls=1", voicekit=COMMAND) as server:
        for fields, said in (({}, "the third of April"), ({"locale": "en-US"}, "March fourth")):
            body = {**CARTESIA, "transcript": "03/04/2027", **fields}
            assert says(f"{said} twenty twenty seven", server.request("/tts/bytes", body)[1])


def test_a_named_voice_of_another_language_is_logged_once_and_counted(polyglot, caplog):
    with in_process(polyglot) as server:
        for language in ("es", "es", "en"):
            body = {**CARTESIA, "transcript": "Hi", "language": language, "voice": "en_US-x-low"}
            assert server.request("/tts/bytes", body)[0] == 200
        assert server.metric("language_mismatches_total") == 2
    [warning] = caplog.messages
    assert "language es named en_US-x-low" in warning


@pytest.mark.parametrize(
    "name", ["", "Default", "cedar", "21m00Tcm4TlvDq8ikWAM", "f786b574-daa5-4673-aa0c-cbe3e8534c02"]
)
def test_a_hosted_services_name_gets_the_default(polyglot, name):
    assert polyglot.voices.choose(name).name == "en_US-x-low"


def test_any_other_name_or_language_is_each_clients_error(polyglot):
    listed = r"en_US-x-low \(en_US\), es_ES-x-low"
    with in_process(polyglot) as server:
        speech = OpenAI(base_url=f"{server.http}/v1", api_key=KEY).audio.speech
        with pytest.raises(BadRequestError, match=f"no voice 'af_bella'.*{listed}") as caught:
            speech.create(model="tts-1", voice="af_bella", input="Hi")
        assert caught.value.request_id
        convert = ElevenLabs(base_url=server.http, api_key=KEY).text_to_speech.convert
        with pytest.raises(ApiError, match=f"no voice speaks .?'de.?'.*{listed}"):
            list(convert("any", text="Hi", language_code="de"))
        cartesia = Cartesia(base_url=server.http, api_key=KEY).tts
        with pytest.raises(APIStatusError, match="voice_not_found"):
            cartesia.generate(**CARTESIA | {"voice": "en_US-x-high"}, transcript="Hi")
        spanish = cartesia.generate(**CARTESIA, transcript="Hi", locale="es-MX").read()
        assert says("Hi", spanish, name="es_MX-x-low")


def test_an_unknown_speaker_is_an_error(server):
    sent = [Synthesize("Hi", SynthesizeVoice(VOICES[0], speaker="bob"))]
    [error] = wyoming_events(server.wyoming_port, sent, "error")
    assert "no speaker 'bob'" in error.data["text"]


def test_kokoros_bare_name_and_a_listed_id_reach_their_voices():
    voices = [Toy("first"), Toy("kokoro:af_bella"), Toy("third")]
    (service := Service(key=KEY)).start(
        [*map(Served.of, voices[:2]), Served.of(voices[2], "", "0")], 4
    )
    with in_process(service) as server:
        client = ElevenLabs(base_url=server.http, api_key=KEY)
        client.text_to_speech._ws_base_url = server.ws
        *_, listed = client.voices.search().voices
        for name, wanted in (("af_bella", "kokoro:af_bella"), (listed.voice_id, "third")):
            options = {"output_format": "pcm_16000", "voice_settings": None}
            pcm = client.text_to_speech.convert_realtime(name, text=iter(["Hi "]), **options)
            assert says("Hi", b"".join(pcm), name=wanted)
    assert listed.name == "third#0"


def test_a_bare_name_is_kokoros_in_the_library_too():
    with pytest.raises(InputError, match=r"unknown Kokoro voice 'af_bela'.*af_bella"):
        tts("af_bela")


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
