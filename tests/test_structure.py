"""Imports go one way, the public surface is the documented one, and a family is a plug-in."""

import ast
import re

import pytest

import voicekit
from serving import KEY
from support import ROOT, python

PACKAGE = ROOT / "tts/voicekit"
SHARED = {"ctrl_c", "decoding", "errors", "files", "host", "locales", "machine", "reading"}
SHARED |= {"types"}
INTERFACE = {"voices.cost", "voices.stream", "voices.voice", "runtime.slots"}
LOCAL = {"audio", "nn", "runtime", "voices.engine", "voices.local", "voices.phonemizer", *INTERFACE}
FAMILIES = ("kokoro", "piper", "remote")
DOOR = {"models", "voices.families"}
# Each part, and the parts that it may import besides itself and SHARED. The longest name counts.
ALLOWED = {
    **dict.fromkeys(SHARED | {"audio", "text"}, frozenset()),
    "runtime": set(),
    "nn": {"runtime"},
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
    assert set(re.findall(r"`voicekit\.(\w+)", docs)) == set(voicekit.__all__)
    speech = voicekit.speak("Hi.", voice=voice)
    public = {name for name in dir(speech) if not name.startswith("_")}
    assert set(re.findall(r"`speech\.(\w+)", docs)) == public
    [audio, *_] = speech
    kinds = voicekit.Speech, voicekit.Audio, voicekit.Word, voicekit.Event
    assert tuple(map(type, (speech, audio, audio.words[0], speech.events[0]))) == kinds
    assert (voice.sample_rate, voice.language[:2], voice.speaker_names) == (22050, "en", ())
    with pytest.raises(voicekit.InputError):
        voicekit.speak(5)
