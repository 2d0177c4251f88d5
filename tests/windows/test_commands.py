"""The commands, as a user of Windows runs them. Linux's recognizer listens to what they make."""

import json
import re
import shutil
import urllib.request

import numpy as np
import openai
import pytest
import soundfile

import wine
from serving import SHORT, TEXT, decoded, says
from support import VOICES, until
from voicekit.voices.piper import catalog
from wine import PYTHON, VOICE_LLM, VOICEKIT, succeeded

# A voice takes half of the cores. The second thread belongs to the kernel.
SAY_WITH_CORES = """
import os, sys, threading
os.cpu_count = lambda cores=int(sys.argv.pop(1)): cores
from voicekit.__main__ import main
from voicekit.nn.cpu import program
assert main() == 0 and "site-packages" in program.__file__
print(1 + any(thread.name.startswith("kernel") for thread in threading.enumerate()))
"""


def heard_as(text, file):
    return says(text, *soundfile.read(file))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("family", ["piper", "kokoro"])
def test_say(family, threads, folder, kokoro_files):
    voice = f"--voice=kokoro:{wine.path(shutil.copy(kokoro_files / 'af_heart.bin', folder))}"
    flags = [voice, "--precision=light"] if family == "kokoro" else []
    say = "say", TEXT, *flags, "--stats", "-o", folder / "ça va.wav"
    succeeded(wine.run(VOICEKIT, "prepare") if family == "piper" else wine.run(VOICEKIT, *say))
    done = wine.run(PYTHON, "-c", SAY_WITH_CORES, 2 * threads, *say)
    assert int(succeeded(done)) == threads and b"float32" not in done.stderr
    assert heard_as(TEXT, folder / "ça va.wav")


def test_a_drives_colon_in_a_voice_and_in_a_blend(folder, kokoro_files):
    for file in catalog.locate(VOICES[0]):
        shutil.copy(file, folder)
    heart, bella = (
        wine.path(shutil.copy(kokoro_files / f"af_{name}.bin", folder))
        for name in ("heart", "bella")
    )
    for voice in (wine.path(folder / f"{VOICES[0]}.onnx"), f"kokoro:{heart}:60,{bella}:40"):
        flags = "--voice", voice, "--precision=light", "-o", folder / "a.flac"
        succeeded(wine.run(VOICEKIT, "say", SHORT, *flags))
        assert heard_as(SHORT, folder / "a.flac")


def test_pipes_carry_utf8_and_raw_audio():
    done = wine.run(
        VOICEKIT, "say", "-o-", "--sample-rate=16000", input="The old church is at 5°.\r\n".encode()
    )
    assert says("The old church is at five degrees", done.stdout)
    assert "θ" in succeeded(wine.run(VOICEKIT, "explain", "three"))
    assert "声" in wine.run(VOICEKIT, "say", "-f", "声.txt").stderr.decode()
    assert VOICES[0] in succeeded(wine.run(VOICEKIT, "voices"))
    succeeded(wine.run("cmd", "/c", VOICEKIT.name, "say", "Hi", "-o-", ">NUL", cwd=wine.SCRIPTS))


def test_a_reader_that_leaves_is_no_error():
    with wine.started(VOICEKIT, "say", TEXT * 20, "-o-") as process:
        process.stdout.read(100)
        process.stdout.close()
        assert process.wait(60) == 141 and process.stderr.read() in (b"", wine.NO_DISPLAY)


def test_a_file_from_notepad_with_captions(folder):
    (folder / "a.txt").write_text(f"{SHORT}\r\n", "utf-16")
    flags = "-o", folder / "a.mp3", "--captions", folder / "a.srt"
    succeeded(wine.run(VOICEKIT, "say", "-f", folder / "a.txt", *flags))
    assert heard_as(SHORT, folder / "a.mp3") and SHORT in (folder / "a.srt").read_text()


def test_a_file_that_is_open_elsewhere_is_left_as_it_was(folder):
    (folder / "a.wav").write_text("old")
    code = "import subprocess, sys; held = open('a.wav'); sys.exit(subprocess.call(sys.argv[1:]))"
    done = wine.run(PYTHON, "-c", code, VOICEKIT, "say", "Hi", "-o", "a.wav", cwd=folder)
    assert done.returncode == 1 and b"open in another program" in done.stderr
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"a.wav": "old"}


