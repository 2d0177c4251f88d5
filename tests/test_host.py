"""The library inside someone else's program: signals, finalizers, forks, exits and threads."""

import asyncio
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest

from serving import KEY, SHORT, Cable
from support import ROOT, VOICES, python
from voicekit import VoicekitError, speak
from voicekit.models import tts
from voicekit.voices.piper import catalog, loading

PRELUDE = """
import faulthandler, gc, json, os, signal, sys, threading, time
import voicekit
from toy import Toy
from voicekit.models import tts
faulthandler.dump_traceback_later(100, exit=True)
TEXT = "The night bus leaves from the corner by the bakery. "

def said(speech):
    return " ".join(word.text for audio in speech for word in audio.words)

def in_child(work):
    "The child's status. It leaves as a gunicorn worker does, through the interpreter's exit."
    sys.stdout.flush()
    faulthandler.cancel_dump_traceback_later()
    if not (pid := os.fork()):
        signal.alarm(60)
        work()
        sys.exit()
    return os.waitpid(pid, 0)[1]

def for_ever(work):
    "On a daemon thread. It returns after the first round."
    begun = threading.Event()
    def loop():
        while True:
            work()
            begun.set()
    threading.Thread(target=loop, daemon=True).start()
    begun.wait()
"""


def printed(code, **env):
    env["PYTHONWARNINGS"] = "ignore"
    done = python(PRELUDE + dedent(code), env=env, timeout=200, cwd=ROOT / "tests")
    # soxr lists the resamplers that daemon threads still hold at exit.
    assert (done.returncode, done.stderr.partition("nanobind: leaked")[0]) == (0, "")
    return done.stdout.splitlines()


@pytest.mark.parametrize("consume", ["iter(speech)", "speech.frames(paced=True)"])
def test_a_signal_handler_can_interrupt_at_every_line(consume):
    """A trace function runs, as a handler does, on the thread that it cuts into.

    Each run cuts in at the first line that no run has cut in at, until none is left.
    """
    [line] = printed(f"""
        voice, wrong, tried, heard = Toy(), [], set(), [""]
        while heard:
            speech, heard = voicekit.speak(iter(["Hi."]), voice=voice, speed=4), []
            def trace(frame, event, _):
                place = frame.f_code.co_filename, frame.f_lineno
                if not heard and place not in tried and "importlib" not in place[0]:
                    tried.add(place)
                    heard.extend([place, speech.interrupt()])
                return trace
            sys.settrace(trace)
            next(parts := {consume}, None)
            speech.events
            sys.settrace(None)
            stopped = "interrupted" in [event.name for event in speech.events]
            if heard and (heard[1] not in ("", "Hi.") or not stopped or list(parts)):
                wrong.append([heard, stopped])
        print(json.dumps([wrong, [os.path.basename(file) for file, _ in tried]]))
    """)
    wrong, files = json.loads(line)
    assert wrong == []
    assert {"audio_queue.py", "state.py", "source.py", "transcript.py"} <= set(files)


def test_a_real_signal_while_the_main_thread_reads_the_events():
    assert printed("""
        voice, heard = Toy(), []
        signal.signal(signal.SIGALRM, lambda *_: heard.append(speech.interrupt()))
        for turn in range(1, 101):
            speech = voicekit.speak(TEXT, voice=voice)
            signal.setitimer(signal.ITIMER_REAL, 0.001)
            while len(heard) < turn:
                speech.events
        print(len(heard))
    """) == ["100"]


def test_an_iterator_may_be_collected_at_any_allocation():
    assert printed("""
        voice, stopped = Toy(), 0
        gc.freeze()
        for threshold in range(1, 30):
            speech = voicekit.speak(TEXT * 9, voice=voice)
            gc.collect()
            gc.disable()
            cycle = [iter(speech)]
            next(cycle[0])
            cycle.append(cycle)
            del cycle
            gc.set_threshold(gc.get_count()[0] + threshold)
            gc.enable()
            kept = []
            while not any(event.name == "interrupted" for event in speech.events):
                kept.append(speech.events)
            stopped += 1
        print(stopped)
    """) == ["29"]


@pytest.mark.system
def test_a_child_speaks_whenever_it_was_forked(voice):
    code = """
        voice = tts(threads=2)
        def child():
            both = [voicekit.speak("Hello there, my good friend.", voice=voice) for _ in range(2)]
            other = threading.Thread(target=said, args=[both[1]])
            other.start()
            print(said(both[0]))
            other.join()
        statuses = [in_child(child)]
        for _ in range(3):
            for_ever(lambda: said(voicekit.speak(TEXT, voice=voice)))
        statuses += [in_child(child) for _ in range(3)]
        print(*statuses)
    """
    expected = ["Hello there, my good friend."] * 4 + ["0 0 0 0"]
    assert printed(code) == expected


