"""examples/phone_agent.py as a process of its own, and the image that runs it."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tomllib
import urllib.parse
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from twilio.request_validator import RequestValidator
from websockets.exceptions import InvalidStatus

from bench.far_end import remark
from calling import calling
from serving import Server
from support import BIN, ROOT, hear, run, token

pytestmark = pytest.mark.system

EXAMPLE = ROOT / "examples/phone_agent.py"
# A voice varies from run to run, and at 8 kHz the recognizer mishears some of its takes.
EXAMPLE_WITHOUT_VARIATION = f"""
import functools, runpy, voicekit
voicekit.speak = functools.partial(voicekit.speak, voice=voicekit.models.tts(variation=0))
runpy.run_path({str(EXAMPLE)!r}, run_name="__main__")
"""
PERSON = "+15550100"
FIELDS = {"CallSid": "CA1"}
sign = RequestValidator("secret").compute_signature


@contextmanager
def running(slash=""):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = {"PUBLIC_URL": f"http://127.0.0.1:{port}{slash}", "PORT": str(port), "PERSON": PERSON}
    command = [sys.executable, "-u", "-c", EXAMPLE_WITHOUT_VARIATION]
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE) as agent:
        try:
            assert b"Running" in agent.stdout.readline()
            yield port
        finally:
            agent.kill()


def post(port, signed_url):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    headers["X-Twilio-Signature"] = sign(signed_url, FIELDS)
    return Server(port).request("/", urllib.parse.urlencode(FIELDS).encode(), headers)


def call(port, api, talk):
    """Follow the TwiML as Twilio does. Gives the number that is dialed after the stream, if any."""
    connect, dial = ElementTree.fromstring(post(port, f"http://127.0.0.1:{port}/")[1])
    assert (connect.tag, dial.tag) == ("Connect", "Dial")
    signed = {"X-Twilio-Signature": sign(connect.find("Stream").get("url"), {})}
    with calling(port, signed, backlog=3, real_time=True) as phone:
        talk(phone)
    return None if api.HANG_UP in api.requests else dial.text


def next_speech(phone, for_s=60):
    start_s = phone.now_s
    phone.run(0.1)
    phone.run(until=lambda: not phone.silent_for(0.02))
    phone.run(for_s, until=lambda: phone.silent_for(0.8))
    return hear(phone.got(start_s), 8000)


def rest_of_call(phone):
    start_s = phone.now_s
    phone.run_until_closed()
    return hear(phone.got(start_s), 8000)


@pytest.mark.parametrize("slash", ["", "/"])
def test_the_signature_is_checked_whatever_the_last_slash(twilio_api, slash):
    with running(slash) as port:
        urls = [f"http://127.0.0.1:{port}{end}" for end in ("", "/", "/other")]
        assert [post(port, url)[0] for url in urls] == [200, 200, 403]
        with pytest.raises(InvalidStatus), calling(port):
            pass


def test_a_whole_call(twilio_api, fake_llm):
    def talk(phone):
        phone.run(0.5)
        phone.far_end.say(remark("Hello, is anybody there?"))
        phone.run(until=lambda: phone.now_s > 3 and phone.silent_for(2))
        assert re.search("machine.* calling about", hear(phone.got(), 8000))
        assert next_speech(phone).startswith("are you still there")
        phone.far_end.say(remark("Yes that is right."))
        assert next_speech(phone, for_s=1).startswith("press")
        phone.press("1")
        said = rest_of_call(phone)
        assert re.search("one moment.* on friday.* calling", said) and "person" not in said

    assert len(EXAMPLE.read_text().splitlines()) < 80
    fake_llm.script = [token("It comes on Friday."), "data: [DONE]\n\n"]
    with running() as port:
        assert call(port, twilio_api, talk) is None
    assert "arrives on Friday" in fake_llm.seen[2]["messages"][-1]["content"]


def test_a_transfer_to_a_person(twilio_api):
    def talk(phone):
        assert "calling about" in next_speech(phone)
        phone.far_end.say(remark("Yes that is right."))
        assert next_speech(phone).startswith("press")
        phone.press("2")
        assert "put you through" in rest_of_call(phone)

    with running() as port:
        assert call(port, twilio_api, talk) == PERSON


def test_the_dockerfile_names_what_there_is():
    """No container engine is at hand, so this follows its lines as far as can be done without."""
    lines = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "").splitlines()
    steps = [line.split(" ", 1) for line in lines if re.match("[A-Z]+ ", line)]
    copied = [name for step, rest in steps if step == "COPY" for name in rest.split()[:-1]]
    assert all((ROOT / name).exists() for name in copied)
    assert json.loads(dict(steps)["CMD"])[-1] in copied
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = re.search(r"\.\[(.*?)\]", "".join(lines))[1].split(",")
    assert project["readme"] in copied and {*extras} <= project["optional-dependencies"].keys()
    program, *arguments = shlex.split([rest for step, rest in steps if step == "RUN"][-1])
    done = run(BIN / program, *arguments)
    assert done.returncode == 0, done.stderr
