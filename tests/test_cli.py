import codecs
import io
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

import av
import pytest
import soundfile

from support import BIN, hear, run, until, wer
from toy import COMMAND, says
from voicekit import VoicekitError, speak
from voicekit.files import decoding
from voicekit.text import spoken

VOICEKIT = BIN / "voicekit"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
TEXT = "The café’s “special” is €5.\r\nCome soon."


@contextmanager
def started(*arguments, env=None, voicekit=COMMAND):
    """With Ctrl-C as at a terminal: a script's background jobs inherit it as ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # exec makes it the default
    try:
        process = subprocess.Popen([*voicekit, *arguments], env=os.environ | (env or {}), **PIPES)
    finally:
        signal.signal(signal.SIGINT, before)
    with process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("text", [TEXT, "Afuera hace -4.5 °C.", '{"Peña": "pain ya"}', "It’s on."])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_file_in_any_usual_encoding(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert "".join(decoding.read(tmp_path / "a")) == text


@pytest.mark.parametrize(
    ("text", "data"),
    [
        *(
            (text, text.encode())
            for text in ("√16 = 4.", "£2.50", "C♯ and B♭", "A stray\0 NUL.", "")
        ),
        ("Hello there", "Hello there".encode("utf-16-le")),
        (TEXT, codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be")),
    ],
)
def test_files_that_are_hard_to_guess(tmp_path, text, data):
    (tmp_path / "a").write_bytes(data)
    assert "".join(decoding.read(tmp_path / "a")) == text


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.7",
        b"{\\rtf1 Hello}",
        b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01",
        "Привет, ваш стол готов.".encode("cp1251"),
        "Dziękuję, proszę pana. Zażółć gęślą jaźń.".encode("cp1250"),
    ],
)
def test_a_file_that_is_no_text_or_has_another_code_page_is_refused(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(VoicekitError, match=r"not plain text.*save it as UTF-8"):
        decoding.read(tmp_path / "a")


def test_a_pipe_is_utf8_however_it_is_cut_and_a_redirected_file_need_not_be(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(data := "Ask Müller for €5.".encode("cp1252"))
    with (tmp_path / "a").open("rb") as file:
        done = subprocess.run([*COMMAND, "say", "-o", "-"], stdin=file, capture_output=True)
    assert says("Ask Müller for five euros", done.stdout)
    done = subprocess.run([*COMMAND, "say", "-o", "-"], input=data, capture_output=True)
    assert done.returncode == 1 and b"not UTF-8" in done.stderr and b"iconv" in done.stderr
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1)
    reading, writing = os.pipe()
    os.write(writing, TEXT.encode("utf-8-sig"))
    os.close(writing)
    assert "".join(decoding.read(reading)) == TEXT
    os.close(reading)


def test_say_a_file_with_a_lexicon(tmp_path):
    (tmp_path / "in.txt").write_bytes("Ask Müller for\r\n$80.".encode("cp1252"))
    (tmp_path / "words.json").write_text('{"Müller": "the doctor"}', encoding="utf-16")
    options = ["-f", "in.txt", "--lexicon", "words.json", "-o", "out.flac", "--stats"]
    done = run(VOICEKIT, "say", *options, "--policy", "sentence", "--speed", "0.9", cwd=tmp_path)
    assert (
        "policy sentence; backend " in done.stderr and "; precision fast; device cpu" in done.stderr
    )
    heard = hear(*soundfile.read(tmp_path / "out.flac"))
    assert wer("ask the doctor for eighty dollars", heard) <= 0.34


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"a": "b",\n"c": {"ipa": "a"},\n"a": "d"\n}', "line 4: 'a' has another reading"),
        ('{"Zoë": "a",\r"Zoe\u0308": "b"}', "line 2: 'Zoe\u0308' has another reading"),
        ('{\n"a": "b",\n\n}', "line 2: JSON has no comma after the last entry"),
        ('{\n"a": "b",\n// c\n"d": "e"}', "line 3: JSON has no comments"),
        ('# c\n{"a": "b"}', "line 1: JSON has no comments"),
    ],
)
def test_a_fault_in_a_lexicon_is_named_with_its_line(tmp_path, content, message):
    (tmp_path / "words.json").write_text(content, encoding="utf-8")
    with pytest.raises(VoicekitError, match=message):
        decoding.read_lexicon(tmp_path / "words.json")


def test_an_entry_that_is_merely_repeated_loses_nothing(tmp_path):
    (tmp_path / "words.json").write_text(
        '{"a": "b", "c": {"ipa": "d"}, "e": {"ipa": "f"}, "a": "b"}'
    )
    assert list(decoding.read_lexicon(tmp_path / "words.json")) == ["a", "c", "e"]


@pytest.mark.parametrize("output", ["a.wav", "-"])
@pytest.mark.parametrize("text", ["", "🎉 <think>Hm.</think>"])
def test_say_tells_when_there_is_nothing_to_say(tmp_path, text, output):
    (tmp_path / "a.wav").write_text("old")
    done = run(*COMMAND, "say", text, "-o", output, cwd=tmp_path)
    assert done.returncode == 1 and "there is nothing to say" in done.stderr
    assert (tmp_path / "a.wav").read_text() == "old"


def test_a_long_text_shows_progress(tmp_path):
    done = run(
        *COMMAND, "say", "Go on.", "<!--" + "x" * 2000 + "--> Stop.", "-o", tmp_path / "a.wav"
    )
    assert "100%" in done.stderr


def test_a_pipe_is_spoken_as_it_arrives():
    with subprocess.Popen([*COMMAND, "say", "-o", "-"], **PIPES) as say:
        say.stdin.write(b"Good morning to")
        say.stdin.flush()
        first = say.stdout.read(4000)
        say.stdin.write(b" all of you.")
        say.stdin.close()
        rest, errors = say.stdout.read(), say.stderr.read()
    assert (say.returncode, errors) == (0, b"")
    assert says("Good morning to all of you", first + rest)


@pytest.mark.parametrize(("how", "status"), [("ctrl-c", 130), ("closed pipe", 141)])
def test_it_ends_quietly(how, status):
    with started("say", "-o", "-") as say:
        say.stdin.write(b"On and on it goes. " * 200)
        say.stdin.flush()
        say.stdout.read(4000)
        if how == "ctrl-c":
            say.send_signal(signal.SIGINT)
            say.stdout.read()
        say.stdout.close()
        assert (say.wait(60), say.stderr.read()) == (status, b"")


@pytest.mark.parametrize("imports", [0, 20, 60, 100, 150, 200, 250, 300])
def test_ctrl_c_while_it_starts(voice, imports):
    """Python's log of imports says how far it has got, however slow the machine."""
    with started(
        "say", "-o", "-", env={"PYTHONPROFILEIMPORTTIME": "1"}, voicekit=[VOICEKIT]
    ) as say:
        log = iter(say.stderr.readline, b"")
        next(line for line in log if line.endswith(b" argparse\n"))
        assert len(list(islice(log, imports))) == imports
        say.send_signal(signal.SIGINT)
        assert [line for line in log if not line.startswith(b"import time:")] == []
        assert say.wait(60) == 130


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_part_of_a_file(tmp_path, number):
    with started("say", "-o", tmp_path / "a.wav") as say:
        say.stdin.write(b"On and on it goes. ")
        say.stdin.flush()
        until(lambda: any(path.stat().st_size > 10_000 for path in tmp_path.iterdir()))
        say.send_signal(number)
        assert (say.wait(60), say.stderr.read()) == (128 + number, b"")
    assert list(tmp_path.iterdir()) == []


