"""Imports go one way, the public surface is the documented one, and a family is a plug-in."""

import ast
from itertools import accumulate

import numpy as np
import pytest

import voicekit
from serving import KEY, audio_of, in_process
from support import ROOT, python
from voicekit.runtime.slots import CoreSlots
from voicekit.server.service import Service
from voicekit.voices.cost import CostModel
from voicekit.voices.stream import StreamState
from voicekit.voices.voice import Voice

PACKAGE = ROOT / "tts/voicekit"
SHARED = {"ctrl_c", "decoding", "errors", "files", "host", "locales", "machine", "reading"}
INTERFACE = {"voices.cost", "voices.stream", "voices.voice", "runtime.slots"}
LOCAL = {"audio", "runtime", "voices.engine", "voices.local", "voices.phonemizer", *INTERFACE}
FAMILIES = ("kokoro", "piper", "remote")
DOOR = {"models", "voices.families"}
# Each part, and the parts that it may import besides itself and SHARED. The longest name counts.
ALLOWED = {
    **dict.fromkeys(SHARED | {"audio", "text"}, frozenset()),
    "runtime": {"audio"},
    "recognizer": {"audio", "runtime"},
    "chat": {"runtime"},
    "llm": {"chat"},
    "voices": {"audio", "runtime", "text"},
    "voices.piper": {"voices.families", "voices.ids", *LOCAL},
    "voices.kokoro": LOCAL,
    "voices.remote": {"audio", *INTERFACE},
    "voices.families": {"voices"},
    "models": {"recognizer", "voices.families", "voices.voice"},
    "speech": {"audio", "text", "models", *INTERFACE},
    "activity": {"audio"},
    "vad": {"activity", "audio", "speech"},
    "phone": {"activity", "audio", "speech"},
    "integrations": {"models", "text.lexicon", "voices.voice"},
    "webrtc": {"audio", "speech"},
    "server": {"audio", "llm", "speech", "text", "vad", "webrtc", *DOOR, *INTERFACE},
    "cli": {"activity", "audio", "chat", "llm", "phone", "server", "speech", "vad", *DOOR},
}


def within(module, part):
    return f"{module}.".startswith(f"{part}.")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_go_one_way():
    wrong = []
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*")):
        module = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        part = max((part for part in ALLOWED if within(module, part)), key=len)
        allowed = [f"voicekit.{other}" for other in {part, *SHARED, *ALLOWED[part]}]
        families = [f"voicekit.voices.{name}" for name in FAMILIES] * (part == "voices")
        for name in imported(path):
            ours = name.split(".")[0] in ("voicekit", "lab", "bench")
            ours &= (part, name) != ("integrations", "voicekit")  # the public API
            may = any(within(name, other) for other in allowed)
            if ours and (not may or any(within(name, family) for family in families)):
                wrong.append(f"{module} imports {name}")
    assert wrong == []


def test_a_remote_voice_loads_neither_piper_nor_a_runtime(server):
    code = """
import sys, voicekit
print(len(list(voicekit.speak("Hello.", voice="cartesia:x").frames())) > 10)
print([name for name in sys.modules if {"piper", "onnxruntime", "onnx"} & set(name.split("."))])
"""
    done = python(code, env={"CARTESIA_BASE_URL": server.http, "CARTESIA_API_KEY": KEY})
    assert done.stdout == "True\n[]\n", done.stderr


def test_the_public_names_are_the_documented_ones(voice):
    docs = (ROOT / "docs/api.md").read_text()
    assert all(f"voicekit.{name}" in docs for name in voicekit.__all__)
    speech = voicekit.speak("Hi.", voice=voice)
    assert all(f"speech.{name}" in docs for name in dir(speech) if not name.startswith("_"))
    [audio, *_] = speech
    kinds = voicekit.Speech, voicekit.Audio, voicekit.Word, voicekit.Event
    assert tuple(map(type, (speech, audio, audio.words[0], speech.events[0]))) == kinds
    assert (voice.sample_rate, voice.language[:2], voice.speaker_names) == (22050, "en", ())
    with pytest.raises(voicekit.InputError):
        voicekit.speak(5)


class Beeper(Voice):
    """A third family: each word is a tenth of a second at a level that shows its length."""

    name, sample_rate, language, backend, can_join = "beeper", 16000, "en", "numpy", True
    cost, slots = CostModel(0.01, 1e-5, 0, 0, 0), CoreSlots(1)

    def open_stream(self, style, stopped):
        return Beeps()

    def _windows(self, text, style, hurry):
        yield voicekit.Audio(beeps(text.split()), self.sample_rate)


def beeps(words):
    return np.repeat(np.float32([len(word) / 100 for word in words]), 1600)


class Beeps:
    at = 0

    def encode(self, order):
        self.order, self.fresh = order, True

    @property
    def state(self):
        order, done = self.order, self.at // 1600
        stops = accumulate([1600 - self.at % 1600] + [1600] * (order.safe - done - 1))
        stops_s = [stop / 16000 for stop in stops] * (done < order.safe)
        begun = -(-self.at // 1600)
        return StreamState(order.readings, order.final, begun, begun > done, stops_s, self.fresh)

    @property
    def finished(self):
        return self.order.final and not self.state.stops_s

    def times_s(self, index):
        return index / 10, (index + 1) / 10

    def render(self, seconds):
        start, self.at, self.fresh = self.at, self.at + round(seconds * 16000), False
        return beeps([reading.text for reading in self.order.readings])[start : self.at]

    def release(self):
        return beeps([])

    def close(self):
        pass


def test_a_new_family_needs_no_change_to_speech_or_the_server():
    speech = voicekit.speak(voice=Beeper())
    speech.write("Pay $5 by the")
    audios = iter(speech)
    first = next(audios)
    speech.write(" gate.")
    speech.end()
    audios = [first, *audios]
    expected = beeps(["Pay", "five dollars", "by", "the", "gate."])
    assert [word.text for a in audios for word in a.words] == ["Pay", "$5", "by", "the", "gate."]
    assert np.array_equal(np.concatenate([a.array for a in audios])[100:], expected[100:])

    with in_process(Service([Beeper()], 1)) as server, server.socket() as client:
        client.say("a", "Pay $5 by the gate.")
        samples = np.frombuffer(audio_of(client.until(type="done")), "<i2") / 32767
    assert samples[100:] == pytest.approx(expected[100:], abs=1e-4)
