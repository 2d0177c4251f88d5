"""Playback through real PortAudio, to PulseAudio's null device, whose sound is recorded."""

import os
import re
import subprocess

import numpy as np
import pytest

from support import BIN, ROOT, VOICES, hear, python, run, token, until, wer
from voicekit import speak
from voicekit.chat.process import available
from voicekit.models import tts

pytestmark = pytest.mark.system

TEXT = "The small hotel stands behind the old church. The key is under the blue door."


def test_say_plays_all_of_it(device):
    text = "The small hotel stands behind the old church. Please come to the blue door."
    done = run(BIN / "voicekit", "say", text)
    assert done.returncode == 0, done.stderr
    assert wer(text, hear(device(), 16000)) <= 0.2
    assert hear(device(), 16000).endswith("door")


def test_the_readme_example(device):
    code = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    with available():
        url = os.environ["VOICE_LLM_URL"]
        done = python(code, env={"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"})
    assert done.returncode == 0, done.stderr
    assert "paris" in hear(device(), 16000)


def test_barge_in_stops_the_sound_and_follows_the_devices_playhead(device):
    code = f"""
import threading, time, voicekit
speech = voicekit.speak({TEXT!r} + " Then it goes on." * 20, voice=voicekit.models.tts(variation=0))
player = threading.Thread(target=speech.play)
player.start()
while speech._state.playhead.heard_s() < 2.9:
    time.sleep(0.005)
print(speech.interrupt())
player.join()
"""
    done = python(code)
    assert done.stdout.startswith("The small hotel stands behind the old church."), done.stderr
    assert wer(done.stdout, hear(device(), 16000)) <= 0.25


def test_ask_stops_when_the_user_talks(device, tmp_path):
    remark = "Wait a moment, I have a question."
    speak(remark, voice=tts(VOICES[1], variation=0)).save(tmp_path / "caller.wav")
    command = [BIN / "voicekit", "ask", "--barge-in", "Tell me a long story about a fox."]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as asking:
        until(lambda: np.count_nonzero(np.abs(device()) > 0.05) > 8000, timeout_s=300)
        assert run("paplay", "-d", "caller", tmp_path / "caller.wav").returncode == 0
        printed = asking.communicate(timeout=60)[0]
    heard = printed.split("Interrupted after: ")[1].splitlines()[0]
    assert asking.returncode == 0 and heard and printed.lstrip().startswith(heard)
    assert len(hear(device(), 16000).split()) <= len(heard.split()) + 3


def test_an_underrun_is_reported(device):
    code = """
import time, voicekit
voice = voicekit.models.tts()
render = voice.render
def stalling(take, start, end):
    time.sleep(1.5 * (0 < start < 30))
    return render(take, start, end)
voice.render = stalling
speech = voicekit.speak("Yesterday morning we went out.", voice=voice)
speech.play(preroll_ms=40)
print([event.text for event in speech.events if event.name == "underrun"])
"""
    assert "device" in python(code).stdout


def test_play_pauses_and_goes_back_to_the_phrase(device):
    code = f"""
import threading, time, voicekit
speech = voicekit.speak({TEXT!r}, voice=voicekit.models.tts(variation=0))
player = threading.Thread(target=speech.play)
player.start()
while speech._state.playhead.heard_s() < 1.2:
    time.sleep(0.005)
speech.pause()
time.sleep(2)
speech.resume()
player.join()
"""
    assert python(code).returncode == 0
    samples = device()
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    gap = np.argmax(np.diff(loud))
    assert loud[gap + 1] - loud[gap] > 16000
    assert "small hotel" in hear(samples[: loud[gap]], 16000)
    assert wer(TEXT, hear(samples[loud[gap] + 8000 :], 16000)) <= 0.2


def test_ask_is_not_stopped_by_its_own_voice_from_a_loudspeaker(device, fake_llm, tmp_path):
    echo = ["module-loopback", "source=null.monitor", "sink=caller", "latency_msec=100"]
    assert run("pactl", "load-module", *echo, "adjust_time=0").returncode == 0
    fake_llm.script = [token(TEXT), "data: [DONE]\n\n"]
    done = run(BIN / "voicekit", "ask", "--barge-in", "Where?")
    assert (done.returncode, done.stdout.strip()) == (0, TEXT), done.stderr
    (tmp_path / "pywebrtc_audio.py").write_text("import the_extra_is_not_installed")
    done = run(BIN / "voicekit", "ask", "--barge-in", "Where?", env={"PYTHONPATH": tmp_path})
    assert "Interrupted after" in done.stdout
