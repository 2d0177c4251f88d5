"""Two replicas behind the configuration that we ship, with only its ports changed."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from wyoming.tts import Synthesize

from serving import CARTESIA, KEY, SHORT, Server, audio_of, says, wyoming_events, wyoming_pcm
from support import BIN, ROOT, examples, until

pytestmark = pytest.mark.system
CONFIG = "deploy/haproxy.cfg"
CHECKS_S = 2  # four rounds of health checks, which are all that steers Wyoming


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def farm(stack, tmp_path):
    """The docs' commands: the proxy, a replica with one slot, and a replica with three."""
    with ExitStack() as held:
        free = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(6)]
        free = [each.getsockname()[1] for each in free]
    ports = dict(zip(["8000", "10200", "8001", "10201", "8002", "10202"], free, strict=True))

    def moved(text):
        return re.sub(r"\b(800|1020)\d\b", lambda port: str(ports[port[0]]), text)

    (tmp_path / "deploy").mkdir()
    (tmp_path / CONFIG).write_text(moved((ROOT / CONFIG).read_text()))
    [block] = (code for code in examples("deploying.md", "sh") if "haproxy" in code)
    env = {**os.environ, "VOICEKIT_API_KEY": KEY, "PATH": f"{BIN}:{os.environ['PATH']}:/usr/sbin"}
    flags = [["--variation=0", f"--max-calls={count}"] for count in (1, 3)] + [[]]
    servers = []
    for line, more, at in zip(block.splitlines(), flags, (2, 4, 0), strict=True):
        command = moved(line).removesuffix("&").split() + more
        process = stack.enter_context(subprocess.Popen(command, env=env, cwd=tmp_path))
        stack.callback(process.kill)
        servers.append(Server(*free[at : at + 2], process))
        until(lambda: answers(servers[-1]), timeout_s=180)
    return servers[2], *servers[:2]


def answers(server):
    with suppress(OSError):
        return server.request("/healthz")[0] == 200


def one_on_each(farm, stack):
    """Two calls, each in mid-sentence: the first replica's, then the second's."""
    front, one, _ = farm
    clients = [stack.enter_context(front.socket())]
    first_is_on_one = one.metric("open_calls") == 1
    clients.append(stack.enter_context(front.socket()))
    for client in clients:
        client.say("a", "The key is under ", goes_on=True)
    until(lambda: [replica.metric("open_streams") for replica in farm[1:]] == [1, 1])
    return clients if first_is_on_one else clients[::-1]


def finishes(client):
    client.say("a", "the blue door.")
    return says(SHORT, audio_of(client.until(type="done")))


def over_http(front):
    status, pcm = front.request("/tts/bytes", {**CARTESIA, "transcript": SHORT})
    return status == 200 and says(SHORT, pcm)


def over_wyoming(front):
    return wyoming_events(front.wyoming_port, [Synthesize(SHORT)], "audio-stop")


def speaks(front):
    return says(SHORT, wyoming_pcm(over_wyoming(front)), 22050) and over_http(front)


def test_a_full_replicas_refusal_goes_to_the_other(farm, stack):
    front, one, two = farm
    for _ in range(3):
        stack.enter_context(front.socket())
    time.sleep(CHECKS_S)
    assert says(SHORT, wyoming_pcm(over_wyoming(front)), 22050)
    for _ in range(2):
        until(lambda: two.metric("open_calls") == 2)
        assert over_http(front)  # the full replica has the fewest connections
    until(lambda: two.metric("open_calls") == 2)
    stack.enter_context(front.socket())
    assert [one.metric("open_calls"), two.metric("open_calls")] == [1, 3]
    assert one.metric('refusals_total{reason="full"}') >= 3
    with pytest.raises(InvalidStatus) as caught, front.socket():
        pass
    assert b"system_busy" in caught.value.response.body
    time.sleep(CHECKS_S)
    assert over_wyoming(front)[0].data["code"] == "system_busy"


def test_draining_one_loses_no_turn(farm, stack):
    front, one, _ = farm
    clients = one_on_each(farm, stack)
    one.process.send_signal(signal.SIGTERM)
    until(lambda: one.request("/healthz")[0] == 503)
    assert speaks(front)
    assert all(map(finishes, clients))
    assert one.process.wait(60) == 0


def test_killing_one_ends_only_its_own_streams(farm, stack):
    front, one, _ = farm
    lost, kept = one_on_each(farm, stack)
    one.process.kill()
    one.process.wait()  # until then, a port of its may still take a connection
    with pytest.raises(ConnectionClosed):
        lost.until(type="done")
    assert speaks(front)
    assert finishes(kept)
