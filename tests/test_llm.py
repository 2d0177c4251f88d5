import json
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import httpx2
import psutil
import pytest

from serving import in_process
from support import BIN, SMALL_CHAT_MODEL, run, token, until
from toy import COMMAND
from voicekit import VoicekitError, llm, speak
from voicekit.chat import process
from voicekit.llm import chat_stream
from voicekit.server.service import Service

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
    body = {"messages": ASK, "temperature": 0, "stream": True, "model": "mine"}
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


@pytest.mark.system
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


@pytest.mark.system
def test_a_taken_port_is_one_line(closed_port):
    with pytest.raises(VoicekitError, match=f"cannot use port {closed_port}"):
        process.up(port=closed_port)


@pytest.mark.system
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


def event(finish=None, **delta):
    return f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': finish}]})}\n\n"


@pytest.mark.parametrize(
    ("tokens", "reply"),
    [
        (["<th", "ink>", "Hm.", "</th", "ink>", "\n\n", "Yes", "."], "Yes."),
        (["</think>", "\n", "Yes."], "Yes."),
        (["<thought>", "Hm.", "</thought>", "Yes."], "Yes."),
        (["[THINK]Hm.[/THINK]", "Yes."], "Yes."),
        (["Thinking...\n", "Hm.\n", "...done thinking.\n\n", "Yes."], "Yes."),
        (["Thinking...\n", "Yes."], "Thinking...\nYes."),
        (["<think>", "Hm."], ""),
        (["<", "b>Yes</b>"], "<b>Yes</b>"),
        (["<"], "<"),
        ([" Yes", " <think>"], " Yes <think>"),
    ],
)
def test_thinking_is_no_part_of_the_reply(fake_llm, tokens, reply):
    fake_llm.script = [*map(token, tokens), event("stop")]
    assert "".join(chat_stream(ASK)) == reply


@pytest.mark.parametrize("length", [2, 500])
def test_thinking_with_no_opening_tag_is_never_given(fake_llm, length):
    fake_llm.script = [*map(token, [*["Hm, "] * length, "</", "think>", "Yes", "."]), event("stop")]
    assert [list(chat_stream(ASK)) for _ in range(2)] == [["Yes", "."]] * 2


def test_one_reply_with_no_thinking_does_not_let_the_next_ones_out(fake_llm):
    thinks = [token("Hm.</think>"), token("Yes."), event("stop")]
    for script in (thinks, [token("Yes."), event("stop")], thinks):
        fake_llm.script = script
        assert list(chat_stream(ASK)) == ["Yes."]


def test_a_model_that_does_not_think_is_probed_once_and_never_held_back(fake_llm):
    def respond(self, body):
        requests.append(body["messages"])
        self.script = [token("No"), *[30] * (body["messages"] == ASK), event("stop")]
        if body["messages"] == about_tags:
            self.script = [token("Write"), token(" </think>"), token(" Then stop."), event("stop")]

    requests, fake_llm.answer, about_tags = [], respond, [{"role": "user", "content": "Tags?"}]
    assert "".join(chat_stream(about_tags)) == "Write </think> Then stop."
    for _ in range(2):
        with closing(chat_stream(ASK)) as reply:
            assert next(reply) == "No" and reply.finish_reason is None
    assert requests == [llm.PROBE, about_tags, ASK, ASK]


def test_there_is_no_limit_but_the_callers(fake_llm):
    fake_llm.script = [*[token("la ")] * 3000, event("stop")]
    replies = [chat_stream(ASK, max_tokens=10), chat_stream(ASK, 3000), chat_stream(ASK)]
    assert [(len(list(reply)), reply.finish_reason) for reply in replies] == [
        (10, "length"),
        (3000, "stop"),
        (3000, "stop"),
    ]


@pytest.mark.parametrize("reason", ["stop", "length"])
def test_the_caller_can_tell_a_reply_that_was_cut(fake_llm, reason):
    fake_llm.script = [token("Once upon"), event(reason)]
    reply = chat_stream(ASK)
    assert (list(reply), list(reply), reply.finish_reason) == (["Once upon"], [], reason)


