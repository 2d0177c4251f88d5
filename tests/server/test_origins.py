"""Pages of other sites, which `--allow-origin` lets in."""

import http.client
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from serving import KEY, in_process, served
from support import BIN, run
from toy import COMMAND, Toy
from voicekit import InputError
from voicekit.server.origins import Origins, checked
from voicekit.server.service import Service

SITE = "http://localhost:3000"
ALLOW = "Access-Control-Allow-Origin"


def ask(server, method, path, origin, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, path, body and json.dumps(body), {"Origin": origin, **headers})
    reply = connection.getresponse()
    reply.body = reply.read()
    connection.close()
    return reply


@pytest.mark.parametrize(("allowed", "echoed"), [(SITE, SITE), ("*", "*")])
def test_an_allowed_site_can_read_replies_and_errors(allowed, echoed):
    with in_process(Service([Toy()], 2, KEY), Origins(allowed=[allowed])) as server:
        asking = {
            "Access_Control_Request_Method": "POST",
            "Access_Control_Request_Headers": "authorization,x-stainless-os",
        }
        preflight = ask(server, "OPTIONS", "/v1/audio/speech", SITE, **asking)
        assert (preflight.status, preflight.headers[ALLOW]) == (204, echoed)
        assert preflight.headers["Access-Control-Allow-Headers"] == "authorization,x-stainless-os"
        replies = [
            ask(server, "POST", "/v1/audio/speech", SITE, {"input": "Hi"}, Authorization=KEY),
            ask(server, "POST", "/v1/audio/speech", SITE, {"input": "Hi"}),
            ask(server, "POST", "/v1/audio/speech", SITE, {"input": 5}, Authorization=KEY),
            ask(server, "GET", "/nowhere", SITE),
            ask(server, "GET", "/health", SITE),
        ]
    assert [reply.status for reply in replies] == [200, 401, 400, 404, 200]
    assert all((r.headers[ALLOW], r.headers["Vary"]) == (echoed, "Origin") for r in replies)


@pytest.mark.parametrize("origin", ["http://localhost:3001", "https://localhost:3000", "null"])
def test_any_other_is_refused_and_told_of_the_flag(origin):
    with in_process(Service([Toy()], 2), Origins(allowed=[SITE])) as server:
        preflight = ask(
            server, "OPTIONS", "/tts/bytes", origin, Access_Control_Request_Method="POST"
        )
        reply = ask(server, "POST", "/v1/audio/speech", origin, {"input": "Hi"})
    assert preflight.status == reply.status == 403 and b"--allow-origin" in reply.body
    assert ALLOW not in preflight.headers and ALLOW not in reply.headers


def test_the_flag_takes_a_site_as_people_write_it():
    assert checked("HTTPS://App.example:443/") == "https://app.example"
    assert checked("http://[::1]:3000") == "http://[::1]:3000"
    for wrong in ("localhost:3000", "http://a/app", "http://*.example", "http://a:b", "null", ""):
        with pytest.raises(InputError, match="--allow-origin takes a site"):
            checked(wrong)
    done = run(BIN / "voicekit", "serve", "--port=0", "--allow-origin=*")
    assert done.returncode == 1 and "set VOICEKIT_API_KEY" in done.stderr


@pytest.mark.system
def test_a_page_of_another_site_plays_speech_only_with_the_flag(browse, tmp_path):
    script = """async ([url, key]) => {
        const headers = {Authorization: `Bearer ${key}`, "Content-Type": "application/json"};
        const body = JSON.stringify({input: "Hello there.", model: "kokoro"});
        const reply = await fetch(url, {method: "POST", headers, body}).catch(() => null);
        if (!reply) return "refused";
        const audio = new Audio(URL.createObjectURL(await reply.blob()));
        await audio.play();
        await new Promise(resolve => audio.onended = resolve);
        return audio.currentTime;
    }"""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        page = browse("--autoplay-policy=no-user-gesture-required")
        page.goto(origin := f"http://127.0.0.1:{site.server_port}")
        played = []
        for flags in ([f"--allow-origin={origin}"], []):
            with served("--max-calls=1", *flags, voicekit=COMMAND) as server:
                played.append(page.evaluate(script, [f"{server.http}/v1/audio/speech", KEY]))
        site.shutdown()
    assert played[0] > 0.3 and played[1] == "refused"