def test_a_cache_is_rebuilt_while_its_files_are_open(folder):
    code = """
import shutil, subprocess, sys, voicekit
from voicekit.model_files import cache
voice = voicekit.models.tts()
held = [file.open("rb") for file in cache.root().glob("*/*") if file.suffix in (".o", ".onnx")]
shutil.rmtree(cache.root(), ignore_errors=True)
assert len(held) > 1 and any(cache.root().iterdir())
subprocess.check_call(sys.argv[1:])
voicekit.speak(sys.argv[3], voice=voice).save("first.wav")
"""
    say, env = (VOICEKIT, "say", SHORT, "-o", "second.wav"), {"VOICEKIT_CACHE": "cache"}
    done = wine.run(PYTHON, "-c", code, *say, cwd=folder, env=env)
    assert (succeeded(done), done.stderr) == ("", b"")
    assert heard_as(SHORT, folder / "first.wav") and heard_as(SHORT, folder / "second.wav")


def test_ctrl_c_ends_a_wait_for_text_and_leaves_no_file(folder):
    with wine.Console(VOICEKIT, "say", "-o", folder / "a.wav") as console:
        until(lambda: any(folder.iterdir()))
        console.type("\x03")
        assert console.status() == 130
    assert not any(folder.iterdir())


def test_what_is_typed_in_a_console_is_played(device):
    """Wine's console drops Ctrl-Z, so this ends with Ctrl-C."""
    wine.stop()  # so that Wine looks for sound devices again
    wine.start()
    with wine.Console(VOICEKIT, "say") as console:
        console.wait_for("Ctrl-Z")
        console.wait_until_read()
        console.type("The old church is at 5°.\r\r")
        until(lambda: device().any() and not device()[-16000:].any())
        console.type("\x03")
        assert console.status() == 130
    assert says("The old church is at five degrees", np.trim_zeros(device()))


def test_serve_answers_openais_client_and_drains_at_ctrl_c():
    flags = "--port=0", "--wyoming-port=0", "--workers=auto", "--max-calls=2"
    with wine.Console(VOICEKIT, "serve", *flags) as console:
        url = console.wait_for(r"(http://127\.0\.0\.1:\d+)\s")[1]
        speech = openai.OpenAI(base_url=f"{url}/v1", api_key="none").audio.speech
        for kind in ("wav", "mp3"):
            reply = speech.create(model="tts-1", voice="alloy", input=TEXT, response_format=kind)
            assert says(TEXT, *decoded(reply.content))
        console.type("\x03")
        assert console.status() == 0 and "Traceback" not in console.screen


def test_several_workers_are_refused():
    done = wine.run(VOICEKIT, "serve", "--workers=2")
    assert done.returncode == 1 and b"on Windows, workers cannot share a port" in done.stderr


def test_the_llm_goes_up_and_down():
    """Its pipes are Windows' own, which end only once no process holds them."""
    code = "from subprocess import *; import sys; print(check_output(sys.argv[1:], stderr=STDOUT))"
    with wine.started(PYTHON, "-c", code, VOICE_LLM, "up") as up:
        assert up.wait(120) == 0
        url = re.search(r"http://127\S+", up.stdout.readline().decode())[0]
    try:
        with urllib.request.urlopen(f"{url}/models") as reply:
            assert "SmolLM2" in json.load(reply)["data"][0]["id"]
        assert url in succeeded(wine.run(VOICE_LLM, "status"))
    finally:
        assert succeeded(wine.run(VOICE_LLM, "down")).strip() == "stopped"
    assert wine.run(VOICE_LLM, "status").returncode == 1


def test_ask_starts_an_llm_of_its_own(folder):
    done = wine.run(VOICEKIT, "ask", "What is the capital of France?", "-o", folder / "a.wav")
    assert "Paris" in succeeded(done) and soundfile.info(folder / "a.wav").duration > 0.3