@pytest.mark.parametrize("thought", [{"reasoning_content": "Hm"}, {"content": "<thought>"}, {}])
def test_a_limit_counts_only_spoken_text_and_is_never_sent(fake_llm, thought):
    """Gemini would count hidden thinking against it, and vLLM refuses one beyond its context."""
    closer = [token("</thought>")] * ("content" in thought)
    fake_llm.script = [*[event(**thought)] * 100, *closer, *[token("Yes.")] * 20, event("stop")]
    bodies = []
    fake_llm.answer = lambda self, body: bodies.append(body)
    assert list(chat_stream(ASK, max_tokens=3)) == ["Yes."] * 3
    assert [set(body) for body in bodies] == [{"messages", "model", "stream", "temperature"}] * 2


def test_a_model_that_takes_no_temperature(fake_llm):
    def respond(self, body):
        requests.append(body)
        self.script = [token("Yes."), event("stop")]
        if "temperature" in body:
            self.status, self.script = 400, ['{"error": "\'temperature\' does not support 0"}']

    requests, fake_llm.answer = [], respond
    assert [list(chat_stream(ASK)) for _ in range(2)] == [["Yes."]] * 2
    assert len(requests) == 4


@pytest.mark.parametrize("answers", [True, False], ids=["while thinking", "before the head"])
def test_an_interruption_hangs_up_at_once(fake_llm, toy, answers):
    def respond(self, body):
        self.script = [token("OK"), event("stop")]
        if body["messages"] == ASK:
            if answers:
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
                self.wfile.write(token("<think>Hm").encode())
            asked.set()
            assert self.rfile.read() == b""  # which returns once the client has hung up
            gone.set()

    asked, gone, fake_llm.answer = threading.Event(), threading.Event(), respond
    speech = speak(reply := chat_stream(ASK), voice=toy)
    listener = threading.Thread(target=speech.audio)
    listener.start()
    until(asked.is_set)
    speech.interrupt()
    until(gone.is_set, timeout_s=llm.DEFAULT_TIMEOUT_S / 2)
    listener.join()
    assert reply.finish_reason is None


@pytest.mark.parametrize("body", [{"detail": "too long"}, [{"error": {"message": "too long"}}]])
def test_an_error_gives_the_servers_reason_and_does_not_blame_the_key(fake_llm, body):
    fake_llm.status, fake_llm.script = 400, [json.dumps(body)]
    with pytest.raises(VoicekitError, match=r"\(HTTP 400: too long\)") as caught:
        list(chat_stream(ASK))
    assert "KEY" not in str(caught.value)


@pytest.mark.parametrize(
    ("script", "status", "message"),
    [
        ([event("stop")], 1, "gave an empty reply"),
        ([event(reasoning="Hm"), event("length")], 1, "spent all of its tokens on thinking"),
        ([token("Once upon"), event("length")], 0, "the reply was cut at its limit"),
    ],
    ids=["empty", "thinking", "cut"],
)
def test_a_reply_that_is_empty_or_cut_is_reported(fake_llm, toy, script, status, message):
    fake_llm.script = script
    done = run(*COMMAND, "ask", "Well?", "-o", "-", text=False)
    assert done.returncode == status and message in done.stderr.decode()
    assert bool(done.stdout) == (not status)
    with in_process(Service([toy], 1)) as server, server.socket("/page/socket") as page:
        page.send(type="ask", context_id="a", text="Well?")
        assert message in page.until(type="error")[-1]["text"]


def test_content_that_is_a_list_gives_its_text_and_not_its_thinking(fake_llm):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Let me see."}]}
    parts = [thinking], [thinking, {"type": "text", "text": "It is"}], " Paris."
    fake_llm.script = [*map(token, parts), "data: [DONE]\n\n"]
    assert list(chat_stream([{"role": "user", "content": "Hi"}])) == ["It is", " Paris."]


@pytest.mark.parametrize("end", ["", "/", "/chat/completions"])
def test_a_query_in_the_url_is_kept(fake_llm, monkeypatch, end):
    monkeypatch.setenv("VOICE_LLM_URL", f"{fake_llm.url}/openai/deployments/x{end}?api-version=1")
    fake_llm.script = [token("Hi."), "data: [DONE]\n\n"]
    assert list(chat_stream([{"role": "user", "content": "Hi"}])) == ["Hi."]
    assert fake_llm.seen[0] == "/openai/deployments/x/chat/completions?api-version=1"
