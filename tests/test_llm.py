import subprocess
import sys
import time
from contextlib import suppress

import httpx2
import psutil
import pytest

from support import BIN, SMALL_CHAT_MODEL, run, token
from voicekit import VoicekitError
from voicekit.chat import process
from voicekit.llm import chat_stream

ASK = [{"role": "user", "content": "What is the capital of France?"}]


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_any_compatible_server(fake_llm, monkeypatch, suffix):
    monkeypatch.setenv("VOICE_LLM_URL", fake_llm.url + suffix)
    monkeypatch.setenv("VOICE_LLM_MODEL", "mine")
    monkeypatch.setenv("VOICE_LLM_API_KEY", "secret")
    usage = 'data: {"choices": []}\n\n'
    fake_llm.script = [
        ": ping\n\n",
        token(None),
        token("Café"),
        token(" ok"),
        usage,
        "data: [DONE]\n\n",
    ]
    assert list(chat_stream(ASK, max_tokens=7)) == ["Café", " ok"]
    body = {"messages": ASK, "max_tokens": 7, "temperature": 0, "stream": True, "model": "mine"}
    assert fake_llm.seen == ("/v1/chat/completions", "Bearer secret", body)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"status": 401, "script": ['{"error": {"message": "bad key"}}']}, "401: bad key"),
        ({"status": 502, "script": ["<html>\nBad gateway"]}, "502: <html> Bad gateway"),
        ({"script": [token("Hi")]}, "hung up"),
        ({"script": [token("Hi"), 1.0]}, "sent nothing for 0.3 s"),
        ({"script": [": ping\n\n", 0.05] * 20}, "sent nothing for 0.3 s"),
        ({"script": ['data: {"error": "out of memory"}\n\n']}, "out of memory"),
        ({"script": ["data: <html>\n\n"]}, "does not answer as"),
        ({"kind": "text/html", "script": ["<html>"]}, "does not answer as"),
    ],
)
def test_a_failure_is_one_line(fake_llm, monkeypatch, settings, message):
    if "sent nothing" in message:
        monkeypatch.setenv("VOICE_LLM_TIMEOUT_S", "0.3")
    for name, value in settings.items():
        setattr(fake_llm, name, value)
    with pytest.raises(VoicekitError, match=message) as caught:
        list(chat_stream(ASK))
    assert "\n" not in str(caught.value)


def test_no_server():
    with pytest.raises(VoicekitError, match="voice-llm up"):
        chat_stream(ASK)


def test_voice_llm(monkeypatch):
    monkeypatch.delenv("VOICE_LLM_MODEL")
    command = BIN / "voice-llm"
    assert run(command, "status").returncode == 1
    try:
        up = run(command, "up", "--model", SMALL_CHAT_MODEL)
        assert up.returncode == 0, up.stderr
        assert run(command, "up").stdout == run(command, "status").stdout == up.stdout
        assert "down` first" in run(command, "up", "--model", "other/model").stderr

        tokens = list(chat_stream(ASK, max_tokens=20))
        assert len(tokens) > 3
        assert "Paris" in "".join(tokens)
        abandoned = chat_stream(ASK)
        next(abandoned)
        abandoned.close()

        with httpx2.Client(base_url=process.running().url, trust_env=False, timeout=60) as client:
            whole = client.post("chat/completions", json={"messages": ASK, "max_tokens": 3}).json()
            assert whole["choices"][0]["message"]["content"] == "".join(tokens[:3])
            assert whole["choices"][0]["finish_reason"] == "length"
            assert client.post("chat/completions", content="{").status_code == 400
            assert client.get("models", headers={"Origin": "null"}).status_code == 403
    finally:
        assert run(command, "down").stdout == "stopped\n"
    assert run(command, "status").stdout == run(command, "down").stdout == "not running\n"


def test_a_taken_port_is_one_line(closed_port):
    with pytest.raises(VoicekitError, match=f"cannot use port {closed_port}"):
        process.up(port=closed_port)


def test_a_temporary_server_ends_even_if_its_parent_is_killed():
    code = "from voicekit.chat.process import *\nwith available(): print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        parent.stdout.readline()
        [server] = psutil.Process(parent.pid).children()
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        for _ in range(600):
            if server.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
        pytest.fail("the server outlived its parent")
