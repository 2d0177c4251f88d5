"""Imports go one way, each thing has one name, and the public surface is the documented one."""

import ast
import graphlib
import re
import tomllib
from collections import Counter

import pytest

import voicekit
from serving import KEY
from support import ROOT, python
from voicekit.text.languages import CJK_PACKS, PACKS

PACKAGE = ROOT / "tts/voicekit"
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
SHARED = {"errors", "types", "files", "language", "model_files", "onnx_graphs", "process"}
INTERFACE = {"voices.blends", "voices.budget", "voices.names", "voices.stream", "voices.voice"}
LOCAL = {"audio", "nn", "voices.phonemes", "voices.splicing", *INTERFACE}
FAMILIES = ("kokoro", "piper", "remote")
LOADING = {"models", "voices.families", *INTERFACE}
# Each part, and the parts that it may import besides itself and SHARED. The longest name counts.
ALLOWED = {
    **dict.fromkeys(SHARED | {"audio", "nn", "text"}, frozenset()),
    "chat": {"text"},
    "recognizer": {"audio"},
    "llm": {"chat"},
    "voices": {"audio", "text"},
    "voices.splicing": LOCAL,
    "voices.piper": LOCAL,
    "voices.kokoro": LOCAL,
    "voices.remote": {"audio", *INTERFACE},
    "voices.families": {"nn.backend", "voices"},
    "models": {"recognizer", *LOADING},
    "speech": {"audio", "chat.chunks", "text", "models", *INTERFACE},
    "listening": {"audio"},
    "vad": {"audio", "listening", "speech"},
    "phone": {"audio", "listening", "speech"},
    "integrations": {"audio", "speech", "text.lexicon"},
    "webrtc": {"audio", "speech"},
    "server": {"audio", "listening", "llm", "speech", "text", "webrtc", *LOADING},
    "cli": {"audio", "chat", "listening", "llm", "server", "speech", *LOADING},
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
            may = any(within(name, other) for other in allowed)
            if ours and (not may or any(within(name, family) for family in families)):
                wrong.append(f"{module} imports {name}")
    assert wrong == []


def test_the_lab_stands_on_the_library_alone():
    files = [*(ROOT / "tts").glob("*.py"), *(ROOT / "tts/lab").glob("*.py")]
    packages = {name.split(".")[0] for path in files for name in imported(path)}
    assert "voicekit" in packages and not packages & {"bench", "training"}


def test_there_is_no_circle_between_modules_late_and_type_only_imports_included():
    def module_of(name):
        return name if name in MODULES or "." not in name else module_of(name.rpartition(".")[0])

    graph = {name: set(map(module_of, imported(path))) - {name} for name, path in MODULES.items()}
    packs = {f"voicekit.text.languages.{code}" for code in (*PACKS, *CJK_PACKS)}
    graph["voicekit.text.languages"] |= packs
    assert "voicekit.text.lexicon" in graph["voicekit.voices.voice"]  # a late one
    graphlib.TopologicalSorter(graph).prepare()


def test_only_public_modules_lie_outside_a_folder():
    public = "__init__ __main__ errors llm models types vad webrtc"
    assert sorted(path.stem for path in PACKAGE.glob("*.py")) == public.split()


def test_no_two_classes_share_a_name_but_for_the_same_part_of_two_families():
    names = Counter(
        node.name
        for module, path in MODULES.items()
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.ClassDef) and node.name[0] != "_"
        if not within(module, "voicekit.voices.kokoro")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_each_word_list_that_is_named_exists_and_each_one_is_used():
    """They are attributes that mypy cannot check."""
    kinds = {"words": "words", "nouns": "words", "tables": "tables", "rows": "rows"}
    files = {path: tomllib.loads(path.read_text()) for path in PACKAGE.rglob("*.toml")}
    del files[PACKAGE / "text/pronunciation/homographs.toml"]  # it is read as a whole
    kept = {(kinds[kind], name) for file in files.values() for kind in file for name in file[kind]}
    users = [*(PACKAGE / "text").rglob("*.py"), PACKAGE / "voices/phonemes/ipa.py"]
    users.append(PACKAGE / "listening/murmurs.py")
    code = "".join(path.read_text() for path in users).replace("TAGS.", "words.")
    named = set(re.findall(r"\b(words|tables|rows)\.([a-z_]+)\b(?!\()", code))
    assert named ^ kept == {("words", "calendar")}  # which is made of the months and the days


def test_a_remote_voice_loads_neither_piper_nor_a_runtime(server):
    code = """
import sys, voicekit
print(len(list(voicekit.speak("Hello.", voice="cartesia:any").frames())) > 10)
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