def test_a_link_stays_a_link_and_a_file_keeps_its_mode(toy, tmp_path):
    target, link = tmp_path / "target", tmp_path / "link.wav"
    target.touch()
    target.chmod(0o640)
    link.symlink_to(target)
    speak("Hello there.", voice=toy).save(link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    assert soundfile.info(link).frames > 5000


def test_a_fifo_is_written_to(toy, tmp_path):
    os.mkfifo(fifo := tmp_path / "pipe.wav")
    with ThreadPoolExecutor() as pool:
        data = pool.submit(fifo.read_bytes)
        speak("Hello there.", voice=toy).save(fifo)
        assert soundfile.info(io.BytesIO(data.result())).frames > 5000
    assert fifo.is_fifo()


@pytest.mark.parametrize("name", ["語" * 83, os.fsdecode(b"caf\xe9")], ids=["long", "not UTF-8"])
def test_any_legal_name(tmp_path, name):
    (folder := tmp_path / name).mkdir()
    done = run(*COMMAND, "say", "Hi", "-o", f"{name}.wav", "--captions", f"{name}.srt", cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert {path.name for path in folder.iterdir()} == {f"{name}.wav", f"{name}.srt"}


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("say -o a.wav <&-", "voicekit: standard input is closed: give a text, or -f FILE\n"),
        ("say Hi -o - >&-", "voicekit: standard output is closed: give -o a file\n"),
        ("say Hi -o a.wav --stats <&- >&- 2>&-", ""),
    ],
)
def test_closed_streams(tmp_path, line, error):
    done = run("sh", "-c", f'"$0" "$1" {line}', *COMMAND, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (bool(error), error)
    assert (tmp_path / "a.wav").exists() == (not error)


def test_captions_and_a_sample_rate(tmp_path):
    text = "Dr. Lee says **3 < 5** & so on. Then x --> y."
    options = "--captions", "a.vtt", "--sample-rate=8000", "-o", "a.wav"
    assert run(*COMMAND, "say", text, *options, cwd=tmp_path).returncode == 0
    options = "--captions", "a.srt", "--sample-rate=16000", "-o", "-"
    raw = run(*COMMAND, "say", text, *options, cwd=tmp_path, text=False).stdout
    assert soundfile.info(tmp_path / "a.wav").samplerate == 8000
    assert says(spoken(text), raw)
    for name in ("a.vtt", "a.srt"):
        with av.open(str(tmp_path / name)) as file:
            cues = [packet for packet in file.demux() if packet.size]
            texts = [bytes(cue).decode() for cue in cues]
            end_s = float((cues[-1].pts + cues[-1].duration) * cues[-1].time_base)
        assert texts[0] == "Dr. Lee says 3 &lt; 5 &amp; so on." and len(texts) == 2
        assert "-->" not in texts[1]
    assert end_s == pytest.approx(len(raw) / 32000, abs=0.5)


@pytest.mark.system
def test_ask(tmp_path):
    question = "What is the capital of France?"
    done = run(VOICEKIT, "ask", question, "-o", tmp_path / "a.wav", "--policy", "sentence")
    assert "Paris" in done.stdout, done.stderr
    assert "capital of" in hear(*soundfile.read(tmp_path / "a.wav"))


def test_voices(voice):
    assert "en_US-ljspeech-medium  (downloaded)" in run(VOICEKIT, "voices").stdout.splitlines()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["Hi"], "-o FILE"),
        (["Hi", "-o", "a.txt"], "must end in"),
        (["Hi", "-o", "no/a.wav"], "no folder"),
        (["Hi", "-o", "a" * 300 + ".wav"], "name too long"),
        (["Hi", "-o", "a.opus", "--sample-rate=22050"], "must be one of"),
        (["Hi", "--sample-rate=8000"], "add -o"),
        (["Hi", "-o", "/proc/a.wav"], "cannot write /proc/a.wav ("),
        (["Hi", "-o", "a.wav", "--captions=a.txt"], "must end in .vtt, .srt"),
        (["Hi", "-f", "bad.json"], "not both"),
        (["-f", "missing.txt"], "cannot read missing.txt"),
        (["Hi", "--lexicon", "bad.json"], "bad.json, line 2"),
    ],
)
def test_an_error_is_one_line(tmp_path, options, message):
    (tmp_path / "bad.json").write_text('{"a":\n}')
    (tmp_path / "alsa.conf").write_text("pcm.default { type hw card 31 }")
    no_device = {
        "ALSA_CONFIG_PATH": tmp_path / "alsa.conf",
        "PULSE_SERVER": f"unix:{tmp_path}/none",
    }
    done = run(*COMMAND, "say", *options, cwd=tmp_path, env=no_device)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert message in line
