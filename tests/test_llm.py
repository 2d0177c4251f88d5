import json
import subprocess
import sys
import time
from contextlib import closing, suppress

import httpx2
import psutil
import pytest

from serving import in_process
from support import BIN, SMALL_CHAT_MODEL, run, token
from toy import COMMAND
from voicekit import VoicekitError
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
        (["<", "b>Yes</b>"], "<b>Yes</b>"),
        (["<"], "<"),
        ([" Yes", " <think>"], " Yes <think>"),
    ],
)
def test_thinking_is_no_part_of_the_reply(fake_llm, tokens, reply):
    fake_llm.script = [*map(token, tokens), event("stop")]
    assert "".join(chat_stream(ASK)) == reply


@pytest.mark.parametrize("length", [2, 100], ids=["brief", "longer than the probe allows"])
def test_thinking_with_no_opening_tag_is_never_given(fake_llm, length):
    def respond(self, body):
        tokens = [*["Hm, "] * length, "</", "think>", "Yes", "."]
        self.script = [*map(token, tokens[: body["max_tokens"]])]
        self.script.append(event("length" if len(tokens) > body["max_tokens"] else "stop"))

    fake_llm.answer = respond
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

    requests, fake_llm.answer = [], respond
    for _ in range(2):
        with closing(chat_stream(ASK)) as reply:
            assert next(reply) == "No" and reply.finish_reason is None
    assert [each == ASK for each in requests] == [False, True, True]


def test_a_model_that_only_rambles_loses_nothing(fake_llm):
    def respond(self, body):
        count = min(50, body["max_tokens"])
        self.script = [*[token("la ")] * count, event("stop" if count == 50 else "length")]

    fake_llm.answer = respond
    replies = [chat_stream(ASK, max_tokens=limit) for limit in (10, 10, 80)]
    assert [(len(list(reply)), reply.finish_reason) for reply in replies] == [
        (10, "length"),
        (10, "length"),
        (50, "stop"),
    ]


@pytest.mark.parametrize("reason", ["stop", "length"])
def test_the_caller_can_tell_a_reply_that_was_cut(fake_llm, reason):
    fake_llm.script = [token("Once upon"), event(reason)]
    reply = chat_stream(ASK)
    assert (list(reply), list(reply), reply.finish_reason) == (["Once upon"], [], reason)


@pytest.mark.parametrize("thought", [{"reasoning_content": "Hm"}, {"content": "<think>"}, {}])
def test_a_reasoning_model_gets_tokens_to_think_with(fake_llm, thought):
    def respond(self, body):
        self.script = [event(**thought)] * min(100, body["max_tokens"])
        reply = (
            [token("</think>")] * ("content" in thought) + [token("Yes.")] * 20 + [event("stop")]
        )
        self.script += reply if body["max_tokens"] > 100 else [event("length")]

    fake_llm.answer = respond
    assert list(chat_stream(ASK, max_tokens=3)) == ["Yes."] * 3


def test_thinking_gets_no_more_than_the_servers_context_has_room_for(fake_llm):
    def respond(self, body):
        self.script = [event(reasoning="Hm"), token("Yes."), event("stop")]
        if body["max_tokens"] > 4096:
            self.status, self.script = 400, ['{"message": "The maximum context length is 4096"}']

    fake_llm.answer = respond
    assert list(chat_stream(ASK)) == ["Yes."]


def test_a_model_that_wants_other_parameters(fake_llm):
    def respond(self, body):
        requests.append(body)
        self.script = [token("Yes."), event("stop")]
        if "max_tokens" in body or "temperature" in body:
            use = "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            reason = use if "max_tokens" in body else "'temperature' does not support 0"
            self.status, self.script = 400, [json.dumps({"error": {"message": reason}})]

    requests, fake_llm.answer = [], respond
    assert [list(chat_stream(ASK)) for _ in range(2)] == [["Yes."]] * 2
    assert len(requests) == 4 and requests[-1]["max_completion_tokens"] > 1000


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
        ([token("Once upon"), event("length")], 0, "the reply was cut at 400 tokens"),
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
    assert fake_llm.seen[2]["max_tokens"] > 80  # it was given room to think


@pytest.mark.parametrize("end", ["", "/", "/chat/completions"])
def test_a_query_in_the_url_is_kept(fake_llm, monkeypatch, end):
    monkeypatch.setenv("VOICE_LLM_URL", f"{fake_llm.url}/openai/deployments/x{end}?api-version=1")
    fake_llm.script = [token("Hi."), "data: [DONE]\n\n"]
    assert list(chat_stream([{"role": "user", "content": "Hi"}])) == ["Hi."]
    assert fake_llm.seen[0] == "/openai/deployments/x/chat/completions?api-version=1"
