"""`line.record`."""

import signal
import threading
import wave
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from bench.far_end import remark
from calling import LONG_REMARK, TEXT, Direct, through_twilio
from serving import SHORT, says
from support import hear, python
from voicekit import InputError, VoicekitError, speak


def test_both_sides_each_on_its_channel(call, prompt, tmp_path):
    call.line.record(path := tmp_path / "call.wav")
    call.run(until=call.line.play(speak(prompt)).done)
    call.say(remark(SHORT), 0.5)
    call.line.close()
    both, rate = soundfile.read(path, dtype="float32")
    assert (rate, both.shape) == (8000, (pytest.approx(len(call.got()), abs=1), 2))
    assert says(SHORT, both[:, 0], rate) and says(TEXT, both[:, 1], rate)


@pytest.mark.system
def test_it_has_what_the_caller_heard_and_when(prompt, tmp_path):
    with through_twilio(backlog=30) as call:
        call.run(1)
        call.far_end.got.clear()
        call.line.record(path := tmp_path / "call.wav")
        call.line.play(speak(prompt))
        call.run(0.6 + prompt.words[5].start_s)
        call.say(remark(LONG_REMARK))
    ours = soundfile.read(path, dtype="float32")[0][:, 1]
    recorded_s, played_s = (
        np.flatnonzero(abs(x) > 0.01)[[0, -1]] / 8000 for x in (ours, call.got())
    )
    assert recorded_s == pytest.approx(played_s, abs=0.06)
    assert "hotel" in hear(ours, 8000) and "church" not in hear(ours, 8000)


def test_a_killed_process_leaves_a_file_that_plays(tmp_path):
    done = python(f"""
import os, pathlib, signal, time, numpy as np
from voicekit import Audio, speak
from voicekit.phone import Line
line, path = Line(16000, "s16le"), pathlib.Path({str(tmp_path / "call.wav")!r})
line.record(path)
line.play(speak(Audio(0.3 * np.sin(np.arange(48000) / 5), 16000)))
for _ in range(125):
    line.exchange(bytes(640))
while path.stat().st_size < 2.3 * 16000 * 4:
    time.sleep(0.01)
os.kill(os.getpid(), signal.SIGKILL)
""")
    assert done.returncode == -signal.SIGKILL, done.stderr
    with wave.open(str(tmp_path / "call.wav")) as file:  # it believes the header
        assert file.getnframes() > 2 * 16000
    assert soundfile.read(tmp_path / "call.wav")[0][:, 1].std() > 0.2


def test_a_full_disk_ends_the_recording_and_not_the_call(tmp_path):
    done = python(f"""
import resource
from voicekit.phone import Line
(line := Line()).record({str(tmp_path / "call.wav")!r})
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
for _ in range(500):
    line.exchange(bytes(160))
line.close()
""")
    assert done.returncode == 0 and "call.wav has stopped" in done.stderr
    assert soundfile.info(tmp_path / "call.wav").duration > 1


def test_no_recording_is_lost_to_another(tmp_path):
    (first := Direct()).line.record(path := tmp_path / "call.wav")
    with pytest.raises(VoicekitError, match="being recorded already"):
        first.line.record(tmp_path / "other.wav")
    with pytest.raises(InputError, match="it exists"):
        Direct().line.record(path)
    first.line.close()
    with pytest.raises(VoicekitError, match="is closed"):
        first.line.record(tmp_path / "other.wav")
    assert soundfile.info(path).channels == 2 and len(list(tmp_path.iterdir())) == 1


def test_a_disk_that_is_full_from_the_start_is_one_error(tmp_path):
    done = python(f"""
import resource
from voicekit import VoicekitError
from voicekit.phone import Line
line = Line()
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
try:
    line.record({str(tmp_path / "call.wav")!r})
except VoicekitError as error:
    print(error)
""")
    assert done.stdout.startswith("cannot record to") and done.stderr == ""


def test_of_several_calls_at_once_only_one_records(tmp_path):
    line, ready = Direct().line, threading.Barrier(8)

    def record(index):
        ready.wait()
        line.record(tmp_path / f"{index}.wav")

    with ThreadPoolExecutor(8) as threads:
        calls = [threads.submit(record, index) for index in range(8)]
    line.close()
    assert sum(isinstance(call.exception(), VoicekitError) for call in calls) == 7
    assert len(list(tmp_path.iterdir())) == 1