def test_a_speech_that_has_begun_stays_with_the_parent(voice):
    assert printed("""
        class Source(list):
            def close(self):
                print("the source was closed", flush=True)
        speech, unstarted = voicekit.speak(Source([TEXT] * 3)), voicekit.speak("Not yet.")
        audios = iter(speech)
        first = next(audios)
        def child():
            try:
                list(audios)
            except voicekit.VoicekitError as error:
                print(str(error).partition(": ")[2])
            speech.interrupt()
            print(said(unstarted))
            time.sleep(0.2)
        print(in_child(child), said([first, *audios]) == (TEXT * 3).strip())
    """) == ["call speak() again in this process", "Not yet.", "0 True"]


def test_a_child_that_was_forked_during_a_call_that_never_ends_is_told_so(voice):
    assert printed("""
        from voicekit.process import host
        voice, host.MAX_WAIT_S, inside = tts(), 0.1, threading.Event()
        def stuck():
            with host.native_call():
                inside.set()
                time.sleep(600)
        threading.Thread(target=stuck, daemon=True).start()
        inside.wait()
        def child():
            try:
                voice.generate("Hi.")
            except voicekit.VoicekitError as error:
                print("spawn" in str(error))
        print(in_child(child))
    """) == ["True", "0"]


@pytest.mark.system
def test_a_child_leaves_the_parents_socket_alone(server):
    code = """
        voice = tts("cartesia:any")
        ours, shared = voice.stream(TEXT * 8), voice.stream(TEXT * 8)
        first, _ = next(ours), next(shared)
        def child():
            ours.close()
            print(said(voicekit.speak("Hello there.", voice=voice)), said(shared)[-7:])
        print(in_child(child), said([first, *ours]) == (TEXT * 8).strip())
    """
    with Cable(server) as cable:
        lines = printed(code, CARTESIA_BASE_URL=cable.server.http, CARTESIA_API_KEY=KEY)
    assert lines == ["Hello there. bakery.", "0 True"]
    assert cable.connections == 2


@pytest.mark.system
def test_an_exit_while_daemon_threads_synthesize(voice):
    code = """
        import atexit
        atexit.register(lambda: print(len(voice.generate("Goodbye.").words)))
        voice = tts(threads=2)
        for_ever(lambda: voice.generate(TEXT))
        for_ever(lambda: list(voicekit.speak(TEXT, voice=voice).frames(8000)))
    """
    for _ in range(2):
        assert printed(code) == ["1"]


def test_a_loaded_voice_speaks_while_another_is_loading(tmp_path, monkeypatch):
    for source, name in zip(catalog.locate(VOICES[0]), ("b.onnx", "b.onnx.json"), strict=True):
        shutil.copy(source, tmp_path / name)
    tts(VOICES[0])
    begun, resume, load, loads = threading.Event(), threading.Event(), loading._load, []

    def held(*args):
        loads.append(args)
        begun.set()
        resume.wait()
        return load(*args)

    monkeypatch.setattr(loading, "_load", held)
    with ThreadPoolExecutor(3) as pool:
        try:
            seconds = [pool.submit(tts, tmp_path / "b.onnx", threads=7) for _ in range(2)]
            assert begun.wait(60)
            assert pool.submit(lambda: list(speak(SHORT, voice=VOICES[0]))).result(60)
        finally:
            resume.set()
    assert seconds[0].result().engine is seconds[1].result().engine
    assert len(loads) == 1


@pytest.mark.parametrize("error", [SystemExit(3), KeyboardInterrupt(), BaseException("odd")])
def test_any_error_of_an_async_source_reaches_the_consumer(toy, error):
    async def source():
        yield "So far."
        raise error

    async def consume():
        with pytest.raises(type(error)):
            async for audio in speak(source(), voice=toy):
                said.extend(audio.words)

    said = []
    asyncio.run(consume())
    with pytest.raises(type(error)):
        for audio in speak(source(), voice=toy):
            said += audio.words
    assert [word.text for word in said] == ["So", "far."] * 2


def test_a_source_that_is_cancelled_ends_the_speech(toy):
    async def source():
        yield "So far."
        asyncio.current_task().cancel()
        await asyncio.sleep(600)

    with pytest.raises(VoicekitError, match="cancelled"):
        list(speak(source(), voice=toy))
